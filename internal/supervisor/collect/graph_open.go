package collect

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// Rollup is enough of a pull request's checks and reviews to tell whether they have moved. Only GraphQL gives one.
type Rollup struct {
	// Checks has the latest of each name, wiggum's own included.
	Checks Checks
	people string // their reviews, and the issues that they linked
}

func rollupOf(rollup graphql.Rollup) *Rollup {
	if !rollup.Whole {
		return nil
	}
	people := fmt.Sprint(rollup.Opinions, rollup.LastOpinion)
	for _, issue := range rollup.Sidebar {
		people += fmt.Sprint(" ", issue.Repo, "#", issue.Number)
	}
	return &Rollup{Checks{Runs: rollup.Runs, CheckRuns: rollup.CheckRuns, Statuses: rollup.Statuses}, people}
}

// Digest changes when anything does, but for wiggum's own part. With no rollup it is empty.
func (g *Rollup) Digest(own []state.Job) string {
	if g == nil {
		return ""
	}
	return state.Digest(g.Checks.digest(own), g.people)
}

// Matches reports whether a pull request says the same, and has the same checks and reviews, as when an entry was made.
func (g OpenPull) Matches(e state.Entry, policy health.Policy, own []state.Job) bool {
	return g.Rollup != nil && g.Rollup.Digest(own) == e.Rollup && state.ClaimOf(g.Header, policy) == e.Claim && !g.Header.HasConflicts()
}

// sweep returns nil if GraphQL has failed.
func (g *graph) sweep(ctx context.Context) map[int]graphql.OpenPull {
	open, _ := g.swept.Get(struct{}{}, func() (map[int]graphql.OpenPull, error) {
		view := g.view(ctx)
		if view == nil {
			return nil, nil
		}
		list, err := g.api.Sweep(ctx, view.OpenCount)
		if !list.Whole {
			return nil, err
		}
		open := map[int]graphql.OpenPull{}
		for _, pull := range list.Items {
			open[pull.Header.Number] = pull
		}
		return open, nil
	})
	return open
}

func (g *graph) OpenPulls(ctx context.Context) ([]github.Pull, error) {
	open := g.sweep(ctx)
	if open == nil {
		return g.rest.OpenPulls(ctx)
	}
	var pulls []github.Pull
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(open))) {
		pulls = append(pulls, open[number].Header)
	}
	return pulls, nil
}

func (g *graph) Rollups(ctx context.Context, afresh bool) map[int]OpenPull {
	if afresh {
		g.swept.Forget()
	}
	rollups := map[int]OpenPull{}
	for number, pull := range g.sweep(ctx) {
		if rollup := rollupOf(pull.Rollup); rollup != nil {
			rollups[number] = OpenPull{pull.Header, rollup}
		}
	}
	return rollups
}

func (g *graph) OpenHeads(ctx context.Context) ([]Head, error) {
	if view := g.view(ctx); view != nil && view.Open().Whole {
		return view.Open().Items, nil
	}
	return headsOf(g.OpenPulls(ctx))
}

// WithHead goes by the two ends of a list that is too long for one query, and by what GitHub associates with the commit.
func (g *graph) WithHead(ctx context.Context, sha string, known int) ([]int, error) {
	view, _ := g.pulls.Peek(known)
	if view == nil {
		view = g.view(ctx)
	}
	if view == nil {
		return g.rest.WithHead(ctx, sha, known)
	}
	open := view.Open()
	switch {
	case view.Pull != nil && view.Pull.Header.Head.SHA == sha:
		return numbersAt(slices.Concat(open.Items, view.Pull.Associated), sha), nil
	case open.Whole, slices.ContainsFunc(view.Mainline.Items, func(c github.Commit) bool { return c.SHA == sha }):
		return numbersAt(open.Items, sha), nil
	}
	heads, err := g.OpenHeads(ctx)
	return numbersAt(heads, sha), err
}

func (g *graph) Older(ctx context.Context, number, most int) ([]Head, error) {
	view, _ := g.pulls.Peek(number)
	if view == nil {
		view = g.view(ctx)
	}
	if view == nil {
		return g.rest.Older(ctx, number, most)
	}
	if open := view.Open(); open.Whole || number <= view.Oldest[len(view.Oldest)-1].Number {
		return olderThan(open.Items, number, most), nil
	}
	if older := olderThan(view.Newest, number, most); len(older) == most {
		return older, nil
	}
	heads, err := headsOf(g.rest.OpenPulls(ctx))
	return olderThan(heads, number, most), err
}

func (g *graph) Paths(ctx context.Context, pull Head, beside int) ([]string, error) {
	if view, _ := g.pulls.Peek(beside); view != nil && view.Paths[pull] != nil {
		return view.Paths[pull], nil
	}
	return g.rest.Paths(ctx, pull, beside)
}

func headsOf(pulls []github.Pull, err error) ([]Head, error) {
	var heads []Head
	for _, pull := range pulls {
		heads = append(heads, Head{Number: pull.Number, SHA: pull.Head.SHA})
	}
	slices.SortFunc(heads, func(a, b Head) int { return a.Number - b.Number })
	return heads, err
}

// numbersAt lists the pull requests with a head, newest first.
func numbersAt(heads []Head, sha string) []int {
	var numbers []int
	for _, head := range heads {
		if head.SHA == sha {
			numbers = lists.AppendNew(numbers, head.Number)
		}
	}
	slices.Sort(numbers)
	slices.Reverse(numbers)
	return numbers
}

// olderThan takes heads that are oldest first, and returns the latest before a number, newest first.
func olderThan(heads []Head, number, most int) []Head {
	older := lists.Last(lists.Keep(heads, func(head Head) bool { return head.Number < number }), most)
	slices.Reverse(older)
	return older
}
