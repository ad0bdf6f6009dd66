package decide

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// maxGateRejudged is the most pull requests that are judged again when the gate turns red.
const maxGateRejudged = 8

func (d *Decision) holds(breakers health.State, e state.Entry) []rules.Finding {
	return health.Holds(d.gate, d.policy, breakers, e.Component, e.Repair)
}

// queueStale finds the pull requests that the gate or the amygdala has changed for since they were
// judged. Their greens are withdrawn at once, before a request is spent on judging them again.
func (d *Decision) queueStale() error {
	if d.Self.ReadOnly {
		return nil
	}
	breakers, err := d.files.Breakers()
	if err != nil {
		return err
	}
	var released []int
	affected := 0
	for _, e := range d.index.Pulls {
		if e.IsOpen() && e.Next != rules.Author {
			affected++
		}
	}
	for _, number := range slices.Sorted(maps.Keys(d.index.Pulls)) {
		e := d.index.Pulls[number]
		holds := d.holds(breakers, e)
		// A new hold changes nothing for one that its author must cure first.
		moot := e.Next == rules.Author && e.Hold == "" && !d.turns.had(number)
		// Nor does the gate's for one that the amygdala holds, and among many that is not worth a judgement.
		if affected > maxGateRejudged && e.Hold != "" && !d.turns.had(number) {
			moot = e.Hold == state.HoldDigest(lists.Keep(holds, func(f rules.Finding) bool { return f.Rule != rulespec.Gate }))
		}
		owed := e.Publication == state.WithdrawalOwed && !d.owed[number]
		if !e.IsOpen() || (!owed && (e.Hold == state.HoldDigest(holds) || moot || d.awaitsReset(e))) {
			continue
		}
		if owed {
			e.Publication = state.Intended
		}
		if len(holds) > 0 && (e.Signal.State == state.Green || owed) && !d.policy.Observe {
			d.withdraw(number, &e, holds)
		}
		switch {
		case affected > maxGateRejudged && d.canWait(number, e, holds):
			holdUnjudged(&e, holds)
		case d.plan.Unjudged[number] != nil:
		case len(holds) == 0 && e.BeforeGate != nil && !slices.Contains(d.turns.queue, number):
			released = append(released, number)
		default:
			d.turns.add(number)
		}
		d.index.Pulls[number] = e
	}
	return d.release(released)
}

// canWait spares judging a pull request again when the gate turns red, which holds them all alike.
// Its check says so, and its comment stays as it was.
func (d *Decision) canWait(number int, e state.Entry, holds []rules.Finding) bool {
	onlyGate := len(holds) > 0 && !slices.ContainsFunc(holds, func(f rules.Finding) bool { return f.Next != rules.Wait })
	return onlyGate && (e.Hold == "" || e.BeforeGate != nil) && !slices.Contains(d.turns.queue, number) && !d.turns.had(number)
}

// withdraw takes a pull request's green away for some holds. A failure spares no other green.
func (d *Decision) withdraw(number int, e *state.Entry, holds []rules.Finding) {
	held := health.Result{Verdict: health.Pause, Next: holds[0].Next, Reason: holds[0].Message, Findings: holds, HeadSHA: e.Head}
	e.Signal, e.Publication = publish.SignalFor(d.Self, held), state.Intended
	for _, withdrawal := range publish.Withdrawals(*e, held) {
		switch err, made := d.Made[withdrawal.String()]; {
		case !made:
			d.withdrawals = appendWrite(d.withdrawals, withdrawal)
		case err != nil:
			d.owed[number], e.Publication = true, state.WithdrawalOwed
			d.plan.Failed[event.Pull(number)] = fmt.Errorf("withdrawing the green of #%d: %w", number, err)
		}
	}
}
