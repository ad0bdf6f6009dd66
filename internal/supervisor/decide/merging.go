package decide

import (
	"errors"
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
	// updateTime is how long GitHub may take to update a branch, before its author is asked to.
	updateTime = 10 * time.Minute
	// passingTime is how long a refusal may keep coming back and still be a passing one.
	passingTime = 30 * time.Minute
)

// mergePlan is what becomes of a pull request that has passed.
type mergePlan struct {
	base collect.Base
	// tries is set if this pass merges or enqueues it.
	tries bool
	todo  state.Todo
	// barred is why a merge that was ordered is not made.
	barred string
	// check stands in for a verdict that only tells of a refusal. It stays green, so that a person can merge.
	check *health.Result
}

// ruling is one outcome of health.Judge.
type ruling struct {
	result  health.Result
	changes health.Changes
}

func (r ruling) passes() bool { return r.result.Verdict == health.Proceed }

// Check is the result that the pull request's own check shows.
func (j *Judged) Check() health.Result {
	if j.merge.check != nil {
		return *j.merge.check
	}
	return j.Result
}

// readBaseForCommands reads beforehand what a command's verdict may need, since a command cannot be run twice.
func (d *Decision) readBaseForCommands(j *Judged) error {
	if !j.Header.IsOpen() || d.Self.ReadOnly || !slices.ContainsFunc(j.Comments, d.awaitsAnswer) {
		return nil
	}
	_, baseErr := collect.BaseOf(j.Pull).In(d.seen)
	_, turnErr := d.gateTurn()
	return collect.Unread(baseErr, turnErr)
}

// rule gives the verdict. Only a pull request that has passed is held against its base as that stands now.
func (d *Decision) rule(j *Judged, before health.State) (ruling, error) {
	with := func(base *rules.BaseBranch) (r ruling) {
		facts := j.Facts
		facts.BaseBranch = base
		r.result, r.changes = health.Judge(facts, d.policy, before, d.Now)
		return r
	}
	j.merge = mergePlan{}
	if d.index.Merger.Pull == j.Header.Number && j.Header.IsOpen() {
		d.index.Merger = state.Merger{}
	}
	own := with(nil)
	if !j.Header.IsOpen() || !own.passes() {
		j.record.Attempt = state.Attempt{}
		return own, nil
	}
	auto := d.mergesItself(j, own.result)
	merges := auto || (!d.policy.Observe && (j.mergeOrdered || d.Merge == j.Header.Number))
	base, err := collect.BaseOf(j.Pull).In(d.seen)
	var waits turn
	if err == nil && merges && !base.HasQueue {
		waits, err = d.turnOf(j.Header)
	}
	switch {
	case isFailure(err) && merges:
		d.plan.Unjudged[j.Header.Number], j.unfinished = err, true
		return own, nil
	case isFailure(err): // Only a note is lost.
		d.plan.Failed[event.Pull(j.Header.Number)], j.unfinished = err, true
		return own, nil
	case err != nil:
		return own, err
	}
	j.merge.base = base
	// about judges again with the base, unless that has nothing to add.
	about := func(merging *rules.Merging) ruling {
		if base.EndedPull == 0 && base.Changes.Sight == rules.Unavailable && (merging == nil || *merging == rules.Merging{Update: merging.Update}) {
			return own
		}
		branch := base.BaseBranch
		branch.Merging = merging
		return with(&branch)
	}
	if !merges {
		return about(nil), nil
	}
	r := d.planMerge(j, waits, about)
	if j.mergeOrdered && !auto { // A command that is refused changes no verdict.
		j.merge.todo, j.merge.check = state.Nothing, nil
		return about(nil), nil
	}
	return r, nil
}

// mergesItself reports whether merge.auto takes a pull request that has passed: only a component's own branch.
func (d *Decision) mergesItself(j *Judged, result health.Result) bool {
	return d.policy.AutoMerge && !d.policy.Observe && result.Component != "" && !j.Header.IsFork() && !j.Header.Draft
}

