package publish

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

// CloseIssue closes an issue whose fix is on the default branch, with a comment that names the commit.
type CloseIssue struct {
	Issue  rules.Reference
	Fix    github.Pull
	Commit string
}

func (c CloseIssue) String() string {
	return fmt.Sprintf("close %s#%d for #%d", c.Issue.Repo, c.Issue.Number, c.Fix.Number)
}

// Arrived is also true of an issue that a person has reopened since the merge.
func (c CloseIssue) Arrived(ctx context.Context, d Delivery) (bool, error) {
	delete(d.linked, c.Issue)
	return d.onIssue(ctx, c.Issue, func(home *github.Repo, issue github.Issue) (bool, error) {
		if issue.Pull != nil || !issue.IsOpen() {
			return true, nil
		}
		return personDid(ctx, home, issue.Number, "reopened", c.Fix.MergedAt)
	})
}

// Apply comments, and then closes.
func (c CloseIssue) Apply(ctx context.Context, d Delivery) (string, error) {
	_, err := d.onIssue(ctx, c.Issue, func(home *github.Repo, issue github.Issue) (bool, error) {
		text := fmt.Sprintf("Fixed by %s#%d, which is on the default branch as %s.", d.Repo.FullName(), c.Fix.Number, c.Commit)
		if _, err := home.SayOnce(ctx, issue.Number, "<!-- wiggum-closed "+c.Commit+" -->", text); err != nil {
			return false, err
		}
		return true, home.CloseIssue(ctx, issue.Number)
	})
	return "", err
}

// ReopenIssue opens an issue again, since a commit has reverted its fix.
type ReopenIssue struct {
	Issue  rules.Reference
	Fix    github.Pull
	Revert string
}

func (r ReopenIssue) String() string {
	return fmt.Sprintf("reopen %s#%d for #%d", r.Issue.Repo, r.Issue.Number, r.Fix.Number)
}

// Arrived is true of an open issue.
func (r ReopenIssue) Arrived(ctx context.Context, d Delivery) (bool, error) {
	delete(d.linked, r.Issue)
	return d.onIssue(ctx, r.Issue, func(_ *github.Repo, issue github.Issue) (bool, error) {
		return issue.Pull != nil || issue.IsOpen(), nil
	})
}

// Apply comments, and then reopens unless a person has closed the issue since that comment.
func (r ReopenIssue) Apply(ctx context.Context, d Delivery) (string, error) {
	_, err := d.onIssue(ctx, r.Issue, func(home *github.Repo, issue github.Issue) (bool, error) {
		text := fmt.Sprintf("Reopened: the fix, %s#%d, was reverted by %s.", d.Repo.FullName(), r.Fix.Number, r.Revert)
		said, err := home.SayOnce(ctx, issue.Number, "<!-- wiggum-reopened "+r.Revert+" -->", text)
		if err != nil {
			return false, err
		}
		if overruled, err := personDid(ctx, home, issue.Number, "closed", said.CreatedAt); overruled || err != nil {
			return overruled, err
		}
		return true, home.ReopenIssue(ctx, issue.Number)
	})
	return "", err
}

// onIssue works on a linked issue where it is now, which after a transfer is under another number in
// another repository. One that is out of reach is done with, and noted.
func (p *Publisher) onIssue(ctx context.Context, link rules.Reference, work func(home *github.Repo, issue github.Issue) (bool, error)) (done bool, err error) {
	home, err := p.repoNamed(link.Repo)
	if err != nil {
		p.Notes = append(p.Notes, err.Error())
		return true, nil
	}
	issue, read := p.linked[link]
	if !read {
		issue, err = home.Issue(ctx, link.Number)
	}
	if err == nil {
		if p.linked[link] = issue; issue.MovedTo.Repo != "" {
			if home, err = p.repoNamed(issue.MovedTo.Repo); err != nil {
				return false, err
			}
			issue.Number = issue.MovedTo.Number
		}
		done, err = work(home, issue)
	}
	if github.HasStatus(err, http.StatusNotFound, http.StatusGone) || (home != p.Repo && github.HasStatus(err, http.StatusForbidden)) {
		p.Notes = append(p.Notes, fmt.Sprintf("%s#%d is left as it is: %v", home.FullName(), issue.Number, err))
		return true, nil
	}
	return done, err
}

// repoNamed takes "" for this repository.
func (p *Publisher) repoNamed(name string) (*github.Repo, error) {
	if name == "" || strings.EqualFold(name, p.Repo.FullName()) {
		return p.Repo, nil
	}
	return p.Repo.Repo(name)
}

// personDid reports whether a person has closed or reopened the issue after a moment.
func personDid(ctx context.Context, repo *github.Repo, issue int, what string, after time.Time) (bool, error) {
	events, err := repo.IssueEvents(ctx, issue)
	return slices.ContainsFunc(events, func(e github.IssueEvent) bool {
		// Within one second, what undoes our step came after it and what we undo came before.
		later := e.CreatedAt.After(after) || (what == "reopened" && e.CreatedAt.Equal(after))
		return e.Event == what && !e.Actor.IsBot() && later
	}), err
}
