// Package supervisor is the one path that the App, the Action and the CLI share: it has collect read
// what decide asks for, commits the changes to the ledger, and has publish make the writes.
package supervisor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/decide"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// maxPasses bounds how often one call follows a pull request that keeps moving.
const maxPasses = 4

// Options says whether the supervisor runs as the App, the Action or the CLI.
type Options struct {
	// AppID is set for the App, which publishes check runs, and observes where there is no policy.
	AppID int64
	// Login is the App's own, such as "wiggum[bot]".
	Login string
	// ReadOnly judges without writing anything.
	ReadOnly bool
	// PollWaiting has the first pass look at the other waiting pull requests, for a workflow does not hear of every check.
	PollWaiting bool
	// Job is the workflow job that this runs in, which is no check of the pull request.
	Job state.Job
	// DetailsURL is where a status links to.
	DetailsURL string
	Secrets    Secrets
	Now        func() time.Time
	// AmendedAt is the time that an amendment's tick goes by, if that is not Now.
	AmendedAt time.Time
}

// Supervisor looks after one repository.
type Supervisor struct {
	repo    *github.Repo
	graph   *collect.GraphQL
	options Options
}

// New returns a supervisor. It makes no request.
func New(repo *github.Repo, options Options) *Supervisor {
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Supervisor{repo: repo, graph: collect.NewGraphQL(repo), options: options}
}

// Report is what came of handling some targets.
type Report struct {
	// Judged holds the last verdict on each pull request, those that were asked for first.
	Judged []Judgement
	// Failed holds the targets that are worth trying again. An error with none here will not pass by itself.
	Failed []event.Target
	// Due says when a wait ends by the clock alone.
	Due map[event.Target]time.Time
	// TurnUnheard is set if the wait for the next merge may end before it is due, with no event to say so.
	TurnUnheard bool
	Notes       []string
	// Warnings tell of notices that failed, which is no error of the judging.
	Warnings []string
}

// Judgement is the verdict on one pull request.
type Judgement struct {
	Number int
	Result health.Result
	Merged bool
	// Enqueued is set if Merge has left it to the merge queue.
	Enqueued bool
}

// Handle brings GitHub and the state in line with the facts, for some targets. It can be repeated
// at any time: what is already true is not written again.
func (s *Supervisor) Handle(ctx context.Context, targets ...event.Target) (Report, error) {
	return s.handle(ctx, targets, nil)
}

// Amend commits a change to the amygdala, and then does what follows from it: it notifies,
// withdraws greens, and judges what was held.
func (s *Supervisor) Amend(ctx context.Context, amend state.Amendment) (Report, error) {
	return s.handle(ctx, nil, amend)
}

func (s *Supervisor) handle(ctx context.Context, targets []event.Target, amend state.Amendment) (Report, error) {
	report := Report{Due: map[event.Target]time.Time{}}
	var errs []error
	merged, attempts := false, map[int]state.Attempt{}
	passes := map[event.Target]int{}
	for len(targets) > 0 || amend != nil {
		for _, target := range targets {
			passes[target]++
		}
		if slices.ContainsFunc(targets, func(t event.Target) bool { return passes[t] > maxPasses }) {
			report.Failed = append(report.Failed, targets...)
			errs = append(errs, fmt.Errorf("%v kept changing while it was judged; the next event or sweep tries again", targets))
			break
		}
		p := s.newPass(targets, s.options.ReadOnly, amend != nil || merged)
		p.amend, p.amendedAt = amend, s.options.AmendedAt
		p.attempts, p.polls, s.options.PollWaiting = attempts, s.options.PollWaiting, false
		p.run(ctx)
		report.absorb(p)
		// Each pull request is tried once, so the passes that go from merge to merge come to an end.
		if len(p.writes.Merged)+len(p.writes.Attempts) > 0 {
			clear(passes)
		}
		maps.Copy(attempts, p.writes.Attempts)
		for _, number := range p.writes.Merged {
			attempts[number] = state.Attempt{Head: p.index.Pulls[number].Head}
		}
		errs = append(errs, p.errs...)
		targets, amend, merged = p.again(), nil, len(p.writes.Merged) > 0
	}
	return report, errors.Join(errs...)
}

