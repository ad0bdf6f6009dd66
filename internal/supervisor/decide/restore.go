package decide

import (
	"maps"
	"slices"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// holdUnjudged enters the gate's hold on a pull request that is not judged again for it.
func holdUnjudged(e *state.Entry, holds []rules.Finding) {
	if e.Hold == "" {
		e.BeforeGate = &state.BeforeGate{Next: e.Next, Reason: e.Reason, Merging: e.IsMerging()}
	}
	if e.Hold = state.HoldDigest(holds); e.BeforeGate.Next == rules.Merge {
		e.Verdict, e.Next, e.Reason = health.Pause, rules.Wait, holds[0].Message
	}
	if e.IsMerging() {
		e.Todo = state.Nothing
	}
}

// release gives such pull requests their verdicts back once the gate has recovered. Any that has
// changed meanwhile, or that has more to it than a check, is judged again.
func (d *Decision) release(numbers []int) error {
	if len(numbers) == 0 {
		return nil
	}
	rollups, err := collect.Rollups().In(d.seen)
	if err == nil {
		err = d.learnBudget()
	}
	if err != nil {
		return err
	}
	onHead := map[string]int{}
	for _, e := range d.index.Pulls {
		onHead[e.Head]++
	}
	spare := d.spareRequests()
	for _, number := range numbers {
		e := d.index.Pulls[number]
		before := *e.BeforeGate
		// One request brings a green back, and one is kept to take it away.
		if spare -= 2; before.Merging || e.Group != "" || onHead[e.Head] > 1 || !d.isUnchanged(e, rollups[number]) || (d.seen.Budget.Limited && spare < 0) {
			d.turns.add(number)
			continue
		}
		if e.Hold, e.BeforeGate = "", nil; before.Next == rules.Merge {
			e.Verdict, e.Next, e.Reason = health.Proceed, rules.Merge, before.Reason
		}
		if e.Next == rules.Merge && e.Signal.State != state.Green { // While observing, it has kept its green.
			green := greenOf(e)
			d.restored[number] = publish.Green{Number: number, Result: green, Over: d.Self.PostedOn(rollups[number].Rollup.Checks)}
			e.Signal, e.Publication = publish.SignalFor(d.Self, green), state.Intended
		}
		d.index.Pulls[number] = e
	}
	return nil
}

// greenOf is as much of a passed pull request's result as its entry holds. Its comment has the rest.
func greenOf(e state.Entry) health.Result {
	return health.Result{Verdict: e.Verdict, Next: e.Next, Reason: e.Reason, HeadSHA: e.Head, Component: e.Component, FilesChecked: e.Paths}
}

// planRestoration leaves out the greens that something later in this decision has overtaken.
func (d *Decision) planRestoration() error {
	for _, number := range slices.Sorted(maps.Keys(d.restored)) {
		if d.index.Pulls[number].Next == rules.Merge && !d.turns.had(number) && d.plan.Unjudged[number] == nil {
			d.plan.Restored = append(d.plan.Restored, d.restored[number])
		}
	}
	return nil
}
