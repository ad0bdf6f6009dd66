package revert

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/github"
)

const longestRebase = time.Minute

// Before returns the commit that a pull request was merged onto. A squash or a merge commit has it as
// its first parent. GitHub does not say that a merge was a rebase, which shows only in the commits' messages.
func Before(ctx context.Context, repo *github.Repo, pull github.Pull) (string, error) {
	history, err := repo.History(ctx, pull.MergeCommitSHA)
	if err != nil {
		return "", err
	}
	if len(history) == 0 || len(history[0].Parents) == 0 {
		return "", fmt.Errorf("GitHub names no parent of the merge commit %s", pull.MergeCommitSHA)
	}
	parent := history[0].Parents[0].SHA
	if len(history[0].Parents) > 1 || pull.Commits == 1 {
		return parent, nil
	}
	own, err := repo.PullCommits(ctx, pull)
	if err != nil {
		return "", err
	}
	return beneathRebased(history, own), nil
}

// beneathRebased steps back from the first commit of a history over those that are copies of a pull
// request's own, in their order. A rebase leaves out merges, and commits that have become empty.
func beneathRebased(history, own []github.Commit) string {
	at, beneath := history[0], history[0].Parents[0].SHA
	for _, original := range slices.Backward(own) {
		if len(at.Parents) != 1 || strings.TrimSpace(at.Git.Message) != strings.TrimSpace(original.Git.Message) {
			continue
		}
		// One rebase writes all its commits at once, which tells them from an older one with the same words.
		if at.SHA != original.SHA && history[0].Git.Committer.Date.Sub(at.Git.Committer.Date) > longestRebase {
			break
		}
		beneath = at.Parents[0].SHA
		next := slices.IndexFunc(history, func(c github.Commit) bool { return c.SHA == beneath })
		if next < 0 {
			break
		}
		at = history[next]
	}
	return beneath
}
