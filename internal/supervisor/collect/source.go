package collect

import (
	"context"

	"github.com/wiggum/wiggum/internal/github"
)

// Source gives the whole values that every judgement needs. One serves a single pass, and is used
// concurrently. What it has read of a pull request it keeps until Forget, so that a source which
// gets all in one query can answer Header, Pull and Comments from it.
type Source interface {
	// Header is what a pull request says of itself. An absent one gives GitHub's 404.
	Header(ctx context.Context, number int) (github.Pull, error)
	// Pull is the rest of it. It is not asked for a closed one that needs nothing more.
	Pull(ctx context.Context, header github.Pull) (PullParts, error)
	// Again reads a pull request's header, and CI on the head that was judged, afresh.
	Again(ctx context.Context, judged github.Pull) (github.Pull, Checks, error)
	// Comments is every comment on an issue or a pull request, oldest first.
	Comments(ctx context.Context, number int) ([]github.Comment, error)
	// Jobs is the jobs of every attempt of a run.
	Jobs(ctx context.Context, run int64) ([]github.Job, error)
	// Forget drops the headers, comments and jobs that have been read.
	Forget()

	// OpenPulls is every open pull request, newest first, as of the first call.
	OpenPulls(ctx context.Context) ([]github.Pull, error)
	// Mainline is the latest commits of the default branch, newest first, afresh.
	Mainline(ctx context.Context) ([]github.Commit, error)
	// Checks is CI on any commit, afresh. It may give more than is wanted.
	Checks(ctx context.Context, sha string, wanted Wanted) (Checks, error)

	// File gives fs.ErrNotExist or github.ErrTooLarge. An empty ref is the default branch.
	File(ctx context.Context, ref, path string, limit int64) ([]byte, error)
	Artifact(ctx context.Context, id, limit int64) (github.Download, error)
	Log(ctx context.Context, job, limit int64) (github.Download, error)
}

// PullParts is a pull request beyond its header.
type PullParts struct {
	Commits  []github.Commit // oldest first
	Files    []github.ChangedFile
	Comments []github.Comment
	Head     Checks
	// BranchRuns are the runs of its branch, also on commits that were pushed over.
	BranchRuns []github.Run
}

// Wanted says which of a commit's checks are needed.
type Wanted struct {
	Runs, CheckRuns, Statuses bool
	Name                      string // of the check runs; empty for all
}
