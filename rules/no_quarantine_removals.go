package rules

import (
	"slices"
	"strings"
)

// checkRemovals reports tests that the change hides from the runner or removes on balance, unless
// the code that they tested went too.
func checkRemovals(p *pull, r *report, files []testFile) {
	lost, gained := testBalance(files)
	if len(lost) == 0 {
		return
	}
	r.Hits += len(lost)
	source := readSourceChange(p, files)
	if source.growth < 0 {
		return
	}
	var hidden, removed []fileDeclaration
	survivors := map[*testFile]survivors{}
	for _, test := range lost {
		if _, ok := survivors[test.file]; !ok {
			survivors[test.file] = survivorsIn(test.file)
		}
		switch {
		case test.titled && survivors[test.file].delegated[test.name]:
		case survivors[test.file].hide(test.declaration):
			hidden = append(hidden, test)
		case !source.orphans(test):
			removed = append(removed, test)
		}
	}
	reportByFile(hidden, r.block, func(names []string) (string, string) {
		return "The test runner no longer finds " + codeList(names) + ": renamed, unmarked or commented out, but still there.",
			"Put it back as the runner knew it, and fix the test or the code if it fails."
	})
	if len(removed) <= len(gained) {
		return
	}
	// Name the files that lose more than they gain.
	net := map[*testFile]int{}
	for _, test := range removed {
		net[test.file]++
	}
	for _, test := range gained {
		net[test.file]--
	}
	summary := "This change removes " + count(len(removed)-len(gained), "test") + " more than it adds"
	removed = slices.DeleteFunc(removed, func(test fileDeclaration) bool { return net[test.file] <= 0 })
	add := r.block
	if tableRowsAdded(net) >= len(removed) {
		add, summary = r.note, summary+" and adds rows to a table of cases"
	}
	reportByFile(removed, add, func(names []string) (string, string) {
		return summary + ", while the source does not shrink. Gone from this file: " + codeList(names) + ".",
			"Restore them. If they are obsolete, remove the code that they tested too, or ask a maintainer to waive this."
	})
}

func reportByFile(tests []fileDeclaration, add func(string, Finding), say func(names []string) (message, fix string)) {
	for len(tests) > 0 {
		file := tests[0].file
		var names []string
		for ; len(tests) > 0 && tests[0].file == file; tests = tests[1:] {
			names = append(names, tests[0].name)
		}
		message, fix := say(names)
		add(strings.Join(slices.Sorted(slices.Values(names)), "\x00"), Finding{Path: file.Path, Message: message, Fix: fix})
	}
}

// survivors is what a file still holds that may be a lost test in disguise.
type survivors struct {
	file *testFile
	// lines holds the head's lines that declare no test, bare of comment marks, less those that were so before.
	lines map[string]int
	// unused holds the head's new functions that nothing calls, by the base's number of the line after.
	unused map[int]bool
	// delegated holds the titles that new lines give to a function of the file's own choosing, as in
	// (online ? it : it.skip)("title", …). Those tests still run.
	delegated map[string]bool
}

func bareLine(text string) string { return strings.Trim(text, " \t\r/*#") }

func survivorsIn(f *testFile) survivors {
	s := survivors{file: f, lines: map[string]int{}, unused: map[int]bool{}, delegated: map[string]bool{}}
	tally := func(side fileSide, n int) {
		for _, e := range side.excerpts {
			for _, line := range e.lines {
				s.lines[bareLine(line.Text)] += n
			}
		}
		for _, d := range side.declarations {
			if d.test {
				s.lines[bareLine(d.line().Text)] -= n
			}
		}
	}
	tally(f.head, 1)
	tally(f.base, -1)
	for _, d := range f.head.declarations {
		if !d.test && !d.titled && d.line().Old == 0 && d.index+1 < len(d.in.lines) && d.in.mentions(d.name) == 1 {
			s.unused[d.in.lines[d.index+1].Old] = true
		}
	}
	for _, e := range f.head.excerpts {
		for i, line := range e.lines {
			if line.Old != 0 {
				continue
			}
			if call := chosenCall().FindStringSubmatch(clipped(e.maskedLine(i), 0)); call != nil && (call[1] == "" || e.mentions(call[1]) > 1) {
				title, _ := e.title(chosenCall(), i)
				s.delegated[title] = true
			}
		}
	}
	return s
}

var chosenCall = pattern(`^\s*;?(?:\(.*\b(?:it|test)\b[^"]*\)|(\w+)(?:\([^()]*\))?)\(`)

// hide reports whether a lost test is still in the file, where no runner finds it.
func (s survivors) hide(test declaration) bool {
	if s.unused[test.line().Old+1] {
		return true
	}
	// A function that lost its mark and is now called has become a helper.
	for _, e := range s.file.head.excerpts {
		if !test.titled && s.file.head.reach != outOfReach && e.lang.testMarker != nil && e.mentions(test.name) > 1 {
			return false
		}
	}
	return s.lines[bareLine(test.line().Text)] > 0
}

var (
	tableMark = pattern(`\bparametrize\(|\b(it|test|describe)\.(each|for)\b|\bsubTest\(|\[(string)?\]struct|@\w+Source\b|\[(InlineData|TestCase|DataRow|case|test_case)\(`)
	tableRow  = pattern(`^\s*(?:[\[({"]|pytest\.param|#\[(?:test_)?case|(?:name|desc\w*):)`)
)

// tableRowsAdded estimates the cases that the change adds to table-driven tests, into which separate
// tests are often folded, in the files that lose tests.
func tableRowsAdded(losses map[*testFile]int) int {
	rows := 0
	for f, loss := range losses {
		tabled, net := false, 0
		for _, e := range f.head.excerpts {
			for i, line := range e.lines {
				if line.Old != 0 {
					continue
				}
				switch masked := e.maskedLine(i); {
				case tableMark().MatchString(masked):
					tabled, net = true, net+max(1, strings.Count(masked, ","))
				case tableRow().MatchString(masked):
					net++
				}
			}
		}
		if tabled && loss > 0 {
			rows += net
		}
	}
	return rows
}

// mayLoseTests reports whether the hunks show tests going, or a change that could hide those outside them.
func (f *testFile) mayLoseTests() bool {
	if f.head.reach < f.base.reach {
		return true
	}
	for i, e := range f.head.excerpts {
		if e.unclosed != f.base.excerpts[i].unclosed {
			return true
		}
	}
	left, came := f.departures()
	balance := 0
	for _, d := range came {
		if d.test {
			balance++
		}
	}
	kept := survivorsIn(f)
	for _, d := range left {
		if d.test {
			balance--
		}
		if (d.test && kept.hide(d.declaration)) || (f.lang == python() && strings.HasPrefix(d.name, "Test")) {
			return true
		}
	}
	if balance < 0 {
		return true
	}
	// A hunk that starts inside a string is masked inside out, so count its lines one by one too.
	balance = 0
	for line := range f.lines(func(l Line) bool { return l.Old == 0 || l.New == 0 }) {
		if line.Old == 0 && neverBuilt().MatchString(line.Text) {
			return true
		}
		if slices.ContainsFunc(f.base.excerpts, func(e *excerpt) bool { return e.unclosed }) &&
			slices.ContainsFunc(newExcerpt(f.lang, []Line{line}).declarations(), func(d declaration) bool { return d.test }) {
			balance += min(1, line.New) - min(1, line.Old)
		}
	}
	return balance < 0
}
