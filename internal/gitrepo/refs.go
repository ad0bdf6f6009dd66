package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// Ref is a commit with the name that it was asked for by.
type Ref struct {
	Name string
	SHA  string
	Tree string
}

// Resolve finds the commit of a branch, tag or other revision. A branch that only origin has is found too.
func (r *Repo) Resolve(name string) (Ref, error) {
	for _, candidate := range []string{name, "origin/" + name} {
		found, err := r.objects.read(candidate + "^{commit}")
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return Ref{}, fmt.Errorf("finding %q: %w", name, err)
		}
		first, _, _ := strings.Cut(string(found.data), "\n")
		return Ref{Name: candidate, SHA: found.id, Tree: strings.TrimPrefix(first, "tree ")}, nil
	}
	if name == "HEAD" {
		return Ref{}, errors.New("HEAD has no commit yet; commit something first")
	}
	return Ref{}, fmt.Errorf("this clone has no branch or commit %q; check the spelling, or run `%s`", name, r.fetchCommand(name))
}

// fetchCommand is the command that brings a branch of origin with all its history.
func (r *Repo) fetchCommand(branch string) string {
	branch = strings.TrimPrefix(branch, "origin/")
	command := "git fetch"
	if r.shallow {
		command += " --unshallow"
	}
	return fmt.Sprintf("%s origin +%s:refs/remotes/origin/%[2]s", command, branch)
}

// Branch returns the name of the branch that a revision stands for, without its remote, or "" for none.
func (r *Repo) Branch(ctx context.Context, ref Ref) (string, error) {
	full, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", ref.Name)
	if remote, ok := strings.CutPrefix(full, "refs/remotes/"); ok {
		_, branch, _ := strings.Cut(remote, "/")
		return branch, err
	}
	if branch, ok := strings.CutPrefix(full, "refs/heads/"); ok {
		return branch, err
	}
	return "", err
}

// DefaultBase finds the branch that pull requests go to: the default branch of origin or of another
// remote, or else a branch with one of the usual names.
func (r *Repo) DefaultBase(ctx context.Context) (Ref, error) {
	usual := []string{"main", "master", "trunk", "develop"}
	var patterns []string
	for _, remote := range []string{"origin", "*"} {
		patterns = append(patterns, "refs/remotes/"+remote+"/HEAD")
		for _, branch := range usual {
			patterns = append(patterns, "refs/remotes/"+remote+"/"+branch)
		}
	}
	for _, branch := range usual {
		patterns = append(patterns, "refs/heads/"+branch)
	}
	listing, err := r.git(ctx, append([]string{"for-each-ref", "--format=%(refname) %(refname:short) %(symref:short)"}, patterns...)...)
	if err != nil {
		return Ref{}, err
	}
	for _, pattern := range patterns {
		for line := range strings.Lines(listing) {
			names := strings.Fields(line)
			if matched, _ := path.Match(pattern, names[0]); matched { // The patterns are well formed.
				return r.Resolve(names[len(names)-1])
			}
		}
	}
	if head, err := r.Resolve("HEAD"); r.bare || err != nil {
		return head, err
	}
	return Ref{}, fmt.Errorf("cannot tell which branch is the base; name it with --base, or fetch it, as in `%s`", r.fetchCommand("main"))
}

// MergeBase returns the commit at which head left base.
func (r *Repo) MergeBase(ctx context.Context, base, head Ref) (string, error) {
	sha, err := r.git(ctx, "merge-base", base.SHA, head.SHA)
	switch {
	case answeredNo(err) && r.shallow:
		return "", fmt.Errorf("this clone is too shallow to show where %s left %s; run `git fetch --unshallow`, "+
			"or give actions/checkout `fetch-depth: 0`", head.Name, base.Name)
	case answeredNo(err):
		return "", fmt.Errorf("%s and %s share no history; name the right base with --base", head.Name, base.Name)
	}
	return sha, err
}
