package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
)

// Vercel builds every branch that does not say otherwise itself. Each commit carries the file, which costs
// nothing once it is there and spares asking whether it is.
const (
	vercelFile     = "vercel.json"
	vercelSettings = `{"git": {"deploymentEnabled": false}}` + "\n"
)

// commitBook puts a book's writes on the branch. On an error, overtaken says that another writer's commit is there instead.
func (s *OnBranch) commitBook(ctx context.Context, book *Book, parent github.Commit) (overtaken bool, err error) {
	book.written[vercelFile] = []byte(vercelSettings)
	// The id tells this write from another of the same outcome in the same second, and finds it if its answer is lost.
	change := graphql.Change{Headline: cmp.Or(book.subject, "Update the state") + " [skip ci]", Body: "Write-Id: " + rand.Text(), Files: book.written}
	ways := []func(context.Context, github.Commit, graphql.Change) (string, error){s.commitByGraphQL, s.commitByREST}
	if s.graph == nil || s.graph.Failure() != nil || parent.SHA == "" { // GraphQL cannot start a branch.
		ways = ways[1:]
	}
	for _, way := range ways {
		var commit string
		if commit, err = way(ctx, parent, change); err != nil {
			// Even a conflict may be the answer to a retry of a write that got through.
			next, unknown := s.commitAfter(ctx, parent, commit)
			switch {
			case unknown != nil:
				return false, fmt.Errorf("%s; whether the commit got through is unknown: %w", err.Error(), unknown)
			case next.SHA == "":
				continue
			case next.SHA != commit && !strings.Contains(next.Git.Message, change.Body):
				return true, err
			}
			commit = next.SHA
		}
		s.remember(book, commit)
		return false, nil
	}
	return false, err
}

func (s *OnBranch) commitByGraphQL(ctx context.Context, parent github.Commit, change graphql.Change) (string, error) {
	commit, err := s.graph.Commit(ctx, BranchName, parent.SHA, change)
	return commit.SHA, err
}

// commitByREST also names a commit that it made and could not put on the branch.
func (s *OnBranch) commitByREST(ctx context.Context, parent github.Commit, change graphql.Change) (string, error) {
	commit, err := s.repo.CreateCommit(ctx, parent, change.Headline+"\n\n"+change.Body, change.Files)
	switch {
	case err != nil:
		return "", err
	case parent.SHA == "":
		return commit.SHA, s.repo.CreateBranch(ctx, BranchName, commit.SHA)
	}
	return commit.SHA, s.repo.FastForward(ctx, BranchName, commit.SHA)
}

// commitAfter returns the commit that follows parent on the branch, or the zero Commit if the branch has not moved.
// With no parent, it returns the orphan made if the branch starts with that, and otherwise the head.
func (s *OnBranch) commitAfter(ctx context.Context, parent github.Commit, made string) (github.Commit, error) {
	head, err := s.repo.BranchHead(ctx, BranchName)
	switch {
	case err != nil, head.SHA == parent.SHA:
		return github.Commit{}, err
	case head.SHA == "": // Somebody has deleted the branch.
		return parent, nil
	case len(head.Parents) == 0, head.Parents[0].SHA == parent.SHA, parent.SHA == "" && made == "":
		return head, nil
	}
	compared, err := s.repo.Compare(ctx, cmp.Or(parent.SHA, made), head.SHA)
	switch {
	case github.IsNotFound(err), err == nil && compared.Behind > 0: // The branch has another history.
		return head, nil
	case parent.SHA == "":
		return github.Commit{SHA: made}, err
	}
	return compared.First, err
}

// remember spares reading back what has just been committed.
func (s *OnBranch) remember(book *Book, commit string) {
	book.revision = commit
	known := s.snapshot(commit)
	for _, files := range []map[string][]byte{book.written, book.original} {
		for path, data := range files {
			known.fetched.LoadOrStore(path, data)
		}
	}
}
