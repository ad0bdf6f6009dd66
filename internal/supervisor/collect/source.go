package collect

import (
	"context"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// Source gives the whole values that every judgement needs. One serves a single pass, and is used
// concurrently. What it has read of a pull request it keeps until Forget, so that a source which
// gets all in one query can answer Header, Pull and Comments from it.
type Source interface {
	// Header is what a pull request says of itself. An absent one gives GitHub's 404.
	Header(ctx context.Context, number int) (github.Pull, error)
	// Pull is the rest of it. It is not asked for a closed one that needs nothing more.
	Pull(ctx context.Context, header github.Pull, record *state.Record) (PullParts, error)
	// Renew comes before what must be read afresh: Again for that pull request, the state, the default branch and checks.
	Renew(pull int)
	// Again reads what may have moved under a verdict.
	Again(ctx context.Context, judged github.Pull) (Latest, error)
	// Comments is every comment on an issue or a pull request, oldest first.
	Comments(ctx context.Context, number int) ([]github.Comment, error)
	// Reactions is Comments with their reactions, which always takes a request.
	Reactions(ctx context.Context, number int) ([]github.Comment, error)
	// Extras and HeadAtHand are what came with a header for nothing. REST gives neither.
	Extras(number int) Extras
	HeadAtHand(number int) (head Checks, known bool)
	CanWrite(ctx context.Context, login string) (bool, error)
	// Jobs is the jobs of every attempt of a run.
	Jobs(ctx context.Context, run int64) ([]github.Job, error)
	// Forget drops the headers, comments and jobs that have been read.
	Forget()

	// OpenPulls is every open pull request, newest first, as of the first call.
	OpenPulls(ctx context.Context) ([]github.Pull, error)
	// Rollups looks at the open pull requests, with OpenPulls or afresh. It leaves out what it cannot see, as REST does all.
	Rollups(ctx context.Context, afresh bool) map[int]OpenPull
	// OpenHeads is cheaper than OpenPulls, and oldest first. The next three are cheaper still, beside a pull request that has been read.
	OpenHeads(ctx context.Context) ([]Head, error)
	// WithHead lists the open pull requests with a head commit, newest first.
	WithHead(ctx context.Context, sha string, beside int) ([]int, error)
	// Older lists the latest open pull requests before one, newest first.
	Older(ctx context.Context, number, most int) ([]Head, error)
	// Paths lists the files that an open pull request changes.
	Paths(ctx context.Context, pull Head, beside int) ([]string, error)

	// Mainline is up to a hundred commits of the default branch, newest first.
	Mainline(ctx context.Context) ([]github.Commit, error)
	// RecentCommits is cheaper. It is at least the first ten of them, and says whether it is all.
	RecentCommits(ctx context.Context) (commits []github.Commit, all bool, err error)
	// Checks is CI on any commit. It may give more than is wanted.
	Checks(ctx context.Context, sha string, wanted Wanted) (Checks, error)
	// Runs is the runs on a commit that one event started, newest first.
	Runs(ctx context.Context, sha, event string) ([]github.Run, error)

	// WillRead says which files are about to be read, so that one query may get them all.
	WillRead(ctx context.Context, places []graphql.Place)
	// File gives fs.ErrNotExist or github.ErrTooLarge. An empty ref is the default branch.
	File(ctx context.Context, ref, path string, limit int64) ([]byte, error)
	Artifact(ctx context.Context, id, limit int64) (github.Download, error)
	Log(ctx context.Context, job, limit int64) (github.Download, error)
}

// Head is an open pull request with its head commit.
type Head = graphql.Head

// Extras is what GraphQL tells of a pull request besides.
type Extras struct {
	// Closes is the issues that GitHub will close with it, and Sidebar those of them that were linked by hand.
	Closes, Sidebar  []graphql.LinkedIssue
	Known            bool // false if there was no such answer
	Rollup           *Rollup
	HasQueue, Queued bool // of its base, and of itself
}

// OpenPull is an open pull request as a sweep sees it.
type OpenPull struct {
	Header github.Pull
	Rollup *Rollup
}

// PullParts is a pull request beyond its header.
type PullParts struct {
	Commits  []github.Commit // oldest first
	Files    []github.ChangedFile
	Comments []github.Comment
	Head     Checks
	// BranchRuns are the runs of its branch, also on commits that were pushed over. Those from before it
	// was opened may be missing while its head has no result, or if its record says that there are none.
	BranchRuns []github.Run
	Talk       Talk
}

// Latest is a pull request as it is read again around a green or a merge.
type Latest struct {
	Header  github.Pull
	Head    Checks // on the head that was judged; it may have only the latest statuses
	Reviews []github.Review
}

// Wanted says which of a commit's checks are needed.
type Wanted struct {
	Runs, CheckRuns, Statuses bool
	Name                      string // of the check runs; empty for all
}
