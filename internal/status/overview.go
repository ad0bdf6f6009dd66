package status

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// Overview is how a repository stands, for a person.
type Overview struct {
	Policy health.Policy
	// State holds the amygdala, or why it cannot be read.
	State health.State
	Gate  []rules.GateCheck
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
	// Since is when its head, or who must act, last changed.
	Since time.Time
}

// ReadOverview reads how a repository stands, and writes nothing. A broken policy is an error.
func ReadOverview(ctx context.Context, repo *github.Repo) (Overview, error) {
	var view Overview
	var index *state.Index
	var open []github.Pull
	reads := collect.New(repo, collect.Self{ReadOnly: true})
	var group errgroup.Group
	group.Go(func() error {
		loaded, err := reads.Policy(ctx)
		view.Policy = loaded.Policy
		return errors.Join(err, loaded.Invalid)
	})
	group.Go(func() (err error) { open, err = reads.Source().OpenPulls(ctx); return err })
	group.Go(func() (err error) { view.State, index, err = state.View(ctx, ledger.Branch(repo)); return err })
	err := group.Wait()
	if err != nil {
		return view, err
	}
	view.LastSweep, view.Flakes, view.Merges = index.LastSweep, index.Flakes, index.Merges
	for _, pull := range slices.Backward(open) {
		e := index.Pulls[pull.Number]
		item := OpenPull{Number: pull.Number, Title: pull.Title, Draft: pull.Draft, Component: e.Component, Since: pull.UpdatedAt}
		if item.Component == "" {
			item.Component = view.Policy.Owner(rules.Facts{Author: pull.User.Login, Branch: pull.Head.Ref, Labels: pull.LabelNames(), Fork: pull.IsFork()})
		}
		if e.Claim == state.ClaimOf(pull) {
			item.Verdict, item.Next, item.Reason, item.Since = e.Verdict, e.Next, e.Reason, e.Since
		}
		view.Pulls = append(view.Pulls, item)
	}
	view.Gate, err = reads.GateNow(ctx, view.Policy.Gate.Checks, index.Gate)
	return view, err
}
