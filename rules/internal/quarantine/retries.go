package quarantine

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/settings"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

const retryFix = "Remove the retry, and fix what makes the test fail."

// checkRetrySettings reports retries added to a runner's configuration or command line.
// Those in the tests themselves are silencers.
func checkRetrySettings(c change.Change, r tell.Report) {
	type setting struct {
		path    string
		line    diff.Line
		retries int
	}
	var added []setting
	var removed []int
	for _, file := range c.Files {
		if source.IsFixture(file.Path) || c.Paths.IsDoc(file.Path) || c.Paths.IsGenerated(file.Path) || source.IsLock(file.Path) ||
			(source.HasTestedLanguage(file.Path) && c.Paths.IsTest(file.Path) && !strings.Contains(file.Path, ".conf")) {
			continue
		}
		retriesIn := settings.Retries(file.Path)
		if retriesIn == nil {
			continue
		}
		for line := range file.Changed() {
			switch retries := retriesIn(line.Text); {
			case retries > 0 && line.Removed():
				removed = append(removed, retries)
			case retries > 0:
				added = append(added, setting{file.Path, line, retries})
			}
		}
	}
	slices.Sort(removed)
	for _, s := range added {
		r.Hit(1)
		// One that replaces as many retries or more only moved, or was lowered.
		if i, _ := slices.BinarySearch(removed, s.retries); i < len(removed) {
			removed = slices.Delete(removed, i, i+1)
			continue
		}
		text := strings.TrimSpace(s.line.Text)
		r.Block(text, tell.Finding{
			Path: s.path, Line: s.line.New, Fix: retryFix,
			Message: tell.Code(text) + " retries failed tests, which hides a failure that comes and goes.",
		})
	}
}
