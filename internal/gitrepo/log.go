package gitrepo

import (
	"context"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/rules"
)

// Commit is a commit with its place in history.
type Commit struct {
	rules.Commit
	Parents []string // none for a root, and at the edge of a shallow clone
	Author  string   // the name, which for a GitHub App is its login
	Date    string   // of the committer, as 2006-01-02
}

// Commits lists what head has and base lacks, oldest first.
func (r *Repo) Commits(ctx context.Context, base, head string) ([]rules.Commit, error) {
	found, err := r.log(ctx, "--reverse", "--topo-order", head, "^"+base)
	commits := make([]rules.Commit, len(found))
	for i, commit := range found {
		commits[i] = commit.Commit
	}
	return commits, err
}

// FirstParents lists at most limit commits along head's first parents, newest first.
func (r *Repo) FirstParents(ctx context.Context, head string, limit int) ([]Commit, error) {
	return r.log(ctx, "--first-parent", "--max-count="+strconv.Itoa(limit), head)
}

func (r *Repo) log(ctx context.Context, args ...string) ([]Commit, error) {
	// Each record is rev-list's own "commit" line and six fields, all ended by NUL.
	const format, width = "--format=%x00%H%x00%T%x00%P%x00%an%x00%cs%x00%B%x00", 7
	out, err := r.git(ctx, append(append([]string{"rev-list", "--encoding=UTF-8", format}, args...), "--")...)
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for f := strings.Split(out, "\x00"); len(f) >= width; f = f[width:] {
		commits = append(commits, Commit{
			Commit:  rules.Commit{SHA: f[1], Tree: f[2], Message: strings.TrimSpace(f[6])},
			Parents: strings.Fields(f[3]), Author: f[4], Date: f[5],
		})
	}
	return commits, nil
}
