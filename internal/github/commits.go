package github

import (
	"context"
	"net/url"
	"time"
)

// maxPullCommits is where GitHub's list of a pull request's commits stops.
const maxPullCommits = 250

// Object is a git object as others point at it.
type Object struct {
	SHA string `json:"sha"`
}

// Commit is a commit as lists give it.
type Commit struct {
	SHA     string   `json:"sha"`
	Parents []Object `json:"parents"`
	Git     struct {
		Message   string `json:"message"`
		Tree      Object `json:"tree"`
		Committer struct {
			Date time.Time `json:"date"`
		} `json:"committer"`
	} `json:"commit"`
}

type comparison struct {
	AheadBy int      `json:"ahead_by"`
	Commits []Commit `json:"commits"`
}

// PullCommits returns a pull request's commits, oldest first, also past the cap of GitHub's own list.
func (r *Repo) PullCommits(ctx context.Context, pull Pull) ([]Commit, error) {
	if pull.Commits <= maxPullCommits {
		return list[Commit](ctx, r.Client, r.path("pulls", itoa(pull.Number), "commits"), nil)
	}
	return listIn(ctx, r.Client, r.path("compare", pull.Base.SHA+"..."+pull.Head.SHA), nil, func(c comparison) []Commit { return c.Commits })
}

// LatestCommits returns up to a hundred commits of the default branch, newest first.
func (r *Repo) LatestCommits(ctx context.Context) ([]Commit, error) {
	return get[[]Commit](ctx, r.Client, r.path("commits"), paged(nil, 1))
}

// CommitFiles returns the first 300 files that a commit changed against its first parent.
func (r *Repo) CommitFiles(ctx context.Context, sha string) ([]ChangedFile, error) {
	type detail struct {
		Files []ChangedFile `json:"files"`
	}
	commit, err := get[detail](ctx, r.Client, r.path("commits", sha), nil)
	return commit.Files, err
}

// CommitsSince returns the commits of the default branch that were made since a moment, newest first.
func (r *Repo) CommitsSince(ctx context.Context, since time.Time) ([]Commit, error) {
	return list[Commit](ctx, r.Client, r.path("commits"), url.Values{"since": {timestamp(since)}})
}

// Contains reports whether a commit is in the history of a branch or of another commit.
func (r *Repo) Contains(ctx context.Context, ref, sha string) (bool, error) {
	compared, err := get[comparison](ctx, r.Client, r.path("compare", ref+"..."+sha), url.Values{"per_page": {"1"}})
	return err == nil && compared.AheadBy == 0, err
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
