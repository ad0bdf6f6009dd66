package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wiggum/wiggum/health"
)

// breakers is what a Book has parsed of the state file and the logs. Each is nil until it is read.
type breakers struct {
	sync.Mutex
	state    *stateFile
	summary  *summary
	outcomes []health.Outcome // those of the summary and the live log; read with the summary
	recorded int              // how many outcomes this book added
	redraw   bool             // whether the status page is out of date
}

// Amygdala reads the state file, and no log. The error is *Corrupt if the file makes no sense.
func (b *Book) Amygdala(ctx context.Context) (health.Amygdala, error) {
	b.breakers.Lock()
	defer b.breakers.Unlock()
	if err := b.loadState(ctx); err != nil {
		return health.Amygdala{}, err
	}
	return b.breakers.state.amygdala, nil
}

// SetThreat sets a component's threat level, and enters the component as seen.
func (b *Book) SetThreat(ctx context.Context, policy health.Policy, component string, level health.Threat) error {
	b.breakers.Lock()
	defer b.breakers.Unlock()
	if err := b.loadState(ctx); err != nil {
		return err
	}
	if known, ok := policy.Component(component); ok {
		component = known.Name
	}
	// Decay never reaches zero by itself, and each of its steps would cost a commit.
	const negligible = 0.001
	if level < negligible {
		level = 0
	}
	state := b.breakers.state.amygdala
	breaker := state.Breaker(component)
	breaker.Threat = level
	return b.saveState(state.With(component, breaker))
}

// Record logs an outcome, unless it is unchanged or voids nothing. It works though the state file is corrupt.
func (b *Book) Record(ctx context.Context, outcome health.Outcome) (logged bool, err error) {
	outcome.Time = inSeconds(outcome.Time)
	line, err := jsonLines(outcome)
	if err != nil {
		return false, err
	}
	// A line that could not be read back would stop every later tick.
	if outcome, err = parseOutcome(line); err != nil {
		return false, fmt.Errorf("recording an outcome: %w", err)
	}
	b.breakers.Lock()
	defer b.breakers.Unlock()
	if known, err := b.knows(ctx, outcome); known || err != nil {
		return false, err
	}
	if err := b.appendLog(ctx, outcomeLog, line); err != nil {
		return false, err
	}
	b.breakers.outcomes = append(b.breakers.outcomes, outcome)
	b.breakers.recorded++
	b.breakers.redraw = true
	return true, nil
}

// Tick runs the circuit breakers, and returns the changes that it logged.
func (b *Book) Tick(ctx context.Context, policy health.Policy, now time.Time) ([]health.Transition, error) {
	return b.advance(ctx, policy, func(state health.Amygdala, history health.History) (health.Amygdala, []health.Transition, error) {
		state, changes := state.Tick(policy, history, inSeconds(now))
		return state, changes, nil
	})
}

// Override obeys a maintainer, and returns the changes that it logged.
func (b *Book) Override(ctx context.Context, policy health.Policy, order health.Override, now time.Time) ([]health.Transition, error) {
	return b.advance(ctx, policy, func(state health.Amygdala, history health.History) (health.Amygdala, []health.Transition, error) {
		return state.Override(policy, history, order, inSeconds(now))
	})
}

type step func(health.Amygdala, health.History) (health.Amygdala, []health.Transition, error)

func (b *Book) advance(ctx context.Context, policy health.Policy, next step) ([]health.Transition, error) {
	b.breakers.Lock()
	defer b.breakers.Unlock()
	history, left, err := b.history(ctx, policy)
	if err != nil {
		return nil, err
	}
	before := b.breakers.state.amygdala
	state, changes, err := next(left.shown(before), history)
	if err != nil {
		return nil, err
	}
	state, changes = left.stored(state, before), left.moved(changes, 1)
	lines, err := jsonLines(changes...)
	if err != nil {
		return nil, err
	}
	// With nothing to add, a log that others have filled still rolls over.
	err = errors.Join(b.appendLog(ctx, outcomeLog, nil), b.appendLog(ctx, supervisorLog, lines))
	if notices := notifications(policy, changes); err == nil && len(notices) > 0 {
		err = b.appendLog(ctx, notificationLog, notices)
	}
	if err != nil {
		return nil, err
	}
	b.breakers.redraw = b.breakers.redraw || len(changes) > 0
	return changes, b.saveState(state)
}

// Notifies reports whether the policy wants people told of a change. The system's concern every component.
func Notifies(policy health.Policy, change health.Transition) bool {
	return slices.ContainsFunc(policy.Components, func(component health.Component) bool {
		return component.Notify && (change.Component == "" || strings.EqualFold(change.Component, component.Name))
	})
}

func notifications(policy health.Policy, changes []health.Transition) []byte {
	var lines []byte
	for _, change := range changes {
		if Notifies(policy, change) {
			lines = fmt.Appendf(lines, "%s %s\n", change.Time.Format(time.RFC3339), Announce(change))
		}
	}
	return lines
}

// Announce puts a change on one line.
func Announce(change health.Transition) string {
	line := fmt.Sprintf("%s: %s -> %s: %s", cmp.Or(change.Component, "system"), change.From, change.To, change.Reason)
	if change.Override {
		line += " (by " + change.By + ")"
	}
	return strings.Join(strings.Fields(line), " ")
}

func inSeconds(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }
