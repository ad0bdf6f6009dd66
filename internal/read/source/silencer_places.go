package source

import (
	"slices"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

var optionsOwner = lazy.Pattern(`(?:(?:^|[^.\w])(?:it|test|describe|suite|context|t\.test)(?:\.\w+|\(_*\))*|@Test|\w*(?:Fact|Theory|Test|TestCase)|InlineData|Deno\.test|[")]\.config)$`)

// amongOptions reports whether an offset starts a named argument of a test, or a key of its options.
func amongOptions(e *excerpt, offset int, _ Declaration) bool {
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

// onUntouchedTest reports whether a marker is all that changes in a test. On a new or rewritten one,
// an expected panic or error is what the test is about.
func onUntouchedTest(e *excerpt, offset int, owner Declaration) bool {
	if !owner.Test || !e.lines[e.lineAt(offset)].Added() {
		return false
	}
	function := e.statementAt(owner.offset)
	last := max(owner.index, e.lineAt(min(function.end, len(e.masked)-1)))
	return !slices.ContainsFunc(e.lines[owner.index:last+1], diff.Line.Added)
}
