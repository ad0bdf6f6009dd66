package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

// User is an account: a person or a bot.
type User struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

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

// Pull is a pull request.
type Pull struct {
	Number    int       `json:"number"`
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

// IsOpen reports whether the pull request is neither closed nor merged.
func (p Pull) IsOpen() bool { return p.State == "open" }

// IsMerged reports whether the pull request was merged.
func (p Pull) IsMerged() bool { return !p.MergedAt.IsZero() }

// IsStuck reports whether GitHub would refuse to merge it: for a conflict, a review or another of its rules.
func (p Pull) IsStuck() bool {
	return p.MergeableState == "blocked" || p.MergeableState == "dirty" || p.MergeableState == "behind"
}

// IsFork reports whether the branch lives in another repository.
func (p Pull) IsFork() bool { return p.Head.Repo.FullName != p.Base.Repo.FullName }

// LabelNames returns the names of the labels.
func (p Pull) LabelNames() []string {
	var names []string
	for _, label := range p.Labels {
		names = append(names, label.Name)
	}
	return names
}

// ChangedFile is one file of a pull request. GitHub leaves out the patch of a binary or large one.
type ChangedFile struct {
	Path      string `json:"filename"`
	OldPath   string `json:"previous_filename"`
	Status    string `json:"status"`
	SHA       string `json:"sha"`
	Additions int    `json:"additions"`
	Deletions int    `json:"deletions"`
	Patch     string `json:"patch"`
}

// Pull returns one pull request.
func (r *Repo) Pull(ctx context.Context, number int) (Pull, error) {
	return get[Pull](ctx, r.Client, r.path("pulls", itoa(number)), nil)
}

// OpenPulls returns every open pull request, newest first.
func (r *Repo) OpenPulls(ctx context.Context) ([]Pull, error) {
	return list[Pull](ctx, r.Client, r.path("pulls"), url.Values{"state": {"open"}})
}

// ClosedPulls returns the closed pull requests that were updated since a moment, latest first.
func (r *Repo) ClosedPulls(ctx context.Context, since time.Time) ([]Pull, error) {
	query := url.Values{"state": {"closed"}, "sort": {"updated"}, "direction": {"desc"}}
	return listWhile(ctx, r.Client, r.path("pulls"), query, func(p Pull) bool { return !p.UpdatedAt.Before(since) })
}

// PullsWithCommit returns the pull requests that hold a commit or were merged as it.
func (r *Repo) PullsWithCommit(ctx context.Context, sha string) ([]Pull, error) {
	return list[Pull](ctx, r.Client, r.path("commits", sha, "pulls"), nil)
}

// PullFiles returns the first 3,000 changed files; compare their number with Pull.ChangedFiles.
func (r *Repo) PullFiles(ctx context.Context, number int) ([]ChangedFile, error) {
	return list[ChangedFile](ctx, r.Client, r.path("pulls", itoa(number), "files"), nil)
}

// FirstPullFiles returns the first page of the changed files.
func (r *Repo) FirstPullFiles(ctx context.Context, number int) ([]ChangedFile, error) {
	return get[[]ChangedFile](ctx, r.Client, r.path("pulls", itoa(number), "files"), paged(nil, 1))
}

// Merge merges exactly one head commit. GitHub answers 409 if the head has moved, and 405 if it cannot merge.
func (r *Repo) Merge(ctx context.Context, number int, head, method string) error {
	type order struct {
		SHA    string `json:"sha"`
		Method string `json:"merge_method"`
	}
	result, err := send[gogithub.PullRequestMergeResult](ctx, r.Client, http.MethodPut, r.path("pulls", itoa(number), "merge"), order{head, method})
	if err == nil && result.GetMerged() {
		return nil
	}
	// An attempt whose answer was lost may have merged it.
	if pull, readErr := r.Pull(ctx, number); readErr == nil && pull.IsMerged() && pull.Head.SHA == head {
		return nil
	}
	if err == nil {
		err = &Error{Method: http.MethodPut, Path: r.path("pulls", itoa(number), "merge"), Status: http.StatusMethodNotAllowed, Message: result.GetMessage()}
	}
	return err
}