// planMerge is for a pull request that wiggum itself is to merge.
func (d *Decision) planMerge(j *Judged, waits turn, about func(*rules.Merging) ruling) ruling {
	tried, attempt := d.noteAttempt(j)
	merging := rules.Merging{Update: d.mayUpdate(j)}
	fresh := about(&merging)
	if AsksUpdate(fresh.result) && !d.update(j) {
		merging.Update = false
		fresh = about(&merging)
	}
	if !fresh.passes() {
		if j.merge.barred = fresh.result.Reason; AsksUpdate(fresh.result) {
			j.merge.barred += " GitHub has been asked to merge the base into this branch, whose CI must then pass."
		}
		return fresh
	}

	queued := j.Extras.Queued || (attempt.Enqueued && (tried || !j.Extras.Known))
	merging.Waits, merging.Stuck, merging.Undispatched = waits.waiting, waits.stuck, waits.undispatched
	inTurn := fresh
	if waits.waiting && !queued {
		inTurn = about(&merging)
	}
	switch {
	case queued:
		j.merge.todo, j.record.Attempt = state.Judge, state.Attempt{Head: j.Header.Head.SHA, Enqueued: true}
		j.merge.tries = j.mergeOrdered // The command is answered by the queue.
		return fresh
	case attempt.Enqueued && !j.mergeOrdered:
		merging.Dequeued = true
	case !inTurn.passes():
		j.merge.todo, j.merge.barred = state.AwaitTurn, inTurn.result.Reason
	default:
		j.merge.todo, j.merge.tries = state.AutoMerge, !tried && (j.merge.base.HasQueue || d.takeMerger(j))
	}
	if !attempt.Passing || attempt.Last.Sub(attempt.First) >= passingTime {
		merging.Refusal = attempt.Refusal
	}
	if merging.Refusal == "" && !merging.Dequeued {
		return inTurn
	}
	j.merge.check = &fresh.result
	return about(&rules.Merging{Refusal: merging.Refusal, Dequeued: merging.Dequeued})
}

// noteAttempt remembers how an earlier pass of this run fared with the head. It reports whether there
// was one, and returns the latest attempt of any run.
func (d *Decision) noteAttempt(j *Judged) (tried bool, latest state.Attempt) {
	known, head := &j.record.Attempt, j.Header.Head.SHA
	if known.Head != head {
		*known = state.Attempt{}
	}
	made := d.Attempts[j.Header.Number]
	switch {
	case made.Head != head:
		return false, *known
	case made.Refusal != "":
		if made.First, made.Last = d.Now, d.Now; known.Refusal != "" {
			made.First = known.First
		}
		*known = made
	case made.Enqueued:
		*known = made
	}
	return true, *known
}

// retriesMerge reports whether a sweep may try again a merge that was not made.
func (d *Decision) retriesMerge(e state.Entry) bool {
	return e.Todo == state.AutoMerge && !d.Now.Before(e.Until)
}

// mayUpdate allows one update for each commit of the base, and gives that a while to come.
func (d *Decision) mayUpdate(j *Judged) bool {
	last := j.record.Update
	switch {
	case !d.policy.UpdateBranch:
		return false
	case last.Head == j.Header.Head.SHA:
		return !last.Refused && d.Now.Sub(last.Time) < updateTime
	}
	return last.Base != j.merge.base.Tip
}

// update has GitHub merge the base into the branch, and reports whether that may yet happen.
func (d *Decision) update(j *Judged) bool {
	number, head := j.Header.Number, j.Header.Head.SHA
	if d.Self.ReadOnly || j.record.Update.Head == head {
		return true
	}
	err := d.first(publish.UpdateBranch{Pull: number, Head: head})
	refusal, refused := errors.AsType[*github.Refused](err)
	switch {
	case refused && refusal.Reason == github.HeadMoved:
		return true
	case err != nil && !refused:
		d.plan.Unjudged[number], j.unfinished = err, true
		return true
	}
	j.record.Update = state.Update{Head: head, Base: j.merge.base.Tip, Time: d.Now, Refused: refused}
	return !refused
}

// AsksUpdate reports whether a result waits for GitHub to merge the base into the branch.
func AsksUpdate(result health.Result) bool {
	return slices.ContainsFunc(result.Findings, func(f rules.Finding) bool { return f.AsksUpdate && f.Level == rules.Block })
}
