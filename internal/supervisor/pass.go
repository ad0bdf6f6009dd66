package supervisor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
)

// pass is one round of collecting, judging, committing and publishing. It holds what has been read
// from GitHub, which stays good when the commit must be made again on newer state.
type pass struct {
	*Supervisor
	targets  []Target
	amend    Amendment
	readOnly bool
	now      time.Time

	requests *atomic.Int64 // made so far
	policy   policy
	dossiers map[int]*dossier
	broken   map[int]error // pull requests whose facts could not be collected
	// committed is the last attempt at the state, once it has gone through.
	committed *draft

	open       func() ([]github.Pull, error)
	pulls      memo[int, github.Pull]
	comments   memo[int, []github.Comment]
	jobs       memo[int64, []github.Job]
	paths      memo[int, []string]
	tracking   memo[string, github.Issue]
	inherited  map[string]bool // the letters that were in the outbox when the pass began
	writers    memo[string, bool]
	withdrawn  map[string]bool // commits whose green is gone
	dispatched map[int64]bool  // workflows

	again  []Target // what moved, merged or was reverted meanwhile
	failed map[Target]bool
	errs   []error
	notes  []string
}

func (s *Supervisor) newPass(targets []Target, readOnly bool) *pass {
	return &pass{
		Supervisor: s, targets: targets, readOnly: readOnly, now: s.now(),
		dossiers: map[int]*dossier{}, broken: map[int]error{},
		withdrawn: map[string]bool{}, dispatched: map[int64]bool{}, failed: map[Target]bool{},
	}
}

func (p *pass) run(ctx context.Context) {
	ctx, p.requests = github.Counting(ctx)
	p.open = sync.OnceValues(func() ([]github.Pull, error) { return p.repo.OpenPulls(ctx) })
	loadPolicy := sync.OnceValue(func() (err error) {
		p.policy, err = p.readPolicy(ctx)
		return err
	})
	go loadPolicy() //nolint:errcheck // The draft asks again, and gets the error.

	var latest *draft
	attempt := func(book *ledger.Book) error {
		latest = &draft{pass: p, book: book}
		return latest.fill(ctx, loadPolicy)
	}
	err := p.transact(ctx, attempt)
	if policyErr := loadPolicy(); err == nil {
		err = policyErr
	}
	if err != nil {
		p.fail(err, p.targets...)
		p.retreat(ctx, latest, p.affected(latest))
		return
	}
	p.committed = latest
	p.notes = slices.Concat(p.policy.Notes, latest.notes)
	p.errs = append(p.errs, latest.problems...)
	for number, err := range latest.undone {
		p.failPull(number, err)
	}
	for target, err := range latest.setbacks {
		p.fail(err, target)
	}
	if !p.readOnly {
		p.retreat(ctx, latest, keep(p.affected(latest), func(number int) bool { return latest.undone[number] != nil }))
		p.publish(ctx)
		p.deliver(ctx)
	}
}

func (p *pass) transact(ctx context.Context, attempt func(*ledger.Book) error) error {
	if !p.readOnly {
		return p.store.Update(ctx, attempt)
	}
	book, err := p.store.View(ctx)
	if err != nil {
		return err
	}
	return attempt(book)
}

// affected lists the pull requests that something is known to have happened to.
func (p *pass) affected(d *draft) []int {
	var numbers []int
	for _, target := range p.targets {
		if target.Kind == kindPull || target.Kind == kindGroup {
			numbers = appendNew(numbers, target.Number)
		}
	}
	if d != nil {
		for _, number := range d.asked {
			numbers = appendNew(numbers, number)
		}
	}
	return numbers
}

// judged returns the pull requests whose judgement was committed, in the order of their turn.
func (p *pass) judged() []*dossier {
	if p.committed == nil {
		return nil
	}
	var dossiers []*dossier
	for _, number := range p.committed.order {
		if p.committed.undone[number] == nil {
			dossiers = append(dossiers, p.dossiers[number])
		}
	}
	return dossiers
}

func (p *pass) fail(err error, targets ...Target) {
	p.errs = append(p.errs, err)
	for _, target := range targets {
		p.failed[target] = true
	}
}

func (p *pass) failPull(number int, err error) {
	err = fmt.Errorf("%s#%d: %w", p.repo.FullName(), number, err)
	if errors.Is(err, errNoSuchPull) {
		p.fail(err)
		return
	}
	own := keep(p.targets, func(t Target) bool { return t.Kind == kindGroup && t.Number == number })
	p.fail(err, append(own, Pull(number))...)
}

func (p *pass) has(kind Kind) bool {
	return slices.ContainsFunc(p.targets, func(t Target) bool { return t.Kind == kind })
}

func (p *pass) commentsOn(ctx context.Context, number int) ([]github.Comment, error) {
	return p.comments.get(number, func() ([]github.Comment, error) { return p.repo.Comments(ctx, number) })
}

func (p *pass) jobsOf(ctx context.Context, run int64) ([]github.Job, error) {
	return p.jobs.get(run, func() ([]github.Job, error) { return p.repo.Jobs(ctx, run) })
}
