package decide

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// askUnlessIdle queues a pull request, unless only CI has moved on it and that cannot change its check.
func (d *Decision) askUnlessIdle(number int) error {
	idle, err := d.isIdle(number)
	if needs := collect.Unread(err); needs != nil {
		return needs
	}
	if !idle { // A failed read is reported at its turn.
		d.turns.ask(number)
	}
	return nil
}

func (d *Decision) isIdle(number int) (bool, error) {
	if d.Self.ReadOnly || !d.has(event.KindCommit) || slices.Contains(d.turns.queue, number) {
		return false, nil
	}
	header, err := collect.Header(number, d.index.MayHaveRecord(number)).In(d.seen)
	if err != nil || !header.IsOpen() || header.HasConflicts() || !slices.Contains(d.Targets, event.Target{Kind: event.KindCommit, SHA: header.Head.SHA}) {
		return false, err
	}
	outline, err := collect.Outline(header, d.index.OwnJobs).In(d.seen)
	if err != nil || outline == nil || slices.ContainsFunc(outline.Comments, d.awaitsAnswer) {
		return false, err
	}
	if outline.Head.IsUnderWay(d.index.OwnJobs) && d.Self.PostedOn(outline.Head).State == state.Pending {
		return d.stillWaits(outline)
	}
	// The App hears of one run's end three times. The Action must have a verdict for its outputs.
	return d.Self.IsApp() && d.standsAsJudged(outline), nil
}

// stillWaits applies the one rule that CI can move. While that waits, the pending check is right
// whatever the others say, and they are applied again when CI ends.
func (d *Decision) stillWaits(outline *collect.Pull) (bool, error) {
	record, err := d.record(outline.Header.Number)
	if err != nil {
		return false, err
	}
	breakers, err := d.files.Breakers()
	if err != nil {
		return false, err
	}
	policy := d.policy
	policy.Rules.Levels = map[string]rules.Level{}
	maps.Copy(policy.Rules.Levels, d.policy.Rules.Levels)
	var spared []string
	for _, rule := range rules.All() {
		if rule.ID != rulespec.Checks && policy.Rules.Levels[rule.ID] != rules.Off {
			policy.Rules.Levels[rule.ID], spared = rules.Off, append(spared, rule.ID)
		}
	}
	facts := outline.Facts
	facts.Gate, breakers.Memory = d.gate, record.Memory
	result, changes := health.Judge(facts, policy, breakers, d.Now)
	waits := func(f rules.Finding) bool { return f.Rule == rulespec.Checks && f.Level == rules.Block }
	if result.Next != rules.Wait || !slices.ContainsFunc(result.Findings, waits) || hasNewFailure(changes.Memory) {
		return false, nil
	}
	for _, rule := range spared {
		result.Skips[rule] = collect.NotRead
	}
	d.turns.idle[outline.Header.Number] = Judged{Pull: *outline, Result: result}
	return true, nil
}

// standsAsJudged reports whether a pull request is as its entry has it, with that verdict published.
func (d *Decision) standsAsJudged(outline *collect.Pull) bool {
	e, posted := d.index.Pulls[outline.Header.Number], d.Self.PostedOn(outline.Head)
	ours := d.Self.VerdictComments(outline.Comments, posted.Login)
	return d.isUnchanged(e, collect.OpenPull{Header: outline.Header, Rollup: outline.Extras.Rollup}) &&
		(e.Comment == "" || (len(ours) == 1 && state.CommentDigest(ours[0].Body) == e.Comment))
}

// isUnchanged reports whether all that an entry's verdict rests on stands, and its check too.
func (d *Decision) isUnchanged(e state.Entry, now collect.OpenPull) bool {
	return e.Todo == state.Nothing && e.Policy == d.Policy.Digest && now.Matches(e, d.policy, d.index.OwnJobs) &&
		d.Self.PostedOn(now.Rollup.Checks).Signal == e.Signal
}

// onlyWaits reports whether a judgement found nothing that the next could not find again: a new head,
// with CI under way. It is asked before the record and the entry are brought up to date.
func (d *Decision) onlyWaits(j *Judged) bool {
	old, posted := d.index.Pulls[j.Header.Number], d.Self.PostedOn(j.Head).Signal
	// Labels and trailers can be taken off, and the first component must be kept.
	owner := d.policy.Owner(rules.Facts{Author: j.Facts.Author, Branch: j.Facts.Branch, Fork: j.Facts.Fork})
	return j.Header.IsOpen() && old.IsOpen() && old.Head != j.Header.Head.SHA && !d.has(event.KindSweep) && !d.has(event.KindGroup) &&
		j.Result.Next == rules.Wait && j.Head.IsUnderWay(d.index.OwnJobs) && !hasNewFailure(j.record.Memory) && owner == j.Result.Component &&
		len(needsOf(j.Result)) == 0 && !old.NeedsPerson() &&
		(j.record.Promised == nil || slices.Equal(j.record.Promised.Issues, closes(j.Pull))) &&
		// When a head was first seen is read from its check, which a second one would hide.
		(posted.State == "" || posted == publish.SignalFor(d.Self, j.Result))
}

func (d *Decision) noteWaiting(j *Judged) {
	if number := j.Header.Number; d.onlyWaits(j) {
		d.commit.waiting[number] = d.index.Pulls[number]
	} else {
		delete(d.commit.waiting, number)
	}
}

// writeRecord puts off writing the record of a pull request that only waits, until something else calls for a commit.
func (d *Decision) writeRecord(j *Judged) error {
	if _, waits := d.commit.waiting[j.Header.Number]; waits {
		return nil
	}
	return d.files.WriteRecord(d.index, j.Header.Number, j.record)
}

// indexLessWaiting encodes the index without what this decision has entered of those pull requests.
func (d *Decision) indexLessWaiting() ([]byte, error) {
	index := *d.index
	index.Pulls = maps.Clone(index.Pulls)
	for number, before := range d.commit.waiting {
		if index.Pulls[number] = before; before.Head == "" {
			delete(index.Pulls, number)
		}
	}
	return json.Marshal(&index)
}

func (d *Decision) saveWaiting() error {
	for number := range d.commit.waiting {
		if err := d.files.WriteRecord(d.index, number, d.records[number]); err != nil {
			return err
		}
	}
	return nil
}

// hasNewFailure reports whether a check has failed on the head's own tree.
func hasNewFailure(memory health.Memory) bool {
	return slices.ContainsFunc(memory.Failures, func(c rules.Check) bool { return !c.Reworded })
}
