package supervisor

import (
	"context"
	"errors"
	"fmt"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/supervisor/decide"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
)

// Merge judges a pull request afresh. On PROCEED it merges that exact commit and settles it, or
// puts it in its base's merge queue.
func (s *Supervisor) Merge(ctx context.Context, number int) (Judgement, error) {
	for range maxPasses {
		p, judged, err := s.look(ctx, number, true)
		if err != nil {
			return Judgement{}, err
		}
		judgement := Judgement{Number: number, Result: judged.Result}
		if !judged.Header.IsOpen() {
			return judgement, fmt.Errorf("%s#%d is not open, so there is nothing to merge", s.repo.FullName(), number)
		}
		verdict := p.plan.Verdicts[0]
		switch {
		case decide.AsksUpdate(judged.Result):
			return judgement, s.repo.UpdateBranch(ctx, number, judged.Header.Head.SHA)
		case judged.Result.Observing && judged.Result.Verdict == health.Proceed:
			return judgement, errors.New("wiggum never merges while it only observes; set `mode: enforce` in the policy")
		case !verdict.Merging.Wanted && judged.Result.Verdict == health.Proceed:
			return judgement, fmt.Errorf("%s#%d was not merged, since another merge is under way; try again in a moment", s.repo.FullName(), number)
		case !verdict.Merging.Wanted:
			return judgement, nil
		}
		judgement.Result = verdict.Check
		latest, err := p.writes.Recheck(ctx, verdict, publish.BeforeMerge)
		if err == nil && !latest.Moved {
			err = p.writes.Merge(ctx, verdict)
		}
		switch attempt := p.writes.Attempts[number]; {
		case err != nil:
			return judgement, fmt.Errorf("%s#%d was not merged: %w", s.repo.FullName(), number, err)
		case attempt.Refusal != "":
			return judgement, fmt.Errorf("%s#%d was not merged: GitHub answered %q", s.repo.FullName(), number, attempt.Refusal)
		case attempt.Enqueued:
			judgement.Enqueued = true
			return judgement, nil
		case len(p.writes.Merged) == 0:
			continue
		}
		judgement.Merged = true
		if _, err := s.Handle(ctx, event.Pull(number)); err != nil {
			return judgement, fmt.Errorf("it is merged, but what follows a merge is left to the next sweep: %w", err)
		}
		return judgement, nil
	}
	return Judgement{}, fmt.Errorf("%s#%d kept changing while it was judged; try again when it is at rest", s.repo.FullName(), number)
}
