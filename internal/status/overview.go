package status

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// Overview is how a repository stands, for a person.
type Overview struct {
	Repo       string
	Policy     health.Policy
	PolicyPath string // empty with no policy
	// State holds the amygdala, or why it cannot be read.
	State health.State
	// History holds the outcomes once ReadHistory has read them, or BadLog says why it could not.
	History health.History
	BadLog  string
	Gate    []rules.GateCheck
	// LastSweep is recorded about hourly, and is zero if there has been none.
	LastSweep time.Time
	Pulls     []OpenPull    // oldest first
	Flakes    []state.Flake // of the last 30 days
	Merges    []state.Merge // the latest, oldest first
}

// OpenPull is an open pull request with its last verdict.
type OpenPull struct {
	Number    int
	Title     string
	Draft     bool
	Component string
	// Verdict is empty if the pull request has not been judged as it stands now.
	Verdict health.Verdict
	Next    rules.Next
	Reason  string
	Action  string // what a person is advised to do
	// Conflicts and Unapproved are set by ReadSnags.
	Conflicts, Unapproved bool
	// Since is when its head, or who must act, last changed.
	Since time.Time
}

// ReadOverview reads how a repository stands, and writes nothing. A broken policy is an error.
func ReadOverview(ctx context.Context, repo *github.Repo) (Overview, error) {
	reading, err := Read(ctx, repo)
	return reading.Overview, err
}

// Read is ReadOverview for a caller that may want more.
func Read(ctx context.Context, repo *github.Repo) (*Reading, error) {
	reads, store := collect.NewGraphQL(repo).Collector(collect.Self{ReadOnly: true}, collect.Ahead{})
	r := &Reading{Overview: Overview{Repo: repo.FullName()}, source: reads.Source()}
	var group errgroup.Group
	group.Go(func() error {
		loaded, err := reads.Policy(ctx)
		r.Policy, r.PolicyPath = loaded.Policy, loaded.Path
		return errors.Join(err, loaded.Invalid)
	})
	group.Go(func() (err error) { r.open, err = r.source.OpenPulls(ctx); return err })
	group.Go(func() (err error) {
		if r.book, err = store.View(ctx); err == nil {
			r.State, r.index, err = state.Open(ctx, r.book).Load()
		}
		return err
	})
	err := group.Wait()
	if err != nil {
		return r, err
	}
	r.LastSweep, r.Flakes, r.Merges = r.index.LastSweep, r.index.Flakes, r.index.Merges
	for _, pull := range slices.Backward(r.open) {
		r.Pulls = append(r.Pulls, openPull(pull, r.index.Pulls[pull.Number], r.Policy))
	}
	r.Gate, err = reads.GateNow(ctx, r.Policy.Gate.Checks, r.index.Gate)
	return r, err
}

func openPull(pull github.Pull, e state.Entry, policy health.Policy) OpenPull {
	item := OpenPull{Number: pull.Number, Title: pull.Title, Draft: pull.Draft, Component: e.Component, Since: pull.UpdatedAt}
	if item.Component == "" {
		item.Component = policy.Owner(rules.Facts{Author: pull.User.Login, Branch: pull.Head.Ref, Labels: pull.LabelNames(), Fork: pull.IsFork()})
	}
	if e.Claim == state.ClaimOf(pull, policy) {
		item.Verdict, item.Next, item.Reason, item.Action, item.Since = e.Verdict, e.Next, e.Reason, e.Action, e.Since
	}
	return item
}
