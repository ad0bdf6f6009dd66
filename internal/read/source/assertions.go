package source

import (
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

var assertion = lazy.Pattern(`(?i)\b(\w*assert\w*|expect|require\.|refute\w*|should\b|should[A-Z]\w*|must_\w+|pytest\.(raises|warns)|\w+\.(Fatal|Error)f?\([^)]|t\.(is|ok|true|false|equal|deepEqual)\()`)

// AssertionsLost counts the lines with an assertion that the change removes, less those that it adds.
func (r *Reading) AssertionsLost() int {
	return r.Base.changedAssertions() - r.Head.changedAssertions()
}

func (side *Side) changedAssertions() int {
	n := 0
	for _, e := range side.excerpts {
		for i, line := range e.lines {
			if text := e.maskedLine(i); !line.Kept() && assertion().MatchString(text) &&
				!strings.Contains(text, "import ") && !strings.Contains(text, ".expect(") {
				n++
			}
		}
	}
	return n
}
