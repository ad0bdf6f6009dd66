package supervisor

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/github"
)

// plan turns the targets into a queue of pull requests, and obeys the commands on issues.
func (d *draft) plan(ctx context.Context) error {
	for _, target := range d.targets {
		var err error
		switch target.Kind {
		case kindPull, kindGroup:
			d.ask(target.Number)
		case kindCommit:
			err = d.askByHead(target.SHA)
		case kindIssue:
			err = d.obeyOnIssue(ctx, target.Number)
		case kindPush, kindSweep, kindOutbox: // These are done once for all.
		}
		if err != nil {
			return err
		}
	}
	if d.readOnly || (!d.has(kindPush) && !d.has(kindSweep)) {
		return nil
	}
	if d.policy.invalid != nil && d.has(kindSweep) {
		d.problems = append(d.problems, d.policy.invalid)
	}
	if err := d.followDefaultBranch(ctx); err != nil || !d.has(kindSweep) {
		return err
	}
	return d.sweep(ctx)
}

func (d *draft) askByHead(sha string) error {
	open, err := d.open()
	for _, pull := range open {
		if pull.Head.SHA == sha {
			d.ask(pull.Number)
		}
	}
	return err
}

// followDefaultBranch queues what has been closed, reverted, or has landed, and what a new policy may judge otherwise.
func (d *draft) followDefaultBranch(ctx context.Context) error {
	since := d.index.closedSince(d.now)
	var open, closed []github.Pull
	var commits []github.Commit
	err := together(
		func() (err error) { open, err = d.open(); return err },
		func() (err error) { closed, err = d.repo.ClosedPulls(ctx, since); return err },
		func() (err error) { commits, err = d.mainline(); return err },
	)
	if err != nil {
		return err
	}
	closed = keep(closed, func(pull github.Pull) bool { return !pull.ClosedAt.Before(since) })
	// Outcomes are logged in the order in which they came about.
	slices.SortStableFunc(closed, func(a, b github.Pull) int { return a.ClosedAt.Compare(b.ClosedAt) })
	for _, pull := range closed {
		if e, known := d.index.Pulls[pull.Number]; !known || e.Claim != claimOf(pull) || e.Restless {
			d.queue = appendNew(d.queue, pull.Number)
		}
	}
	moved := len(commits) > 0 && commits[0].SHA != d.index.Tip
	for _, number := range slices.Sorted(maps.Keys(d.index.Pulls)) {
		e := d.index.Pulls[number]
		gone := !slices.ContainsFunc(open, func(pull github.Pull) bool { return pull.Number == number })
		if (e.isOpen() && (gone || e.Policy != d.policy.digest)) || (!e.isOpen() && e.Restless) || (e.Landing && moved) {
			d.queue = appendNew(d.queue, number)
		}
	}
	if !moved {
		return nil
	}
	return d.findReverts(ctx, commits, since)
}

// sweep ticks, answers the last day's commands, and queues the open pull requests that are new, changed or waiting.
func (d *draft) sweep(ctx context.Context) error {
	if err := d.tick(ctx); err != nil {
		return err
	}
	if err := d.queueStale(ctx); err != nil {
		return err
	}
	// On the hour, so that the request stays the same and can be conditional.
	comments, err := d.repo.CommentsSince(ctx, d.now.Add(-commandLife).Truncate(time.Hour))
	if err != nil {
		return err
	}
	if err := d.queueCommands(ctx, comments); err != nil {
		return err
	}
	open, err := d.open()
	if err != nil {
		return err
	}
	var quiet []int
	for _, pull := range slices.Backward(open) {
		switch e, known := d.index.Pulls[pull.Number]; {
		case !known || e.Claim != claimOf(pull):
			d.ask(pull.Number)
		case e.Restless:
			d.queue = appendNew(d.queue, pull.Number)
		case !slices.Contains(d.queue, pull.Number):
			quiet = append(quiet, pull.Number)
		}
	}
	return d.probe(ctx, quiet, comments)
}
