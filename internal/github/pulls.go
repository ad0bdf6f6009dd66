package github

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v88/github"
)

// User is an account: a person or a bot.
type User struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

func userFrom(u *gh.User) User { return User{u.GetLogin(), u.GetType()} }

// IsBot reports whether the account belongs to an app.
func (u User) IsBot() bool { return u.Type == "Bot" || strings.HasSuffix(u.Login, "[bot]") }

// Label is a label on an issue or a pull request.
type Label struct {
	Name string `json:"name"`
}

// Side is the head or the base of a pull request.
type Side struct {
	Ref  string     `json:"ref"`
	SHA  string     `json:"sha"`
	Repo Repository `json:"repo"` // zero for a fork that was deleted
}

// Pull is a pull request. Like the other types with JSON tags, it can also be read from a webhook.
type Pull struct {
	Number    int       `json:"number"`
	NodeID    string    `json:"node_id"` // GraphQL's name for it
	Title     string    `json:"title"`
	Body      string    `json:"body"`
	State     string    `json:"state"`
	Draft     bool      `json:"draft"`
	User      User      `json:"user"`
	Labels    []Label   `json:"labels"`
	Head      Side      `json:"head"`
	Base      Side      `json:"base"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	ClosedAt  time.Time `json:"closed_at"`
	MergedAt  time.Time `json:"merged_at"`
	// MergeCommitSHA is only a test commit until the pull request is merged.
	MergeCommitSHA string `json:"merge_commit_sha"`

	// Lists leave these out.
	MergedBy       User   `json:"merged_by"`
	Commits        int    `json:"commits"`
	Comments       int    `json:"comments"`
	MergeableState string `json:"mergeable_state"`
	ChangedFiles   int    `json:"changed_files"`
}

func pullFrom(p *gh.PullRequest) Pull {
	side := func(s *gh.PullRequestBranch) Side { return Side{s.GetRef(), s.GetSHA(), repositoryFrom(s.GetRepo())} }
	return Pull{
		Number: p.GetNumber(), NodeID: p.GetNodeID(), Title: p.GetTitle(), Body: p.GetBody(), State: p.GetState(), Draft: p.GetDraft(), User: userFrom(p.GetUser()),
		Labels: each(p.GetLabels(), func(l *gh.Label) Label { return Label{l.GetName()} }), Head: side(p.GetHead()), Base: side(p.GetBase()),
		CreatedAt: p.GetCreatedAt().Time, UpdatedAt: p.GetUpdatedAt().Time, ClosedAt: p.GetClosedAt().Time, MergedAt: p.GetMergedAt().Time,
		MergeCommitSHA: p.GetMergeCommitSHA(), MergedBy: userFrom(p.GetMergedBy()), MergeableState: p.GetMergeableState(),
		Commits: p.GetCommits(), Comments: p.GetComments(), ChangedFiles: p.GetChangedFiles(),
	}
}

// IsOpen reports whether the pull request is neither closed nor merged.
func (p Pull) IsOpen() bool { return p.State == "open" }

// IsMerged reports whether the pull request was merged.
func (p Pull) IsMerged() bool { return !p.MergedAt.IsZero() }

// IsStuck reports whether GitHub would refuse to merge it: for a conflict, a review or another of its rules.
func (p Pull) IsStuck() bool {
	return p.MergeableState == "blocked" || p.MergeableState == "dirty" || p.MergeableState == "behind"
}

// HasConflicts reports whether GitHub has found that it conflicts with its base. While it looks, MergeableState is "unknown".
func (p Pull) HasConflicts() bool { return p.MergeableState == "dirty" }

// IsFork reports whether the branch lives in another repository.
func (p Pull) IsFork() bool { return p.Head.Repo.FullName != p.Base.Repo.FullName }

// LabelNames returns the names of the labels.
func (p Pull) LabelNames() []string {
	return each(p.Labels, func(l Label) string { return l.Name })
}

// ChangedFile is one file of a pull request. GitHub leaves out the patch of a binary or large one.
type ChangedFile struct {
	Path      string
	OldPath   string
	Status    string
	SHA       string
	Additions int
	Deletions int
	Patch     string
}

func changedFileFrom(f *gh.CommitFile) ChangedFile {
	return ChangedFile{f.GetFilename(), f.GetPreviousFilename(), f.GetStatus(), f.GetSHA(), f.GetAdditions(), f.GetDeletions(), f.GetPatch()}
}

// Pull returns one pull request.
func (r *Repo) Pull(ctx context.Context, number int) (Pull, error) {
	found, err := answer(r.api().PullRequests.Get(ctx, r.owner, r.name, number))
	return pullFrom(found), err
}

// OpenPulls returns every open pull request, newest first.
func (r *Repo) OpenPulls(ctx context.Context) ([]Pull, error) {
	return list(ctx, pullFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return r.api().PullRequests.List(ctx, r.owner, r.name, &gh.PullRequestListOptions{State: "open", ListOptions: page})
	})
}

// ClosedPulls returns the closed pull requests that were updated since a moment, latest first.
func (r *Repo) ClosedPulls(ctx context.Context, since time.Time) ([]Pull, error) {
	var all []Pull
	for number := 1; ; number++ {
		page, err := r.pullPage(ctx, gh.PullRequestListOptions{State: "closed", Sort: "updated", Direction: "desc", ListOptions: pageNumber(number)})
		if err != nil {
			return nil, err
		}
		page = slices.DeleteFunc(page, func(p Pull) bool { return p.UpdatedAt.Before(since) })
		if all = append(all, page...); len(page) < pageSize {
			return all, nil
		}
	}
}

func (r *Repo) pullPage(ctx context.Context, filter gh.PullRequestListOptions) ([]Pull, error) {
	pulls, err := answer(r.api().PullRequests.List(ctx, r.owner, r.name, &filter))
	return each(pulls, pullFrom), err
}

// PullsFrom returns the latest pull requests from a branch of the repository, open or not, newest first.
func (r *Repo) PullsFrom(ctx context.Context, branch string) ([]Pull, error) {
	return r.pullPage(ctx, gh.PullRequestListOptions{State: "all", Head: r.owner + ":" + branch, ListOptions: firstPage})
}

// PullsWithCommit returns the pull requests that hold a commit or were merged as it.
func (r *Repo) PullsWithCommit(ctx context.Context, sha string) ([]Pull, error) {
	return list(ctx, pullFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return r.api().PullRequests.ListPullRequestsWithCommit(ctx, r.owner, r.name, escape(sha), &page)
	})
}

// PullFiles returns the first 3,000 changed files; compare their number with Pull.ChangedFiles.
func (r *Repo) PullFiles(ctx context.Context, number int) ([]ChangedFile, error) {
	return list(ctx, changedFileFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		return r.api().PullRequests.ListFiles(ctx, r.owner, r.name, number, &page)
	})
}

// FirstPullFiles returns the first page of the changed files.
func (r *Repo) FirstPullFiles(ctx context.Context, number int) ([]ChangedFile, error) {
	files, err := answer(r.api().PullRequests.ListFiles(ctx, r.owner, r.name, number, new(firstPage)))
	return each(files, changedFileFrom), err
}

// CreatePull opens a pull request from a branch of the repository, or returns the one that is open.
func (r *Repo) CreatePull(ctx context.Context, branch, base, title, body string) (Pull, error) {
	// GitHub refuses a second one, so a retry doubles nothing.
	created, err := answer(r.api().PullRequests.Create(ctx, r.owner, r.name, &gh.NewPullRequest{Head: &branch, Base: &base, Title: &title, Body: &body}))
	if !says(err, "already exists") {
		return pullFrom(created), err
	}
	open, readErr := r.pullPage(ctx, gh.PullRequestListOptions{State: "open", Head: r.owner + ":" + branch, Base: base})
	if len(open) == 0 {
		return Pull{}, cmp.Or(readErr, err)
	}
	return open[0], nil
}

// IsPullForbidden reports whether CreatePull met the setting that keeps workflows from opening pull requests.
func IsPullForbidden(err error) bool { return says(err, "not permitted to create") }

// ClosePull closes a pull request without merging it.
func (r *Repo) ClosePull(ctx context.Context, number int) error {
	return done(r.api().PullRequests.Edit(ctx, r.owner, r.name, number, &gh.PullRequest{State: new("closed")}))
}
