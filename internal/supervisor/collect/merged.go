package collect

import (
	"context"
	"fmt"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/revert"
)

// Landing is the commit that brought a merged pull request to the default branch, or "" while its
// change is only on another branch.
func Landing(pull github.Pull) Need[string] {
	return Need[string]{fmt.Sprint("the landing of #", pull.Number), func(ctx context.Context, co *Collector) (string, error) {
		recent, err := co.recentCommits(ctx)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(recent.commits, func(c github.Commit) bool { return c.SHA == pull.MergeCommitSHA }) {
			return pull.MergeCommitSHA, nil
		}
		return co.repo.Landing(ctx, pull)
	}}
}

// RevertedByPull is the merged pull requests that a merged one takes back, of those that its texts claim.
func RevertedByPull(number int, claims string) Need[[]int] {
	return Need[[]int]{fmt.Sprint("the reverts in #", number), func(ctx context.Context, co *Collector) ([]int, error) {
		return revert.Undone(ctx, co.repo, claims, func() ([]github.ChangedFile, error) { return co.repo.FirstPullFiles(ctx, number) })
	}}
}

// RevertedByCommit is the same for a commit, which may have been pushed with no pull request.
func RevertedByCommit(commit github.Commit) Need[[]int] {
	return Need[[]int]{"the reverts in " + commit.SHA, func(ctx context.Context, co *Collector) ([]int, error) {
		return revert.Undone(ctx, co.repo, commit.Git.Message, func() ([]github.ChangedFile, error) { return co.repo.CommitFiles(ctx, commit.SHA) })
	}}
}
