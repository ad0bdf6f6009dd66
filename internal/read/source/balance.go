package source

import (
	"slices"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Declared is a declaration with the file that it is in.
type Declared struct {
	Declaration
	File *Reading
}

// Departures returns what the file no longer declares, and what it newly does.
func (r *Reading) Departures() (left, came []Declared) {
	list := func(side *Side) []Declared {
		// Among namesakes, those on kept lines are the ones that stayed.
		var kept, changed []Declared
		for _, d := range side.Declarations() {
			if d.Line().Kept() {
				kept = append(kept, Declared{d, r})
			} else {
				changed = append(changed, Declared{d, r})
			}
		}
		return append(kept, changed...)
	}
	return cancelNamesakes(list(r.Base), list(r.Head))
}

// TestBalance returns the tests that a change loses and gains, leaving out those that only moved.
func TestBalance(files []*Reading) (lost, gained []Declared) {
	for _, file := range files {
		left, came := file.Departures()
		lost, gained = append(lost, left...), append(gained, came...)
	}
	noTest := func(d Declared) bool { return !d.Test }
	return cancelNamesakes(slices.DeleteFunc(lost, noTest), slices.DeleteFunc(gained, noTest))
}

func cancelNamesakes(before, after []Declared) (left, came []Declared) {
	type identity struct {
		name string
		test bool
	}
	key := func(d Declared) identity { return identity{d.Name, d.Test} }
	return diff.Unmatched(before, after, key), diff.Unmatched(after, before, key)
}

// MayLoseTests reports whether the hunks show tests going, or a change that could hide those outside them.
func (r *Reading) MayLoseTests() bool {
	if r.Head.reach < r.Base.reach || r.LeavesBuild() {
		return true
	}
	for i, e := range r.Head.excerpts {
		if e.unclosed != r.Base.excerpts[i].unclosed {
			return true
		}
	}
	left, came := r.Departures()
	balance := 0
	for _, d := range came {
		if d.Test {
			balance++
		}
	}
	kept := sync.OnceValue(r.Survivors)
	for _, d := range left {
		if d.Test {
			balance--
		}
		if (d.Test && kept().Hide(d.Declaration)) || (r.lang.groupPrefix != "" && strings.HasPrefix(d.Name, r.lang.groupPrefix)) {
			return true
		}
	}
	return balance < 0 || r.losesTestsLineByLine()
}

// LeavesBuild reports whether the change adds a line that takes the file out of every build.
func (r *Reading) LeavesBuild() bool {
	for line := range r.Added() {
		if r.lang.excludesFile != nil && strings.Contains(line.Text, "build") && r.lang.excludesFile().MatchString(line.Text) {
			return true
		}
	}
	return false
}

// losesTestsLineByLine reads each changed line alone, since a hunk that starts inside a string is masked inside out.
func (r *Reading) losesTestsLineByLine() bool {
	doubtful := slices.ContainsFunc(r.Base.excerpts, func(e *excerpt) bool { return e.unclosed })
	balance := 0
	for line := range r.Changed() {
		if doubtful && slices.ContainsFunc(newExcerpt(r.lang, []diff.Line{line}).declarations(), func(d Declaration) bool { return d.Test }) {
			balance += line.Growth()
		}
	}
	return balance < 0
}

var (
	tableMark = lazy.Pattern(`\bparametrize\(|\b(it|test|describe)\.(each|for)\b|\bsubTest\(|\[(string)?\]struct|@\w+Source\b|\[(InlineData|TestCase|DataRow|case|test_case)\(`)
	tableRow  = lazy.Pattern(`^\s*(?:[\[({"]|pytest\.param|#\[(?:test_)?case|(?:name|desc\w*):)`)
)

// RowsAdded estimates the cases that the change adds to table-driven tests, and says whether it adds a table.
func (r *Reading) RowsAdded() (rows int, newTable bool) {
	for _, e := range r.Head.excerpts {
		for i, line := range e.lines {
			switch masked := e.maskedLine(i); {
			case !line.Added():
			case tableMark().MatchString(masked):
				newTable, rows = true, rows+max(1, strings.Count(masked, ","))
			case tableRow().MatchString(masked):
				rows++
			}
		}
	}
	return rows, newTable
}
