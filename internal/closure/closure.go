// Package closure does what follows a merge or a revert: it closes and reopens the linked issues.
// Every step first looks whether it has been done, so all of it can be repeated after a fault.
package closure

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

// Landing returns the commit that brought a merged pull request to the default branch, or "" while
// its change is only on another branch.
func Landing(ctx context.Context, repo *github.Repo, pull github.Pull) (string, error) {
	branch := pull.Base.Repo.DefaultBranch
	landed, err := repo.Contains(ctx, branch, pull.MergeCommitSHA)
	switch {
	case err != nil:
		return "", err
	case landed:
		return pull.MergeCommitSHA, nil
	case pull.Base.Ref == branch:
		return "", nil
	}
	// Its base may have been squashed onto the default branch in turn.
	carriers, err := repo.PullsWithCommit(ctx, pull.MergeCommitSHA)
	for _, carrier := range carriers {
		if carrier.IsMerged() && carrier.Base.Ref == branch && carrier.Head.Ref == pull.Base.Ref {
			return carrier.MergeCommitSHA, nil
		}
	}
	return "", err
}

// Close closes each issue that is still open, with a comment that names the commit. The notes say
// which ones it could not reach.
func Close(ctx context.Context, repo *github.Repo, pull github.Pull, issues []rules.Reference, commit string) (notes []string, err error) {
	return forEach(ctx, repo, issues, func(home *github.Repo, issue github.Issue) error {
		if !issue.IsOpen() {
			return nil
		}
		if overruled, err := personDid(ctx, home, issue, "reopened", pull.MergedAt); overruled || err != nil {
			return err
		}
		text := fmt.Sprintf("Fixed by %s#%d, which is on the default branch as %s.", repo.FullName(), pull.Number, commit)
		if _, err := home.SayOnce(ctx, issue.Number, "<!-- wiggum-closed "+commit+" -->", text); err != nil {
			return err
		}
		return home.CloseIssue(ctx, issue.Number)
	})
}

// Reopen opens each closed issue again, since the commit revert took its fix back.
func Reopen(ctx context.Context, repo *github.Repo, pull github.Pull, issues []rules.Reference, revert string) (notes []string, err error) {
	return forEach(ctx, repo, issues, func(home *github.Repo, issue github.Issue) error {
		if issue.IsOpen() {
			return nil
		}
		text := fmt.Sprintf("Reopened: the fix, %s#%d, was reverted by %s.", repo.FullName(), pull.Number, revert)
		said, err := home.SayOnce(ctx, issue.Number, "<!-- wiggum-reopened "+revert+" -->", text)
		if err != nil {
			return err
		}
		if overruled, err := personDid(ctx, home, issue, "closed", said.CreatedAt); overruled || err != nil {
			return err
		}
		return home.ReopenIssue(ctx, issue.Number)
	})
}

func forEach(ctx context.Context, repo *github.Repo, references []rules.Reference, act func(*github.Repo, github.Issue) error) ([]string, error) {
	var notes []string
	for _, reference := range references {
		home := repo
		if reference.Repo != "" && !strings.EqualFold(reference.Repo, repo.FullName()) {
			var err error
			if home, err = repo.Repo(reference.Repo); err != nil {
				notes = append(notes, err.Error())
				continue
			}
		}
		issue, err := home.Issue(ctx, reference.Number)
		if err == nil && issue.Pull == nil {
			err = act(home, issue)
		}
		gone := github.HasStatus(err, http.StatusNotFound, http.StatusGone)
		if gone || (home != repo && github.HasStatus(err, http.StatusForbidden)) {
			notes = append(notes, fmt.Sprintf("%s#%d is left as it is: %v", home.FullName(), reference.Number, err))
		} else if err != nil {
			return notes, err
		}
	}
	return notes, nil
}

// personDid reports whether a person has closed or reopened the issue after a moment.
func personDid(ctx context.Context, repo *github.Repo, issue github.Issue, what string, after time.Time) (bool, error) {
	events, err := repo.IssueEvents(ctx, issue.Number)
	return slices.ContainsFunc(events, func(e github.IssueEvent) bool {
		// Within one second, what undoes our step came after it and what we undo came before.
		later := e.CreatedAt.After(after) || (what == "reopened" && e.CreatedAt.Equal(after))
		return e.Event == what && !e.Actor.IsBot() && later
	}), err
}
