package collect

import (
	"context"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
)

// checksOn is CI on any commit as of the last Renew, and whether that is all that is wanted.
func (g *graph) checksOn(ctx context.Context, sha string, wanted Wanted) (graphql.Checks, bool) {
	now := g.now.Load()
	view := g.viewAt(ctx, now)
	if view == nil {
		return graphql.Checks{}, false
	}
	if seen, known := view.Checks[sha]; known && (suffices(seen, wanted) || !seen.FitsOneQuery()) {
		return seen, suffices(seen, wanted)
	}
	checks, _ := now.checks.Get(sha, func() (graphql.Checks, error) { return g.headIn(ctx, view, sha), nil })
	return checks, checks.Whole
}

func suffices(checks graphql.Checks, wanted Wanted) bool {
	if !wanted.Runs && !wanted.CheckRuns {
		return true
	}
	return checks.HasAllRuns && (!wanted.CheckRuns || !slices.ContainsFunc(checks.Unopened, mayHoldCI))
}

// mayHoldCI is false of the runs that wiggum's own workflow makes about some pull request. GitHub lists
// them on the tip of the default branch, of which they say nothing.
func mayHoldCI(run github.Run) bool {
	return !namedForWiggum(run.Path) || !slices.Contains([]string{"workflow_run", "issue_comment", "status"}, run.Event)
}

func (g *graph) Checks(ctx context.Context, sha string, wanted Wanted) (found Checks, err error) {
	checks, enough := g.checksOn(ctx, sha, wanted)
	if !enough {
		return g.rest.Checks(ctx, sha, wanted)
	}
	found = Checks{Runs: checks.Runs, CheckRuns: checks.CheckRuns}
	if wanted.Statuses {
		found.Statuses, err = g.statuses(ctx, sha, checks)
	}
	return found, err
}

func (g *graph) Runs(ctx context.Context, sha, event string) ([]github.Run, error) {
	checks, enough := g.checksOn(ctx, sha, Wanted{Runs: true})
	runs := lists.Keep(checks.Runs, func(run github.Run) bool { return run.Event == event })
	// wiggum's own runs crowd a tip that stands for long, but they come after those that the commit started.
	if enough || (len(runs) > 0 && checks.IsCrowded()) {
		return runs, nil
	}
	return g.rest.Runs(ctx, sha, event)
}
