package supervisor

import (
	"context"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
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
	Pulls     []OpenPull // oldest first
	Flakes    []Flake    // of the last 30 days
	Merges    []Merge    // the latest, oldest first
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

// Overview reads how the repository stands, and writes nothing. A broken policy is an error.
func (s *Supervisor) Overview(ctx context.Context) (Overview, error) {
	var view Overview
	var ix *index
	var open []github.Pull
	err := together(
		func() error {
			loaded, err := s.Policy(ctx)
			view.Policy = loaded.Policy
			return err
		},
		func() (err error) { open, err = s.repo.OpenPulls(ctx); return err },
		func() error {
			book, err := s.store.View(ctx)
			if err != nil {
				return err
			}
			return together(
				func() (err error) { view.State, err = readState(ctx, book); return err },
				func() (err error) { ix, err = readIndex(ctx, book); return err },
			)
		},
	)
	if err != nil {
		return view, err
	}
	view.LastSweep, view.Flakes, view.Merges = ix.LastSweep, ix.Flakes, ix.Merges
	for _, pull := range slices.Backward(open) {
		e := ix.Pulls[pull.Number]
		item := OpenPull{Number: pull.Number, Title: pull.Title, Draft: pull.Draft, Component: e.Component, Since: pull.UpdatedAt}
		if item.Component == "" {
			item.Component = view.Policy.Owner(rules.Facts{Author: pull.User.Login, Branch: pull.Head.Ref, Labels: pull.LabelNames(), Fork: pull.IsFork()})
		}
		if e.Claim == claimOf(pull) {
			item.Verdict, item.Next, item.Reason, item.Since = e.Verdict, e.Next, e.Reason, e.Since
		}
		view.Pulls = append(view.Pulls, item)
	}
	view.Gate, err = s.gateNow(ctx, view.Policy.Gate.Checks, ix)
	return view, err
}
