package publish

import (
	"context"
	"errors"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// Withdrawal replaces the green on a commit with a result that is not.
type Withdrawal struct {
	SHA    string
	Result health.Result
}

// Withdrawals takes an entry's green from its head, and from its commit in the merge queue.
func Withdrawals(entry state.Entry, result health.Result) []Withdrawal {
	var all []Withdrawal
	for _, sha := range []string{entry.Head, entry.Group} {
		if sha != "" {
			all = append(all, Withdrawal{sha, result})
		}
	}
	return all
}

func (w Withdrawal) String() string { return "withdraw the green on " + w.SHA }

// Arrived knows only of this pass's own, since asking GitHub would cost as much as writing.
func (w Withdrawal) Arrived(_ context.Context, d Delivery) (bool, error) { return d.hasMade(w), nil }

// Apply posts the result, whatever stands there.
func (w Withdrawal) Apply(ctx context.Context, d Delivery) (string, error) {
	_, err := d.post(ctx, w.SHA, collect.Posted{}, w.Result)
	return "", err
}

// Unjudged stands in for a verdict that could not be reached.
func Unjudged(head string) health.Result {
	return health.Result{
		Verdict: health.Pause, Next: rules.Wait, HeadSHA: head,
		Reason: "It could not be judged again. The next event or sweep tries once more.",
	}
}

// WithdrawUnjudged takes back any green of a pull request that has changed and could not be judged
// again. It goes by GitHub and, where that fails, by the last entry, which may be zero.
func (p *Publisher) WithdrawUnjudged(ctx context.Context, number int, last state.Entry) error {
	// Asking REST would drain the reserve, one refused run after another.
	if head, known := p.Reads.Source().HeadAtHand(number); known && last.Signal.State != state.Green && p.Self.PostedOn(head).State != state.Green {
		return nil
	}
	switch pull, err := p.Repo.Pull(ctx, number); {
	case err == nil && !pull.IsOpen(), github.IsNotFound(err) && last.Head == "":
		return nil
	case err == nil:
		last.Head = pull.Head.SHA
	case last.Head == "":
		return err
	}
	if current, err := p.Reads.PostedNow(ctx, last.Head); err == nil {
		last.Signal = current.Signal
	} else if last.Signal.State == "" {
		return err
	}
	if last.Signal.State != state.Green {
		return nil
	}
	var errs []error
	for _, withdrawal := range Withdrawals(last, Unjudged(last.Head)) {
		errs = append(errs, p.Make(ctx, withdrawal))
	}
	return errors.Join(errs...)
}
