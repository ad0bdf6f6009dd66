package supervisor

import (
	"context"
	"errors"
	"fmt"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
)

// Merge judges a pull request afresh. On PROCEED it merges that exact commit, and settles it.
func (s *Supervisor) Merge(ctx context.Context, number int) (Judgement, error) {
	for range maxPasses {
		p, judged, err := s.look(ctx, number)
		if err != nil {
			return Judgement{}, err
		}
		judgement := Judgement{Number: number, Result: judged.Result}
		switch {
		case !judged.Header.IsOpen():
			return judgement, fmt.Errorf("%s#%d is not open, so there is nothing to merge", s.repo.FullName(), number)
		case judged.Result.Verdict != health.Proceed:
			return judgement, nil
		case judged.Result.Observing:
			return judgement, errors.New("wiggum never merges while it only observes; set `mode: enforce` in the policy")
		}
		latest, err := p.writes.Recheck(ctx, p.plan.Verdicts[0], publish.BeforeMerge)
		if err != nil {
			return judgement, err
		}
		if latest.Moved {
			continue
		}
		if err := s.repo.Merge(ctx, number, judged.Header.Head.SHA, p.policy.Policy.MergeMethod); err != nil {
			return judgement, fmt.Errorf("%s#%d was not merged: %w", s.repo.FullName(), number, err)
		}
		judgement.Merged = true
		if _, err := s.Handle(ctx, event.Pull(number)); err != nil {
			return judgement, fmt.Errorf("it is merged, but what follows a merge is left to the next sweep: %w", err)
		}
		return judgement, nil
	}
	return Judgement{}, fmt.Errorf("%s#%d kept changing while it was judged; try again when it is at rest", s.repo.FullName(), number)
}
