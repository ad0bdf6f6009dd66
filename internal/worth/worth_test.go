package worth

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
)

var now = time.Date(2030, 3, 31, 12, 0, 0, 0, time.UTC)

// merged is a clean pull request of claude's that took some minutes, and landed an hour ago.
func merged(number, minutes int) Pull {
	ended := now.Add(-time.Hour)
	return Pull{Number: number, Component: "claude", Opened: ended.Add(-time.Duration(minutes) * time.Minute), Ended: ended, Merged: true, Proceeded: true}
}

func (p Pull) heldBy(rule string, fate Fate) Pull {
	p.Rules, p.Read, p.Proceeded = map[string]Fate{rule: fate}, fate.Waived, fate.Cured || fate.Waived
	return p
}

func TestAReportCountsEachPullRequestOnce(t *testing.T) {
	old, reverted, byHand := merged(1, 5), merged(2, 10), merged(5, 70).heldBy("checks", Fate{})
	old.Ended, reverted.Reverted, byHand.Component = now.Add(-31*day), true, ""
	open := Pull{Number: 6, Component: "codex"}.heldBy("file-list", Fate{Disputed: true})
	report := Of(Latest([]Pull{
		old, merged(2, 10), merged(3, 20).heldBy("file-list", Fate{Cured: true}),
		merged(4, 40).heldBy("file-list", Fate{Waived: true}), byHand, reverted, open,
	}, Since(now, 30)), now, 30)

	if want := (Totals{Merged: 4, MergedUnread: 2, Reverted: 1, Held: 4, MedianMinutes: new(30.0)}); !reflect.DeepEqual(report.Totals, want) {
		t.Errorf("totals %+v, want %+v", report.Totals, want)
	}
	if want := map[string]RuleCount{"file-list": {3, 1, 1, 1}, "checks": {Blocked: 1}}; !reflect.DeepEqual(report.Rules, want) {
		t.Errorf("rules %+v, want %+v", report.Rules, want)
	}
	if want := map[string]Totals{"claude": {3, 2, 1, 2, new(20.0)}, "codex": {Held: 1}}; !reflect.DeepEqual(report.Components, want) {
		t.Errorf("components %+v, want %+v", report.Components, want)
	}
	if first, last := report.Daily[0], report.Daily[30]; first != (Day{Date: "2030-03-01"}) || last != (Day{"2030-03-31", 4, 2}) {
		t.Errorf("the days run from %+v to %+v", first, last)
	}
}

func TestARuleThatIsMostlyWaivedIsNamedWithItsPolicyLine(t *testing.T) {
	for _, c := range []struct {
		waived, cured int
		named         bool
	}{{3, 2, true}, {3, 3, false}, {2, 0, false}} {
		pulls := slices.Concat(
			slices.Repeat([]Pull{merged(1, 1).heldBy("claims", Fate{Waived: true})}, c.waived),
			slices.Repeat([]Pull{merged(1, 1).heldBy("claims", Fate{Cured: true})}, c.cured),
		)
		if text := Of(pulls, now, 30).String(); strings.Contains(text, "rules: {claims: {level: note}}") != c.named {
			t.Errorf("%d waived and %d cured give:\n%s", c.waived, c.cured, text)
		}
	}
}

func TestTheNextStepIsEarnedByTheRecord(t *testing.T) {
	clean, against, undone, person := merged(1, 1), merged(1, 1).heldBy("claims", Fate{}), merged(1, 1), merged(1, 1)
	undone.Reverted, person.Component = true, ""
	record := func(n int, others ...Pull) []Pull { return append(slices.Repeat([]Pull{clean}, n), others...) }
	observing, gated := health.Policy{Observe: true}, health.Policy{Gate: health.Gate{Checks: []string{"test"}}}
	for name, c := range map[string]struct {
		policy health.Policy
		pulls  []Pull
		earned bool
		says   string
	}{
		"too few observed":   {observing, record(19), false, "there have been 19"},
		"one overruled":      {observing, record(19, against), true, "mode: enforce"},
		"two overruled":      {observing, record(18, against, against), false, "2 of 20"},
		"people's own work":  {gated, record(19, person), false, "and 19 have"},
		"one reverted":       {gated, record(19, undone), true, "merge: {auto: true}"},
		"two reverted":       {gated, record(18, undone, undone), false, "2 of 20"},
		"no gate":            {health.Policy{}, record(20), false, "gate.checks"},
		"merging by itself":  {health.Policy{AutoMerge: true}, record(20), false, "no further step"},
		"auto but observing": {health.Policy{AutoMerge: true, Observe: true}, record(20), true, "mode: enforce"},
	} {
		if step := NextStep(c.policy, c.pulls); step.Earned != c.earned || !strings.Contains(step.Advice, c.says) {
			t.Errorf("%s: %+v", name, step)
		}
	}
}
