package collect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/rules"
)

// maxSameTree bounds the earlier commits with the head's tree whose checks are read. Failures that
// wiggum saw are remembered besides.
const maxSameTree = 10

// ciRuns is the workflow runs of a pull request, less wiggum's own, oldest first.
type ciRuns struct {
	onHead  []github.Run
	earlier []github.Run // on its other commits, also those that were pushed over
	own     ownJobs
}

// readCI fills in the checks on the pull request's tree.
func (co *Collector) readCI(ctx context.Context, pull *Pull, parts PullParts, known ownJobs) (runs ciRuns, err error) {
	header, tree, commits := pull.Header, pull.Facts.TreeSHA, parts.Commits
	if pull.OwnJobs, err = co.findSelf(ctx, pull.Head, known); err != nil {
		return runs, err
	}
	runs.own = slices.Concat(known, pull.OwnJobs, pull.Head.jobsNamedWiggum())
	var sameTree []string
	for _, commit := range commits {
		if commit.Git.Tree.SHA == tree && commit.SHA != header.Head.SHA {
			sameTree = append(sameTree, commit.SHA)
		}
	}
	for _, run := range oldestFirst(parts.BranchRuns) {
		inPull := slices.ContainsFunc(commits, func(c github.Commit) bool { return c.SHA == run.HeadSHA })
		if run.HeadSHA == header.Head.SHA || isAgentRun(run) {
			continue
		}
		if run.HeadCommit.Tree == tree {
			sameTree = lists.AppendNew(sameTree, run.HeadSHA)
		}
		if (inPull || !run.CreatedAt.Before(header.CreatedAt)) && !runs.own.isOnlyOurs(run) {
			runs.earlier = append(runs.earlier, run)
		}
	}
	older, err := parallel.Each(lists.Last(sameTree, maxSameTree), parallel.Wide, func(sha string) ([]rules.Check, error) {
		head, err := co.source.Checks(ctx, sha, Wanted{Runs: true, CheckRuns: true, Statuses: true})
		if err != nil {
			return nil, err
		}
		return co.readResults(ctx, sha, head, runs.own)
	})
	if err != nil {
		return runs, err
	}
	checks, err := co.readResults(ctx, header.Head.SHA, pull.Head, runs.own)
	if err != nil {
		return runs, err
	}
	ci := rules.CI{Checks: append(slices.Concat(older...), checks...), HeadSeen: co.self.firstPosted(pull.Head)}
	for _, run := range oldestFirst(pull.Head.withoutAgents().Runs) {
		if run, counts := asCI(run, checks, runs.own, co.self.Job.RunID); counts {
			runs.onHead = append(runs.onHead, run)
			ci.Runs = append(ci.Runs, rules.WorkflowRun{
				ID: run.ID, Name: run.Name, Workflow: run.Path, Event: run.Event, Conclusion: conclusionOf(run.Status, run.Conclusion),
				Attempt: run.Attempt, Started: attemptStarted(run), URL: run.HTMLURL,
			})
		}
	}
	ci.FailingOnBase, err = co.failingOnBase(ctx, pull, checks)
	pull.Facts.CI = rules.Known(ci)
	if len(pull.Head.Runs) >= github.MaxRuns {
		pull.Facts.CI.Sight, pull.Facts.CI.Why = rules.Unknowable, fmt.Sprintf("The head has more than the %d runs that GitHub lists.", github.MaxRuns)
	}
	return runs, err
}

// attemptStarted errs late for a later attempt, of which a run tells only when it last changed.
func attemptStarted(run github.Run) time.Time {
	if run.Attempt > 1 {
		return run.UpdatedAt
	}
	return run.CreatedAt
}

func oldestFirst(runs []github.Run) []github.Run {
	return slices.SortedFunc(slices.Values(runs), func(a, b github.Run) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
}

// isOnlyOurs reports whether a run on an earlier commit can be dropped without a look at its jobs.
func (own ownJobs) isOnlyOurs(run github.Run) bool {
	return namedForWiggum(run.Path) || (own.knownIn(run.Path) && !slices.Contains([]string{"failure", "timed_out"}, run.Conclusion))
}

// readResults lists every result on a commit. Check runs tell most of it; only a run that failed or
// was tried again costs a request, for its attempts and steps.
func (co *Collector) readResults(ctx context.Context, sha string, head Checks, own ownJobs) ([]rules.Check, error) {
	head = head.withoutAgents()
	jobs, err := co.jobsOf(ctx, head.Runs, func(run github.Run) bool { return head.needsJobs(run, own) })
	return head.results(sha, own, jobs), err
}
