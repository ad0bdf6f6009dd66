package source

import (
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// pytest and unittest.
var python = sync.OnceValue(func() *language {
	return &language{
		dialect:     dialect{indented: true, bracesHoldData: true, conditionPlace: firstPositional, evaluatesStrings: true},
		groupPrefix: "Test",
		collects:    pytestCollects,
		lexicon: lexicon{
			comment: "#", layout: true, docstrings: true,
			quotes: []quoting{manyLines(`"""`), manyLines(`'''`), oneLine(`"`), oneLine(`'`)},
		},
		runnerFinds: lazy.Pattern(`(^|/)(test[^/]*|[^/]*_tests?)\.py$`),
		definition:  lazy.Pattern(`^\s*(?:async\s+)?(?:def|class)\s+([\pL\w]+)`),
		testName:    lazy.Pattern(`^test`),
		checking: checking{
			asserts:        namesOf(`assert\w*|raises|warns|deprecated_call|expect`),
			fails:          namesOf(`raise|fail`),
			leaves:         leavesBy(`return|continue|break|(?:sys\.|os\._)?exit`),
			catchesAll:     lazy.Pattern(`^except(?: ?:|[^:]*[ (](?:Base)?Exception\b)`),
			catchesFailure: lazy.Pattern(`^except[^:]*\b(?:AssertionError|failureException)\b`),
			muffles:        lazy.Pattern(`^with .*\bsuppress\(`),
			muffledEnd:     lazy.Pattern(`\b(?:AssertionError|(?:Base)?Exception)\b`),
			probe:          probing(`PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)|["'](?:_?pytest|unittest|test)["'] in (?:\w+\.)?(?:modules|argv)|modules\.get\(["']pytest["']|_called_from_test`),
		},
		silencers: []silencer{
			silences(Skips, noCondition, "skip", `(?:\b(?:\w+\.)?mark\.skip|@\s*skip|\bunittest\.skip|\braise\s+(?:\w+\.)*SkipTest)\b|\b(?:pytest\.skip(?:\.Exception)?|self\.skipTest)\s*\(|^\s*skip\((?:[f")]|reason|$)`),
			silences(Skips, actsIfTrue, "skipif", `(?:\b(?:\w+\.)?mark\.|@)skipif\b|\b(?:unittest\.)?skipIf\(`),
			silences(Skips, actsIfFalse, "skipunless", `\b(?:unittest\.)?skipUnless\(`),
			silences(Skips, namesACondition, "importorskip", `\b(?:pytest\.)?importorskip\(`),
			silences(Skips, noCondition, "__test__", `\b__test__\s*=\s*False\b`),
			silences(ExpectsFailure, actsIfTrue, "xfail", `(?:\b(?:\w+\.)?mark\.|@)xfail\b`),
			silences(ExpectsFailure, noCondition, "xfail expectedfailure", `\bpytest\.xfail\s*\(|@(?:unittest\.)?expectedFailure\b`),
			silences(Retries, noCondition, "flaky", `(?:\b(?:\w+\.)?mark\.|@(?:flaky\.)?)flaky\b`),
		},
	}
})

var pythonClass = lazy.Pattern(`^class\s+(\w+)\s*(\(\s*(object)?\s*\))?\s*:`)

func pytestCollects(e *excerpt, test Declaration) bool {
	if test.index > 0 && strings.Contains(e.maskedLine(test.index-1), "fixture") {
		return false
	}
	s := e.statementAt(test.offset)
	if s == nil || s.parent == nil {
		return true
	}
	outer := e.flat(s.parent.start, s.parent.end)
	if class := pythonClass().FindStringSubmatch(outer); class != nil {
		// Any other plain class matters only as the base of one that is collected.
		return strings.HasPrefix(class[1], "Test") || strings.Contains(class[1], "Mixin") || e.mentions(class[1]) > 1
	}
	return !strings.HasPrefix(strings.TrimPrefix(outer, "async "), "def ")
}
