package ledger

import (
	"cmp"
	"context"
	cryptorand "crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/wiggum/wiggum/internal/github"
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

// Branch returns the store whose files are on a repository's state branch. Keep it: it remembers
// the files of the latest commit.
func Branch(repo *github.Repo) Store { return &branch{repo: repo} }

type branch struct {
	repo *github.Repo

	mu     sync.Mutex
	commit string
	files  *snapshot // of commit
}

func (s *branch) View(ctx context.Context) (*Book, error) {
	book, _, err := s.open(ctx)
	return book, err
}

func (s *branch) open(ctx context.Context) (*Book, github.Commit, error) {
	head, err := s.repo.BranchHead(ctx, BranchName)
	if err != nil {
		return nil, head, fmt.Errorf("reading the branch %s: %w", BranchName, err)
	}
	return newBook(s.snapshot(head.SHA), head.SHA), head, nil
}

func (s *branch) snapshot(commit string) *snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil || s.commit != commit {
		s.commit, s.files = commit, &snapshot{fetch: func(ctx context.Context, path string) ([]byte, error) {
			return s.fetch(ctx, commit, path)
		}}
	}
	return s.files
}

func (s *branch) fetch(ctx context.Context, commit, path string) ([]byte, error) {
	if commit == "" {
		return nil, nil
	}
	data, err := s.repo.File(ctx, commit, path, fileLimit)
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

func (s *branch) Update(ctx context.Context, change func(*Book) error) error {
	for attempt, stalls := 0, 0; ; attempt++ {
		book, parent, err := s.open(ctx)
		if err != nil {
			return err
		}
		if err := book.fill(ctx, change); err != nil || !book.Changed() {
			return err
		}
		overtaken, err := s.commitBook(ctx, book, parent)
		if err == nil {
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

// commitBook puts a book's writes on the branch. On an error, overtaken says that another writer's commit is there instead.
func (s *branch) commitBook(ctx context.Context, book *Book, parent github.Commit) (overtaken bool, err error) {
	// Without an id, two writers who record the same outcome in one second would make one commit, and both claim it.
	message := cmp.Or(book.subject, "Update the state") + "\n\nWrite-Id: " + cryptorand.Text()
	commit, err := s.repo.CreateCommit(ctx, parent, message, book.written)
	if err != nil {
		return false, err
	}
	move := s.repo.FastForward
	if parent.SHA == "" {
		move = s.repo.CreateBranch
	}
	if refusal := move(ctx, BranchName, commit.SHA); refusal != nil {
		// Even a conflict may be the answer to a retry of a write that got through.
		head, landed, err := s.landed(ctx, commit, parent)
		if err != nil {
			return false, fmt.Errorf("%s; whether commit %.7s got through is unknown: %w", refusal.Error(), commit.SHA, err)
		}
		if !landed {
			return head != parent.SHA, refusal
		}
	}
	book.revision = commit.SHA
	known := s.snapshot(commit.SHA)
	for _, files := range []map[string][]byte{book.written, book.original} {
		for path, data := range files {
			known.fetched.LoadOrStore(path, data)
		}
	}
	return false, nil
}

// landed returns the branch's head, and whether a commit is in its history.
func (s *branch) landed(ctx context.Context, commit, parent github.Commit) (string, bool, error) {
	head, err := s.repo.BranchHead(ctx, BranchName)
	if err != nil {
		return "", false, err
	}
	before := ""
	if len(head.Parents) > 0 {
		before = head.Parents[0].SHA
	}
	switch {
	case head.SHA == commit.SHA, before == commit.SHA:
		return head.SHA, true, nil
	case head.SHA == parent.SHA, len(head.Parents) == 0, len(head.Parents) == 1 && before == parent.SHA:
		return head.SHA, false, nil
	}
	landed, err := s.repo.Contains(ctx, head.SHA, commit.SHA)
	if github.IsNotFound(err) { // Two orphans have no common ancestor.
		err = nil
	}
	return head.SHA, landed, err
}
