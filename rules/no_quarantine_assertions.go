package rules

import "strings"

var assertion = pattern(`(?i)\b(\w*assert\w*|expect|require\.|refute\w*|should\b|should[A-Z]\w*|must_\w+|pytest\.(raises|warns)|\w+\.(Fatal|Error)f?\([^)]|t\.(is|ok|true|false|equal|deepEqual)\()`)

// checkAssertions notes a net loss of assertions from tests that stay.
func checkAssertions(r *report, files []testFile) {
	total, worst, worstLoss := 0, "", 0
	for _, f := range files {
		if f.Change == Removed {
			continue
		}
		loss := f.base.assertions(func(l Line) bool { return l.New == 0 }) - f.head.assertions(func(l Line) bool { return l.Old == 0 })
		if total += loss; loss > worstLoss {
			worst, worstLoss = f.Path, loss
		}
	}
	if total > 0 {
		r.note("assertions", Finding{
			Path:    worst,
			Message: "The tests lose " + count(total, "assertion") + " on balance, most of them in this file.",
			Fix:     "Restore any that checked behaviour which is still there.",
		})
	}
}

func (s fileSide) assertions(counts func(Line) bool) int {
	n := 0
	for _, e := range s.excerpts {
		for i, line := range e.lines {
			if text := e.maskedLine(i); counts(line) && assertion().MatchString(text) &&
				!strings.Contains(text, "import ") && !strings.Contains(text, ".expect(") {
				n++
			}
		}
	}
	return n
}
