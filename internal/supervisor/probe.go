package supervisor

import (
	"context"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
)

const (
	// sweepAllowance is what an idle sweep may spend beside one request for each open pull request.
	sweepAllowance = 20
	commitCost     = 3
)

// glance is what a sweep looks at of a pull request that seems unchanged.
type glance struct {
	number              int
	checkRuns, statuses bool
}

// probe finds the pull requests whose checks moved with no event, or whose verdict was never published.
func (d *draft) probe(ctx context.Context, numbers []int, recent []github.Comment) error {
	if remaining, reset, limited := d.repo.Quota(); limited && remaining < 2*len(numbers) {
		return &github.RateLimited{Reset: reset}
	}
	glances := d.glances(numbers)
	changed, err := each(glances, wide, func(g glance) (bool, error) { return d.differs(ctx, g) })
	if err != nil {
		return err
	}
	for i, g := range glances {
		e := d.index.Pulls[g.number]
		commented := e.Confirmed || e.Comment == "" || slices.ContainsFunc(recent, func(c github.Comment) bool {
			on, err := c.Issue()
			return err == nil && on == g.number && commentDigest(c.Body) == e.Comment
		})
		if changed[i] || !commented {
			d.ask(g.number)
		} else if d.seesOwnCheck(g) {
			d.confirmLater(g.number, e)
		}
	}
	return nil
}

// confirmLater notes with the next commit that an entry's verdict has been seen on GitHub.
func (d *draft) confirmLater(number int, seen entry) {
	d.upkeep = append(d.upkeep, func() {
		if e := d.index.Pulls[number]; e.saysTheSame(seen) {
			e.Confirmed = true
			d.index.Pulls[number] = e
		}
	})
}

func (e entry) saysTheSame(other entry) bool {
	return e.Head == other.Head && e.Signal == other.Signal && e.Comment == other.Comment
}

// glances gives each pull request one request, for the kind of check that its CI makes. What is
// left of the allowance pays for the other kind, by turns, and first where that may tell most.
func (d *draft) glances(numbers []int) []glance {
	const stride = 7 // so that each sweep starts somewhere else
	none := digest()
	var glances []glance
	for i := range numbers {
		number := numbers[(i+int(d.now.Unix()/60)*stride)%len(numbers)]
		e := d.index.Pulls[number]
		onlyStatuses := e.CheckRuns == none && (e.Statuses != none || !d.isApp())
		glances = append(glances, glance{number: number, checkRuns: !onlyStatuses, statuses: onlyStatuses})
	}
	telling := func(g glance) bool {
		e := d.index.Pulls[g.number]
		return (!e.Confirmed && !d.seesOwnCheck(g)) || (e.Statuses != none && !g.statuses)
	}
	glances = slices.Concat(keep(glances, telling), keep(glances, func(g glance) bool { return !telling(g) }))
	spare := max(sweepAllowance-commitCost-int(d.requests.Load()), 1)
	for i := range glances[:min(spare, len(glances))] {
		glances[i].checkRuns, glances[i].statuses = true, true
	}
	return glances
}

func (d *draft) seesOwnCheck(g glance) bool {
	return (d.isApp() && g.checkRuns) || (!d.isApp() && g.statuses)
}

// differs reports whether a pull request's checks, our own included, are not as the index has them.
func (d *draft) differs(ctx context.Context, g glance) (bool, error) {
	e := d.index.Pulls[g.number]
	if e.Merging {
		// It is still open, so the merge was refused. Judging again is worth it once GitHub would allow it.
		if pull, err := d.repo.Pull(ctx, g.number); err != nil || !pull.IsStuck() {
			return true, err
		}
	}
	var head headChecks
	var err error
	if g.checkRuns {
		if head.checkRuns, err = d.repo.CheckRuns(ctx, e.Head, ""); err != nil {
			return false, err
		}
	}
	if g.statuses {
		if head.statuses, err = d.repo.Statuses(ctx, e.Head); err != nil {
			return false, err
		}
	}
	return (g.checkRuns && head.checkRunsDigest(d.index.OwnJobs) != e.CheckRuns) ||
		(g.statuses && head.statusesDigest() != e.Statuses) ||
		(d.seesOwnCheck(g) && d.published(head).signal != e.Signal), nil
}
