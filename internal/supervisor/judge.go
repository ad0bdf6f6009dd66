package supervisor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/rules"
)

// handlePull obeys a pull request's commands, judges it, and settles it if it has ended.
func (d *draft) handlePull(ctx context.Context, dos *dossier) error {
	number := dos.pull.Number
	d.order = appendNew(d.order, number)
	if dos.pull.IsOpen() {
		for _, job := range dos.ownJobs {
			d.index.OwnJobs = appendNew(d.index.OwnJobs, job)
		}
	}
	if err := d.obey(ctx, number, dos.comments, dos); err != nil {
		return err
	}
	if err := d.judge(ctx, dos); err != nil {
		return err
	}
	if d.readOnly {
		return nil
	}
	if dos.pull.IsOpen() {
		// A status belongs to a commit, so pull requests that share one are judged together.
		open, err := d.open()
		if err != nil {
			return err
		}
		dos.twins = keep(open, func(other github.Pull) bool {
			return other.Head.SHA == dos.pull.Head.SHA && other.Number != number
		})
		for _, twin := range dos.twins {
			if !slices.Contains(d.order, twin.Number) && d.undone[twin.Number] == nil {
				d.queue = appendNew(d.queue, twin.Number)
			}
		}
	} else if err := d.settle(ctx, dos); err != nil {
		// Its outcome is kept, and the next sweep does the rest.
		d.undone[number], dos.unfinished = err, true
	}
	return d.save(ctx, dos)
}

// judge gives the verdict on the state as it stands, and applies what follows from it.
func (d *draft) judge(ctx context.Context, dos *dossier) error {
	state, err := d.state(ctx)
	if err != nil {
		return err
	}
	record, policy := d.records[dos.pull.Number], d.policy.Policy
	state.Memory, state.Counted = record.Memory, d.index.Counted
	dos.facts.Gate = d.gate
	result, changes := health.Judge(dos.facts, policy, state, d.now)
	dos.result, record.Memory = result, changes.Memory
	if d.readOnly {
		return nil
	}
	if result.Component != "" && state.Unreadable == "" && d.policy.invalid == nil {
		if err := d.book.SetThreat(ctx, policy, result.Component, changes.Threat); err != nil {
			return err
		}
	}
	if changes.Outcome == nil {
		return nil
	}
	if _, err := d.book.Record(ctx, *changes.Outcome); err != nil {
		// Forgetting the outcome has it logged once the log is mended.
		record.Grade, record.Ended, dos.unfinished = state.Memory.Grade, state.Memory.Ended, true
		return d.tolerate(err)
	}
	if changes.Counted != "" {
		d.index.Counted[changes.Counted] = dos.pull.Number
	}
	if err := d.tick(ctx); err != nil {
		return err
	}
	// The tick may have changed what holds this very pull request.
	return d.judge(ctx, dos)
}

// save writes the pull request's record, and its entry in the index.
func (d *draft) save(ctx context.Context, dos *dossier) error {
	pull, record := dos.pull, d.records[dos.pull.Number]
	record.Reports, record.Settled = dos.reports, ""
	if pull.IsOpen() {
		record.Promised, record.Merge = &promise{Issues: closes(dos)}, nil
	} else if !dos.unfinished {
		record.Settled = claimOf(pull)
	}
	if err := d.writeRecord(pull.Number, record); err != nil {
		return err
	}
	d.noteFlakes(dos)
	if !pull.IsOpen() {
		d.index.Pulls[pull.Number] = closedEntry(pull, record, dos.unfinished)
		return nil
	}
	state, err := d.state(ctx)
	if err == nil {
		d.index.Pulls[pull.Number] = d.openEntry(dos, state)
	}
	return err
}

func closedEntry(pull github.Pull, record *record, unfinished bool) entry {
	landing := record.Merge != nil && !record.Merge.Closed
	return entry{Claim: claimOf(pull), Closed: pull.ClosedAt, Restless: unfinished, Landing: landing}
}

func (d *draft) openEntry(dos *dossier, state health.State) entry {
	pull, result, old := dos.pull, dos.result, d.index.Pulls[dos.pull.Number]
	waits := slices.ContainsFunc(result.Findings, func(f rules.Finding) bool {
		return f.Level == rules.Block && f.Next == rules.Wait && f.Rule != "gate"
	})
	e := entry{
		Head: pull.Head.SHA, Component: result.Component, Verdict: result.Verdict, Next: result.Next, Reason: result.Reason,
		Repair:   isRepair(pull),
		Since:    d.now,
		Restless: (waits && result.Next == rules.Wait) || dos.unfinished, Merging: d.mergesItself(dos), Owed: d.owed[pull.Number],
		Paths: result.FilesChecked[:min(len(result.FilesChecked), keptPaths)],
		Claim: claimOf(pull), Policy: d.policy.digest,
		CheckRuns: dos.head.checkRunsDigest(d.index.OwnJobs), Statuses: dos.head.statusesDigest(),
		Signal: d.signalFor(result), Observing: result.Observing,
	}
	if e.Restless { // It is judged again anyway, and each job that finishes would cost a commit.
		e.CheckRuns, e.Statuses = "", ""
	}
	e.Hold = holdDigest(d.holds(state, e))
	if old.Head == e.Head {
		e.Group = old.Group
		if old.Next == e.Next {
			e.Since = old.Since
		}
	}
	for _, target := range d.targets {
		if target.Kind == kindGroup && target.Number == pull.Number {
			e.Group = target.SHA
		}
	}
	current := d.published(dos.head)
	ours := d.verdictComments(dos.comments, current.login)
	if result.Next != rules.Wait || len(ours) > 0 {
		e.Comment = commentDigest(render.Comment(result))
	}
	e.Confirmed = old.Confirmed && old.saysTheSame(e)
	if current.signal == e.Signal && (e.Comment == "" || (len(ours) > 0 && commentDigest(ours[0].Body) == e.Comment)) {
		d.confirmLater(pull.Number, e)
	}
	return e
}

func (d *draft) noteFlakes(dos *dossier) {
	for _, finding := range dos.result.Findings {
		known := func(f Flake) bool { return f.Pull == dos.pull.Number && f.Finding == finding.ID }
		if finding.Flaked != "" && !slices.ContainsFunc(d.index.Flakes, known) {
			d.index.Flakes = append(d.index.Flakes, Flake{Job: finding.Flaked, Pull: dos.pull.Number, Finding: finding.ID, Time: d.now})
		}
	}
}

func isRepair(pull github.Pull) bool {
	return slices.ContainsFunc(pull.LabelNames(), func(label string) bool { return strings.EqualFold(label, health.RepairLabel) })
}

// claimOf identifies all that a pull request says of itself, and its head.
func claimOf(pull github.Pull) string {
	labels := slices.Sorted(slices.Values(pull.LabelNames()))
	return digest(append(labels, pull.Head.SHA, pull.Base.Ref, pull.Title, pull.Body, fmt.Sprint(pull.Draft, pull.State, pull.ClosedAt.Unix()))...)
}

// dueTime returns when the first of a result's waits ends by the clock, or zero.
func dueTime(result health.Result) time.Time {
	var due time.Time
	for _, finding := range result.Findings {
		if finding.Level == rules.Block && !finding.Until.IsZero() && (due.IsZero() || finding.Until.Before(due)) {
			due = finding.Until
		}
	}
	return due
}
