package status

import (
	"fmt"
	"math"

	"github.com/wiggum/wiggum/health"
)

// Trial is how far a quarantined component has come towards its resume condition.
type Trial struct {
	Successes int `json:"successes"`
	Needed    int `json:"needed"`
	// Window is how many outcomes the condition is about, and Latest holds those that count so far.
	Window int            `json:"window"`
	Latest []health.Grade `json:"latest"`
}

// trialOf is nil for a component that is active, or that only a maintainer can resume.
func trialOf(name string, breaker health.Breaker, history health.History) *Trial {
	condition := breaker.Resume
	if breaker.Status == health.Active || breaker.LacksResume || condition.Window == 0 {
		return nil
	}
	const rounding = 1e-9
	trial := &Trial{Needed: int(math.Ceil(condition.Rate*float64(condition.Window) - rounding)), Window: condition.Window, Latest: []health.Grade{}}
	if breaker.Entered.Status != breaker.Status { // After a hand edit, the count starts at the next tick.
		return trial
	}
	outcomes := history.Counted(name, breaker.Entered)
	for _, outcome := range outcomes[max(0, len(outcomes)-condition.Window):] {
		switch trial.Latest = append(trial.Latest, outcome.Grade); {
		case outcome.Grade == health.Success:
			trial.Successes++
		case trial.Needed == trial.Window: // A run of successes starts over.
			trial.Successes, trial.Latest = 0, trial.Latest[:0]
		}
	}
	return trial
}

func (t Trial) String() string {
	if t.Needed == t.Window {
		return fmt.Sprintf("%d of %d in a row", t.Successes, t.Needed)
	}
	return fmt.Sprintf("%d of %d successes, in %d of %d outcomes", t.Successes, t.Needed, len(t.Latest), t.Window)
}
