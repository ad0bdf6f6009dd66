package supervisor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/rules"
)

const (
	// batch is how many pull requests are collected at once.
	batch = 4
	// judgementCost is about how many requests judging one pull request takes.
	judgementCost = 20
	// publishingCost is the part of that which comes after the commit.
	publishingCost = 8
	// heartbeat is how often a sweep that changes nothing says that it ran.
	heartbeat = time.Hour
)

// draft is one attempt at a pass's single commit, on one revision of the state. If another writer
// gets there first it is thrown away, so whatever it does on GitHub must be safe to do again.
type draft struct {
	*pass
	book      *ledger.Book
	index     *index
	gate      rules.Fact[[]rules.GateCheck]
	gateFound map[string]gateMemory
	// mainline returns the latest commits of the default branch.
	mainline func() ([]github.Commit, error)

	asked   []int // what an event or a change calls for, as opposed to what only might be stale
	queue   []int
	order   []int // what has been judged
	records map[int]*record
	undone  map[int]error // what could not be judged
	// setbacks holds what failed without stopping the rest, and is worth trying again.
	setbacks map[Target]error
	owed     map[int]bool // greens that could not be withdrawn
	// merges holds the pull requests that a maintainer has told it to merge.
	merges map[int]bool

	// upkeep holds changes to the index that ride along with a commit, but are not worth one.
	upkeep   []func()
	letters  []letter // to deliver after the commit
	cleared  []string // the keys of earlier letters that have arrived
	problems []error
	notes    []string
}

func (d *draft) fill(ctx context.Context, loadPolicy func() error) error {
	d.records, d.undone, d.merges = map[int]*record{}, map[int]error{}, map[int]bool{}
	d.setbacks, d.owed = map[Target]error{}, map[int]bool{}
	d.mainline = sync.OnceValues(func() ([]github.Commit, error) { return d.repo.LatestCommits(ctx) })
	err := together(
		func() (err error) { d.index, err = readIndex(ctx, d.book); return err },
		func() error { _, err := d.state(ctx); return err },
		func() error { d.readAhead(ctx); return nil },
		func() error {
			err := loadPolicy()
			if err == nil && len(d.policy.Policy.Gate.Checks) > 0 {
				_, err = d.mainline()
			}
			return err
		},
	)
	if err != nil {
		return err
	}
	before, err := encode(d.index)
	if err != nil {
		return err
	}
	if err := together(func() error { return d.readGate(ctx) }, func() error { return d.checkOutbox(ctx) }); err != nil {
		return err
	}
	if err := d.applyAmendment(); err != nil {
		return err
	}
	// Greens go first, whatever fails later.
	if err := d.queueStale(ctx); err != nil {
		return err
	}
	if err := d.plan(ctx); err != nil {
		return err
	}
	if err := d.work(ctx); err != nil {
		return err
	}
	return d.saveIndex(before)
}

// readAhead starts on what the targets will surely need. Each error comes back where it is used.
func (d *draft) readAhead(ctx context.Context) {
	_, _ = each(d.targets[:min(len(d.targets), batch)], batch, func(target Target) (struct{}, error) {
		var err error
		switch target.Kind {
		case kindPull:
			_, err = d.readPull(ctx, target.Number)
		case kindCommit:
			_, err = d.open()
		}
		return struct{}{}, err
	})
}

// state returns the state as it stands in this draft, with no pull request's memory.
func (d *draft) state(ctx context.Context) (health.State, error) { return readState(ctx, d.book) }

func readState(ctx context.Context, book *ledger.Book) (health.State, error) {
	amygdala, err := book.Amygdala(ctx)
	if isCorrupt(err) {
		return health.State{Unreadable: err.Error()}, nil
	}
	return health.State{Amygdala: amygdala}, err
}

func isCorrupt(err error) bool {
	_, corrupt := errors.AsType[*ledger.Corrupt](err)
	return corrupt
}

func (d *draft) applyAmendment() error {
	if d.amend == nil {
		return nil
	}
	if d.policy.invalid != nil {
		return d.policy.invalid
	}
	transitions, err := d.amend(d.book, d.policy.Policy)
	d.announce(transitions)
	return err
}

