// Package publish has every kind of write that the supervisor makes on GitHub, but for the commit of its state.
package publish

import (
	"context"
	"fmt"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// Write is one change on GitHub. Deciding makes them as plain values.
type Write interface {
	// Arrived reports whether GitHub shows the change already, or no longer needs it.
	Arrived(context.Context, Delivery) (bool, error)
	// Apply makes the change. Another run may be making it too, so it must be safe to repeat. What it
	// says goes into its message's comment, or outside the outbox into the run's notes.
	Apply(context.Context, Delivery) (said string, err error)
}

// Named is a write that is made without the outbox. Writes of one name are the same write.
type Named interface {
	Write
	fmt.Stringer
}

// Delivery is what a write works with. Outside the outbox it has only the publisher.
type Delivery struct {
	*Publisher
	Message state.Message
	Nth     int // the write's place among those of its kind in the message
}

// Basis is the state that a pass's verdicts rest on, as it was committed.
type Basis struct {
	Policy    health.Policy
	Breakers  health.State
	Index     *state.Index
	Gate      rules.Fact[[]rules.GateCheck]
	GateFound map[string]state.GateMemory
	Revision  string
	// Fresh is set if the commit has just shown that the state stood still.
	Fresh bool
}

// Publisher makes the writes of one pass, in turn.
type Publisher struct {
	Repo       *github.Repo
	GraphQL    *graphql.Repo
	Reads      *collect.Collector
	Store      ledger.Store
	Self       collect.Self
	DetailsURL string // where a status links to
	Basis      Basis  // set after the commit

	// Made holds how each named write ended.
	Made map[string]error
	// Again lists the pull requests that moved or merged meanwhile, for another pass.
	Again  []int
	Merged []int
	// Attempts holds the merges that were tried and not made.
	Attempts map[int]state.Attempt
	Notes    []string

	notMerged      map[int]string                   // why
	linked         map[rules.Reference]github.Issue // as a write's Arrived has read them, for its Apply
	tracking       parallel.Memo[struct{}, github.Issue]
	trackingOpened int // its number, once it is known to be open
	home           parallel.Memo[struct{}, string]
	unreachable    error // why the address for notices gave no answer
	arrivals       parallel.Memo[string, bool]
}

// New returns a publisher. It makes no request.
func New(apis *collect.GraphQL, reads *collect.Collector, store ledger.Store, self collect.Self, detailsURL string) *Publisher {
	repo, graph := apis.ForWriting()
	return &Publisher{
		Repo: repo, GraphQL: graph, Reads: reads, Store: store, Self: self, DetailsURL: detailsURL,
		Made: map[string]error{}, Attempts: map[int]state.Attempt{}, notMerged: map[int]string{}, linked: map[rules.Reference]github.Issue{},
	}
}

// Make applies a write unless it has arrived.
func (p *Publisher) Make(ctx context.Context, write Named) error {
	arrived, err := write.Arrived(ctx, Delivery{Publisher: p})
	if err == nil && !arrived {
		var said string
		if said, err = write.Apply(ctx, Delivery{Publisher: p}); said != "" {
			p.Notes = append(p.Notes, said)
		}
	}
	p.Made[write.String()] = err
	return err
}

func (p *Publisher) hasMade(write Named) bool {
	err, tried := p.Made[write.String()]
	return tried && err == nil
}
