package source

import (
	"slices"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// The built-in harness, with tokio, rstest and test-case.
var rust = sync.OnceValue(func() *language {
	return &language{
		dialect:          dialect{bareConditions: true, conditionPlace: firstArgument, alwaysTrue: []string{"all()", "test"}},
		inlineTests:      "#[cfg(test)]",
		moduleInTestName: true,
		lexicon:          lexicon{comment: "//", blockComment: [2]string{"/*", "*/"}, quotes: []quoting{manyLines(`"`)}, special: rustLiteral},
		runnerFinds:      lazy.Pattern(`\.rs$`),
		definition:       lazy.Pattern(`\b(?:fn|mod)\s+(\w+)`),
		testMarker:       lazy.Pattern(`#\[\s*(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b`),
		checking: checking{
			asserts: lazy.Pattern(`^(?:debug_|prop_)?assert\w*$|^ensure$`),
			fails:   namesOf(`panic|unreachable|bail|resume_unwind`),
			expects: lazy.Pattern(`#\[should_panic`),
			leaves:  leavesBy(`return|continue|break|(?:std::)?process::exit`),
			muffles: lazy.Pattern(`^(?:let _\w* = )?[\w:]*catch_unwind\(_*\)?(?:\s*\.(?:ok|is_ok|is_err)\(\))?$`),
			probe:   probing(`cfg!\(test\)|#\[cfg\(test\)\]`),
		},
		silencers: []silencer{
			silences(Skips, noCondition, "ignore", `#\[\s*ignore\b`),
			silences(Skips, noCondition, "cfg(", `#\[\s*cfg\((?:any\(\)|false|FALSE|not\(test\))\)`).only(onRustTests),
			silences(Skips, actsIfTrue, "cfg_attr", `#\[\s*(cfg_attr)\((?:.*,\s*ignore\b|\s*$)`).only(addingIgnore),
			silences(ExpectsFailure, noCondition, "should_panic", `#\[\s*should_panic\b`).only(onUntouchedTest),
			silences(Retries, noCondition, "flaky_test retry", `#\[\s*(?:\w+::)*(?:flaky_test|retry)\b`).only(onRustTests),
		},
	}
})

// rustLiteral measures characters, which lifetimes resemble, and raw strings.
func rustLiteral(text string, at int) int {
	if rest := text[at:]; rest[0] != '\'' && !strings.HasPrefix(rest, `r"`) && !strings.HasPrefix(rest, "r#") {
		return 0
	}
	match := rustToken().FindStringSubmatch(clipped(text, at))
	switch {
	case match == nil:
		return 0
	case text[at] == '\'':
		return len(match[0])
	}
	return quoting{open: match[0], close: `"` + match[1], multiline: true, raw: true}.measure(text[at:])
}

// onRustTests tells an attribute of a test, or of a module of tests, from one of the program.
func onRustTests(_ *excerpt, _ int, owner Declaration) bool {
	return owner.Test || owner.Name == "tests" || owner.Name == "test"
}

// addingIgnore reports whether the cfg_attr at an offset gives the attribute `ignore`.
func addingIgnore(e *excerpt, offset int, _ Declaration) bool {
	return slices.ContainsFunc(e.callAt(offset+len("cfg_attr")).items, func(item *statement) bool {
		return strings.HasPrefix(e.masked[item.start:], "ignore")
	})
}
