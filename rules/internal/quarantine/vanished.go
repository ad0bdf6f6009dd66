package quarantine

import (
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// Vanished is a test that ran on the base, and is skipped or absent on the head.
type Vanished struct {
	source.Reported
	Skipped bool
}

// checkVanished reports the tests that ran on the base and not on the head, where the diff does not
// say why.
func checkVanished(c change.Change, r tell.Report, files []*source.Reading, options Options) {
	if len(options.Vanished) == 0 {
		return
	}
	gone := newDepartures(c, files, options.Vanished)
	var skipped, absent []string
	for _, test := range options.Vanished {
		r.Hit(1)
		switch {
		case test.Skipped:
			skipped = append(skipped, test.String())
		case !gone.explain(test):
			absent = append(absent, test.String())
		}
	}
	say := func(names []string, state, fix string) {
		if len(names) > 0 {
			r.Block(state+strings.Join(names, "\x00"), tell.Finding{
				Message: tell.Count(len(names), "test") + " ran on the base but " + state + ": " + tell.List(names) + ".",
				Fix:     fix,
			})
		}
	}
	say(skipped, "got skipped on the head", "Find what now skips them, and undo it.")
	say(absent, "went missing from the head's reports, with no removal or rename in the diff",
		"Undo the filter, configuration or condition that leaves them out, or make sure that their report is uploaded.")
	if unlisted := options.VanishedCount - len(options.Vanished); unlisted > 0 && len(skipped)+len(absent) == 0 && !gone.couldExplain(options.VanishedCount) {
		r.Unseen("", "Too many tests stopped running to trace them all to the diff: "+tell.Count(unlisted, "test")+" went unexamined.")
	}
}

// departed is what a diff takes away from the tests.
type departed struct {
	vanished     []Vanished
	declarations []source.Declared
	// paths holds the test files that were deleted or moved.
	paths []string
	// edits holds, for each test or fixture file, the words on its removed lines.
	edits map[string]map[string]bool
}

func newDepartures(c change.Change, files []*source.Reading, vanished []Vanished) departed {
	d := departed{vanished: vanished, edits: map[string]map[string]bool{}}
	holdsTests := map[string]bool{}
	for _, file := range files {
		left, _ := file.Departures()
		d.declarations = append(d.declarations, left...)
		holdsTests[file.Path] = true
	}
	for _, file := range c.Files {
		if !holdsTests[file.Path] && !c.Paths.IsTest(file.BasePath()) {
			continue
		}
		words := map[string]bool{}
		add := func(text string) {
			for _, word := range source.LowerWords(text) {
				words[word] = true
			}
		}
		if file.Change == diff.Removed || file.Change == diff.Renamed {
			add(file.BasePath())
			// Go's reports name the package, which only a move to another folder changes.
			if !source.ReportsByPackage(file.BasePath()) || path.Dir(file.Path) != path.Dir(file.BasePath()) {
				d.paths = append(d.paths, file.BasePath())
			}
		}
		for line := range file.Removed() {
			add(line.Text)
		}
		if len(words) > 0 {
			d.edits[file.BasePath()] = words
		}
	}
	return d
}

// couldExplain reports whether the diff removes enough to account for so many tests.
func (d departed) couldExplain(tests int) bool {
	return len(d.paths) > 0 || len(d.declarations) >= tests ||
		slices.ContainsFunc(d.declarations, func(d source.Declared) bool { return !d.Test }) ||
		slices.ContainsFunc(d.vanished, func(t Vanished) bool { return caseLabel(t) != "" })
}

// explain reports whether the diff removes or renames a test, its group, its file or its case.
func (d departed) explain(test Vanished) bool {
	for _, gone := range d.declarations {
		if !gone.Names(test.Reported) {
			continue
		}
		// Of namesakes in different files, the one in this file is the one that went.
		file := gone.File.BasePath()
		if test.IsIn(file) || !slices.ContainsFunc(d.vanished, func(t Vanished) bool { return gone.Names(t.Reported) && t.IsIn(file) }) {
			return true
		}
	}
	if slices.ContainsFunc(d.paths, test.IsIn) {
		return true
	}
	label := source.LowerWords(caseLabel(test))
	if len(label) == 0 {
		return false
	}
	for file, removed := range d.edits {
		written := !slices.ContainsFunc(label, func(word string) bool { return !removed[word] && !generatedLabel().MatchString(word) })
		spelled := slices.ContainsFunc(label, func(word string) bool { return removed[word] && !generatedLabel().MatchString(word) })
		if written && (spelled || test.IsIn(file)) {
			return true
		}
	}
	return false
}

var (
	caseSuffix     = lazy.Pattern(`^[\w.:]+(?:/(.+)|\s*[\[(](.+)[\])]\s*|::(case_\d+\w*))$|\(line (\d+)\)`)
	generatedLabel = lazy.Pattern(`^(case|[a-z]*\d+)$`)
)

// caseLabel returns the part of a test's name that names a subtest or a parameterised case.
func caseLabel(test Vanished) string {
	match := caseSuffix().FindStringSubmatch(test.Name)
	if match == nil {
		return ""
	}
	return strings.Join(match[1:], "")
}
