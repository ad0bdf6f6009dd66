package github

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	gh "github.com/google/go-github/v88/github"
)

// BranchHead returns a branch's latest commit with its tree and parents, or the zero Commit if there is no such branch.
func (r *Repo) BranchHead(ctx context.Context, branch string) (Commit, error) {
	var found gh.Branch
	err := r.read(ctx, "branches/"+escape(branch), &found)
	// A repository that the token cannot see is a 404 too, but says only "Not Found". The service drops those words.
	if IsNotFound(err) && says(err, "branch") {
		return Commit{}, nil
	}
	head := commitFrom(found.GetCommit())
	if err == nil && (head.SHA == "" || head.Git.Tree.SHA == "") {
		err = fmt.Errorf("GitHub names no commit for the branch %s; check GITHUB_API_URL", branch)
	}
	return head, err
}

// CreateCommit makes a commit that changes some files of its parent, or an orphan if parent is the zero Commit.
// A nil file is removed. No branch moves. It names no author, so that GitHub signs it.
func (r *Repo) CreateCommit(ctx context.Context, parent Commit, message string, files map[string][]byte) (Commit, error) {
	var entries []*gh.TreeEntry
	for _, path := range slices.Sorted(maps.Keys(files)) {
		entry, err := r.treeEntry(ctx, path, files[path])
		if err != nil {
			return Commit{}, err
		}
		entries = append(entries, entry)
	}
	return r.commitEntries(ctx, parent, message, entries)
}

// TreeFile is a file, a link or a submodule as a tree holds it. The zero value is none.
type TreeFile struct{ Mode, Type, SHA string }

// Tree returns all that a commit holds, by path. Past GitHub's cap of 100,000 entries it gives ErrTooLarge.
func (r *Repo) Tree(ctx context.Context, ref string) (map[string]TreeFile, error) {
	tree, err := answer(r.api().Git.GetTree(ctx, r.owner, r.name, escape(ref), true))
	if tree.GetTruncated() {
		return nil, fmt.Errorf("the tree of %s: %w", ref, ErrTooLarge)
	}
	files := map[string]TreeFile{}
	for _, entry := range tree.GetEntries() {
		if entry.GetType() != "tree" {
			files[entry.GetPath()] = TreeFile{entry.GetMode(), entry.GetType(), entry.GetSHA()}
		}
	}
	return files, err
}

// CommitTree is CreateCommit for files that the repository has already, as in a revert. A zero TreeFile deletes.
func (r *Repo) CommitTree(ctx context.Context, parent Commit, message string, files map[string]TreeFile) (Commit, error) {
	return r.commitEntries(ctx, parent, message, each(slices.Sorted(maps.Keys(files)), func(path string) *gh.TreeEntry {
		file := files[path]
		return &gh.TreeEntry{Path: &path, Mode: new(cmp.Or(file.Mode, "100644")), Type: new(cmp.Or(file.Type, "blob")), SHA: unlessEmpty(file.SHA)}
	}))
}

func (r *Repo) commitEntries(ctx context.Context, parent Commit, message string, entries []*gh.TreeEntry) (Commit, error) {
	tree, err := answer(r.api().Git.CreateTree(ctx, r.owner, r.name, parent.Git.Tree.SHA, entries))
	if err != nil {
		return Commit{}, err
	}
	request := gh.Commit{Message: &message, Tree: tree}
	if parent.SHA != "" {
		request.Parents = []*gh.Commit{{SHA: &parent.SHA}}
	}
	created, err := answer(r.api().Git.CreateCommit(ctx, r.owner, r.name, request, nil))
	commit := Commit{SHA: created.GetSHA()}
	commit.Git.Tree.SHA = tree.GetSHA()
	return commit, err
}

// treeEntry carries a file's text inline, which saves a request. JSON would mangle any other bytes.
func (r *Repo) treeEntry(ctx context.Context, path string, data []byte) (*gh.TreeEntry, error) {
	entry := &gh.TreeEntry{Path: &path, Mode: new("100644"), Type: new("blob")}
	if data == nil {
		return entry, nil
	}
	if utf8.Valid(data) {
		entry.Content = new(string(data))
		return entry, nil
	}
	blob, err := r.CreateBlob(ctx, data)
	entry.SHA = &blob // never nil, which would delete the file
	return entry, err
}

// CreateBlob stores a file's bytes, and returns their SHA.
func (r *Repo) CreateBlob(ctx context.Context, data []byte) (string, error) {
	blob, err := answer(r.api().Git.CreateBlob(ctx, r.owner, r.name, gh.Blob{Content: new(base64.StdEncoding.EncodeToString(data)), Encoding: new("base64")}))
	return blob.GetSHA(), err
}

// CreateBranch starts a branch at a commit.
func (r *Repo) CreateBranch(ctx context.Context, branch, sha string) error {
	return done(r.api().Git.CreateRef(ctx, r.owner, r.name, gh.CreateRef{Ref: "refs/heads/" + branch, SHA: sha}))
}

// FastForward moves a branch to a commit that descends from its head. It never forces.
func (r *Repo) FastForward(ctx context.Context, branch, sha string) error {
	return done(r.api().Git.UpdateRef(ctx, r.owner, r.name, "heads/"+branch, gh.UpdateRef{SHA: sha, Force: new(false)}))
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
