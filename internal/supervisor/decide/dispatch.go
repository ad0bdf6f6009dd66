package decide

import (
	"cmp"
	"errors"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// dispatchGate starts the workflows that last reported the gate's checks, for a merge that has started none.
func (d *Decision) dispatchGate(branch, merge string) error {
	if len(d.gateFound) == 0 {
		return nil
	}
	commits, err := collect.RecentCommits().In(d.seen)
	if err != nil {
		return err
	}
	dispatch := state.Dispatch{SHA: merge, Branch: branch, Time: d.Now}
	if slices.ContainsFunc(commits, func(c github.Commit) bool { return c.SHA == merge }) {
		dispatch.SHA = commits[0].SHA
	}
	var failure error
	for _, check := range d.gate.Value {
		found := d.gateFound[check.Name]
		if found.Suite == 0 || found.SHA == dispatch.SHA {
			continue // It is a status, has never run, or has seen the merge.
		}
		checks, err := collect.ChecksOn(found.SHA, collect.Wanted{Runs: true}).In(d.seen)
		if i := slices.IndexFunc(checks.Runs, func(run github.Run) bool { return run.SuiteID == found.Suite }); i >= 0 && err == nil {
			err = d.first(publish.DispatchGate{Workflow: checks.Runs[i].WorkflowID, Path: checks.Runs[i].Path, Branch: branch})
		}
		if collect.Unread(err) != nil {
			return err
		}
		failure = cmp.Or(failure, err)
	}
	refusal, _ := errors.AsType[publish.Undispatched](failure)
	dispatch.Failed, dispatch.Refused = failure != nil, refusal.Path
	if old := d.index.Dispatch; dispatch.Failed && old.SHA == dispatch.SHA { // The same failure again is worth no commit.
		dispatch.Time = old.Time
	}
	d.index.Dispatch = dispatch
	return failure
}

// dispatchAgain has a sweep try a dispatch that GitHub refused. The run of the merge has failed for it once.
func (d *Decision) dispatchAgain() error {
	last := d.index.Dispatch
	if last.Refused == "" {
		return nil
	}
	waits, err := d.gateTurn()
	if waits.undispatched != "" && err == nil {
		err = d.dispatchGate(last.Branch, last.SHA)
	}
	if !isFailure(err) {
		return err
	}
	if _, refused := errors.AsType[publish.Undispatched](err); !refused {
		d.index.Dispatch, d.plan.Failed[event.Sweep()] = last, err
	}
	return nil
}
