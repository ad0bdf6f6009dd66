package decide

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

const (
	// mergeTime is how long a run may take over a merge, before another finds out what came of it.
	mergeTime = 2 * time.Minute
	// mergerLife is how long a merger that cannot be read holds up the others.
	mergerLife = 30 * time.Minute
	// dueTime is how long after a commit, or a dispatch, the gate's run is expected to appear.
	dueTime = 2 * time.Minute
	// longestGate is GitHub's own limit on a job.
	longestGate = 6 * time.Hour
)

// turn is what the next merge waits for. The zero value is nothing.
type turn struct {
	rules.Turn
	// until is when that changes by the clock alone.
	until time.Time
	// unheard is set if no event may come when it ends.
	unheard bool
}

func (t *turn) wait(until time.Time, unheard bool) {
	if t.until.IsZero() || until.Before(t.until) {
		t.until = until
	}
	t.Waiting, t.unheard = true, t.unheard || unheard
}

func (d *Decision) turnOf(pull github.Pull) (waits turn, err error) {
	if pull.Base.Ref == pull.Base.Repo.DefaultBranch {
		waits, err = d.gateTurn()
	}
	if merger := d.index.Merger; merger.Pull != 0 {
		waits.wait(merger.Since.Add(mergeTime), false)
	}
	return waits, err
}

// gateTurn waits while a check of the gate has no result on the tip, and a run there is under way or due.
func (d *Decision) gateTurn() (waits turn, err error) {
	if len(d.gateFound) == 0 {
		return waits, nil
	}
	tip, err := collect.GateOnTip(d.gateFound).In(d.seen)
	var dispatch state.Dispatch
	due := tip.Time.Add(dueTime)
	if d.index.Dispatch.SHA == tip.SHA {
		dispatch = d.index.Dispatch
		due = dispatch.Time.Add(dueTime)
	}
	for _, check := range tip.Missing {
		switch running := !check.Running.IsZero(); {
		case running && d.Now.Sub(check.Running) >= longestGate:
			waits.Waiting, waits.Stuck = true, check.Name
		case running: // A run that GITHUB_TOKEN has dispatched starts no workflow when it ends.
			waits.wait(check.Running.Add(longestGate), check.Dispatched)
		case check.Ran:
		case dispatch.Lasting:
			waits.Waiting, waits.Undispatched = true, dispatch.Failure
		case dispatch.Failure != "":
			waits.wait(d.Now.Add(dueTime), false)
		case check.Scheduled && dispatch.SHA == "":
		case d.Now.Before(due) && due.Sub(d.Now) < 2*dueTime: // A commit may be dated in the future.
			waits.wait(due, true)
		}
	}
	return waits, err
}

// takeMerger makes a pull request the one that is being merged. Waiving its wait does not make two of them.
func (d *Decision) takeMerger(j *Judged) bool {
	if d.index.Merger.Pull != 0 {
		j.merge.todo = state.AwaitTurn
		return false
	}
	d.index.Merger = state.Merger{Pull: j.Header.Number, Since: d.Now}
	return true
}

// offerTurn judges those that wait to be merged, oldest first, until one is to be or none can be.
func (d *Decision) offerTurn() error {
	if d.Self.ReadOnly {
		return nil
	}
	next, err := d.nextInTurn()
	if isFailure(err) {
		d.plan.Failed[event.Turn()] = fmt.Errorf("finding the next pull request to merge: %w", err)
		return nil
	}
	if next != 0 {
		d.turns.offered = append(d.turns.offered, next)
		d.turns.add(next)
		d.then(d.judgeQueue, d.offerTurn)
	}
	return err
}

// nextInTurn returns zero if no pull request is worth judging for its turn.
func (d *Decision) nextInTurn() (int, error) {
	if abandoned := d.checkMerger(); abandoned != 0 {
		return abandoned, nil
	}
	waiting := slices.DeleteFunc(slices.Sorted(maps.Keys(d.index.Pulls)), func(number int) bool {
		e := d.index.Pulls[number]
		return e.Todo != state.AwaitTurn || e.Hold != ""
	})
	if d.plan.Turn = (Turn{}); len(waiting) == 0 {
		return 0, nil
	}
	if merger := d.index.Merger; merger.Pull != 0 {
		d.plan.Turn.Due = merger.Since.Add(mergeTime)
		if !d.plan.Turn.Due.After(d.Now) {
			d.plan.Turn.Due = d.Now.Add(mergeTime)
		}
		return 0, nil
	}
	waits, err := d.gateTurn()
	if err != nil {
		return 0, err
	}
	d.plan.Turn = Turn{Due: waits.until, Unheard: waits.unheard}
	needsPerson := waits.Stuck != "" || waits.Undispatched != ""
	for _, number := range waiting {
		switch e := d.index.Pulls[number]; {
		case waits.Waiting && (!needsPerson || e.Next == rules.Human): // One of them is enough to tell a person.
			return 0, nil
		case !slices.Contains(d.turns.offered, number):
			return number, nil
		}
	}
	return 0, nil
}

// checkMerger frees the turn of a merger that will not merge after all. It returns one whose run has
// gone silent, since that may have merged and left the gate unstarted.
func (d *Decision) checkMerger() (abandoned int) {
	merger := d.index.Merger
	j, age := d.turns.judged[merger.Pull], d.Now.Sub(merger.Since)
	_, indexed := d.index.Pulls[merger.Pull]
	switch {
	case merger.Pull == 0:
	case j != nil && j.merge.tries && d.plan.Unjudged[merger.Pull] == nil && d.worstOn(j).Verdict == health.Proceed:
	case j != nil, !indexed:
		d.index.Merger = state.Merger{}
	case age >= mergeTime && !slices.Contains(d.turns.offered, merger.Pull):
		return merger.Pull
	case age >= mergerLife:
		d.index.Merger = state.Merger{}
	}
	return 0
}

// dispatchGate starts the workflows that last reported the gate's checks, for a merge that has started none.
func (d *Decision) dispatchGate(branch string) error {
	if len(d.gateFound) == 0 {
		return nil
	}
	commits, err := collect.RecentCommits().In(d.seen)
	if len(commits) == 0 {
		return err
	}
	tip := commits[0].SHA
	var failure error
	for _, name := range d.policy.Gate.Checks {
		found := d.gateFound[name]
		if found.Suite == 0 || found.SHA == tip {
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
	dispatch := state.Dispatch{SHA: tip, Branch: branch, Time: d.Now}
	if lasting, is := errors.AsType[publish.Undispatched](failure); is {
		dispatch.Failure, dispatch.Lasting = lasting.Path, true
	} else if failure != nil {
		dispatch.Failure = "no answer"
	}
	if old := d.index.Dispatch; failure == nil || old.SHA != tip || old.Failure != dispatch.Failure {
		d.index.Dispatch = dispatch
	}
	return failure
}

// dispatchAgain has a sweep try a dispatch that GitHub refused. The run of the merge has failed for it once.
func (d *Decision) dispatchAgain() error {
	if !d.index.Dispatch.Lasting {
		return nil
	}
	waits, err := d.gateTurn()
	if waits.Undispatched != "" && err == nil {
		err = d.dispatchGate(d.index.Dispatch.Branch)
	}
	if _, refused := errors.AsType[publish.Undispatched](err); refused {
		return nil
	}
	if isFailure(err) {
		d.plan.Failed[event.Sweep()] = err
		return nil
	}
	return err
}
