package supervisor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

// mergesItself reports whether merge.auto takes a pull request: only a component's own branch, on PROCEED.
func (p *pass) mergesItself(d *dossier) bool {
	policy := p.policy.Policy
	return policy.AutoMerge && !policy.Observe && d.result.Verdict == health.Proceed &&
		d.result.Component != "" && !d.pull.IsFork() && !d.pull.Draft
}

// mergeNow merges the commit that was judged, and has the next pass settle it.
func (p *pass) mergeNow(ctx context.Context, d *dossier) error {
	number := d.pull.Number
	err := p.repo.Merge(ctx, number, d.pull.Head.SHA, p.policy.Policy.MergeMethod)
	if err != nil {
		d.notMerged = rules.Code(err.Error())
	}
	switch {
	case err == nil:
		d.merged = true
		p.again = appendNew(p.again, Pull(number))
	case github.HasStatus(err, http.StatusConflict):
		d.notMerged = "The head moved after it was judged."
		p.again = appendNew(p.again, Pull(number))
	case !github.HasStatus(err, http.StatusMethodNotAllowed):
		return err
	case p.committed.merges[number], slices.Contains(p.committed.asked, number):
		p.fail(fmt.Errorf("%s#%d was not merged: %w", p.repo.FullName(), number, err))
	default: // A sweep tries again each time, for as long as a conflict or a review holds it up.
		p.notes = append(p.notes, fmt.Sprintf("#%d is still not merged: %v", number, err))
	}
	return nil
}

// Merge judges a pull request afresh. On PROCEED it merges that exact commit, and settles it.
func (s *Supervisor) Merge(ctx context.Context, number int) (Judgement, error) {
	for range maxPasses {
		p, d, err := s.look(ctx, number)
		if err != nil {
			return Judgement{}, err
		}
		judgement := Judgement{Number: number, Result: d.result}
		switch {
		case !d.pull.IsOpen():
			return judgement, fmt.Errorf("%s#%d is not open, so there is nothing to merge", s.repo.FullName(), number)
		case d.result.Verdict != health.Proceed:
			return judgement, nil
		case d.result.Observing:
			return judgement, errors.New("wiggum never merges while it only observes; set `mode: enforce` in the policy")
		}
		moved, err := p.moved(ctx, d, beforeMerge)
		if err != nil {
			return judgement, err
		}
		if moved {
			continue
		}
		if err := s.repo.Merge(ctx, number, d.pull.Head.SHA, p.policy.Policy.MergeMethod); err != nil {
			return judgement, fmt.Errorf("%s#%d was not merged: %w", s.repo.FullName(), number, err)
		}
		judgement.Merged = true
		if _, err := s.Handle(ctx, Pull(number)); err != nil {
			return judgement, fmt.Errorf("it is merged, but what follows a merge is left to the next sweep: %w", err)
		}
		return judgement, nil
	}
	return Judgement{}, fmt.Errorf("%s#%d kept changing while it was judged; try again when it is at rest", s.repo.FullName(), number)
}
