package publish

import (
	"context"
	"errors"
	"fmt"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
)

// Green is a check that the gate took from a pull request, which has not changed since.
type Green struct {
	Number int
	Result health.Result
	Over   collect.Posted // the check that stands
}

// Restore posts some greens, and then reads them all again at once. Each that has moved meanwhile,
// or cannot be seen, is put in Again.
func (p *Publisher) Restore(ctx context.Context, greens []Green) error {
	if len(greens) == 0 {
		return nil
	}
	var errs []error
	for _, green := range greens {
		if _, err := p.post(ctx, green.Result.HeadSHA, green.Over, green.Result); err != nil {
			errs = append(errs, fmt.Errorf("giving #%d its green back: %w", green.Number, err))
		}
	}
	source := p.Reads.Source()
	source.Renew(0)
	rollups := source.Rollups(ctx, true)
	for _, green := range greens {
		e := p.Basis.Index.Pulls[green.Number]
		unchanged := rollups[green.Number].Matches(e, p.Basis.Policy, p.Basis.Index.OwnJobs)
		if held, err := p.holdMoved(ctx, e.Component, e.Repair); !unchanged || held || err != nil { // The next pass reports an error.
			p.Again = lists.AppendNew(p.Again, green.Number)
		}
	}
	return errors.Join(errs...)
}
