package supervisor

import (
	"context"
	"slices"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

// moment is when the facts are read again.
type moment int

const (
	beforeGreen moment = iota
	afterGreen
	beforeMerge // the gate is read again too
)

// moved reads the head, the body, the runs and the state again. If any has changed, the pull
// request is judged again.
func (p *pass) moved(ctx context.Context, d *dossier, when moment) (bool, error) {
	var pull github.Pull
	var head headChecks
	var held bool
	gate := p.committed.gate.Value
	err := together(
		func() (err error) { pull, err = p.repo.Pull(ctx, d.pull.Number); return err },
		func() (err error) { head, _, err = p.readHead(ctx, d.pull); return err },
		func() (err error) {
			// A commit that went through has just shown that the state stood still.
			if when != beforeGreen || !p.committed.book.Changed() || len(p.committed.order) > 1 {
				held, err = p.holdMoved(ctx, d)
			}
			return err
		},
		func() (err error) {
			if when == beforeMerge {
				gate, err = p.gateNow(ctx, p.policy.Policy.Gate.Checks, &index{Gate: p.committed.gateFound})
			}
			return err
		},
	)
	if err != nil {
		return false, err
	}
	d.commentCount = &pull.Comments
	own := slices.Concat(p.committed.index.OwnJobs, d.ownJobs, head.jobsNamedWiggum())
	sameGate := slices.EqualFunc(gate, p.committed.gate.Value, func(a, b rules.GateCheck) bool { return a.State == b.State })
	if !held && sameGate && claimOf(pull) == claimOf(d.pull) && head.digest(own) == d.head.digest(own) {
		return false, nil
	}
	p.again = appendNew(p.again, Pull(d.pull.Number))
	d.notMerged = "The pull request changed while it was being judged."
	return true, nil
}

// holdMoved reports whether another writer has changed what the gate or the amygdala holds a pull request for.
func (p *pass) holdMoved(ctx context.Context, d *dossier) (bool, error) {
	book, err := p.store.View(ctx)
	if err != nil || book.Revision() == p.committed.book.Revision() {
		return false, err
	}
	var now health.State
	var ix *index
	err = together(
		func() (err error) { now, err = readState(ctx, book); return err },
		func() (err error) { ix, err = readIndex(ctx, book); return err },
	)
	if err != nil {
		return false, err
	}
	then, err := p.committed.state(ctx)
	policy, component, repair := p.policy.Policy, d.result.Component, isRepair(d.pull)
	gate := rules.Known(gateChecks(policy.Gate.Checks, ix.Gate))
	return holdDigest(health.Holds(gate, policy, now, component, repair)) != holdDigest(health.Holds(p.committed.gate, policy, then, component, repair)), err
}
