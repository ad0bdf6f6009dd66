package decide

import (
	"cmp"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// Judged is a pull request with its verdict.
type Judged struct {
	collect.Pull
	Result health.Result

	record *state.Record
	// published holds the findings that stood before this pass.
	published map[string]health.Sighting
	// sameHead are the other open pull requests with its head, which share its check.
	sameHead []int
	// unfinished marks work that a later sweep must take up again.
	unfinished bool
	// mergeOrdered is set by a maintainer's command.
	mergeOrdered bool
	merge        mergePlan
}

// takeTurn obeys a pull request's commands, judges it, and does what follows from its verdict. It may
// have several turns in one decision.
func (d *Decision) takeTurn(pull collect.Pull) {
	header := pull.Header
	j := d.turns.judged[header.Number]
	if j == nil {
		record := d.records[header.Number]
		if d.isPast(header, record) { // A command is answered, and nothing more.
			record.Ended, record.Merge = header.ClosedAt, &state.MergeMemory{Closed: true}
		}
		j = &Judged{Pull: pull, record: record, published: record.Published}
		d.turns.judged[header.Number] = j
	}
	steps := []func(*Judged) error{d.begin, d.readBaseForCommands, d.obeyOnPull, d.judge}
	switch {
	case d.Self.ReadOnly:
	case header.IsOpen():
		steps = append(steps, d.queueSameHead, d.save)
	default:
		steps = append(steps, d.settle, d.save)
	}
	for _, next := range steps {
		d.then(func() error { return next(j) })
	}
}

func (d *Decision) begin(j *Judged) error {
	d.turns.order = lists.AppendNew(d.turns.order, j.Header.Number)
	if j.Header.IsOpen() {
		for _, job := range j.OwnJobs {
			d.index.OwnJobs = lists.AppendNew(d.index.OwnJobs, job)
		}
	}
	return nil
}

// judge gives the verdict on the state as it stands, and applies what follows from it.
func (d *Decision) judge(j *Judged) error {
	before, err := d.files.Breakers()
	if err != nil {
		return err
	}
	before.Memory, before.Counted = j.record.Memory, d.index.Counted
	j.Facts.Gate = d.gate
	ruled, err := d.rule(j, before)
	if err != nil {
		return err
	}
	result, changes := ruled.result, ruled.changes
	j.Result, j.record.Memory = result, changes.Memory
	if d.Self.ReadOnly {
		return nil
	}
	if result.Component != "" && before.Unreadable == "" && d.Policy.Invalid == nil {
		if err := d.files.SetThreat(d.policy, result.Component, changes.Threat); err != nil {
			return err
		}
	}
	if changes.Outcome == nil {
		return nil
	}
	if err := d.files.Log(*changes.Outcome); err != nil {
		// Forgetting the outcome has it logged once the log is mended.
		j.record.Grade, j.record.Ended, j.unfinished = before.Memory.Grade, before.Memory.Ended, true
		return d.tolerateCorrupt(err)
	}
	if changes.Counted != "" {
		d.index.Counted[changes.Counted] = j.Header.Number
	}
	if err := d.tick(); err != nil {
		return err
	}
	// The tick may have changed what holds this very pull request.
	return d.judge(j)
}

// queueSameHead has pull requests that share a head judged together, since a status belongs to a commit.
func (d *Decision) queueSameHead(j *Judged) error {
	numbers, err := collect.WithHead(j.Header.Head.SHA, j.Header.Number).In(d.seen)
	for _, other := range numbers {
		if other == j.Header.Number {
			continue
		}
		j.sameHead = lists.AppendNew(j.sameHead, other)
		if !d.turns.had(other) && d.plan.Unjudged[other] == nil {
			d.turns.add(other)
		}
	}
	return err
}

// save writes the pull request's record, and its entry in the index.
func (d *Decision) save(j *Judged) error {
	if err := d.countRecords(); err != nil {
		return err
	}
	d.noteWaiting(j)
	header, record := j.Header, j.record
	record.Reports, record.NoPast, record.Settled = j.Reports, j.NoPast, ""
	record.Reviewed, record.Sidebar, record.Lapsed = j.WasReviewed(), j.Facts.Sidebar, j.Lapsed
	if header.IsOpen() {
		record.Promised, record.Merge = &state.Promise{Issues: closes(j.Pull)}, nil
	} else if !j.unfinished {
		record.Settled = state.ClaimOf(header, d.policy)
	}
	if err := d.account(j); err != nil {
		return err
	}
	if err := d.writeRecord(j); err != nil {
		return err
	}
	d.noteFlakes(j)
	d.index.HasReports = d.index.HasReports || j.Facts.Evidence.Sight == rules.Seen
	if !header.IsOpen() {
		d.index.Pulls[header.Number] = d.closedEntry(j)
		return nil
	}
	breakers, err := d.files.Breakers()
	if err == nil {
		d.index.Pulls[header.Number] = d.openEntry(j, breakers)
	}
	return err
}

func (d *Decision) closedEntry(j *Judged) state.Entry {
	e := state.Entry{Claim: state.ClaimOf(j.Header, d.policy), Closed: j.Header.ClosedAt}
	if j.record.Merge != nil && !j.record.Merge.Closed {
		e.Todo = state.AwaitLanding
	}
	if j.unfinished {
		e.MakeDue()
	}
	return e
}

func (d *Decision) openEntry(j *Judged, breakers health.State) state.Entry {
	header, result, old := j.Header, j.Result, d.index.Pulls[j.Header.Number]
	e := state.Entry{
		Head: header.Head.SHA, Component: result.Component, Verdict: result.Verdict, Next: result.Next, Reason: result.Reason,
		Repair: state.IsRepair(header), Since: d.Now, Asked: j.record.Asked, Todo: d.todo(j),
		Conflict: j.Facts.Conflict, Opinions: j.Opinions,
		Paths: result.FilesChecked[:min(len(result.FilesChecked), state.KeptPaths)],
		Claim: state.ClaimOf(header, d.policy), Policy: d.Policy.Digest,
		Signal: publish.SignalFor(d.Self, j.Check()), Observing: result.Observing,
	}
	if result.Escalation != nil {
		e.Action = result.Escalation.Recommended.Action
	}
	if !e.IsDue() || !j.Head.IsBusy(d.index.OwnJobs, d.policy.Rules) { // Otherwise each job that finishes would cost a commit.
		if e.Until = DueTime(result); e.Todo == state.AutoMerge {
			e.Until = j.record.Attempt.RetryAt()
		}
		e.CheckRuns, e.Statuses = j.Head.CheckRunsDigest(d.index.OwnJobs), j.Head.StatusesDigest()
		e.Rollup = j.Extras.Rollup.Digest(d.index.OwnJobs)
	}
	e.Hold = state.HoldDigest(d.holds(breakers, e))
	if header.Base.Ref == header.Base.Repo.DefaultBranch && result.Next != rules.Author {
		e.Onto = j.merge.base.Tip
	}
	if old.Head == e.Head {
		if e.Onto != "" { // That the base has moved is not worth a commit.
			e.Onto = cmp.Or(old.Onto, e.Onto)
		}
		e.Group = old.Group
		if old.Next == e.Next {
			e.Since = old.Since
		}
	}
	for _, target := range d.Targets {
		if target.Kind == event.KindGroup && target.Number == header.Number {
			e.Group = target.SHA
		}
	}
	current := d.Self.PostedOn(j.Head)
	ours := d.Self.VerdictComments(j.Comments, current.Login)
	if result.Next != rules.Wait || len(ours) > 0 {
		e.Comment = state.CommentDigest(render.Comment(result))
	}
	switch {
	case d.owed[header.Number]:
		e.Publication = state.WithdrawalOwed
	case old.Publication == state.Confirmed && old.SaysTheSame(e):
		e.Publication = state.Confirmed
	case current.Signal == e.Signal && (e.Comment == "" || (len(ours) > 0 && state.CommentDigest(ours[0].Body) == e.Comment)):
		d.confirmLater(header.Number, e)
	}
	return e
}

func (d *Decision) todo(j *Judged) state.Todo {
	waits := slices.ContainsFunc(j.Result.Findings, func(f rules.Finding) bool {
		// What ends the other waits changes the gate or the pull request's claim.
		return f.Level == rules.Block && f.Next == rules.Wait && f.Rule != rulespec.Gate && f.Rule != rulespec.Reviews
	})
	switch {
	case j.unfinished, j.merge.todo == state.Nothing && waits && j.Result.Next == rules.Wait:
		return state.Judge
	}
	return j.merge.todo
}

// DueTime returns when the first of a result's waits ends by the clock, or zero.
func DueTime(result health.Result) time.Time {
	var due time.Time
	for _, finding := range result.Findings {
		if finding.Level == rules.Block && !finding.Until.IsZero() && (due.IsZero() || finding.Until.Before(due)) {
			due = finding.Until
		}
	}
	return due
}

func (d *Decision) noteFlakes(j *Judged) {
	for _, finding := range j.Result.Findings {
		known := func(f state.Flake) bool { return f.Pull == j.Header.Number && f.Finding == finding.ID }
		if finding.Flaked != "" && !slices.ContainsFunc(d.index.Flakes, known) {
			d.index.Flakes = append(d.index.Flakes, state.Flake{Job: finding.Flaked, Pull: j.Header.Number, Finding: finding.ID, Time: d.Now})
		}
	}
}
