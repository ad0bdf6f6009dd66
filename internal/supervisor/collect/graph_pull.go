package collect

import (
	"context"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// patches is the changed files of the pull request that was read last, for the pass that follows its merge.
type patches struct {
	number     int
	head, base string
	files      []github.ChangedFile
}

func (g *graph) Header(ctx context.Context, number int) (github.Pull, error) {
	if view := g.pullView(ctx, number); view != nil {
		return view.Pull.Header, nil
	}
	return g.rest.Header(ctx, number)
}

func (g *graph) Comments(ctx context.Context, number int) ([]github.Comment, error) {
	if pull := g.knownPull(number); pull != nil && pull.Comments.Whole {
		return pull.Comments.Items, nil
	}
	return g.rest.Comments(ctx, number)
}

func (g *graph) Extras(number int) Extras {
	pull := g.knownPull(number)
	if pull == nil {
		return Extras{}
	}
	return Extras{
		Known: true, Closes: pull.Closes, Sidebar: pull.Rollup.Sidebar, Rollup: rollupOf(pull.Rollup), HasQueue: pull.HasQueue, Queued: pull.Queued,
	}
}

func (g *graph) HeadAtHand(number int) (Checks, bool) {
	view, _ := g.pulls.Peek(number)
	if view == nil || view.Pull == nil {
		return Checks{}, false
	}
	head := view.Checks[view.Pull.Header.Head.SHA]
	return Checks{Runs: head.Runs, CheckRuns: head.CheckRuns, Statuses: head.Latest}, head.Whole
}

func (g *graph) Pull(ctx context.Context, header github.Pull, record *state.Record) (parts PullParts, err error) {
	view := g.pullView(ctx, header.Number)
	if view == nil || view.Pull.Header.Head.SHA != header.Head.SHA {
		return g.rest.Pull(ctx, header, record)
	}
	pull := view.Pull
	err = parallel.Together(
		func() (err error) { parts.Files, err = g.changedFiles(ctx, header); return err },
		func() (err error) { parts.Comments, err = g.Comments(ctx, header.Number); return err },
		func() (err error) {
			if parts.Commits = pull.Commits.Items; !pull.Commits.Whole {
				parts.Commits, err = g.rest.repo.PullCommits(ctx, header)
			}
			return err
		},
		func() (err error) { parts.Talk, err = g.talkIn(ctx, pull); return err },
		func() error { return g.fillCI(ctx, &parts, view, record) },
	)
	return parts, err
}

func (g *graph) changedFiles(ctx context.Context, header github.Pull) ([]github.ChangedFile, error) {
	last := g.patches.Load()
	if header.IsMerged() && last != nil && last.number == header.Number && last.head == header.Head.SHA && last.base == header.Base.Ref {
		return last.files, nil
	}
	files, err := g.rest.repo.PullFiles(ctx, header.Number)
	if err == nil {
		g.patches.Store(&patches{header.Number, header.Head.SHA, header.Base.Ref, files})
	}
	return files, err
}

// fillCI asks REST for the runs of the branch only if some may be on commits that the pull request does not hold.
func (g *graph) fillCI(ctx context.Context, parts *PullParts, view *graphql.View, record *state.Record) (err error) {
	header, runs := view.Pull.Header, view.Pull.Runs
	head := g.headIn(ctx, view, header.Head.SHA)
	if !head.Whole {
		parts.Head, parts.BranchRuns, err = g.head(ctx, header)
		return err
	}
	parts.Head = Checks{Runs: head.Runs, CheckRuns: head.CheckRuns}
	unread := !record.NoPast && Checks{Runs: head.Runs, CheckRuns: head.CheckRuns, Statuses: head.Latest}.hasResult()
	return parallel.Together(
		func() (err error) { parts.Head.Statuses, err = g.statuses(ctx, header.Head.SHA, head); return err },
		func() (err error) {
			if !runs.Whole || header.IsFork() || unread {
				_, parts.BranchRuns, err = g.branchRuns(ctx, header)
				return err
			}
			// GraphQL names no branch that has been deleted.
			parts.BranchRuns = lists.Keep(runs.Items, func(run github.Run) bool { return run.HeadBranch == header.Head.Ref || run.HeadBranch == "" })
			return nil
		},
	)
}

// headIn returns CI on a commit as a view has it, or as a query of its own does if there is more.
func (g *graph) headIn(ctx context.Context, view *graphql.View, sha string) graphql.Checks {
	checks, seen := view.Checks[sha]
	if seen && !checks.FitsOneQuery() {
		return checks
	}
	checks, _ = g.api.Checks(ctx, sha) // After an error they are not Whole.
	return checks
}

// statuses asks REST for their history if any but ours is there. Of ours the latest is enough.
func (g *graph) statuses(ctx context.Context, sha string, checks graphql.Checks) ([]github.Status, error) {
	if slices.ContainsFunc(checks.Latest, func(status github.Status) bool { return status.Context != state.CheckName }) {
		return g.rest.repo.Statuses(ctx, sha)
	}
	return checks.Latest, nil
}

func (g *graph) Again(ctx context.Context, judged github.Pull) (Latest, error) {
	if view := g.view(ctx); view != nil && view.Pull != nil && view.Pull.Header.Number == judged.Number && view.Pull.Reviews.Whole {
		if head := g.headIn(ctx, view, judged.Head.SHA); head.Whole {
			return Latest{view.Pull.Header, Checks{Runs: head.Runs, CheckRuns: head.CheckRuns, Statuses: head.Latest}, view.Pull.Reviews.Items}, nil
		}
	}
	return g.rest.Again(ctx, judged)
}