// Then returns the report of a later call, with all that this one has to tell.
func (r Report) Then(later Report) Report {
	for _, judgement := range later.Judged {
		r.add(judgement)
	}
	for _, note := range later.Notes {
		r.Notes = lists.AppendNew(r.Notes, note)
	}
	later.Judged, later.Notes, later.Warnings = r.Judged, r.Notes, slices.Concat(r.Warnings, later.Warnings)
	return later
}

func (r *Report) add(judgement Judgement) {
	switch i := slices.IndexFunc(r.Judged, func(j Judgement) bool { return j.Number == judgement.Number }); {
	case i < 0:
		r.Judged = append(r.Judged, judgement)
	case !r.Judged[i].Merged: // The verdict that it merged on stands.
		r.Judged[i] = judgement
	}
}

func (r *Report) absorb(p *pass) {
	for _, judged := range p.plan.Judged {
		number := judged.Header.Number
		judgement := Judgement{Number: number, Result: judged.Result, Merged: judged.Header.IsMerged()}
		if slices.Contains(p.writes.Merged, number) {
			judgement.Result, judgement.Merged = judged.Check(), true
		}
		r.add(judgement)
		delete(r.Due, event.Pull(number))
		if due := decide.DueTime(judged.Result); !due.IsZero() && judged.Header.IsOpen() {
			r.Due[event.Pull(number)] = due
		}
	}
	delete(r.Due, event.Turn())
	if r.TurnUnheard = p.plan.Turn.Unheard; !p.plan.Turn.Due.IsZero() {
		r.Due[event.Turn()] = p.plan.Turn.Due
	}
	slices.SortStableFunc(p.failed, func(a, b event.Target) int { return a.Number - b.Number })
	for _, target := range p.failed {
		r.Failed = lists.AppendNew(r.Failed, target)
	}
	r.Warnings = append(r.Warnings, p.warnings...)
	for _, note := range slices.Concat(p.policy.Notes, p.writes.Notes) {
		r.Notes = lists.AppendNew(r.Notes, note)
	}
}

// Check judges one pull request, and writes nothing.
func (s *Supervisor) Check(ctx context.Context, number int) (health.Result, error) {
	_, judged, err := s.look(ctx, number, false)
	return judged.Result, err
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
func (s *Supervisor) look(ctx context.Context, number int, toMerge bool) (*pass, decide.Judged, error) {
	p := s.newPass([]event.Target{event.Pull(number)}, true, false)
	if toMerge {
		p.merge = number
	}
	p.run(ctx)
	if err := errors.Join(p.errs...); err != nil {
		return nil, decide.Judged{}, err
	}
	judged := p.plan.Judged[0]
	if p.policy.Invalid != nil && !health.RepairsPolicy(judged.Facts) {
		return nil, decide.Judged{}, fmt.Errorf("the policy of %s is broken; mend it in a pull request of its own:\n%w", s.repo.FullName(), p.policy.Invalid)
	}
	return p, judged, nil
}

// Policy reads the policy from the default branch. The error is *config.Invalid if it has faults.
func (s *Supervisor) Policy(ctx context.Context) (config.Loaded, error) {
	read, err := collect.New(s.repo, s.self(true)).Policy(ctx)
	return read.Loaded, errors.Join(err, read.Invalid)
}

// Gate returns the latest finished result of each named check on the default branch.
func (s *Supervisor) Gate(ctx context.Context, names []string) ([]rules.GateCheck, error) {
	book, err := ledger.Branch(s.repo).View(ctx)
	if err != nil {
		return nil, err
	}
	index, err := state.Open(ctx, book).Index()
	if err != nil {
		return nil, err
	}
	return collect.New(s.repo, s.self(true)).GateNow(ctx, names, index.Gate)
}

func (s *Supervisor) self(readOnly bool) collect.Self {
	return collect.Self{AppID: s.options.AppID, Login: s.options.Login, Job: s.options.Job, ReadOnly: readOnly}
}
