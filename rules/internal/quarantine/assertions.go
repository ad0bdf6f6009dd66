package quarantine

import (
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// checkAssertions notes a net loss of assertions from tests that stay.
func checkAssertions(r tell.Report, files []*source.Reading) {
	total, worst, worstLoss := 0, "", 0
	for _, f := range files {
		if f.Change == diff.Removed {
			continue
		}
		loss := f.AssertionsLost()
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
