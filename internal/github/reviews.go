package github

import (
	"context"
	"net/url"
	"time"

	gh "github.com/google/go-github/v88/github"
)

// Review is a review of a pull request.
type Review struct {
	ID          int64
	User        User
	State       string // APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED or PENDING
	Body        string
	Commit      string // empty once that commit is gone
	SubmittedAt time.Time
}

func reviewFrom(r *gh.PullRequestReview) Review {
	return Review{r.GetID(), userFrom(r.GetUser()), r.GetState(), r.GetBody(), r.GetCommitID(), r.GetSubmittedAt().Time}
}

// Reviews returns a pull request's reviews, oldest first. IssueEvents tells who dismissed one.
func (r *Repo) Reviews(ctx context.Context, number int) ([]Review, error) {
	return list(ctx, reviewFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.PullRequestReview, *gh.Response, error) {
		return r.api().PullRequests.ListReviews(ctx, r.owner, r.name, number, &page)
	})
}

// AddLabel labels an issue or a pull request. Doing so again changes nothing.
func (r *Repo) AddLabel(ctx context.Context, number int, label string) error {
	return done(r.api().Issues.AddLabelsToIssue(ctx, r.owner, r.name, number, []string{label}))
}

// RemoveLabel takes a label off. One that is gone already is no error.
func (r *Repo) RemoveLabel(ctx context.Context, number int, label string) error {
	err := explain(r.api().Issues.RemoveLabelForIssue(ctx, r.owner, r.name, number, url.PathEscape(label)))
	if IsNotFound(err) && says(err, "label") {
		return nil
	}
	return err
}
