package quarantine

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// checkRemovals reports tests that the change hides from the runner or removes on balance, unless
// the code that they tested went too.
func checkRemovals(r tell.Report, lost, gained []source.Declared, files, sources []*source.Reading, title string) {
	if len(lost) == 0 {
		return
	}
	r.Hit(len(lost))
	program := readProgramChange(sources, files)
	var unbuilt, hidden, removed []source.Declared
	leavesBuild := lazy.Memo((*source.Reading).LeavesBuild)
	survivors := lazy.Memo((*source.Reading).Survivors)
	for _, test := range lost {
		switch {
		case leavesBuild(test.File):
			unbuilt = append(unbuilt, test)
		case survivors(test.File).Delegate(test.Declaration):
		case program.shrink() > 0 && program.orphans(test):
		case survivors(test.File).Hide(test.Declaration):
			hidden = append(hidden, test)
		case !program.orphans(test):
			removed = append(removed, test)
		}
	}
	reportByFile(unbuilt, r.Block, func(names []string) (string, string) {
		return "A build constraint takes this file out of every run, and with it " + tell.List(names) + ".", "Remove the constraint, and fix the tests or the code."
	})
	// Each line of code that goes can account for one test.
	if program.shrink() >= len(hidden)+max(len(removed)-len(gained), 0) {
		return
	}
	reportByFile(hidden, r.Block, func(names []string) (string, string) {
		return "The test runner no longer finds " + tell.List(names) + ": renamed, unmarked or commented out, but still there.",
			"Put it back as the runner knew it, and fix the test or the code if it fails."
	})
	if len(removed) <= len(gained) {
		return
	}
	// Name the files that lose more than they gain.
	net := map[*source.Reading]int{}
	for _, test := range removed {
		net[test.File]++
	}
	for _, test := range gained {
		net[test.File]--
	}
	summary := "This change removes " + tell.Count(len(removed)-len(gained), "test") + " more than it adds"
	netLoss := len(removed) - len(gained)
	current := len(slices.DeleteFunc(slices.Clone(removed), program.outdates))
	removed = slices.DeleteFunc(removed, func(test source.Declared) bool { return net[test.File] <= 0 })
	add := r.Note
	switch {
	case tableRowsAdded(net) >= len(removed):
		summary += " and adds rows to a table of cases"
	case len(hidden)+max(current-len(gained), 0) <= program.shrink():
		summary += ", about things that leave the source"
	case retires().MatchString(title) && !aboutTests().MatchString(title) && program.cut >= netLoss:
		summary += ", along with what its title retires"
	case keepsAssertions(files):
		summary += " and adds as many assertions as it removes"
	default:
		add = r.Block
	}
	reportByFile(removed, add, func(names []string) (string, string) {
		return summary + ", while the source " + program.describeShrink() + ". Gone from this file: " + tell.List(names) + ".",
			"Restore them. If they are obsolete, remove the code that they tested too, or ask a maintainer to waive this."
	})
}

var (
	retires    = lazy.Pattern(`(?i)\b(remov(e|es|ed|ing|al)|drop(s|ped)?|deprecat\w+|revert(s|ed)?|retire[sd]?)\b`)
	aboutTests = lazy.Pattern(`(?i)test|\bspecs?\b|flak`)
)

func reportByFile(tests []source.Declared, add func(string, tell.Finding), say func(names []string) (message, fix string)) {
	for len(tests) > 0 {
		file := tests[0].File
		var names []string
		for ; len(tests) > 0 && tests[0].File == file; tests = tests[1:] {
			names = append(names, tests[0].Name)
		}
		message, fix := say(names)
		add(strings.Join(slices.Sorted(slices.Values(names)), "\x00"), tell.Finding{Path: file.Path, Message: message, Fix: fix})
	}
}

// tableRowsAdded estimates the cases in new tables, into which separate tests are often folded, in the
// files that lose tests.
func tableRowsAdded(losses map[*source.Reading]int) int {
	total := 0
	for file, loss := range losses {
		if rows, newTable := file.RowsAdded(); newTable && loss > 0 {
			total += rows
		}
	}
	return total
}

// keepsAssertions reports whether the assertions that go are made up for, as when tests are merged.
func keepsAssertions(files []*source.Reading) bool {
	removed, added := 0, 0
	for _, f := range files {
		gone, come := f.AssertionsChanged()
		removed, added = removed+gone, added+come
	}
	return removed > 0 && added >= removed
}
