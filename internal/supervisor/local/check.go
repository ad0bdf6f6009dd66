package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/evidence"
	"github.com/wiggum/wiggum/rules"
)

// Branch is a local branch with what its pull request would say.
type Branch struct {
	Base        string // empty to find it
	Head        string
	Worktree    bool // judge the working tree in place of Head
	Title       string
	Body        string
	BodyFile    string // where Body came from, if from a file
	Labels      []string
	Reports     []string // files, folders or globs
	BaseReports []string
}

// Check judges a branch against its merge base, by the base's policy. The notes are for the user.
func (c Clone) Check(ctx context.Context, branch Branch, now time.Time) (result health.Result, notes []string, err error) {
	var (
		uncommitted []string
		listErr     error
		listing     sync.WaitGroup
	)
	if !branch.Worktree {
		listing.Go(func() { uncommitted, listErr = c.Repo.Uncommitted(ctx) })
		defer listing.Wait()
	}
	base, err := c.Base(ctx, branch.Base)
	if err != nil {
		return result, nil, err
	}
	var change *Change
	if branch.Worktree {
		change, err = c.Work(ctx, base)
	} else {
		change, err = c.locate(ctx, base, branch.Head)
	}
	if err != nil {
		return result, nil, err
	}
	defer change.Close()
	inputs := change.inClone(slices.Concat(branch.Reports, branch.BaseReports, []string{branch.BodyFile}))
	facts, err := change.facts(ctx, inputs, func(facts *rules.Facts) {
		facts.Title, facts.Body, facts.Labels = branch.Title, branch.Body, branch.Labels
		DescribeByCommits(facts)
	})
	if err != nil {
		return result, nil, err
	}
	if facts.Evidence, err = readReports(branch, facts); err != nil {
		return result, nil, err
	}
	result, _ = health.Judge(facts, base.Policy, health.State{}, now)

	notes = base.Notes
	if !branch.Worktree && change.mergeBase == facts.HeadSHA {
		notes = append(notes, fmt.Sprintf("%s has no commit that %s lacks. Only commits are judged: commit your work "+
			"on a branch, or name another --base.", branch.Head, base.Name))
	}
	listing.Wait()
	uncommitted = slices.DeleteFunc(uncommitted, func(path string) bool { return inputs[path] })
	if here, err := c.Repo.Resolve("HEAD"); err == nil && here.SHA == facts.HeadSHA {
		notes = append(notes, leftOut(uncommitted, listErr)...)
	}
	return result, notes, nil
}

// Headline keeps a local PROCEED from reading as leave to merge. It is empty for any other verdict.
func Headline(result health.Result) string {
	if result.Verdict != health.Proceed {
		return ""
	}
	return "nothing to fix here; CI and the gate are still to come"
}

func leftOut(uncommitted []string, err error) []string {
	const cure = " Commit it, or judge it too with --worktree."
	switch {
	case err != nil:
		return []string{fmt.Sprintf("Any uncommitted work was left out, and could not be listed: %v.", err)}
	case len(uncommitted) == 1:
		return []string{"Uncommitted work in " + rules.Code(uncommitted[0]) + " was left out." + cure}
	case len(uncommitted) > 1:
		return []string{fmt.Sprintf("Uncommitted work in %s and %d more was left out.%s", rules.Code(uncommitted[0]), len(uncommitted)-1, cure)}
	}
	return nil
}

func readReports(branch Branch, facts rules.Facts) (rules.Fact[rules.Evidence], error) {
	if len(branch.Reports) == 0 {
		if len(branch.BaseReports) > 0 {
			return facts.Evidence, errors.New("--base-report has nothing to be compared with; give the branch's own with --report")
		}
		return facts.Evidence, nil
	}
	tally := evidence.NewTally(facts.HeadSHA, facts.Files.Value)
	tally.BeginArtifact()
	for _, pattern := range branch.Reports {
		if err := evidence.Walk(pattern, tally.AddHead); err != nil {
			return facts.Evidence, fmt.Errorf("--report: %w", err)
		}
	}
	for _, pattern := range branch.BaseReports {
		if err := evidence.Walk(pattern, tally.AddBase); err != nil {
			return facts.Evidence, fmt.Errorf("--base-report: %w", err)
		}
	}
	return rules.Known(tally.Evidence()), nil
}
