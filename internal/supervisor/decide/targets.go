package decide

import (
	"cmp"
	"maps"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// followTargets turns the targets into a queue of pull requests, and obeys the commands on issues.
func (d *Decision) followTargets() error {
	for _, target := range d.Targets {
		d.then(func() error { return d.follow(target) })
	}
	if d.Self.ReadOnly {
		return nil
	}
	if d.has(event.KindPush) || d.has(event.KindSweep) {
		d.then(d.followDefaultBranch)
	}
	if d.has(event.KindSweep) {
		if d.Policy.Invalid != nil {
			d.problem(d.Policy.Invalid)
		}
		d.then(d.tick, d.queueStale, d.dispatchAgain, d.sweepCommands, d.sweepPulls)
	}
	return nil
}

func (d *Decision) follow(target event.Target) error {
	switch target.Kind {
	case event.KindPull:
		return d.askUnlessIdle(target.Number)
	case event.KindGroup:
		d.turns.ask(target.Number)
	case event.KindCommit:
		numbers, err := collect.WithHead(target.SHA, 0).In(d.seen)
		for _, number := range numbers {
			d.then(func() error { return d.askUnlessIdle(number) })
		}
		return err
	case event.KindIssue:
		comments, err := collect.Comments(target.Number).In(d.seen)
		if err != nil {
			return err
		}
		return d.obey(target.Number, comments, nil)
	case event.KindPush, event.KindSweep, event.KindOutbox, event.KindTurn: // These are done once for all.
	}
	return nil
}

// followDefaultBranch queues what has been closed, reverted, or has landed, and what a new policy may judge otherwise.
func (d *Decision) followDefaultBranch() error {
	since := d.index.ClosedSince(d.Now)
	open, openErr := collect.OpenHeads().In(d.seen)
	commits, commitsErr := collect.RecentCommits().In(d.seen)
	var closed []github.Pull
	var closedErr error
	if d.has(event.KindSweep) || (commitsErr == nil && !d.isSettledMerge(commits)) {
		closed, closedErr = collect.ClosedPulls(since).In(d.seen)
	}
	if err := cmp.Or(collect.Unread(openErr, closedErr, commitsErr), openErr, closedErr, commitsErr); err != nil {
		return err
	}
	closed = lists.Keep(closed, func(pull github.Pull) bool { return !pull.ClosedAt.Before(since) })
	// Outcomes are logged in the order in which they came about.
	slices.SortStableFunc(closed, func(a, b github.Pull) int { return a.ClosedAt.Compare(b.ClosedAt) })
	for _, pull := range closed {
		if e, known := d.index.Pulls[pull.Number]; !known || e.Claim != state.ClaimOf(pull, d.policy) || e.IsDue() {
			d.turns.add(pull.Number)
		}
	}
	moved := len(commits) > 0 && commits[0].SHA != d.index.Tip
	for _, number := range slices.Sorted(maps.Keys(d.index.Pulls)) {
		e := d.index.Pulls[number]
		gone := !slices.ContainsFunc(open, func(pull collect.Head) bool { return pull.Number == number })
		if (e.IsOpen() && (gone || e.Policy != d.Policy.Digest)) || (!e.IsOpen() && e.IsDue()) || (e.AwaitsLanding() && moved) {
			d.turns.add(number)
		}
	}
	if moved {
		d.then(func() error { return d.findReverts(commits, since) })
	}
	return nil
}

// isSettledMerge reports whether the tip is a merge that has been dealt with, so that its push tells of no other.
func (d *Decision) isSettledMerge(commits []github.Commit) bool {
	return len(commits) > 0 && slices.ContainsFunc(d.index.Merges, func(merge state.Merge) bool { return merge.SHA == commits[0].SHA })
}
