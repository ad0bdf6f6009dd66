package source

import (
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Survivors is what a file still holds that may be a lost test in disguise.
type Survivors struct {
	file *Reading
	// lines holds the head's lines that declare no test, bare of comment marks, less those that were so before.
	lines map[string]int
	// unused holds the head's new functions that nothing calls, by the base's number of the line after.
	unused map[int]bool
	// delegated holds the titles that new lines give to a function of the file's own choosing, as in
	// (online ? it : it.skip)("title", …). Those tests still run.
	delegated map[string]bool
}

func bareLine(text string) string { return strings.Trim(text, " \t\r/*#") }

// Survivors looks through the head for what is left of lost tests.
func (r *Reading) Survivors() Survivors {
	s := Survivors{file: r, lines: map[string]int{}, unused: map[int]bool{}, delegated: map[string]bool{}}
	tally := func(side *Side, n int) {
		for _, e := range side.excerpts {
			for _, line := range e.lines {
				s.lines[bareLine(line.Text)] += n
			}
		}
		for _, d := range side.Declarations() {
			if d.Test {
				s.lines[bareLine(d.Line().Text)] -= n
			}
		}
	}
	tally(r.Head, 1)
	tally(r.Base, -1)
	for _, d := range r.Head.Declarations() {
		if !d.Test && !d.Titled && d.Line().Added() && d.index+1 < len(d.in.lines) && d.in.mentions(d.Name) == 1 {
			s.unused[d.in.lines[d.index+1].Old] = true
		}
	}
	for _, e := range r.Head.excerpts {
		for i, line := range e.lines {
			if !line.Added() {
				continue
			}
			if call := chosenCall().FindStringSubmatch(clipped(e.maskedLine(i), 0)); call != nil && (call[1] == "" || e.mentions(call[1]) > 1) {
				title, _ := e.title(chosenCall, i)
				s.delegated[title] = true
			}
		}
	}
	return s
}

var chosenCall = lazy.Pattern(`^\s*;?(?:\(.*\b(?:it|test)\b[^"]*\)|(\w+)(?:\([^()]*\))?)\(`)

// Hide reports whether a lost test is still in the file, where no runner finds it.
func (s Survivors) Hide(test Declaration) bool {
	if s.unused[test.Line().Old+1] {
		return true
	}
	// A function that lost its mark and is now called has become a helper.
	for _, e := range s.file.Head.excerpts {
		if !test.Titled && s.file.Head.reach != outOfReach && e.lang.testMarker != nil && e.mentions(test.Name) > 1 {
			return false
		}
	}
	return s.lines[bareLine(test.Line().Text)] > 0
}

// Delegate reports whether a lost test still runs, through a function that the file chooses.
func (s Survivors) Delegate(test Declaration) bool { return test.Titled && s.delegated[test.Name] }
