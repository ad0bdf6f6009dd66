package decide

import (
	"cmp"
	"maps"
	"slices"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// planVerdicts completes the plan with what is published on each open pull request.
func (d *Decision) planVerdicts() error {
	var others, greens []publish.Verdict
	for _, number := range d.turns.order {
		j := d.turns.judged[number]
		if d.plan.Unjudged[number] != nil {
			continue
		}
		d.plan.Judged = append(d.plan.Judged, *j)
		if !j.Header.IsOpen() {
			continue
		}
		verdict := publish.Verdict{Pull: j.Pull, Result: j.Result, Check: d.worstOn(j), SharedHead: len(j.sameHead) > 0, Group: d.index.Pulls[number].Group}
		verdict.Merging = j.merging(verdict.Check)
		if d.isGreen(verdict.Check) {
			greens = append(greens, verdict)
		} else {
			others = append(others, verdict)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(d.turns.idle)) {
		if !d.turns.had(number) && d.plan.Unjudged[number] == nil {
			d.plan.Judged = append(d.plan.Judged, d.turns.idle[number])
		}
	}
	breakers, err := d.files.Breakers()
	d.plan.Verdicts = slices.Concat(others, greens)
	d.plan.Basis = publish.Basis{
		Policy: d.policy, Breakers: breakers, Index: d.index, Gate: d.gate, GateFound: d.gateFound,
		Fresh: d.files.Changed() && len(d.turns.order) <= 1,
	}
	return err
}

func (d *Decision) isGreen(result health.Result) bool {
	return publish.SignalFor(d.Self, result).State == state.Green
}

// worstOn returns the result for the check on a pull request's head. A clean pull request must not
// turn another with that head green.
func (d *Decision) worstOn(j *Judged) health.Result {
	rank := func(j *Judged) int {
		return slices.Index([]string{state.Red, state.Pending, state.Green}, publish.SignalFor(d.Self, j.Check()).State)
	}
	worst := j
	for _, number := range j.sameHead {
		switch other := d.turns.judged[number]; {
		case other == nil || d.plan.Unjudged[number] != nil:
			if d.isGreen(j.Check()) && !j.Result.Observing {
				return publish.Unjudged(j.Header.Head.SHA)
			}
		case other.Header.IsOpen() && cmp.Or(rank(other)-rank(worst), number-worst.Header.Number) < 0:
			worst = other
		}
	}
	return worst.Check()
}

func (j *Judged) merging(check health.Result) publish.Merging {
	switch plan := j.merge; {
	case plan.tries && check.Verdict == health.Proceed:
		return publish.Merging{Wanted: true, Onto: plan.base.Tip, Queue: plan.base.HasQueue}
	case j.mergeOrdered:
		return publish.Merging{Barred: plan.barred}
	}
	return publish.Merging{}
}
