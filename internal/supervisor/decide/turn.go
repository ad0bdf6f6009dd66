package decide

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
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

// Turn is when those that wait to be merged are to be looked at again. With none it is zero.
type Turn struct {
	Due time.Time
	// Unheard is set if their wait may end sooner, with no event to say so.
	Unheard bool
}

// turn is what the next merge waits for. The zero value is nothing.
type turn struct {
	waiting bool
	// stuck is a check of the gate that never ends, and undispatched a workflow of it that cannot be started.
	stuck, undispatched string
	// until is when that changes by the clock alone.
	until time.Time
	// unheard is set if no event may come when it ends.
	unheard bool
}

func (t *turn) wait(until time.Time, unheard bool) {
	if t.until.IsZero() || until.Before(t.until) {
		t.until = until
	}
	t.waiting, t.unheard = true, t.unheard || unheard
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
	if waits, err = d.lagTurn(); waits.waiting || err != nil || len(d.gateFound) == 0 {
		return waits, err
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
			waits.waiting, waits.stuck = true, check.Name
		case running: // A run that GITHUB_TOKEN has dispatched starts no workflow when it ends.
			waits.wait(check.Running.Add(longestGate), check.Dispatched)
		case check.Ran:
		case dispatch.Refused != "":
			waits.waiting, waits.undispatched = true, dispatch.Refused
		case dispatch.Failed:
			waits.wait(d.Now.Add(dueTime), false)
		case check.Scheduled && dispatch.SHA == "":
		case d.Now.Before(due) && due.Sub(d.Now) < 2*dueTime: // A commit may be dated in the future.
			waits.wait(due, true)
		}
	}
	return waits, err
}

// lagTurn waits while GitHub still shows the default branch as it was before the last merge.
func (d *Decision) lagTurn() (waits turn, err error) {
	if len(d.index.Merges) == 0 {
		return waits, nil
	}
	last := d.index.Merges[len(d.index.Merges)-1]
	if until := last.Time.Add(dueTime); last.SHA != "" && d.Now.Before(until) {
		var commits []github.Commit
		commits, err = collect.RecentCommits().In(d.seen)
		if !slices.ContainsFunc(commits, func(c github.Commit) bool { return c.SHA == last.SHA }) {
			waits.wait(until, true)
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
	needsPerson := waits.stuck != "" || waits.undispatched != ""
	for _, number := range waiting {
		switch e := d.index.Pulls[number]; {
		case waits.waiting && (!needsPerson || e.Next == rules.Human): // One of them is enough to tell a person.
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
	case j != nil && (j.Header.IsOpen() || d.plan.Unjudged[merger.Pull] == nil), !indexed:
		d.index.Merger = state.Merger{}
	case age >= mergeTime && !slices.Contains(d.turns.offered, merger.Pull):
		return merger.Pull
	case age >= mergerLife:
		d.index.Merger = state.Merger{}
	}
	return 0
}
