package action

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/rules"
)

const (
	// maxLinger is how long the step stays for a pull request that only needs time to pass.
	maxLinger = time.Minute
	// unsetWait is for a step that has no wait input at all, as when a script runs `wiggum action`.
	unsetWait = 20 * time.Second
	// Each look costs requests, so the pauses between them double.
	firstPause, longestPause = 2 * time.Second, time.Minute
)

func parseWait(input string) (time.Duration, error) {
	if input == "" {
		return unsetWait, nil
	}
	wait, err := time.ParseDuration(input)
	if err != nil || wait < 0 {
		return 0, fmt.Errorf("the wait input is %s; set it to a duration such as 90s or 10m, or to 0", rules.Code(input))
	}
	return wait, nil
}

// stay judges again for as long as no event would, within the wait input.
func (s step) stay(ctx context.Context, chief *supervisor.Supervisor, t trigger, report supervisor.Report) (supervisor.Report, error) {
	deadline, lingered := time.Now().Add(s.wait), false
	for backoff := firstPause; ; backoff = min(2*backoff, longestPause) {
		targets, pause := t.Targets, min(backoff, time.Until(deadline))
		settling, lingers := linger(t, report, time.Now())
		switch {
		case lingers && !lingered:
			pause, lingered = settling, true
			s.say(fmt.Sprintf("Waiting %s in case another check starts.", pause.Round(time.Second)))
		case pause <= 0:
			return report, nil
		case awaitsOtherServices(t, report):
			s.say("Waiting for the checks of other services.")
		case awaitsGate(t, report):
			targets = []event.Target{event.Turn()}
			s.say("Waiting for the gate to see the last merge.")
		default:
			return report, nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return report, context.Cause(ctx)
		}
		later, err := chief.Handle(ctx, targets...)
		if report = report.Then(later); err != nil {
			return report, err
		}
	}
}

// waitsOf returns what the event's pull request waits for, if it only waits and this run could publish more.
func waitsOf(t trigger, report supervisor.Report) []rules.Finding {
	subject, ok := subject(t, report)
	if !ok || t.ReadOnly || subject.Merged || subject.Result.Next != rules.Wait {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(subject.Result.Findings), func(f rules.Finding) bool { return f.Level != rules.Block })
}

// linger says how long to stay for the event's pull request, if all that it waits for ends by itself
// within a minute. No event marks that moment, so it would otherwise be pending until the next sweep.
func linger(t trigger, report supervisor.Report, now time.Time) (time.Duration, bool) {
	waits, due := waitsOf(t, report), now
	if len(waits) == 0 || t.startsCI {
		return 0, false
	}
	for _, finding := range waits {
		if finding.Until.IsZero() {
			return 0, false
		}
		if finding.Until.After(due) {
			due = finding.Until
		}
	}
	return due.Sub(now), due.Sub(now) <= maxLinger
}

func awaitsOtherServices(t trigger, report supervisor.Report) bool {
	waits := waitsOf(t, report)
	return len(waits) > 0 && !t.pending && !slices.ContainsFunc(waits, func(f rules.Finding) bool { return !f.Unheard })
}

// awaitsGate is true only for a run that has a part in the wait, so that not every run stays for it.
func awaitsGate(t trigger, report supervisor.Report) bool {
	merged := slices.ContainsFunc(report.Judged, func(j supervisor.Judgement) bool { return j.Merged })
	inLine := slices.ContainsFunc(waitsOf(t, report), func(f rules.Finding) bool { return f.Rule == rulespec.SerialBranches })
	return report.TurnUnheard && (merged || inLine)
}
