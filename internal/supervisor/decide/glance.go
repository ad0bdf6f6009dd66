package decide

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/rules"
)

// glance queues a few of the other pull requests whose wait has ended with no event to say so.
func (d *Decision) glance() error {
	if !d.Glance || d.Self.ReadOnly || d.has(event.KindSweep) {
		return nil
	}
	var ended, waiting []int
	for _, number := range slices.Sorted(maps.Keys(d.index.Pulls)) {
		switch e := d.index.Pulls[number]; {
		case !e.IsOpen() || !e.IsDue() || e.Next != rules.Wait || e.Hold != "" || d.turns.had(number) || slices.Contains(d.turns.queue, number):
		case !e.Until.IsZero() && !d.Now.Before(e.Until):
			ended = append(ended, number)
		default:
			waiting = append(waiting, number)
		}
	}
	checks, err := d.lookAt(waiting)
	if isFailure(err) {
		d.plan.Failed[event.Sweep()] = fmt.Errorf("looking at the other waiting pull requests: %w", err)
	} else if err != nil {
		return err
	}
	for _, check := range checks {
		if err == nil && !check.Found.IsBusy(d.index.OwnJobs, d.policy.Rules) && d.differs(check, d.index.Pulls[check.Number]) {
			ended = append(ended, check.Number)
		}
	}
	for _, number := range ended[:min(len(ended), Batch)] {
		d.turns.add(number)
	}
	return nil
}

// lookAt reads the checks of some pull requests: all in one query, or a few by REST, each minute some others.
func (d *Decision) lookAt(numbers []int) ([]collect.SpotCheck, error) {
	if len(numbers) == 0 {
		return nil, nil
	}
	glances, err := collect.Glances().In(d.seen)
	if err != nil {
		return nil, err
	}
	var seen, unseen []collect.SpotCheck
	for i := range numbers {
		number := numbers[(i+int(d.Now.Unix()/60))%len(numbers)]
		if glance := glances[number].Glance; glance != nil {
			seen = append(seen, collect.SpotCheck{Number: number, Glance: glance, Found: glance.Checks})
		} else {
			unseen = append(unseen, collect.SpotCheck{Number: number, Head: d.index.Pulls[number].Head, Wanted: collect.Wanted{CheckRuns: true, Statuses: true}})
		}
	}
	if len(unseen) == 0 {
		return seen, nil
	}
	const byREST = 3
	read, err := collect.SpotChecks(lists.Last(unseen, byREST)).In(d.seen)
	return append(seen, read...), err
}
