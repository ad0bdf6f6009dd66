package rules

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// checkVanished reports the tests that ran on the base and not on the head, where the diff does not
// say why. Evidence that was not seen is the checks rule's to report.
func checkVanished(p *pull, r *report, files []testFile) {
	evidence := p.Evidence.Value
	if p.Evidence.Sight != Seen || len(evidence.Vanished) == 0 {
		return
	}
	diff := newDepartures(p, files)
	var skipped, absent []string
	for _, test := range evidence.Vanished {
		r.hit()
		switch {
		case test.Skipped:
			skipped = append(skipped, test.String())
		case !diff.explain(test):
			absent = append(absent, test.String())
		}
	}
	say := func(names []string, state, fix string) {
		if len(names) > 0 {
			r.block(state+strings.Join(names, "\x00"), Finding{
				Message: count(len(names), "test") + " ran on the base but " + state + ": " + codeList(names) + ".",
				Fix:     fix,
			})
		}
	}
	say(skipped, "got skipped on the head", "Find what now skips them, and undo it.")
	say(absent, "went missing from the head's reports, with no removal or rename in the diff",
		"Undo the filter, configuration or condition that leaves them out, or make sure that their report is uploaded.")
	if unlisted := evidence.VanishedCount - len(evidence.Vanished); unlisted > 0 && len(skipped)+len(absent) == 0 && !diff.couldExplain(evidence.VanishedCount) {
		r.unseen(gap{sight: Unknowable, head: p.HeadSHA, why: "Too many tests stopped running to trace them all to the diff: " + count(unlisted, "test") + " went unexamined."})
	}
}

// departed is what a diff takes away from the tests.
type departed struct {
	vanished     []Test
	declarations []fileDeclaration
	// paths holds the test files that were deleted or moved.
	paths []string
	// edits holds, for each test or fixture file, the words on its removed lines.
	edits map[string]map[string]bool
}

func newDepartures(p *pull, files []testFile) departed {
	d := departed{vanished: p.Evidence.Value.Vanished, edits: map[string]map[string]bool{}}
	holdsTests := map[string]bool{}
	for i := range files {
		left, _ := files[i].departures()
		d.declarations = append(d.declarations, left...)
		holdsTests[files[i].Path] = true
	}
	for _, file := range p.Files.Value {
		if !holdsTests[file.Path] && !p.options.Paths.IsTest(file.basePath()) {
			continue
		}
		words := map[string]bool{}
		add := func(text string) {
			for _, word := range lowerWords(text) {
				words[word] = true
			}
		}
		if file.Change == Removed || file.Change == Renamed {
			add(file.basePath())
			// Go's reports name the package, which only a move to another folder changes.
			if languageOf(file.basePath()) != golang() || path.Dir(file.Path) != path.Dir(file.basePath()) {
				d.paths = append(d.paths, file.basePath())
			}
		}
		for line := range file.removed() {
			add(line.Text)
		}
		if len(words) > 0 {
			d.edits[file.basePath()] = words
		}
	}
	return d
}

// couldExplain reports whether the diff removes enough to account for so many tests.
func (d departed) couldExplain(tests int) bool {
	return len(d.paths) > 0 || len(d.declarations) >= tests ||
		slices.ContainsFunc(d.declarations, func(d fileDeclaration) bool { return !d.test }) ||
		slices.ContainsFunc(d.vanished, func(t Test) bool { return caseLabel(t) != "" })
}

// explain reports whether the diff removes or renames a test, its group, its file or its case.
func (d departed) explain(test Test) bool {
	for _, gone := range d.declarations {
		if !gone.names(test) {
			continue
		}
		// Of namesakes in different files, the one in this file is the one that went.
		file := gone.file.basePath()
		if inFile(test, file) || !slices.ContainsFunc(d.vanished, func(t Test) bool { return gone.names(t) && inFile(t, file) }) {
			return true
		}
	}
	if slices.ContainsFunc(d.paths, func(file string) bool { return inFile(test, file) }) {
		return true
	}
	label := lowerWords(caseLabel(test))
	if len(label) == 0 {
		return false
	}
	for file, removed := range d.edits {
		written := !slices.ContainsFunc(label, func(word string) bool { return !removed[word] && !generatedLabel().MatchString(word) })
		spelled := slices.ContainsFunc(label, func(word string) bool { return removed[word] && !generatedLabel().MatchString(word) })
		if written && (spelled || inFile(test, file)) {
			return true
		}
	}
	return false
}

var (
	caseSuffix     = pattern(`^[\w.:]+(?:/(.+)|\s*[\[(](.+)[\])]\s*|::(case_\d+\w*))$|\(line (\d+)\)`)
	generatedLabel = pattern(`^(case|[a-z]*\d+)$`)
	titleVariable  = pattern(`%[a-z#]|\$\{[^}]*\}|#\{[^}]*\}|\$[\w.]+|["'\x60]\s*\+.*`)
)

// caseLabel returns the part of a test's name that names a subtest or a parameterised case.
func caseLabel(test Test) string {
	match := caseSuffix().FindStringSubmatch(test.Name)
	if match == nil {
		return ""
	}
	return strings.Join(match[1:], "")
}

// names reports whether a declaration is the test in a report, or something that holds it.
func (d fileDeclaration) names(test Test) bool {
	if !d.titled {
		if d.test {
			test.Suite = ""
		}
		return slices.Contains(identifiersOf(test.String()), d.name)
	}
	full := " " + strings.Join(lowerWords(test.String()), " ") + " "
	pieces := titleVariable().Split(d.name, -1)
	matched := false
	for i, piece := range pieces {
		words := lowerWords(piece)
		if len(words) == 0 {
			continue
		}
		piece = " " + strings.Join(words, " ") + " "
		// A test's title ends its full name, unless it holds tests of its own, as in Go.
		if last := d.test && i == len(pieces)-1 && d.in.lang != golang(); !strings.Contains(full, piece) || (last && !strings.HasSuffix(full, piece)) {
			return false
		}
		matched = true
	}
	return matched
}

// inFile reports whether a test's full name points at a file: at its package in Go, else at its stem.
func inFile(test Test, file string) bool {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if languageOf(file) == golang() {
		if name = path.Base(path.Dir(file)); name == "." {
			return true
		}
	}
	spaced := func(text string) string { return " " + strings.Join(lowerWords(text), " ") + " " }
	place := test.Suite
	if languageOf(file) == rust() || place == "" {
		place = test.String()
	}
	return strings.Contains(spaced(place), spaced(name))
}

func identifiersOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func lowerWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
