package graphql

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql/typed"
)

// Change is one commit.
type Change struct {
	Headline, Body string
	Files          map[string][]byte // a nil one is removed, and must exist
}

// Commit adds a signed commit to a branch whose head is parent, in one mutation. If the branch has moved
// the error has the type STALE_DATA, which may also answer the retry of a commit that got through.
func (r *Repo) Commit(ctx context.Context, branch, parent string, change Change) (github.Commit, error) {
	additions, deletions := []typed.FileAddition{}, []typed.FileDeletion{}
	for _, path := range slices.Sorted(maps.Keys(change.Files)) {
		if data := change.Files[path]; data == nil {
			deletions = append(deletions, typed.FileDeletion{Path: path})
		} else {
			additions = append(additions, typed.FileAddition{Path: path, Contents: data})
		}
	}
	answer, err := typed.Save(ctx, r.optional(), r.rest.FullName(), branch, parent, change.Headline, change.Body, additions, deletions)
	if err != nil {
		return github.Commit{}, err
	}
	commit := commitFrom(answer.CreateCommitOnBranch.Commit.GitCommit)
	if commit.SHA == "" {
		return commit, errors.New("GraphQL Save: GitHub names no commit")
	}
	return commit, nil
}

// ErrNoQueue is the error for a pull request whose base has no merge queue.
var ErrNoQueue = errors.New("the base branch has no merge queue")

// Enqueue puts exactly one head commit of a pull request in the merge queue, unless it is there.
// GitHub refuses with the type UNPROCESSABLE or FORBIDDEN. REST cannot do this.
func (r *Repo) Enqueue(ctx context.Context, number int, head string) error {
	standing := func() (typed.QueueRepositoryPullRequest, error) {
		answer, err := typed.Queue(ctx, caller(r.send), r.owner, r.name, int64(number))
		return answer.Repository.PullRequest, err
	}
	pull, err := standing()
	switch {
	case err != nil, pull.IsInMergeQueue:
		return err
	case !pull.IsMergeQueueEnabled:
		return ErrNoQueue
	}
	if _, err = typed.Enqueue(ctx, caller(r.send), pull.Id, head); err == nil {
		return nil
	}
	// An attempt whose answer was lost may have enqueued it.
	if pull, readErr := standing(); readErr == nil && pull.IsInMergeQueue {
		return nil
	}
	return err
}
