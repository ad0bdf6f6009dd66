package publish

import (
	"cmp"
	"context"
	"slices"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// Moment is when a verdict's facts are read again.
type Moment int

const (
	beforeGreen Moment = iota
	afterGreen
	// BeforeMerge reads the gate and the base again too.
	BeforeMerge
)

// Recheck is what reading a verdict's facts again showed. The zero value is no reading.
type Recheck struct {
	Moved    bool
	comments *int
}

func (r Recheck) counted(comments int) bool { return r.comments != nil && *r.comments == comments }

// Recheck reads the header, CI, the reviews and the state again. If any has changed, the pull request is put in Again.
func (p *Publisher) Recheck(ctx context.Context, v Verdict, when Moment) (Recheck, error) {
	var now collect.Latest
	var held bool
	onto := v.Merging.Onto
	judged, gate := v.Pull.Header, p.Basis.Gate.Value
	p.Reads.Source().Renew(judged.Number)
	err := parallel.Together(
		func() (err error) { now, err = p.Reads.Source().Again(ctx, judged); return err },
		func() (err error) {
			if when != beforeGreen || !p.Basis.Fresh {
				held, err = p.holdMoved(ctx, v.Result.Component, state.IsRepair(judged))
			}
			return err
		},
		func() (err error) {
			if when == BeforeMerge {
				gate, err = p.Reads.GateNow(ctx, p.Basis.Policy.Gate.Checks, p.Basis.GateFound)
			}
			return err
		},
		func() (err error) {
			if when == BeforeMerge && !v.Merging.Queue {
				onto, err = p.Reads.BaseTipNow(ctx, judged)
			}
			return err
		},
	)
	if err != nil {
		return Recheck{}, err
	}
	sameGate := slices.EqualFunc(gate, p.Basis.Gate.Value, func(a, b rules.GateCheck) bool { return a.State == b.State })
	sameCI := collect.SameCI(v.Pull.Head, now.Head, slices.Concat(p.Basis.Index.OwnJobs, v.Pull.OwnJobs))
	sameClaim := state.ClaimOf(now.Header, p.Basis.Policy) == state.ClaimOf(judged, p.Basis.Policy)
	newConflict := now.Header.HasConflicts() && !v.Pull.Facts.Conflict
	moved := held || onto != v.Merging.Onto || !sameGate || !sameCI || !sameClaim || newConflict || collect.OpinionsDigest(now.Reviews) != v.Pull.Opinions
	if moved {
		p.Again = lists.AppendNew(p.Again, judged.Number)
		p.notMerged[judged.Number] = cmp.Or(v.Merging.Barred, "The pull request changed while it was being judged.")
	}
	return Recheck{Moved: moved, comments: &now.Header.Comments}, nil
}

// holdMoved reports whether another writer has changed what the gate or the amygdala holds a pull request for.
func (p *Publisher) holdMoved(ctx context.Context, component string, repair bool) (bool, error) {
	book, err := p.Store.View(ctx)
	if err != nil || book.Revision() == p.Basis.Revision {
		return false, err
	}
	breakers, index, err := state.Open(ctx, book).Load()
	if err != nil {
		return false, err
	}
	policy := p.Basis.Policy
	holds := func(gate rules.Fact[[]rules.GateCheck], breakers health.State) string {
		return state.HoldDigest(health.Holds(gate, policy, breakers, component, repair))
	}
	return holds(rules.Known(collect.GateChecks(policy.Gate.Checks, index.Gate)), breakers) != holds(p.Basis.Gate, p.Basis.Breakers), nil
}
