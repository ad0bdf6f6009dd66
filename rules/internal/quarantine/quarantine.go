// Package quarantine finds the ways in which a change keeps a test from failing.
package quarantine

import (
	"slices"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// Options is what the rule knows beside the diff.
type Options struct {
	// IsRequired reports whether the policy requires a check of this name.
	IsRequired func(check string) bool
	Title      string
	// Base is the branch that the change is for, if that is known.
	Base string
	// Vanished holds the first of VanishedCount tests that ran on the base and not on the head.
	Vanished      []Vanished
	VanishedCount int
}

// Check reports every test that the change silences, hides or lets off.
func Check(c change.Change, r tell.Report, options Options) {
	files, all := testFiles(c)
	checkSilences(r, files)
	lost, gained := source.TestBalance(files)
	hollowed := checkHollowTests(r, files, len(lost) > 0, len(gained)-len(lost))
	var sources []*source.Reading
	if mayLoseTests(c) {
		var seen bool
		sources, seen = sourceFiles(c, files)
		all = all && seen
	}
	// With files missing, the tests may have gone to one of them, or the source with them.
	if c.Complete && all {
		checkRemovals(r, lost, gained, files, sources, options.Title)
		untold := slices.DeleteFunc(slices.Clone(files), func(f *source.Reading) bool { return hollowed[f] })
		checkAssertions(c, r, untold)
		if len(lost) <= len(gained) { // Otherwise they went with their tests.
			noteLostAssertions(r, untold)
		}
		checkVanished(c, r, files, options)
	}
	checkDetours(c, r)
	checkHandlers(c, r)
	checkRetrySettings(c, r)
	checkOutside(c, r, options)
}

// testFiles reads the hunks of each test file or, where they show what only the rest can settle, all of it.
func testFiles(c change.Change) (files []*source.Reading, all bool) {
	all = true
	for _, file := range c.TestHunks() {
		seen := true
		if file.HasText() && !file.ShowsAll() && (file.MayAddSilence() || file.MayLoseTests() || file.Change != diff.Added && file.MayHollowTests()) {
			file, seen = c.Whole(file.File)
		}
		if all = all && seen; seen {
			files = append(files, file)
		}
	}
	return files, all
}
