// Package collect reads from GitHub what deciding asks for, and turns it into facts. It writes nothing.
package collect

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
)

// Collector reads for one pass. What it has read of a pull request stays good when the decision
// must be made again on newer state.
type Collector struct {
	source Source
	repo   *github.Repo // for the rare reads, which no source gives
	self   Self

	loaded parallel.Memo[struct{}, Policy]
	policy health.Policy // set once it is loaded

	// These belong to one revision of the state.
	book     *ledger.Book
	recent   parallel.Memo[struct{}, recentCommits]
	mainline parallel.Memo[struct{}, []github.Commit]

	pulls   parallel.Memo[int, Pull]
	writers parallel.Memo[string, bool]
	queues  parallel.Memo[string, bool] // whether a branch has a merge queue

	attempts parallel.Memo[[2]int64, string]    // the conclusion of a run's earlier attempt
	suites   parallel.Memo[int64, []github.Run] // the run of a check suite

	mu        sync.Mutex
	records   map[int]string // a digest of the record that each pull request was first asked for with
	collected map[int]bool
}

// New returns a collector that reads by REST alone. It makes no request.
func New(repo *github.Repo, self Self) *Collector {
	return &Collector{source: REST(repo), repo: repo, self: self, records: map[int]string{}, collected: map[int]bool{}}
}

// Source is where the collector reads from.
func (co *Collector) Source() Source { return co.source }

// Begin starts a snapshot for one revision of the state. Nothing may be read for an earlier one after it.
func (co *Collector) Begin(book *ledger.Book) *Snapshot {
	co.book = book
	co.recent.Forget()
	co.mainline.Forget()
	return &Snapshot{}
}

// Read makes some reads side by side, and enters each answer or failure in the snapshot. The error
// is that of a bug. Policy must have been called for all but headers, open pull requests and the mainline.
func (co *Collector) Read(ctx context.Context, into *Snapshot, needs Needs) error {
	needs = slices.CompactFunc(slices.SortedFunc(slices.Values(needs), func(a, b read) int { return strings.Compare(a.name, b.name) }),
		func(a, b read) bool { return a.name == b.name })
	_, err := parallel.Each(needs, parallel.Wide, func(r read) (struct{}, error) {
		r.do(ctx, co, into)
		return struct{}{}, nil
	})
	return err
}

// Budget says what is left of the rate limit, and which pull requests have been paid for.
func (co *Collector) Budget(spent int) Budget {
	co.mu.Lock()
	defer co.mu.Unlock()
	budget := Budget{Spent: spent, Collected: maps.Clone(co.collected)}
	if source, ok := co.source.(*graph); ok {
		budget.ByGraphQL = source.api.Failure() == nil
	}
	budget.Remaining, budget.Reset, budget.Limited = co.repo.Quota()
	return budget
}

// recentCommits is the default branch's latest commits, and whether latestCommits would give no more.
type recentCommits struct {
	commits []github.Commit
	all     bool
}

func (co *Collector) readRecent(ctx context.Context) (recent recentCommits, err error) {
	recent.commits, recent.all, err = co.source.RecentCommits(ctx)
	return recent, err
}

func (co *Collector) recentCommits(ctx context.Context) (recentCommits, error) {
	return co.recent.Get(struct{}{}, func() (recentCommits, error) { return co.readRecent(ctx) })
}

func (co *Collector) latestCommits(ctx context.Context) ([]github.Commit, error) {
	if recent, err := co.recentCommits(ctx); recent.all || err != nil {
		return recent.commits, err
	}
	return co.mainline.Get(struct{}{}, func() ([]github.Commit, error) { return co.source.Mainline(ctx) })
}

// jobsOf reads the jobs of those runs that need them.
func (co *Collector) jobsOf(ctx context.Context, runs []github.Run, needed func(github.Run) bool) (map[int64][]github.Job, error) {
	runs = lists.Keep(runs, needed)
	found, err := parallel.Each(runs, parallel.Wide, func(run github.Run) ([]github.Job, error) { return co.jobsOfRun(ctx, run) })
	jobs := map[int64][]github.Job{}
	for i, run := range runs {
		jobs[run.ID] = found[i]
	}
	return jobs, err
}
