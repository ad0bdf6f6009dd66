package decide

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// settle does what follows a merge. If that fails the outcome is kept, and the next sweep does the rest.
func (d *Decision) settle(j *Judged) error {
	if !j.Header.IsMerged() {
		return nil
	}
	err := d.noteMerge(j)
	if err == nil {
		err = d.settleIssues(j)
	}
	if isFailure(err) {
		d.plan.Unjudged[j.Header.Number], j.unfinished = err, true
		return nil
	}
	return err
}

// noteMerge does what is due once, when a merge is first seen.
func (d *Decision) noteMerge(j *Judged) error {
	header, record := j.Header, j.record
	if record.Merge != nil {
		return nil
	}
	merge := state.Merge{Pull: header.Number, Time: header.MergedAt}
	if header.Base.Ref == header.Base.Repo.DefaultBranch {
		merge.SHA = header.MergeCommitSHA
		if err := d.followMerge(j); err != nil {
			return err
		}
	}
	merge.DocsOnly = j.Facts.Files.Sight == rules.Seen && d.policy.Rules.Paths.DocsOnly(j.Facts.Files.Value)
	d.index.Merges = append(d.index.Merges, merge)
	slices.SortStableFunc(d.index.Merges, func(a, b state.Merge) int { return a.Time.Compare(b.Time) })
	record.Merge = &state.MergeMemory{Issues: closes(j.Pull)}
	// A reference that may have been added after the merge closes nothing.
	if record.Promised != nil && header.UpdatedAt.After(header.MergedAt) {
		record.Merge.Issues = lists.Keep(record.Merge.Issues, func(issue string) bool { return slices.Contains(record.Promised.Issues, issue) })
	}
	return nil
}

// followMerge is for a merge into the default branch.
func (d *Decision) followMerge(j *Judged) error {
	header := j.Header
	claims := []string{rules.Prose(header.Body)}
	for _, commit := range j.Facts.Commits.Value {
		claims = append(claims, commit.Message)
	}
	if err := d.chargeReverts(collect.RevertedByPull(header.Number, strings.Join(claims, "\n")), header.MergeCommitSHA); err != nil {
		return err
	}
	// It may have carried a fix that was waiting on another branch.
	for _, number := range slices.Sorted(maps.Keys(d.index.Pulls)) {
		if d.index.Pulls[number].AwaitsLanding() && !d.turns.had(number) {
			d.turns.add(number)
		}
	}
	// A merge by GITHUB_TOKEN starts no workflow, so the gate would never see it.
	if header.MergedBy.Login != collect.ActionsLogin || d.Now.Sub(header.MergedAt) >= day {
		return nil
	}
	err := d.dispatchGate(header.Base.Ref, header.MergeCommitSHA)
	if _, refused := errors.AsType[publish.Undispatched](err); refused { // The issues must still be closed.
		d.problem(err)
		return nil
	}
	return err
}

// settleIssues closes a merge's linked issues once it is on the default branch, and reopens them if it is reverted.
func (d *Decision) settleIssues(j *Judged) error {
	merge, revert := j.record.Merge, j.record.RevertedBy
	issues, err := readReferences(merge.Issues)
	if err != nil {
		return state.Unreadable(state.RecordFile(j.Header.Number), err)
	}
	switch {
	case len(issues) == 0 || d.policy.Observe:
		merge.Closed = true
	case revert != "" && !merge.Reopened:
		for _, issue := range issues {
			err = errors.Join(err, d.first(publish.ReopenIssue{Issue: issue, Fix: j.Header, Revert: revert}))
		}
		merge.Closed, merge.Reopened = true, err == nil
	case !merge.Closed:
		var commit string
		if commit, err = collect.Landing(j.Header).In(d.seen); commit == "" || err != nil {
			return err
		}
		for _, issue := range issues {
			err = errors.Join(err, d.first(publish.CloseIssue{Issue: issue, Fix: j.Header, Commit: commit}))
		}
		merge.Closed = err == nil
	}
	return err
}

// closes lists the issues that the body or the sidebar says it closes, and that neither the body nor a commit message denies.
func closes(pull collect.Pull) []string {
	texts := []string{pull.Header.Body}
	for _, commit := range pull.Facts.Commits.Value {
		texts = append(texts, commit.Message)
	}
	var issues []string
	for _, reference := range slices.Concat(rules.ClosingReferences(pull.Header.Body), pull.Facts.Sidebar) {
		// Said beside a denial, a reference does not count.
		claim := fmt.Sprintf("%s#%d", reference.Repo, reference.Number)
		denies := func(text string) bool {
			return !slices.Contains(rules.ClosingReferences("Fixes "+claim+".\n\n"+text), reference)
		}
		if !slices.ContainsFunc(texts, denies) {
			issues = lists.AppendNew(issues, claim)
		}
	}
	return issues
}

func readReferences(texts []string) ([]rules.Reference, error) {
	var references []rules.Reference
	for _, text := range texts {
		repo, digits, _ := strings.Cut(text, "#")
		number, err := strconv.Atoi(digits)
		if err != nil {
			return nil, errors.New(strconv.Quote(text) + " is no issue")
		}
		references = append(references, rules.Reference{Repo: repo, Number: number})
	}
	return references, nil
}
