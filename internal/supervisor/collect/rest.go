package collect

import (
	"context"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// REST returns the source that asks GitHub's REST API.
func REST(repo *github.Repo) Source { return &rest{repo: repo} }

type rest struct {
	repo     *github.Repo
	open     parallel.Memo[struct{}, []github.Pull]
	headers  parallel.Memo[int, github.Pull]
	comments parallel.Memo[int, []github.Comment]
	jobs     parallel.Memo[int64, []github.Job]
	paths    parallel.Memo[int, []string]
}

func (r *rest) Header(ctx context.Context, number int) (github.Pull, error) {
	return r.headers.Get(number, func() (github.Pull, error) { return r.repo.Pull(ctx, number) })
}

func (r *rest) Pull(ctx context.Context, header github.Pull, _ *state.Record) (parts PullParts, err error) {
	err = parallel.Together(
		func() (err error) { parts.Commits, err = r.repo.PullCommits(ctx, header); return err },
		func() (err error) { parts.Files, err = r.repo.PullFiles(ctx, header.Number); return err },
		func() (err error) { parts.Head, parts.BranchRuns, err = r.head(ctx, header); return err },
		func() (err error) { parts.Comments, err = r.Comments(ctx, header.Number); return err },
		func() (err error) { parts.Talk, err = r.talk(ctx, header.Number); return err },
	)
	return parts, err
}

func (r *rest) Again(ctx context.Context, judged github.Pull) (latest Latest, err error) {
	err = parallel.Together(
		func() (err error) { latest.Header, err = r.repo.Pull(ctx, judged.Number); return err },
		func() (err error) { latest.Head, _, err = r.head(ctx, judged); return err },
		func() (err error) { latest.Reviews, err = r.repo.Reviews(ctx, judged.Number); return err },
	)
	return latest, err
}

// head reads CI on a pull request's head, and the runs of its branch, which nearly always include
// the head's.
func (r *rest) head(ctx context.Context, pull github.Pull) (head Checks, branchRuns []github.Run, err error) {
	var runs []github.Run
	err = parallel.Together(
		func() (err error) { runs, branchRuns, err = r.branchRuns(ctx, pull); return err },
		func() (err error) {
			head, err = r.Checks(ctx, pull.Head.SHA, Wanted{CheckRuns: true, Statuses: true})
			return err
		},
	)
	head.Runs = lists.Keep(runs, func(run github.Run) bool { return run.HeadSHA == pull.Head.SHA })
	stray := func(c github.CheckRun) bool {
		return c.App.Slug == actionsApp && !slices.ContainsFunc(head.Runs, func(run github.Run) bool { return run.SuiteID == c.Suite.ID })
	}
	if err == nil && (pull.IsFork() || slices.ContainsFunc(head.CheckRuns, stray)) {
		head.Runs, err = r.repo.RunsOnCommit(ctx, pull.Head.SHA, "")
	}
	return head, branchRuns, err
}

// branchRuns reads the runs of all branches with the name of a pull request's, and picks its own. They reach
// back a day before it, since a failure there may be on the same tree.
func (r *rest) branchRuns(ctx context.Context, pull github.Pull) (all, own []github.Run, err error) {
	event := ""
	if pull.IsFork() { // Its branch may be named like one of ours.
		event = "pull_request"
	}
	all, err = r.repo.RunsOnBranch(ctx, pull.Head.Ref, event, pull.CreatedAt.Add(-24*time.Hour))
	return all, lists.Keep(all, func(run github.Run) bool { return run.HeadRepo.FullName == pull.Head.Repo.FullName }), err
}

func (r *rest) Reactions(ctx context.Context, number int) ([]github.Comment, error) {
	return r.Comments(ctx, number)
}

func (r *rest) CanWrite(ctx context.Context, login string) (bool, error) {
	return r.repo.CanWrite(ctx, login)
}

// REST reads everything afresh and one by one, and nothing comes with it.
func (*rest) Renew(int)                                      {}
func (*rest) WillRead(context.Context, []graphql.Place)      {}
func (*rest) Extras(int) Extras                              { return Extras{} }
func (*rest) HeadAtHand(int) (Checks, bool)                  { return Checks{}, false }
func (*rest) Rollups(context.Context, bool) map[int]OpenPull { return nil }

func (r *rest) Comments(ctx context.Context, number int) ([]github.Comment, error) {
	return r.comments.Get(number, func() ([]github.Comment, error) { return r.repo.Comments(ctx, number) })
}

func (r *rest) Jobs(ctx context.Context, run int64) ([]github.Job, error) {
	return r.jobs.Get(run, func() ([]github.Job, error) { return r.repo.Jobs(ctx, run) })
}

func (r *rest) Forget() {
	r.headers.Forget()
	r.comments.Forget()
	r.jobs.Forget()
}

func (r *rest) OpenPulls(ctx context.Context) ([]github.Pull, error) {
	return r.open.Get(struct{}{}, func() ([]github.Pull, error) { return r.repo.OpenPulls(ctx) })
}

func (r *rest) OpenHeads(ctx context.Context) ([]Head, error) { return headsOf(r.OpenPulls(ctx)) }

func (r *rest) WithHead(ctx context.Context, sha string, _ int) ([]int, error) {
	heads, err := r.OpenHeads(ctx)
	return numbersAt(heads, sha), err
}

func (r *rest) Older(ctx context.Context, number, most int) ([]Head, error) {
	heads, err := r.OpenHeads(ctx)
	return olderThan(heads, number, most), err
}

func (r *rest) Paths(ctx context.Context, pull Head, _ int) ([]string, error) {
	return r.paths.Get(pull.Number, func() ([]string, error) {
		files, err := r.repo.PullFiles(ctx, pull.Number)
		paths := []string{}
		for _, file := range files {
			paths = append(paths, file.Path)
		}
		return paths, err
	})
}

func (r *rest) Runs(ctx context.Context, sha, event string) ([]github.Run, error) {
	return r.repo.RunsOnCommit(ctx, sha, event)
}

func (r *rest) RecentCommits(ctx context.Context) ([]github.Commit, bool, error) {
	commits, err := r.Mainline(ctx)
	return commits, true, err
}

func (r *rest) Mainline(ctx context.Context) ([]github.Commit, error) {
	return r.repo.LatestCommits(ctx)
}

func (r *rest) Checks(ctx context.Context, sha string, wanted Wanted) (checks Checks, err error) {
	var reads []func() error
	if wanted.Runs {
		reads = append(reads, func() (err error) { checks.Runs, err = r.repo.RunsOnCommit(ctx, sha, ""); return err })
	}
	if wanted.CheckRuns {
		reads = append(reads, func() (err error) { checks.CheckRuns, err = r.repo.CheckRuns(ctx, sha, wanted.Name); return err })
	}
	if wanted.Statuses {
		reads = append(reads, func() (err error) { checks.Statuses, err = r.repo.Statuses(ctx, sha); return err })
	}
	err = parallel.Together(reads...)
	return checks, err
}

func (r *rest) File(ctx context.Context, ref, path string, limit int64) ([]byte, error) {
	return r.repo.File(ctx, ref, path, limit)
}

func (r *rest) Artifact(ctx context.Context, id, limit int64) (github.Download, error) {
	return r.repo.DownloadArtifact(ctx, id, limit)
}

func (r *rest) Log(ctx context.Context, job, limit int64) (github.Download, error) {
	return r.repo.DownloadLog(ctx, job, limit)
}
