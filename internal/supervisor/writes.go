package supervisor

import (
	"context"
	"fmt"
	"net/http"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// publish makes the writes that follow the commit. One that fails stops no other.
func (p *pass) publish(ctx context.Context) {
	for _, verdict := range p.plan.Verdicts {
		if err := p.writes.Make(ctx, verdict); err != nil {
			p.failPull(verdict.Pull.Header.Number, err)
			p.writes.GiveUpMerge(verdict)
		}
	}
	if err := p.writes.Restore(ctx, p.plan.Restored); err != nil {
		p.fail(err, event.Sweep())
	}
	for _, label := range p.plan.Labels {
		if err := p.writes.Make(ctx, label); err != nil {
			p.failPull(label.Pull, fmt.Errorf("could not %s: %w", label, err))
		}
	}
	for _, message := range p.plan.Messages {
		switch err := p.writes.Deliver(ctx, message); {
		case err == nil:
		case p.inherited[message.Key] && github.HasStatus(err, http.StatusForbidden, http.StatusGone):
			// Its own run has failed for it. A locked issue must not fail every other run for a day.
			p.writes.Notes = append(p.writes.Notes, fmt.Sprintf("an earlier reply or notification is still refused: %v", err))
		default:
			p.fail(fmt.Errorf("a reply or notification is not posted yet: %w", err), event.Target{Kind: event.KindOutbox})
		}
	}
}

// checkOutbox finds out which of earlier runs' messages have arrived.
func (p *pass) checkOutbox(ctx context.Context) (map[string]bool, error) {
	if p.self.ReadOnly {
		return nil, nil
	}
	waiting := lists.Keep(p.index.Outbox, func(m state.Message) bool { return !m.Expired(p.now) })
	if p.inherited == nil {
		p.inherited = map[string]bool{}
		for _, message := range waiting {
			p.inherited[message.Key] = true
		}
	}
	// One that was written while this pass was at work is being delivered by its own run.
	waiting = lists.Keep(waiting, func(m state.Message) bool { return p.inherited[m.Key] })
	found, err := parallel.Each(waiting, parallel.Wide, func(m state.Message) (bool, error) { return p.writes.Arrived(ctx, m) })
	arrived := map[string]bool{}
	for i, message := range waiting {
		arrived[message.Key] = found[i]
	}
	return arrived, err
}

// affected lists the pull requests that something is known to have happened to.
func (p *pass) affected() []int {
	var numbers []int
	for _, target := range p.targets {
		if target.Kind == event.KindPull || target.Kind == event.KindGroup {
			numbers = lists.AppendNew(numbers, target.Number)
		}
	}
	for _, number := range p.asked {
		numbers = lists.AppendNew(numbers, number)
	}
	return numbers
}

// withdrawUnjudged takes the greens from pull requests that have changed and could not be judged
// again: unseen is not clean. A failure spares no other green.
func (p *pass) withdrawUnjudged(ctx context.Context, numbers []int) {
	if p.self.ReadOnly || p.policy.Policy.Observe || ctx.Err() != nil {
		return
	}
	for _, number := range numbers {
		var last state.Entry
		if p.index != nil {
			last = p.index.Pulls[number]
		}
		// With the policy unread, only the last judgement can tell whether wiggum enforces.
		if p.policy.Digest == "" && (last.Policy == "" || last.Observing) {
			continue
		}
		if err := p.writes.WithdrawUnjudged(ctx, number, last); err != nil {
			p.fail(fmt.Errorf("withdrawing any green of #%d: %w", number, err), event.Pull(number))
		}
	}
}
