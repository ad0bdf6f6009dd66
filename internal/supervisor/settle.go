package supervisor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/closure"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

// settle does what follows a merge: it closes or reopens the linked issues, and looks for what
// the pull request reverts.
func (d *draft) settle(ctx context.Context, dos *dossier) error {
	pull, record := dos.pull, d.records[dos.pull.Number]
	if !pull.IsMerged() {
		return nil
	}
	if record.Merge == nil {
		if err := d.welcomeMerge(ctx, dos); err != nil {
			return err
		}
		record.Merge = &mergeMemory{Issues: closes(dos)}
		// A reference that may have been added after the merge closes nothing.
		if record.Promised != nil && pull.UpdatedAt.After(pull.MergedAt) {
			record.Merge.Issues = keep(record.Merge.Issues, func(issue string) bool { return slices.Contains(record.Promised.Issues, issue) })
		}
	}
	merge := record.Merge
	issues, err := readReferences(merge.Issues)
	if err != nil {
		return unreadable(recordFile(pull.Number), err)
	}
	var notes []string
	switch {
	case len(issues) == 0 || d.policy.Policy.Observe:
		merge.Closed = true
	case record.RevertedBy != "" && !merge.Reopened:
		notes, err = closure.Reopen(ctx, d.repo, pull, issues, record.RevertedBy)
		merge.Closed, merge.Reopened = true, err == nil
	case !merge.Closed:
		var commit string
		if commit, err = closure.Landing(ctx, d.repo, pull); commit != "" {
			notes, err = closure.Close(ctx, d.repo, pull, issues, commit)
			merge.Closed = err == nil
		}
	}
	d.notes = append(d.notes, notes...)
	return err
}

// welcomeMerge does what is due once, when a merge is first seen.
func (d *draft) welcomeMerge(ctx context.Context, dos *dossier) error {
	pull := dos.pull
	if pull.Base.Ref == pull.Base.Repo.DefaultBranch {
		claims := []string{rules.Prose(pull.Body)}
		for _, commit := range dos.facts.Commits.Value {
			claims = append(claims, commit.Message)
		}
		change := func() ([]github.ChangedFile, error) { return d.repo.FirstPullFiles(ctx, pull.Number) }
		if err := d.chargeReverts(ctx, strings.Join(claims, "\n"), pull.MergeCommitSHA, change); err != nil {
			return err
		}
		// It may have carried a fix that was waiting on another branch.
		for _, number := range slices.Sorted(maps.Keys(d.index.Pulls)) {
			if d.index.Pulls[number].Landing && !slices.Contains(d.order, number) {
				d.queue = appendNew(d.queue, number)
			}
		}
		// A merge by GITHUB_TOKEN starts no workflow, so the gate would never see it.
		if pull.MergedBy.Login == actionsLogin && d.now.Sub(pull.MergedAt) < day {
			if err := d.dispatchGate(ctx, pull.Base.Ref); err != nil {
				return err
			}
		}
	}
	docsOnly := dos.facts.Files.Sight == rules.Seen && d.policy.Policy.Rules.Paths.DocsOnly(dos.facts.Files.Value)
	d.index.Merges = append(d.index.Merges, Merge{Pull: pull.Number, DocsOnly: docsOnly, Time: pull.MergedAt})
	slices.SortStableFunc(d.index.Merges, func(a, b Merge) int { return a.Time.Compare(b.Time) })
	return nil
}

// findReverts searches the default branch's new commits, which may have been pushed with no pull request.
func (d *draft) findReverts(ctx context.Context, commits []github.Commit, since time.Time) error {
	tip := commits[0].SHA
	if known := slices.IndexFunc(commits, func(c github.Commit) bool { return c.SHA == d.index.Tip }); known >= 0 {
		commits = commits[:known]
	} else {
		var err error
		if commits, err = d.repo.CommitsSince(ctx, since); err != nil {
			return err
		}
	}
	for _, commit := range slices.Backward(commits) {
		change := func() ([]github.ChangedFile, error) { return d.repo.CommitFiles(ctx, commit.SHA) }
		if err := d.chargeReverts(ctx, commit.Git.Message, commit.SHA, change); err != nil {
			return err
		}
	}
	if d.has(kindSweep) {
		d.index.Tip = tip
	} else {
		d.upkeep = append(d.upkeep, func() { d.index.Tip = tip })
	}
	return nil
}

// chargeReverts marks the pull requests that a commit reverts, and queues them to be settled anew.
func (d *draft) chargeReverts(ctx context.Context, claims, commit string, change func() ([]github.ChangedFile, error)) error {
	numbers, err := closure.Reverted(ctx, d.repo, claims, change)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		record, err := d.record(ctx, number)
		if err != nil {
			return err
		}
		if record.RevertedBy != "" {
			continue
		}
		// The mark is saved now, so that it outlives a failure to judge the pull request.
		record.RevertedBy, record.Settled = commit, ""
		if err := d.writeRecord(number, record); err != nil {
			return err
		}
		d.index.Pulls[number] = entry{Closed: d.now, Restless: true}
		d.queue = appendNew(d.queue, number)
	}
	return nil
}

// closes lists the issues that the body says it closes, and that no commit message denies.
func closes(dos *dossier) []string {
	var issues []string
	for _, reference := range rules.ClosingReferences(dos.pull.Body) {
		// Said beside a denial, a reference does not count.
		claim := fmt.Sprintf("%s#%d", reference.Repo, reference.Number)
		denies := func(c rules.Commit) bool {
			return !slices.Contains(rules.ClosingReferences("Fixes "+claim+".\n\n"+c.Message), reference)
		}
		if !slices.ContainsFunc(dos.facts.Commits.Value, denies) {
			issues = append(issues, claim)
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
