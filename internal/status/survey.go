package status

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/worth"
)

// Survey says what to find out of some repositories.
type Survey struct {
	Now time.Time
	// Status asks for what needs a person, and Days for the pull requests of so many days.
	Status bool
	Days   int
	// OnlyUsers leaves out a repository that has neither a policy nor any state.
	OnlyUsers bool
}

// Surveyed is what was found in one repository or folder.
type Surveyed struct {
	Report  Report
	History health.History
	Pulls   []worth.Pull
	Step    *worth.Step // nil unless Pulls were read
	Err     error       // why nothing could be read
}

// Of reads the repositories side by side. One that cannot be read is among the results.
func (s Survey) Of(ctx context.Context, repos []*github.Repo) []Surveyed {
	const reposAtOnce = 4
	found := make([]*Surveyed, len(repos))
	var group errgroup.Group
	group.SetLimit(reposAtOnce)
	for i, repo := range repos {
		group.Go(func() (err error) {
			if found[i], err = s.one(ctx, repo); err != nil {
				found[i] = &Surveyed{Report: Unread(repo.FullName(), err), Err: err}
			}
			return nil
		})
	}
	_ = group.Wait() // Each error is kept with its repository.
	var all []Surveyed
	for _, one := range found {
		if one != nil {
			all = append(all, *one)
		}
	}
	slices.SortStableFunc(all, func(a, b Surveyed) int { return worstFirst(a.Report, b.Report) })
	return all
}

func (s Survey) one(ctx context.Context, repo *github.Repo) (*Surveyed, error) {
	reading, err := Read(ctx, repo)
	if err != nil || s.OnlyUsers && !reading.UsesWiggum() {
		return nil, err
	}
	found := Surveyed{Report: Report{Repo: repo.FullName()}}
	if s.Status {
		if err := reading.ReadSnags(ctx); err != nil {
			return nil, err
		}
		if s.Days > 0 || hasTrials(reading.State.Amygdala) {
			if err := reading.ReadHistory(ctx); err != nil {
				return nil, err
			}
		}
		found.Report, found.History = OfRepository(reading.Overview, s.Now), reading.History
	}
	if s.Days > 0 {
		found.Pulls, err = reading.ReadAccounts(ctx, worth.Since(s.Now, s.Days))
		found.Step = new(worth.NextStep(reading.Policy, found.Pulls))
	}
	return &found, err
}

func hasTrials(state health.Amygdala) bool {
	for name := range state.Components {
		if state.Breaker(name).Status != health.Active {
			return true
		}
	}
	return false
}

// Worth adds up the pull requests of all that was surveyed.
func (s Survey) Worth(all []Surveyed) worth.Report {
	var pulls []worth.Pull
	for _, one := range all {
		pulls = append(pulls, one.Pulls...)
	}
	report := worth.Of(pulls, s.Now, s.Days)
	if len(all) == 1 {
		report.NextStep = all[0].Step
	}
	return report
}
