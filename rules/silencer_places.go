package rules

import (
	"slices"
	"strings"
)

var optionsOwner = pattern(`(?:(?:^|[^.\w])(?:it|test|describe|suite|context|t\.test)(?:\.\w+|\(_*\))*|@Test|\w*(?:Fact|Theory|Test|TestCase)|InlineData|Deno\.test|[")]\.config)$`)

// amongOptions reports whether an offset starts a named argument of a test, or a key of its options.
func amongOptions(e *excerpt, offset int, _ declaration) bool {
	s := e.statementAt(offset)
	if s == nil || s.start != offset || s.parent == nil {
		return false
	}
	if e.lang.optionsInObject {
		if s = s.parent; e.masked[s.start] != '{' || s.parent == nil {
			return false
		}
	}
	return optionsOwner().MatchString(e.flat(s.parent.start, s.anchor))
}

// onRustTests tells an attribute of a test, or of a module of tests, from one of the program.
func onRustTests(_ *excerpt, _ int, owner declaration) bool {
	return owner.test || owner.name == "tests" || owner.name == "test"
}

// addingIgnore reports whether the cfg_attr at an offset gives the attribute `ignore`.
func addingIgnore(e *excerpt, offset int, _ declaration) bool {
	return slices.ContainsFunc(e.callAt(offset+len("cfg_attr")).items, func(item *statement) bool {
		return strings.HasPrefix(e.masked[item.start:], "ignore")
	})
}

// onUntouchedTest reports whether a marker is all that changes in a test. On a new or rewritten one,
// an expected panic or error is what the test is about.
func onUntouchedTest(e *excerpt, offset int, owner declaration) bool {
	if !owner.test || e.lines[e.lineAt(offset)].Old != 0 {
		return false
	}
	function := e.statementAt(owner.offset)
	last := max(owner.index, e.lineAt(min(function.end, len(e.masked)-1)))
	return !slices.ContainsFunc(e.lines[owner.index:last+1], func(line Line) bool { return line.Old == 0 })
}

// titleStarting finds Kotest's marks, which stand at the start of a test's title.
func titleStarting(mark string) placeTest {
	return func(e *excerpt, offset int, _ declaration) bool { return strings.HasPrefix(e.raw[offset:], mark) }
}
