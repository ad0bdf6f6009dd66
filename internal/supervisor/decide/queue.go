package decide

import (
	"errors"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

const (
	// Batch is how many pull requests are collected at once.
	Batch = 4

	day = 24 * time.Hour
	// forgotten is the age at which a pull request that closed unseen is none of wiggum's business.
	forgotten = 7 * day
)

// turns is the order in which pull requests are judged.
type turns struct {
	asked   []int // what an event or a change calls for, as opposed to what only might be stale
	queue   []int
	order   []int // what has had its turn
	offered []int // what has been judged to see whether it is next to merge
	judged  map[int]*Judged
	idle    map[int]Judged // those that CI has moved on and that still wait, which get no turn
	// headers holds those too that needed no judging.
	headers map[int]github.Pull
}

// ask queues a pull request that something has happened to, ahead of those that only may be stale.
func (t *turns) ask(number int) {
	t.asked = lists.AppendNew(t.asked, number)
	t.queue = slices.Concat(t.asked, lists.Keep(t.queue, func(other int) bool { return !slices.Contains(t.asked, other) }))
}

func (t *turns) add(number int) { t.queue = lists.AppendNew(t.queue, number) }

func (t *turns) had(number int) bool { return slices.Contains(t.order, number) }

// Asked lists the pull requests that something is known to have happened to, as far as it has come.
func (d *Decision) Asked() []int { return d.turns.asked }

// judgeQueue judges the queue, and whatever the gate or the amygdala has changed for, until all is steady.
func (d *Decision) judgeQueue() error {
	if err := d.queueStale(); err != nil || len(d.turns.queue) == 0 {
		return err
	}
	if err := d.learnBudget(); err != nil {
		return err
	}
	size := min(Batch, len(d.turns.queue))
	numbers := d.affordable(d.turns.queue[:size])
	d.turns.queue = d.turns.queue[size:]
	d.then(func() error { return d.gather(numbers) }, d.judgeQueue)
	return nil
}

// leaveUnjudged has the next sweep judge a pull request that this pass could not.
func (d *Decision) leaveUnjudged(number int, why error) {
	d.plan.Unjudged[number] = why
	if e, known := d.index.Pulls[number]; known {
		e.MakeDue()
		d.index.Pulls[number] = e
	}
}

// gather has a batch's facts read side by side, and gives each pull request its turn.
func (d *Decision) gather(numbers []int) error {
	pulls, errs := make([]*collect.Pull, len(numbers)), make([]error, len(numbers))
	for i, number := range numbers {
		pulls[i], errs[i] = d.factsOf(number)
	}
	if needs := collect.Unread(errs...); needs != nil {
		return needs
	}
	for i, number := range numbers {
		switch {
		case errors.Is(errs[i], collect.ErrNoSuchPull) && !slices.Contains(d.turns.asked, number):
			delete(d.index.Pulls, number) // GitHub has removed it.
		case errs[i] != nil:
			d.leaveUnjudged(number, errs[i])
		case pulls[i] == nil && d.index.Pulls[number].IsOpen():
			delete(d.index.Pulls, number) // It needs nothing more.
		case pulls[i] != nil && d.plan.Unjudged[number] == nil:
			d.takeTurn(*pulls[i])
		}
	}
	return nil
}

// factsOf returns nil for a closed pull request that is settled, or long past, and has no command waiting.
func (d *Decision) factsOf(number int) (*collect.Pull, error) {
	if judged := d.turns.judged[number]; judged != nil {
		return &judged.Pull, nil
	}
	header, err := collect.Header(number, d.index.MayHaveRecord(number)).In(d.seen)
	if err != nil {
		return nil, err
	}
	d.turns.headers[number] = header
	record, err := d.record(number)
	if err != nil {
		return nil, err
	}
	settled := record.Settled == state.ClaimOf(header, d.policy) && (record.Merge == nil || record.Merge.Closed)
	if !header.IsOpen() && !d.Self.ReadOnly && (settled || d.isPast(header, record)) {
		if comments, err := collect.Comments(number).In(d.seen); err != nil || !slices.ContainsFunc(comments, d.awaitsAnswer) {
			return nil, err
		}
	}
	pull, err := collect.Facts(header, record, d.index).In(d.seen)
	return &pull, err
}

// isPast reports whether a pull request closed long ago, without wiggum ever seeing it.
func (d *Decision) isPast(header github.Pull, record *state.Record) bool {
	_, indexed := d.index.Pulls[header.Number]
	return !header.IsOpen() && !indexed && record.Head == "" &&
		d.Now.Sub(header.ClosedAt) > forgotten && header.ClosedAt.Before(d.index.ClosedSince(d.Now))
}
