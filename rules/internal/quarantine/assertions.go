package quarantine

import (
	"slices"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// checkAssertions notes the assertions that grow weaker, or follow no change of the source.
func checkAssertions(c change.Change, r tell.Report, files []*source.Reading) {
	sourceChanges := sync.OnceValue(func() bool {
		return slices.ContainsFunc(c.Files, func(f *source.File) bool { return c.Paths.IsSource(f.Path) && source.HunksChangeCode(f.File) })
	})
	for _, f := range files {
		note := func(rewrites []source.Rewrite, what, fix string) {
			before, after := strings.TrimSpace(rewrites[0].Before.Text), strings.TrimSpace(rewrites[0].After.Text)
			r.Note(what+after, tell.Finding{Path: f.Path, Line: rewrites[0].After.New, Fix: fix, Message: what + ": " + tell.Code(before) + " became " + tell.Code(after) + "."})
		}
		values, loosened := f.Rewrites()
		if len(values) > 0 && !sourceChanges() {
			note(values, "An expected value changes, and the source does not", "Make sure that the old value was wrong, and say why.")
		}
		if len(loosened) > 0 {
			note(loosened, "An exact assertion is loosened", "Keep it exact, unless the value may rightly vary.")
		}
	}
}

func noteLostAssertions(r tell.Report, files []*source.Reading) {
	if !slices.ContainsFunc(files, (*source.Reading).LosesAssertions) {
		return
	}
	total, worst, worstLoss := 0, "", 0
	for _, f := range files {
		if f.Change == diff.Removed {
			continue
		}
		removed, added := f.AssertionsChanged()
		loss := removed - added
		if total += loss; loss > worstLoss {
			worst, worstLoss = f.Path, loss
		}
	}
	if total > 0 {
		r.Note("assertions", tell.Finding{
			Path:    worst,
			Message: "The tests lose " + tell.Count(total, "assertion") + " on balance, most of them in this file.",
			Fix:     "Restore any that checked behaviour which is still there.",
		})
	}
}
