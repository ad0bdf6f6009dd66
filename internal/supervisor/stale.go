package supervisor

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

// maxGateRejudged is how many pull requests are judged again, at about 12 requests each, when the gate turns red.
const maxGateRejudged = 8

// holdDigest identifies what the gate and the amygdala hold a pull request for. It is empty for nothing.
func holdDigest(holds []rules.Finding) string {
	if len(holds) == 0 {
		return ""
	}
	var messages []string
	for _, hold := range holds {
		messages = append(messages, hold.Message)
	}
	return digest(messages...)
}

func (d *draft) holds(state health.State, e entry) []rules.Finding {
	return health.Holds(d.gate, d.policy.Policy, state, e.Component, e.Repair)
}

// queueStale finds the pull requests that the gate or the amygdala has changed for since they were
// judged. It withdraws their greens at once, before a request is spent on judging them again.
func (d *draft) queueStale(ctx context.Context) error {
	if d.readOnly {
		return nil
	}
	state, err := d.state(ctx)
	if err != nil {
		return err
	}
	for _, number := range slices.Sorted(maps.Keys(d.index.Pulls)) {
		e := d.index.Pulls[number]
		holds := d.holds(state, e)
		// A new hold changes nothing for one that its author must cure first.
		moot := e.Next == rules.Author && e.Hold == "" && !slices.Contains(d.order, number)
		owed := e.Owed && !d.withdrawn[e.Head] && !d.owed[number]
		if !e.isOpen() || (!owed && (e.Hold == holdDigest(holds) || moot)) {
			continue
		}
		if len(holds) > 0 && (e.Signal.State == signalSuccess || owed) && !d.policy.Policy.Observe {
			e.Signal, e.Confirmed = d.withdrawFor(ctx, number, holds), false
		}
		// A gate that turns red holds them all alike. Past a few, the check says so and the comment can wait.
		onlyGate := len(holds) > 0 && !slices.ContainsFunc(holds, func(f rules.Finding) bool { return f.Next != rules.Wait })
		spared := onlyGate && e.Hold == "" && len(d.queue) >= maxGateRejudged && !slices.Contains(d.queue, number) && !slices.Contains(d.order, number)
		if spared {
			if e.Hold = holdDigest(holds); e.Next == rules.Merge {
				e.Verdict, e.Next, e.Reason, e.Merging = health.Pause, rules.Wait, holds[0].Message, false
			}
		}
		e.Owed = d.owed[number]
		d.index.Pulls[number] = e
		if d.undone[number] == nil && !spared {
			d.queue = appendNew(d.queue, number)
		}
	}
	return nil
}

// withdrawFor takes a pull request's green away for some holds. A failure spares no other green.
func (d *draft) withdrawFor(ctx context.Context, number int, holds []rules.Finding) signal {
	e := d.index.Pulls[number]
	held := health.Result{Verdict: health.Pause, Next: holds[0].Next, Reason: holds[0].Message, Findings: holds, HeadSHA: e.Head}
	if err := d.withdraw(ctx, e, held); err != nil {
		d.owed[number] = true
		d.setbacks[Pull(number)] = fmt.Errorf("withdrawing the green of #%d: %w", number, err)
	}
	return d.signalFor(held)
}

// withdraw replaces a green with a result that is not, on the head and in the merge queue.
func (p *pass) withdraw(ctx context.Context, e entry, result health.Result) error {
	for _, sha := range []string{e.Head, e.Group} {
		if sha == "" || p.withdrawn[sha] {
			continue
		}
		if _, err := p.post(ctx, sha, posted{}, result); err != nil {
			return err
		}
		p.withdrawn[sha] = true
	}
	return nil
}

// retreat withdraws the greens of pull requests that have changed and could not be judged again:
// unseen is not clean.
func (p *pass) retreat(ctx context.Context, d *draft, numbers []int) {
	if p.readOnly || p.policy.Policy.Observe || ctx.Err() != nil {
		return
	}
	for _, number := range numbers {
		e, err := p.lastKnown(ctx, d, number)
		// With the policy unread, only the last judgement can tell whether wiggum enforces.
		enforcing := p.policy.digest != "" || (e.Policy != "" && !e.Observing)
		if err == nil && enforcing && e.Signal.State == signalSuccess {
			err = p.withdraw(ctx, e, unjudged(e.Head))
		}
		if err != nil && enforcing && !github.IsNotFound(err) {
			p.fail(fmt.Errorf("withdrawing any green of #%d: %w", number, err), Pull(number))
		}
	}
}

// unjudged stands in for a verdict that could not be reached.
func unjudged(head string) health.Result {
	return health.Result{
		Verdict: health.Pause, Next: rules.Wait, HeadSHA: head,
		Reason: "It could not be judged again. The next event or sweep tries once more.",
	}
}

// lastKnown finds out whether a pull request is green, from GitHub and failing that from the index.
func (p *pass) lastKnown(ctx context.Context, d *draft, number int) (entry, error) {
	var e entry
	if d != nil && d.index != nil {
		e = d.index.Pulls[number]
	}
	pull, err := p.repo.Pull(ctx, number)
	if err != nil && e.Head == "" {
		return e, err
	}
	if err == nil {
		if e.Head = pull.Head.SHA; !pull.IsOpen() {
			return entry{}, nil
		}
	}
	current, err := p.readPosted(ctx, e.Head)
	if err == nil {
		e.Signal = current.signal
	} else if e.Signal.State == "" {
		return e, err
	}
	return e, nil
}
