package revert

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/github"
)

// maxClaims bounds the requests that one message can cause.
const maxClaims = 20

// revertClaim matches what git and GitHub's Revert button write.
var revertClaim = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^\W*(?:this reverts commit ([0-9a-f]{7,64})|(?:this )?reverts:? ([\w.-]+/[\w.-]+)?#(\d{1,9}))\b`)
})

// Undone returns the merged pull requests that a change on the default branch takes back. What
// the text says is only a claim: the change must also undo a line of theirs.
func Undone(ctx context.Context, repo *github.Repo, text string, change func() ([]github.ChangedFile, error)) ([]int, error) {
	var numbers []int
	change = sync.OnceValues(change)
	for _, claim := range revertClaim().FindAllStringSubmatch(text, maxClaims) {
		pull, err := claimed(ctx, repo, claim[1], claim[2], claim[3])
		if github.HasStatus(err, http.StatusNotFound, http.StatusUnprocessableEntity) {
			continue // It names nothing that exists.
		}
		if err != nil {
			return nil, err
		}
		if !pull.IsMerged() || slices.Contains(numbers, pull.Number) {
			continue
		}
		original, err := repo.FirstPullFiles(ctx, pull.Number)
		if err != nil {
			return nil, err
		}
		revert, err := change()
		if err != nil {
			return nil, err
		}
		if undoes(revert, original) {
			numbers = append(numbers, pull.Number)
		}
	}
	return numbers, nil
}

// claimed finds the pull request that was merged as a commit, or that has a number in this repository.
func claimed(ctx context.Context, repo *github.Repo, commit, home, number string) (github.Pull, error) {
	if commit != "" {
		pulls, err := repo.PullsWithCommit(ctx, commit)
		for _, pull := range pulls {
			if pull.IsMerged() && (strings.HasPrefix(pull.MergeCommitSHA, commit) || strings.HasPrefix(pull.Head.SHA, commit)) {
				return pull, nil
			}
		}
		return github.Pull{}, err
	}
	n, err := strconv.Atoi(number)
	if err != nil || !strings.EqualFold(cmp.Or(home, repo.FullName()), repo.FullName()) {
		return github.Pull{}, err
	}
	return repo.Pull(ctx, n)
}

// undoes reports whether one change removes a line that another added, or restores one that it removed.
func undoes(revert, original []github.ChangedFile) bool {
	for _, theirs := range original {
		for _, ours := range revert {
			if cmp.Or(ours.OldPath, ours.Path) != theirs.Path {
				continue
			}
			// With no lines to compare, touching the same file is all that there is to see.
			if ours.Patch == "" || theirs.Patch == "" ||
				shareALine(ours.Patch, "-", theirs.Patch, "+") || shareALine(ours.Patch, "+", theirs.Patch, "-") {
				return true
			}
		}
	}
	return false
}

func shareALine(patch, sign, other, otherSign string) bool {
	lines := map[string]bool{}
	for line := range strings.Lines(patch) {
		if text, ok := strings.CutPrefix(line, sign); ok {
			lines[strings.TrimSpace(text)] = true
		}
	}
	for line := range strings.Lines(other) {
		if text, ok := strings.CutPrefix(line, otherSign); ok && strings.TrimSpace(text) != "" && lines[strings.TrimSpace(text)] {
			return true
		}
	}
	return false
}
