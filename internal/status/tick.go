package status

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/render"
)

// Ticked is what one tick did.
type Ticked struct {
	System  health.Status       `json:"system"`
	Changes []health.Transition `json:"changes"`
}

// Tick ticks, and says what came of it.
func Tick(ctx context.Context, book *ledger.Book, policy health.Policy, now time.Time) (Ticked, error) {
	changes, err := book.Tick(ctx, policy, now)
	if err != nil {
		return Ticked{}, err
	}
	book.Describe("Tick")
	state, err := book.Amygdala(ctx)
	return Ticked{System: state.System, Changes: append([]health.Transition{}, changes...)}, err
}

func (t Ticked) String() string {
	if len(t.Changes) == 0 {
		return "No status changed."
	}
	return strings.Join(announced(t.Changes), "\n")
}

// Recorded is where a component stands after an outcome.
type Recorded struct {
	Component
	Logged  bool                `json:"logged"` // false when the log already said as much
	Changes []health.Transition `json:"changes"`
}

// Record logs an outcome of one of the policy's components, and ticks at the outcome's time.
func Record(ctx context.Context, book *ledger.Book, policy health.Policy, outcome health.Outcome) (recorded Recorded, err error) {
	if outcome.Component, err = Find(policy, outcome.Component); err != nil {
		return recorded, err
	}
	if recorded.Logged, err = book.Record(ctx, outcome); err != nil {
		return recorded, err
	}
	ticked, err := Tick(ctx, book, policy, outcome.Time)
	if err != nil {
		return recorded, err
	}
	book.Describe(render.Plain("Record " + string(outcome.Grade) + " for " + outcome.Component))
	state, err := book.Amygdala(ctx)
	recorded.Component, recorded.Changes = Of(state, outcome.Component), ticked.Changes
	return recorded, err
}

func (r Recorded) String() string {
	verdict := "Recorded. "
	if !r.Logged {
		verdict = "Nothing new to record. "
	}
	return strings.Join(append(announced(r.Changes), verdict+r.Component.String()), "\n")
}

func announced(changes []health.Transition) []string {
	var lines []string
	for _, change := range changes {
		lines = append(lines, render.Plain(ledger.Announce(change)))
	}
	return lines
}

// Override obeys a maintainer's order about one of the policy's components, or about the system.
func Override(ctx context.Context, book *ledger.Book, policy health.Policy, order health.Override, now time.Time) (done Ticked, err error) {
	if order.Component != "" {
		if order.Component, err = Find(policy, order.Component); err != nil {
			return done, err
		}
	}
	changes, err := book.Override(ctx, policy, order, now)
	if err != nil {
		return done, err
	}
	book.Describe(render.Plain("Set " + cmp.Or(order.Component, "the system") + " to " + string(order.To)))
	state, err := book.Amygdala(ctx)
	return Ticked{System: state.System, Changes: append([]health.Transition{}, changes...)}, err
}
