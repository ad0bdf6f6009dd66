package decide

import (
	"fmt"
	"time"

	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// pollPause is the least time between two polls where so many are open that each costs several points.
const pollPause = 10 * time.Minute

// pollWaiting queues a few of the other pull requests whose wait has ended with no event to say so.
func (d *Decision) pollWaiting() error {
	// An idle event costs one query, and a run that could not judge its own pull request takes on no other.
	if spared := len(d.turns.idle)+len(d.plan.Unjudged) > 0 && len(d.turns.order) == 0; spared || !d.PollWaiting || d.Self.ReadOnly || d.has(event.KindSweep) {
		return nil
	}
	ended, err := d.endedWaits()
	if isFailure(err) {
		d.plan.Failed[event.Sweep()] = fmt.Errorf("looking at the other waiting pull requests: %w", err)
		return nil
	}
	for _, number := range ended[:min(len(ended), Batch)] {
		d.turns.add(number)
	}
	return err
}

func (d *Decision) endedWaits() (ended []int, err error) {
	open, err := collect.OpenHeads().In(d.seen)
	if err != nil {
		return nil, err
	}
	var waiting []collect.Head
	for _, head := range open {
		_, idle := d.turns.idle[head.Number]
		switch e := d.index.Pulls[head.Number]; {
		case idle || d.turns.had(head.Number) || d.plan.Unjudged[head.Number] != nil:
		case e.Head != head.SHA: // A head that only waits for CI is not entered.
			waiting = append(waiting, head)
		case d.retriesMerge(e) && e.Next == rules.Merge && d.index.Merger.Pull != head.Number: // A passing refusal, or a fault.
			ended = append(ended, head.Number)
		case !e.IsDue() || e.Next != rules.Wait || e.Hold != "":
		case !e.Until.IsZero() && !d.Now.Before(e.Until):
			ended = append(ended, head.Number)
		default:
			waiting = append(waiting, head)
		}
	}
	if len(open) > manyPulls && len(waiting) > 0 {
		if d.Now.Sub(d.index.LastPoll) < pollPause {
			return ended, nil
		}
		d.ifCommitting(func() { d.index.LastPoll = d.Now })
	}
	checks, err := d.lookAt(waiting)
	if err != nil {
		return nil, err
	}
	for _, check := range checks {
		pending := d.Self.PostedOn(check.Found).State == state.Pending
		if pending && !check.Found.IsBusy(d.index.OwnJobs, d.policy.Rules) && d.differs(check, d.index.Pulls[check.Number]) {
			ended = append(ended, check.Number)
		}
	}
	return ended, nil
}

// lookAt reads the checks of some pull requests: all in one query, or a few by REST, each minute some others.
func (d *Decision) lookAt(heads []collect.Head) ([]collect.SpotCheck, error) {
	if len(heads) == 0 {
		return nil, nil
	}
	rollups, err := collect.Rollups().In(d.seen)
	if err != nil {
		return nil, err
	}
	var seen, unseen []collect.SpotCheck
	for i := range heads {
		head := heads[(i+int(d.Now.Unix()/60))%len(heads)]
		if rollup := rollups[head.Number].Rollup; rollup != nil {
			seen = append(seen, collect.SpotCheck{Number: head.Number, Rollup: rollup, Found: rollup.Checks})
		} else {
			unseen = append(unseen, collect.SpotCheck{Number: head.Number, Head: head.SHA, Wanted: collect.Wanted{CheckRuns: true, Statuses: true}})
		}
	}
	if len(unseen) == 0 {
		return seen, nil
	}
	const byREST = 3
	read, err := collect.SpotChecks(lists.Last(unseen, byREST)).In(d.seen)
	return append(seen, read...), err
}