// tick runs the breakers. A file that cannot be read is reported, and the judging goes on.
func (d *draft) tick(ctx context.Context) error {
	if d.policy.Policy.Broken != "" {
		return nil
	}
	transitions, err := d.book.Tick(ctx, d.policy.Policy, d.now)
	d.announce(transitions)
	return d.tolerate(err)
}

// tolerate keeps the error of a corrupt file for the end, and passes any other on.
func (d *draft) tolerate(err error) error {
	if !isCorrupt(err) {
		return err
	}
	if !slices.ContainsFunc(d.problems, func(known error) bool { return known.Error() == err.Error() }) {
		d.problems = append(d.problems, err)
	}
	return nil
}

// ask queues a pull request that something has happened to, ahead of those that only may be stale.
func (d *draft) ask(number int) {
	d.asked = appendNew(d.asked, number)
	d.queue = slices.Concat(d.asked, keep(d.queue, func(other int) bool { return !slices.Contains(d.asked, other) }))
}

// work judges the queue, and whatever the gate or the amygdala has changed for, until all is steady.
func (d *draft) work(ctx context.Context) error {
	for {
		if err := d.queueStale(ctx); err != nil {
			return err
		}
		if len(d.queue) == 0 {
			return nil
		}
		numbers := d.affordable(d.queue[:min(batch, len(d.queue))])
		d.queue = d.queue[min(batch, len(d.queue)):]
		d.collectAll(ctx, numbers)
		for _, number := range numbers {
			if d.undone[number] != nil || d.dossiers[number] == nil {
				continue
			}
			if err := d.handlePull(ctx, d.dossiers[number]); err != nil {
				return err
			}
		}
	}
}

// affordable keeps enough requests in reserve to withdraw every green.
func (d *draft) affordable(numbers []int) []int {
	remaining, reset, limited := d.repo.Quota()
	remaining -= publishingCost * len(d.order)
	for _, e := range d.index.Pulls {
		if e.Signal.State == signalSuccess && !d.readOnly {
			remaining--
		}
	}
	var affordable []int
	for _, number := range numbers {
		if d.dossiers[number] == nil {
			remaining -= judgementCost
		}
		if !limited || remaining >= 0 || d.dossiers[number] != nil {
			affordable = append(affordable, number)
		} else {
			d.undone[number] = &github.RateLimited{Reset: reset}
			d.markUndone(number)
		}
	}
	return affordable
}

func (d *draft) saveIndex(before []byte) error {
	after, err := encode(d.index)
	if err != nil {
		return err
	}
	sweepIsNews := d.has(kindSweep) && (d.now.Sub(d.index.LastSweep) >= heartbeat || len(d.cleared) > 0)
	if bytes.Equal(before, after) && !d.book.Changed() && !sweepIsNews {
		return nil
	}
	for _, change := range d.upkeep {
		change()
	}
	d.index.Outbox = keep(d.index.Outbox, func(l letter) bool { return !slices.Contains(d.cleared, l.Key) })
	// A sweep that left work undone must not move the mark that the next one looks back from.
	if d.has(kindSweep) && (len(d.undone) == 0 || d.index.LastSweep.IsZero()) {
		d.index.LastSweep = d.now
	}
	d.index.prune(d.now)
	if after, err = encode(d.index); err != nil {
		return err
	}
	d.book.Write(indexFile, after)
	d.describeCommit()
	return nil
}

func (d *draft) describeCommit() {
	const named = 8
	var verdicts []string
	for _, number := range d.order[:min(named, len(d.order))] {
		// With no # before it, the number leaves no trace on the pull request's page.
		verdicts = append(verdicts, fmt.Sprintf("pr-%d %s", number, d.dossiers[number].result.Verdict))
	}
	switch {
	case d.amend != nil: // It has described itself.
	case len(d.order) > named:
		d.book.Describe(fmt.Sprintf("Judge %d pull requests", len(d.order)))
	case len(verdicts) > 0:
		d.book.Describe("Judge " + strings.Join(verdicts, ", "))
	case d.has(kindSweep):
		d.book.Describe("Sweep")
	}
}
