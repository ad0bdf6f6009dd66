package collect

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// GraphQL makes collectors that read by GraphQL what it can tell, and the rest by REST. Keep it from
// pass to pass: it remembers that GraphQL has failed, the state's files, and the patches of a merge.
type GraphQL struct {
	repo    *github.Repo
	api     *graphql.Repo
	store   *ledger.OnBranch
	patches atomic.Pointer[patches]
}

// NewGraphQL makes no request.
func NewGraphQL(repo *github.Repo) *GraphQL {
	return &GraphQL{repo: repo, api: graphql.For(repo), store: ledger.Branch(repo)}
}

// ForWriting returns the repository for the writes, which look for their own comments by GraphQL.
func (g *GraphQL) ForWriting() (*github.Repo, *graphql.Repo) {
	return g.repo.WithCommentReader(func(ctx context.Context, number int) ([]github.Comment, bool) {
		comments, err := g.api.Comments(ctx, number)
		return comments.Items, err == nil && comments.Whole
	}), g.api
}

// Ahead says what a pass will surely need, so that its first query can read that too.
type Ahead struct {
	Pull int  // zero for none
	Logs bool // for a tick
}

// Collector returns the collector of one pass, and the state as that collector sees it.
func (g *GraphQL) Collector(self Self, ahead Ahead) (*Collector, ledger.Store) {
	source := &graph{GraphQL: g, rest: &rest{repo: g.repo}, logs: ahead.Logs}
	source.begin(source.ask(ahead.Pull, true))
	if ahead.Pull != 0 {
		source.first = source.now.Load()
	}
	co := New(g.repo, self)
	co.source = source
	return co, g.store.Through(source, g.api)
}

// graph is the source that asks GraphQL. Whatever a query fails to give, for any reason, REST is asked for:
// so an error of GraphQL's costs requests, and it is REST's answer or error that counts.
type graph struct {
	*GraphQL
	*rest
	logs bool

	now   atomic.Pointer[moment]
	first *moment // if it has a pull request, and until Forget
	mu    sync.Mutex

	pulls  parallel.Memo[int, *graphql.View]
	swept  parallel.Memo[struct{}, map[int]graphql.OpenPull]
	files  sync.Map // graphql.Place to graphql.File
	writes sync.Map // a reviewer's login to whether it has write access
}

// moment is one look at the repository, which is taken when it is first needed.
type moment struct {
	ask    graphql.Ask
	looked parallel.Memo[struct{}, *graphql.View]
	checks parallel.Memo[string, graphql.Checks] // of the commits that the look left out
}

func (g *graph) ask(pull int, files bool) graphql.Ask {
	ask := graphql.Ask{Pull: pull, Files: files, Logs: files && g.logs}
	if pull != 0 {
		ask.Records = [2]string{state.RecordFile(pull), state.EndedRecordFile(pull)}
	}
	return ask
}

func (g *graph) begin(ask graphql.Ask) { g.now.Store(&moment{ask: ask}) }

// look returns nil if GraphQL has failed.
func (g *graph) look(ctx context.Context, ask graphql.Ask) *graphql.View {
	view, err := g.api.Look(ctx, ask)
	if err != nil {
		return nil
	}
	for place, file := range view.Files {
		g.files.Store(place, file)
	}
	if view.Pull != nil {
		for login, can := range view.Pull.Writers {
			g.writes.Store(login, can)
		}
	}
	return view
}

func (g *graph) viewAt(ctx context.Context, m *moment) *graphql.View {
	view, _ := m.looked.Get(struct{}{}, func() (*graphql.View, error) { return g.look(ctx, m.ask), nil })
	return view
}

// view is the repository as of the last Renew, or nil.
func (g *graph) view(ctx context.Context) *graphql.View { return g.viewAt(ctx, g.now.Load()) }

// pullView is the view that a pull request was first read in, or nil.
func (g *graph) pullView(ctx context.Context, number int) *graphql.View {
	view, _ := g.pulls.Get(number, func() (*graphql.View, error) {
		g.mu.Lock()
		first := g.first
		g.mu.Unlock()
		if first != nil && first.ask.Pull == number {
			return g.viewAt(ctx, first), nil
		}
		return g.look(ctx, g.ask(number, false)), nil
	})
	if view == nil || view.Pull == nil {
		return nil
	}
	return view
}

// knownPull is pullView for a pull request that has been read already. It makes no request.
func (g *graph) knownPull(number int) *graphql.Pull {
	if view, known := g.pulls.Peek(number); known && view != nil {
		return view.Pull
	}
	return nil
}

func (g *graph) Renew(pull int) { g.begin(graphql.Ask{Pull: pull}) }

func (g *graph) Forget() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.first = nil
	g.pulls.Forget()
	g.rest.Forget()
}

func (g *graph) CanWrite(ctx context.Context, login string) (bool, error) {
	if can, known := g.writes.Load(login); known {
		return can.(bool), nil
	}
	return g.rest.CanWrite(ctx, login)
}

func (g *graph) RecentCommits(ctx context.Context) (commits []github.Commit, all bool, err error) {
	if view := g.view(ctx); view != nil {
		return view.Mainline.Items, view.Mainline.Whole, nil
	}
	return g.rest.RecentCommits(ctx)
}

func (g *graph) Mainline(ctx context.Context) ([]github.Commit, error) {
	if view := g.view(ctx); view != nil && view.Mainline.Whole {
		return view.Mainline.Items, nil
	}
	return g.rest.Mainline(ctx)
}
