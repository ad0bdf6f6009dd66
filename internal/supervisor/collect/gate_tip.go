package collect

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// Tip is the last commit of the default branch, with the gate's checks that have no result there.
type Tip struct {
	SHA     string
	Time    time.Time
	Missing []MissingCheck
}

// MissingCheck is one of the gate's checks that has no result on the tip.
type MissingCheck struct {
	Name string
	// Running is since when it has been under way there, or zero.
	Running time.Time
	// Dispatched is set if that run was started by a request.
	Dispatched bool
	// Ran is set if a run there has ended without a result, as when it is cancelled or skipped.
	Ran bool
	// Scheduled is set if it last ran by the clock, and not for a commit.
	Scheduled bool
}

// GateOnTip is how far the gate has come on the tip, given where each check has its latest result.
func GateOnTip(found map[string]state.GateMemory) Need[Tip] {
	return Need[Tip]{"the gate on the tip", func(ctx context.Context, co *Collector) (Tip, error) {
		commit, err := tipOf(co.recentCommits(ctx))
		tip := Tip{SHA: commit.SHA, Time: commit.Git.Committer.Date}
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(found)), func(name string) bool { return found[name].SHA == tip.SHA })
		if err != nil || len(names) == 0 {
			return tip, err
		}
		checks, err := co.source.Checks(ctx, tip.SHA, Wanted{Runs: true, CheckRuns: true, Statuses: true})
		if err != nil {
			return tip, err
		}
		for _, name := range names {
			last, err := co.lastGateRun(ctx, found[name])
			if err != nil {
				return tip, err
			}
			tip.Missing = append(tip.Missing, checks.missing(name, last, tip.Time))
		}
		return tip, nil
	}}
}

// lastGateRun is zero for a status, another service's check, and one that has never run.
func (co *Collector) lastGateRun(ctx context.Context, found state.GateMemory) (github.Run, error) {
	if found.Suite == 0 {
		return github.Run{}, nil
	}
	checks, err := co.source.Checks(ctx, found.SHA, Wanted{Runs: true})
	if i := slices.IndexFunc(checks.Runs, func(run github.Run) bool { return run.SuiteID == found.Suite }); i >= 0 {
		return checks.Runs[i], err
	}
	return github.Run{}, err
}

// missing goes by the check's workflow too, since a job that is queued or needs others is not listed yet.
func (h Checks) missing(name string, last github.Run, committed time.Time) MissingCheck {
	missing := MissingCheck{Name: name, Scheduled: last.Event == "schedule"}
	see := func(conclusion rules.Conclusion, started time.Time) {
		switch {
		case conclusion != rules.Unfinished:
			missing.Ran = true
		case missing.Running.IsZero():
			missing.Running = slices.MaxFunc([]time.Time{started, committed}, time.Time.Compare)
		}
	}
	for _, run := range h.Runs {
		if run.Path == last.Path {
			see(conclusionOf(run.Status, run.Conclusion), attemptStarted(run))
			missing.Dispatched = missing.Dispatched || run.Event == "workflow_dispatch"
		}
	}
	for _, check := range h.CheckRuns {
		if glob.MatchName(name, check.Name) {
			see(conclusionOf(check.Status, check.Conclusion), check.StartedAt)
		}
	}
	for _, status := range h.latestStatuses() {
		if glob.MatchName(name, status.Context) {
			see(statusConclusion(status.State), status.CreatedAt)
		}
	}
	return missing
}
