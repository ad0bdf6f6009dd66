package ledger

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
)

// BranchName is the orphan branch that holds the state.
const BranchName = "wiggum-state"

const (
	// Some writer wins every race, so this many attempts see off as many rivals.
	maxAttempts = 64
	// maxStalls is how often GitHub may report a conflict while the branch stands still.
	maxStalls      = 3
	firstBackoff   = 40 * time.Millisecond
	longestBackoff = 2 * time.Second
)

// Reader reads the state branch, and may have done so already beside other things.
type Reader interface {
	// StateHead returns the zero Commit if there is no such branch. The answer may stand until StateMoved.
	StateHead(ctx context.Context) (github.Commit, error)
	StateMoved()
	// Prefetch says that some files of a commit are about to be read.
	Prefetch(ctx context.Context, commit string, paths ...string)
	File(ctx context.Context, commit, path string, limit int64) ([]byte, error)
}

type restReader struct{ *github.Repo }

func (r restReader) StateHead(ctx context.Context) (github.Commit, error) {
	return r.BranchHead(ctx, BranchName)
}

func (restReader) StateMoved() {}

func (restReader) Prefetch(context.Context, string, ...string) {}

// OnBranch is the store whose files are on a repository's state branch.
type OnBranch struct {
	repo   *github.Repo
	graph  *graphql.Repo // nil if it commits by REST alone
	reader Reader
	latest *latestFiles
}

// latestFiles is what has been read or written of one commit.
type latestFiles struct {
	sync.Mutex
	commit  string
	fetched *sync.Map
}

// Branch returns the state branch as REST shows it. Keep it: it remembers the files of the latest commit.
func Branch(repo *github.Repo) *OnBranch {
	return &OnBranch{repo: repo, reader: restReader{repo}, latest: &latestFiles{}}
}

// Through returns the same store with another reader. It commits by one mutation where it can.
func (s *OnBranch) Through(reader Reader, graph *graphql.Repo) *OnBranch {
	return &OnBranch{repo: s.repo, graph: graph, reader: reader, latest: s.latest}
}

// View implements Store.
func (s *OnBranch) View(ctx context.Context) (*Book, error) {
	book, _, err := s.open(ctx)
	return book, err
}

func (s *OnBranch) open(ctx context.Context) (*Book, github.Commit, error) {
	head, err := s.reader.StateHead(ctx)
	if err != nil {
		return nil, head, fmt.Errorf("reading the branch %s: %w", BranchName, err)
	}
	return newBook(s.snapshot(head.SHA), head.SHA), head, nil
}

func (s *OnBranch) snapshot(commit string) *snapshot {
	s.latest.Lock()
	defer s.latest.Unlock()
	if s.latest.fetched == nil || s.latest.commit != commit {
		s.latest.commit, s.latest.fetched = commit, &sync.Map{}
	}
	files := &snapshot{fetched: s.latest.fetched}
	files.fetch = func(ctx context.Context, path string) ([]byte, error) { return s.fetch(ctx, commit, path) }
	if commit != "" {
		files.announce = func(ctx context.Context, paths []string) { s.reader.Prefetch(ctx, commit, paths...) }
	}
	return files
}

func (s *OnBranch) fetch(ctx context.Context, commit, path string) ([]byte, error) {
	if commit == "" {
		return nil, nil
	}
	data, err := s.reader.File(ctx, commit, path, fileLimit)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading %s on the branch %s: %w", path, BranchName, err)
	case data == nil:
		return []byte{}, nil
	}
	return data, nil
}

// Update implements Store.
func (s *OnBranch) Update(ctx context.Context, change func(*Book) error) error {
	for attempt, stalls := 0, 0; ; attempt++ {
		book, parent, err := s.open(ctx)
		if err != nil {
			return err
		}
		if err := book.fill(ctx, change); err != nil || !book.Changed() {
			return err
		}
		overtaken, err := s.commitBook(ctx, book, parent)
		if s.reader.StateMoved(); err == nil {
			return nil
		}
		if !overtaken {
			stalls++
		}
		if !overtaken && !github.IsRefConflict(err) || stalls > maxStalls || attempt == maxAttempts {
			return fmt.Errorf("writing the branch %s: %w", BranchName, err)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("writing the branch %s: %w", BranchName, ctx.Err())
		case <-time.After(rand.N(min(firstBackoff<<min(attempt, 10), longestBackoff))):
		}
	}
}
