package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/decide"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// errWriteFirst ends an attempt at the commit, so that writes are made outside it.
var errWriteFirst = errors.New("some writes come before the commit")

// pass is one round of collecting, deciding, committing and publishing.
type pass struct {
	repo    *github.Repo
	store   ledger.Store
	reads   *collect.Collector
	writes  *publish.Publisher
	self    collect.Self
	now     time.Time
	targets []event.Target

	amend     state.Amendment
	amendedAt time.Time
	attempts  map[int]state.Attempt // of the earlier passes
	merge     int                   // the pull request that the caller is about to merge
	polls     bool
	secrets   Secrets

	requests *atomic.Int64 // made so far
	policy   collect.Policy
	// seen is what has been read for the revision of the state that was last opened.
	seen     *collect.Snapshot
	revision string
	// inherited holds the keys of the messages that were in the outbox when the pass began.
	inherited map[string]bool

	// These are of the latest attempt, as far as it came.
	files *state.Files
	index *state.Index
	asked []int
	plan  decide.Plan

	failed   []event.Target
	errs     []error
	warnings []string
}

func (s *Supervisor) newPass(targets []event.Target, readOnly, ticks bool) *pass {
	self := s.self(readOnly)
	reads, store := s.graph.Collector(self, ahead(targets, ticks))
	return &pass{
		repo: s.repo, store: store, reads: reads, writes: publish.New(s.graph, reads, store, self, s.options.DetailsURL),
		self: self, now: s.options.Now().UTC().Truncate(time.Second), targets: targets, secrets: s.options.Secrets,
	}
}

// ahead says what the first query should read for some targets.
func ahead(targets []event.Target, ticks bool) collect.Ahead {
	ahead := collect.Ahead{Logs: ticks || slices.Contains(targets, event.Sweep())}
	if i := slices.IndexFunc(targets, func(t event.Target) bool { return t.Kind == event.KindPull || t.Kind == event.KindGroup }); i >= 0 {
		ahead.Pull = targets[i].Number
	}
	return ahead
}

func (p *pass) run(ctx context.Context) {
	ctx, p.requests = github.Counting(ctx)
	var commitErr error
	policyErr := parallel.Together(
		func() (err error) { p.policy, err = p.reads.Policy(ctx); return err },
		func() error { commitErr = p.commit(ctx); return nil },
	)
	if err := cmp.Or(commitErr, policyErr); err != nil {
		p.plan = decide.Plan{}
		p.fail(err, p.targets...)
		p.withdrawUnjudged(ctx, p.affected())
		return
	}
	p.errs = append(p.errs, p.plan.Problems...)
	for _, number := range slices.Sorted(maps.Keys(p.plan.Unjudged)) {
		p.failPull(number, p.plan.Unjudged[number])
	}
	for target, err := range p.plan.Failed {
		p.fail(err, target)
	}
	p.writes.Basis = p.plan.Basis
	p.writes.Basis.Revision = p.files.Revision()
	if !p.self.ReadOnly {
		p.withdrawUnjudged(ctx, lists.Keep(p.affected(), func(number int) bool { return p.plan.Unjudged[number] != nil }))
		p.publish(ctx)
		p.makeCalls(ctx)
	}
}

// commit decides, and commits the decision. The ledger repeats an attempt that another writer has
// overtaken, so an attempt only reads: the writes that must come first are made between two transactions.
func (p *pass) commit(ctx context.Context) error {
	attempt := func(book *ledger.Book) error { return p.decide(ctx, book) }
	if p.self.ReadOnly {
		book, err := p.store.View(ctx)
		if err != nil {
			return err
		}
		return attempt(book)
	}
	for { // No write is asked for twice, so this ends.
		if err := p.store.Update(ctx, attempt); !errors.Is(err, errWriteFirst) {
			return err
		}
		for _, write := range p.plan.First {
			_ = p.writes.Make(ctx, write) // The next decision is told of a failure, and reports it.
		}
	}
}

// decide reads what a decision needs until it has a plan.
func (p *pass) decide(ctx context.Context, book *ledger.Book) error {
	input, err := p.prepare(ctx, book)
	if err != nil {
		return err
	}
	decision := decide.New(input, p.files, p.index)
	for {
		p.seen.Budget = p.reads.Budget(int(p.requests.Load()))
		p.plan, err = decision.Next(p.seen)
		p.asked = decision.Asked()
		switch {
		case len(p.plan.First) > 0:
			return errWriteFirst
		case len(p.plan.Needs) == 0:
			return err
		}
		if err := p.reads.Read(ctx, p.seen, p.plan.Needs); err != nil {
			return err
		}
	}
}

// prepare reads what every decision starts from, and beside it what this one will surely ask for.
func (p *pass) prepare(ctx context.Context, book *ledger.Book) (decide.Input, error) {
	if p.seen == nil || book.Revision() != p.revision {
		p.seen, p.revision = p.reads.Begin(book), book.Revision()
	}
	p.files = state.Open(ctx, book)
	input := decide.Input{
		Targets: p.targets, Amend: p.amend, AmendedAt: p.amendedAt, Self: p.self, Now: p.now, Made: p.writes.Made,
		CanPost: p.secrets.NotifyURL != "", Attempts: p.attempts, Merge: p.merge, PollWaiting: p.polls,
	}
	err := parallel.Together(
		func() (err error) { _, p.index, err = p.files.Load(); return err },
		func() error { p.readAhead(ctx); return nil },
		func() (err error) {
			if input.Policy, err = p.reads.Policy(ctx); err == nil && len(input.Policy.Policy.Gate.Checks) > 0 {
				_, err = collect.RecentCommits().Fetch(ctx, p.reads, p.seen)
			}
			return err
		},
	)
	if err != nil {
		return input, err
	}
	err = parallel.Together(
		func() error {
			_, err := collect.Gate(input.Policy.Policy.Gate.Checks, p.index.Gate).Fetch(ctx, p.reads, p.seen)
			return err
		},
		func() (err error) { input.Arrived, err = p.checkOutbox(ctx); return err },
	)
	return input, err
}

// readAhead has the source start on the first targets. Each error comes back where it is used.
func (p *pass) readAhead(ctx context.Context) {
	_, _ = parallel.Each(p.targets[:min(len(p.targets), decide.Batch)], decide.Batch, func(target event.Target) (none struct{}, err error) {
		switch target.Kind {
		case event.KindPull:
			_, err = p.reads.Source().Header(ctx, target.Number)
		case event.KindCommit:
			_, err = p.reads.Source().WithHead(ctx, target.SHA, 0)
		}
		return none, err
	})
}

// again lists what moved or merged meanwhile.
func (p *pass) again() []event.Target {
	var targets []event.Target
	for _, number := range p.writes.Again {
		targets = append(targets, event.Pull(number))
	}
	return targets
}

func (p *pass) fail(err error, targets ...event.Target) {
	p.errs, p.failed = append(p.errs, err), append(p.failed, targets...)
}

func (p *pass) failPull(number int, err error) {
	err = fmt.Errorf("%s#%d: %w", p.repo.FullName(), number, err)
	if errors.Is(err, collect.ErrNoSuchPull) {
		p.fail(err)
		return
	}
	own := lists.Keep(p.targets, func(t event.Target) bool { return t.Kind == event.KindGroup && t.Number == number })
	p.fail(err, append(own, event.Pull(number))...)
}
