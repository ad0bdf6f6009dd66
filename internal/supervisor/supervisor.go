// Package supervisor is the one path that the App, the Action and the CLI share: it collects the
// facts, has health judge them, commits the changes to the ledger, and publishes the verdict.
package supervisor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/rules"
)

const (
	// checkName is the status or check run that users make required.
	checkName = "wiggum"
	// actionsLogin is who GITHUB_TOKEN writes as.
	actionsLogin = "github-actions[bot]"
	// maxPasses bounds how often one call follows a pull request that keeps moving.
	maxPasses = 4
)

// Options says in which guise the supervisor runs.
type Options struct {
	// AppID is set for the App, which publishes check runs, and observes where there is no policy.
	AppID int64
	// Login is the App's own, such as "wiggum[bot]".
	Login string
	// ReadOnly judges without writing anything.
	ReadOnly bool
	// Job is the workflow job that this runs in, which is no check of the pull request.
	Job Job
	// DetailsURL is where a status links to.
	DetailsURL string
	Now        func() time.Time
}

// Job names a workflow job.
type Job struct {
	RunID    int64  `json:"-"`
	Workflow string `json:"workflow"` // its path
	Name     string `json:"name"`
	Runner   string `json:"-"` // tells it from other jobs that run beside it
}

// Supervisor looks after one repository.
type Supervisor struct {
	repo    *github.Repo
	store   ledger.Store
	options Options
}

// New returns a supervisor. It makes no request.
func New(repo *github.Repo, options Options) *Supervisor {
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Supervisor{repo: repo, store: ledger.Branch(repo), options: options}
}

// Report is what came of handling some targets.
type Report struct {
	// Judged holds the last verdict on each pull request, those that were asked for first.
	Judged []Judgement
	// Failed holds the targets that are worth trying again. An error with none here will not pass by itself.
	Failed []Target
	// Due says when a wait ends by the clock alone.
	Due   map[Target]time.Time
	Notes []string
}

// Judgement is the verdict on one pull request.
type Judgement struct {
	Number int
	Result health.Result
	Merged bool
}

// Handle brings GitHub and the state in line with the facts, for some targets. It can be repeated
// at any time: what is already true is not written again.
func (s *Supervisor) Handle(ctx context.Context, targets ...Target) (Report, error) {
	return s.handle(ctx, targets, nil)
}

// Amendment changes the amygdala, and returns the transitions that it logged.
type Amendment = func(*ledger.Book, health.Policy) ([]health.Transition, error)

// Amend commits a change to the amygdala, and then does what follows from it: it notifies,
// withdraws greens, and judges what was held.
func (s *Supervisor) Amend(ctx context.Context, amend Amendment) error {
	_, err := s.handle(ctx, nil, amend)
	return err
}

func (s *Supervisor) handle(ctx context.Context, targets []Target, amend Amendment) (Report, error) {
	report := Report{Due: map[Target]time.Time{}}
	var errs []error
	for passes := 0; len(targets) > 0 || amend != nil; passes++ {
		if passes == maxPasses {
			report.Failed = append(report.Failed, targets...)
			errs = append(errs, fmt.Errorf("%v kept changing while it was judged; the next event or sweep tries again", targets))
			break
		}
		p := s.newPass(targets, s.options.ReadOnly)
		p.amend = amend
		p.run(ctx)
		report.absorb(p)
		errs = append(errs, p.errs...)
		targets, amend = p.again, nil
	}
	return report, errors.Join(errs...)
}

func (r *Report) absorb(p *pass) {
	for _, d := range p.judged() {
		judgement := Judgement{Number: d.pull.Number, Result: d.result, Merged: d.merged || d.pull.IsMerged()}
		i := slices.IndexFunc(r.Judged, func(j Judgement) bool { return j.Number == d.pull.Number })
		switch {
		case i < 0:
			r.Judged = append(r.Judged, judgement)
		case !r.Judged[i].Merged: // The verdict that it merged on stands.
			r.Judged[i] = judgement
		}
		delete(r.Due, Pull(d.pull.Number))
		if due := dueTime(d.result); !due.IsZero() && d.pull.IsOpen() {
			r.Due[Pull(d.pull.Number)] = due
		}
	}
	for _, target := range slices.SortedFunc(maps.Keys(p.failed), func(a, b Target) int { return a.Number - b.Number }) {
		r.Failed = appendNew(r.Failed, target)
	}
	for _, note := range p.notes {
		r.Notes = appendNew(r.Notes, note)
	}
}

// Check judges one pull request, and writes nothing.
func (s *Supervisor) Check(ctx context.Context, number int) (health.Result, error) {
	_, d, err := s.look(ctx, number)
	if err != nil {
		return health.Result{}, err
	}
	return d.result, nil
}

// Await checks a pull request until it is no longer waiting, or the time is up.
func (s *Supervisor) Await(ctx context.Context, number int, patience time.Duration) (health.Result, error) {
	const firstPause, longestPause = time.Second, 15 * time.Second
	deadline := time.Now().Add(patience)
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		result, err := s.Check(ctx, number)
		if err != nil || result.Next != rules.Wait || !time.Now().Before(deadline) {
			return result, err
		}
		select {
		case <-ctx.Done():
			return result, ctx.Err()
		case <-time.After(min(pause, time.Until(deadline))):
		}
	}
}

// look judges one pull request in a pass that writes nothing. A broken policy is an error here,
// except for its repair.
func (s *Supervisor) look(ctx context.Context, number int) (*pass, *dossier, error) {
	p := s.newPass([]Target{Pull(number)}, true)
	p.run(ctx)
	if err := errors.Join(p.errs...); err != nil {
		return nil, nil, err
	}
	d := p.dossiers[number]
	if p.policy.invalid != nil && !health.RepairsPolicy(d.facts) {
		return nil, nil, fmt.Errorf("the policy of %s is broken; mend it in a pull request of its own:\n%w", s.repo.FullName(), p.policy.invalid)
	}
	return p, d, nil
}

func (s *Supervisor) now() time.Time { return s.options.Now().UTC().Truncate(time.Second) }

func (s *Supervisor) isApp() bool { return s.options.AppID != 0 }
