package github

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

// BranchHead returns a branch's latest commit with its tree and parents, or the zero Commit if there is no such branch.
func (r *Repo) BranchHead(ctx context.Context, branch string) (Commit, error) {
	found, err := get[struct{ Commit Commit }](ctx, r.Client, r.path("branches", branch), nil)
	// A repository that the token cannot see is a 404 too, but says only "Not Found".
	if IsNotFound(err) && says(err, "branch") {
		return Commit{}, nil
	}
	if err == nil && (found.Commit.SHA == "" || found.Commit.Git.Tree.SHA == "") {
		err = fmt.Errorf("GitHub names no commit for the branch %s; check GITHUB_API_URL", branch)
	}
	return found.Commit, err
}

type treeEntry struct {
	Path    string  `json:"path"`
	Mode    string  `json:"mode"`
	Type    string  `json:"type"`
	Content *string `json:"content,omitempty"`
	SHA     string  `json:"sha,omitempty"`
}

// CreateCommit makes a commit that changes some files of its parent, or an orphan if parent is the zero Commit.
// No branch moves. It names no author, so that GitHub signs it.
func (r *Repo) CreateCommit(ctx context.Context, parent Commit, message string, files map[string][]byte) (Commit, error) {
	var entries []treeEntry
	for _, path := range slices.Sorted(maps.Keys(files)) {
		entry, err := r.treeEntry(ctx, path, files[path])
		if err != nil {
			return Commit{}, err
		}
		entries = append(entries, entry)
	}
	tree, err := send[Object](ctx, r.Client, http.MethodPost, r.path("git/trees"), struct {
		Base    string      `json:"base_tree,omitempty"`
		Entries []treeEntry `json:"tree"`
	}{parent.Git.Tree.SHA, entries})
	if err != nil {
		return Commit{}, err
	}
	var parents []string
	if parent.SHA != "" {
		parents = []string{parent.SHA}
	}
	created, err := send[Object](ctx, r.Client, http.MethodPost, r.path("git/commits"), struct {
		Message string   `json:"message"`
		Tree    string   `json:"tree"`
		Parents []string `json:"parents,omitempty"`
	}{message, tree.SHA, parents})
	commit := Commit{SHA: created.SHA}
	commit.Git.Tree = tree
	return commit, err
}

// treeEntry carries a file's text inline, which saves a request. JSON would mangle any other bytes.
func (r *Repo) treeEntry(ctx context.Context, path string, data []byte) (treeEntry, error) {
	entry := treeEntry{Path: path, Mode: "100644", Type: "blob"}
	if utf8.Valid(data) {
		entry.Content = new(string(data))
		return entry, nil
	}
	blob, err := send[Object](ctx, r.Client, http.MethodPost, r.path("git/blobs"), struct {
		Content  []byte `json:"content"`
		Encoding string `json:"encoding"`
	}{data, "base64"})
	entry.SHA = blob.SHA
	return entry, err
}

// CreateBranch starts a branch at a commit.
func (r *Repo) CreateBranch(ctx context.Context, branch, sha string) error {
	_, err := send[nothing](ctx, r.Client, http.MethodPost, r.path("git/refs"), struct {
		Ref string `json:"ref"`
		SHA string `json:"sha"`
	}{"refs/heads/" + branch, sha})
	return err
}

// FastForward moves a branch to a commit that descends from its head. It never forces.
func (r *Repo) FastForward(ctx context.Context, branch, sha string) error {
	_, err := send[nothing](ctx, r.Client, http.MethodPatch, r.path("git/refs/heads", branch), struct {
		SHA   string `json:"sha"`
		Force bool   `json:"force"`
	}{SHA: sha})
	return err
}

// IsRefConflict reports whether GitHub's words blame another writer. A ruleset's refusal has the same statuses.
func IsRefConflict(err error) bool {
	return HasStatus(err, http.StatusConflict, http.StatusUnprocessableEntity) &&
		says(err, "fast forward", "fast-forward", "already exists", "cannot be updated", "cannot lock", "but expected", "conflict")
}

func says(err error, phrases ...string) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && slices.ContainsFunc(phrases, func(phrase string) bool {
		return strings.Contains(strings.ToLower(refusal.Message), phrase)
	})
}
