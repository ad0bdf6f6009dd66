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
	if sourceGrowth(p, files) < 0 {
		return
	}
	var hidden, removed []fileDeclaration
	survivors := map[*testFile]survivors{}
	for _, test := range lost {
		if _, ok := survivors[test.file]; !ok {
			survivors[test.file] = survivorsIn(test.file)
		}
		if survivors[test.file].hide(test.declaration) {
			hidden = append(hidden, test)
		} else {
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
	if tableRowsAdded(files) >= len(removed) {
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
}

func bareLine(text string) string { return strings.Trim(text, " \t\r/*#") }

func survivorsIn(f *testFile) survivors {
	s := survivors{file: f, lines: map[string]int{}, unused: map[int]bool{}}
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
	return s
}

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
	tableMark = pattern(`(?i)parametri[sz]e|\.each\b|subTest|\[\]struct|map\[string\]struct|\b(range|of|in) (\[|\w*(cases|tests))|Source\b|InlineData|TestCase\(|DataRow|#\[(test_)?case`)
	tableRow  = pattern(`^\s*(?:[\[({"]|pytest\.param|#\[(?:test_)?case|(?:name|desc\w*):)`)
)

// tableRowsAdded estimates the cases that the change adds to table-driven tests, into which separate
// tests are often folded.
func tableRowsAdded(files []testFile) int {
	rows := 0
	for _, f := range files {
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
		if tabled {
			rows += net
		}
	}
	return rows
}

var (
	otherSource = pattern(`\.(c|cc|cpp|cxx|h|hpp|m|mm|swift|scala|php|exs?|erl|hs|lua|dart|zig|pl|sh|bash|ps1|sql|proto|y|vue|svelte|html|css|scss|tmpl|erb|cshtml|razor|fs|groovy|clj)$`)
	noCode      = pattern(`^\s*($|//|#( |$)|/\*|\*( |/|$)|--( |$))`)
)

// sourceGrowth returns how many lines of code the change adds to the program, less those that it removes.
func sourceGrowth(p *pull, files []testFile) int {
	paths := p.options.Paths
	isSource := func(file string) bool {
		return (languageOf(file) != nil || otherSource().MatchString(file)) && !paths.IsTest(file) && !paths.isDoc(file) &&
			!paths.isGenerated(file) && (reachOf(paths, file) == outOfReach || languageOf(file) == rust())
	}
	growth := 0
	for _, file := range p.Files.Value {
		if !isSource(file.Path) || !isSource(file.basePath()) || languageOf(file.Path) == rust() {
			continue
		}
		for line := range file.lines(func(l Line) bool { return (l.Old == 0 || l.New == 0) && !noCode().MatchString(l.Text) }) {
			growth += min(1, line.New) - min(1, line.Old)
		}
	}
	for _, f := range files {
		if f.lang == rust() && isSource(f.Path) && isSource(f.basePath()) {
			growth += f.head.programLines(func(l Line) bool { return l.Old == 0 }) - f.base.programLines(func(l Line) bool { return l.New == 0 })
		}
	}
	return growth
}

// programLines counts some of the lines of a Rust file: those with code that is no part of a test.
func (s fileSide) programLines(counts func(Line) bool) int {
	n := 0
	for e, declared := range s.byExcerpt() {
		for i, line := range e.lines {
			text := strings.TrimSpace(e.maskedLine(i))
			if counts(line) && strings.Trim(text, "{}();,") != "" && !strings.HasPrefix(text, "#") && !e.inRustTest(i, declared) {
				n++
			}
		}
	}
	return n
}

func (e *excerpt) inRustTest(line int, declared []declaration) bool {
	end := e.starts[line] + len(strings.TrimRight(e.maskedLine(line), " ")) - 1
	for s := range e.around(end) {
		if s.previous != nil && strings.HasPrefix(e.masked[s.previous.start:], "#[cfg(test)]") {
			return true
		}
	}
	return e.ownerOf(end, declared).test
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
