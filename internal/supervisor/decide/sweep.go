package decide

import (
	"fmt"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

const (
	// sweepAllowance is what an idle sweep may spend beside one request for each open pull request.
	sweepAllowance = 20
	commitCost     = 3
)

func (d *Decision) recentComments() ([]github.Comment, error) {
	// On the hour, so that the request stays the same and can be conditional.
	return collect.CommentsSince(d.Now.Add(-state.CommandLife).Truncate(time.Hour)).In(d.seen)
}

// sweepCommands takes up the last day's unanswered commands.
func (d *Decision) sweepCommands() error {
	comments, err := d.recentComments()
	if err != nil {
		return err
	}
	var issues []int
	onIssue := map[int][]github.Comment{}
	for _, comment := range comments {
		number, err := comment.Issue()
		if err != nil {
			return fmt.Errorf("comment %d names no issue: %w", comment.ID, err)
		}
		onIssue[number] = append(onIssue[number], comment)
		switch {
		case !d.awaitsAnswer(comment):
		case comment.OnPull():
			d.turns.add(number)
		default:
			issues = lists.AppendNew(issues, number)
		}
	}
	for _, number := range issues {
		d.then(func() error { return d.obey(number, onIssue[number], nil) })
	}
	return nil
}

// sweepPulls queues the open pull requests that are new, changed or due, and spot-checks the rest.
func (d *Decision) sweepPulls() error {
	open, err := collect.OpenPulls().In(d.seen)
	if err != nil {
		return err
	}
	var quiet []int
	for _, pull := range slices.Backward(open) {
		switch e, known := d.index.Pulls[pull.Number]; {
		case !known || e.Claim != state.ClaimOf(pull, d.policy) || (pull.HasConflicts() && !e.Conflict):
			d.turns.ask(pull.Number)
		case e.IsDue():
			d.turns.add(pull.Number)
		case !slices.Contains(d.turns.queue, pull.Number):
			quiet = append(quiet, pull.Number)
		}
	}
	if len(quiet) > 0 {
		d.then(func() error { return d.spotCheck(quiet, open) })
	}
	return nil
}

// spotCheck finds the pull requests whose checks moved with no event, or whose verdict was never published.
func (d *Decision) spotCheck(numbers []int, open []github.Pull) error {
	commits, err := collect.RecentCommits().In(d.seen)
	if err != nil || len(commits) == 0 {
		return err
	}
	tip := commits[0].SHA
	recent, err := d.recentComments()
	if err != nil {
		return err
	}
	rollups, err := collect.Rollups().In(d.seen)
	if err != nil {
		return err
	}
	var listed []collect.SpotCheck
	var unseen []int
	for _, number := range numbers {
		if e, rollup := d.index.Pulls[number], rollups[number].Rollup; rollup != nil && e.Rollup != "" && !d.retriesMerge(e) {
			listed = append(listed, collect.SpotCheck{Number: number, Rollup: rollup, Found: rollup.Checks})
		} else {
			unseen = append(unseen, number)
		}
	}
	checks, err := collect.SpotChecks(d.chooseSpotChecks(unseen, open, tip)).In(d.seen)
	if budget := d.seen.Budget; collect.Unread(err) != nil && budget.Limited && budget.Remaining < 2*len(unseen) {
		return &github.RateLimited{Reset: budget.Reset}
	}
	if err != nil {
		return err
	}
	for _, check := range slices.Concat(listed, checks) {
		e := d.index.Pulls[check.Number]
		commented := e.Publication == state.Confirmed || e.Comment == "" || slices.ContainsFunc(recent, func(c github.Comment) bool {
			on, err := c.Issue()
			return err == nil && on == check.Number && state.CommentDigest(c.Body) == e.Comment
		})
		if check.Clean {
			e.Onto = tip
			d.index.Pulls[check.Number] = e
		}
		if d.differs(check, e) || !commented {
			d.turns.ask(check.Number)
		} else if check.Rollup != nil || d.seesOwnCheck(check.Wanted) {
			d.confirmLater(check.Number, e)
		}
	}
	return nil
}

// chooseSpotChecks gives each pull request one request, for the kind of check that its CI makes. What
// is left of the allowance pays for the other kind too, first where that may tell most.
func (d *Decision) chooseSpotChecks(numbers []int, open []github.Pull, tip string) []collect.SpotCheck {
	const stride = 7 // so that each sweep starts somewhere else
	none := state.Digest()
	var telling, rest []collect.SpotCheck
	for i := range numbers {
		number := numbers[(i+int(d.Now.Unix()/60)*stride)%len(numbers)]
		e := d.index.Pulls[number]
		onlyStatuses := e.CheckRuns == none && (e.Statuses != none || !d.Self.IsApp())
		check := collect.SpotCheck{
			Number: number, Head: e.Head, Merging: d.retriesMerge(e), AskConflict: e.Onto != "" && e.Onto != tip,
			Wanted: collect.Wanted{CheckRuns: !onlyStatuses, Statuses: onlyStatuses},
		}
		if (e.Publication != state.Confirmed && !d.seesOwnCheck(check.Wanted)) || (e.Statuses != none && !onlyStatuses) {
			telling = append(telling, check)
		} else {
			rest = append(rest, check)
		}
	}
	checks := slices.Concat(telling, rest)
	spare := max(sweepAllowance-commitCost-d.seen.Budget.Spent, 1)
	spare -= d.askReviews(checks, open, spare/2)
	for i := range checks[:min(spare, len(checks))] {
		checks[i].Wanted = collect.Wanted{CheckRuns: true, Statuses: true}
	}
	return checks
}

// askReviews has the reviews read of a few pull requests that were updated last, and returns how many.
func (d *Decision) askReviews(checks []collect.SpotCheck, open []github.Pull, most int) (asked int) {
	updated := lists.Keep(open, func(pull github.Pull) bool { return pull.UpdatedAt.After(d.index.ClosedSince(d.Now)) })
	slices.SortStableFunc(updated, func(a, b github.Pull) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	for _, pull := range updated {
		if i := slices.IndexFunc(checks, func(c collect.SpotCheck) bool { return c.Number == pull.Number }); i >= 0 && asked < most {
			checks[i].AskReviews = true
			asked++
		}
	}
	return asked
}

func (d *Decision) seesOwnCheck(wanted collect.Wanted) bool {
	return (d.Self.IsApp() && wanted.CheckRuns) || (!d.Self.IsApp() && wanted.Statuses)
}

// differs reports whether a pull request's checks, our own included, are not as its entry has them.
func (d *Decision) differs(check collect.SpotCheck, e state.Entry) bool {
	if check.Rollup != nil {
		return check.Rollup.Digest(d.index.OwnJobs) != e.Rollup || d.Self.PostedOn(check.Found).Signal != e.Signal
	}
	return check.Mergeable || (check.Conflict && !e.Conflict) || (check.AskReviews && check.Opinions != e.Opinions) ||
		(check.Wanted.CheckRuns && check.Found.CheckRunsDigest(d.index.OwnJobs) != e.CheckRuns) ||
		(check.Wanted.Statuses && check.Found.StatusesDigest() != e.Statuses) ||
		(d.seesOwnCheck(check.Wanted) && d.Self.PostedOn(check.Found).Signal != e.Signal)
}

// confirmLater notes with the next commit that an entry's verdict has been seen on GitHub.
func (d *Decision) confirmLater(number int, seen state.Entry) {
	d.ifCommitting(func() {
		if e := d.index.Pulls[number]; e.SaysTheSame(seen) && e.Publication == state.Intended {
			e.Publication = state.Confirmed
			d.index.Pulls[number] = e
		}
	})
}
