package github

import (
	"context"
	"time"

	gh "github.com/google/go-github/v88/github"
)

// maxPullCommits is where GitHub's list of a pull request's commits stops.
const maxPullCommits = 250

// Object is a git object as others point at it.
type Object struct {
	SHA string
}

// Commit is a commit as lists give it.
type Commit struct {
	SHA     string
	Parents []Object
	Git     struct {
		Message   string
		Tree      Object
		Committer struct{ Date time.Time }
	}
}

func commitFrom(c *gh.RepositoryCommit) Commit {
	commit, git := Commit{SHA: c.GetSHA()}, c.GetCommit()
	commit.Parents = each(c.GetParents(), func(parent *gh.Commit) Object { return Object{parent.GetSHA()} })
	commit.Git.Message, commit.Git.Tree.SHA, commit.Git.Committer.Date = git.GetMessage(), git.GetTree().GetSHA(), git.GetCommitter().GetDate().Time
	return commit
}

// PullCommits returns a pull request's commits, oldest first, also past the cap of GitHub's own list.
func (r *Repo) PullCommits(ctx context.Context, pull Pull) ([]Commit, error) {
	return list(ctx, commitFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.RepositoryCommit, *gh.Response, error) {
		if pull.Commits <= maxPullCommits {
			return r.api().PullRequests.ListCommits(ctx, r.owner, r.name, pull.Number, &page)
		}
		compared, response, err := r.api().Repositories.CompareCommits(ctx, r.owner, r.name, pull.Base.SHA, pull.Head.SHA, &page)
		return compared.GetCommits(), response, err
	})
}

// LatestCommits returns up to a hundred commits of the default branch, newest first.
func (r *Repo) LatestCommits(ctx context.Context) ([]Commit, error) { return r.History(ctx, "") }

// History returns a commit and those before it, up to a hundred, newest first.
func (r *Repo) History(ctx context.Context, sha string) ([]Commit, error) {
	commits, err := answer(r.api().Repositories.ListCommits(ctx, r.owner, r.name, &gh.CommitsListOptions{SHA: sha, ListOptions: firstPage}))
	return each(commits, commitFrom), err
}

// CommitFiles returns the first 300 files that a commit changed against its first parent.
func (r *Repo) CommitFiles(ctx context.Context, sha string) ([]ChangedFile, error) {
	commit, err := answer(r.api().Repositories.GetCommit(ctx, r.owner, r.name, escape(sha), nil))
	return each(commit.GetFiles(), changedFileFrom), err
}

// CommitsSince returns the commits of the default branch that were made since a moment, newest first.
func (r *Repo) CommitsSince(ctx context.Context, since time.Time) ([]Commit, error) {
	return list(ctx, commitFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.RepositoryCommit, *gh.Response, error) {
		return r.api().Repositories.ListCommits(ctx, r.owner, r.name, &gh.CommitsListOptions{Since: since.UTC(), ListOptions: page})
	})
}

// Comparison is how a head stands to a base.
type Comparison struct {
	MergeBase     string
	Ahead, Behind int           // the commits that only the head has, and only the base
	First         Commit        // the oldest of those that only the head has
	Files         []ChangedFile // what the head changed since the merge base
	Cut           bool          // Files reached GitHub's cap, so there may be more
}

// Compare compares two commits or branches.
func (r *Repo) Compare(ctx context.Context, base, head string) (Comparison, error) {
	const maxFiles = 300
	// The page's size limits only the commits, of which one is needed.
	found, err := answer(r.api().Repositories.CompareCommits(ctx, r.owner, r.name, base, head, &gh.ListOptions{PerPage: 1}))
	files := each(found.GetFiles(), changedFileFrom)
	var first Commit
	if commits := found.GetCommits(); len(commits) > 0 {
		first = commitFrom(commits[0])
	}
	return Comparison{found.GetMergeBaseCommit().GetSHA(), found.GetAheadBy(), found.GetBehindBy(), first, files, len(files) >= maxFiles}, err
}

// Contains reports whether a commit is in the history of a branch or of another commit.
func (r *Repo) Contains(ctx context.Context, ref, sha string) (bool, error) {
	compared, err := r.Compare(ctx, ref, sha)
	return err == nil && compared.Ahead == 0, err
}
