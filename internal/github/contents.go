package github

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v88/github"
)

// DefaultBranch returns the name of the repository's default branch.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	access, err := r.Access(ctx)
	return access.DefaultBranch, err
}

// Repository is a repository as other objects mention it.
type Repository struct {
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

func repositoryFrom(r *gh.Repository) Repository {
	return Repository{r.GetFullName(), r.GetDefaultBranch()}
}

// File returns a file's bytes at a commit or branch, or on the default branch if ref is empty.
// An absent file gives fs.ErrNotExist, and one of more than limit bytes gives ErrTooLarge.
func (r *Repo) File(ctx context.Context, ref, path string, limit int64) ([]byte, error) {
	address := "contents/" + escape(path)
	if ref != "" {
		address += "?ref=" + url.QueryEscape(ref)
	}
	// The service reads only the JSON form, which stops at 1 MB.
	raw := func(request *http.Request) { request.Header.Set("Accept", "application/vnd.github.raw") }
	content := bytes.NewBuffer([]byte{})
	switch err := r.read(withOptions(ctx, options{limit: limit}), address, content, raw); {
	case IsNotFound(err):
		return nil, fmt.Errorf("%s in %s: %w", path, r.FullName(), fs.ErrNotExist)
	case err != nil:
		return nil, err
	}
	return content.Bytes(), nil
}
