package github

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
)

// DefaultBranch returns the name of the repository's default branch.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	repository, err := get[Repository](ctx, r.Client, r.path(), nil)
	return repository.DefaultBranch, err
}

// Repository is a repository as other objects mention it.
type Repository struct {
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

// File returns a file's bytes at a commit or branch, or on the default branch if ref is empty.
// An absent file gives fs.ErrNotExist, and one of more than limit bytes gives ErrTooLarge.
func (r *Repo) File(ctx context.Context, ref, path string, limit int64) ([]byte, error) {
	query := url.Values{}
	if ref != "" {
		query.Set("ref", ref)
	}
	request, err := r.newGet(r.path("contents", path), query)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/vnd.github.raw")
	body, _, err := r.do(withOptions(ctx, options{limit: limit}), request)
	if IsNotFound(err) {
		return nil, fmt.Errorf("%s in %s: %w", path, r.fullName, fs.ErrNotExist)
	}
	return body, err
}
