package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

// maxTwins bounds the earlier commits with the head's tree whose checks are read. Failures that
// wiggum saw are remembered besides.
const maxTwins = 10

// ciRuns is the workflow runs of a pull request, less wiggum's own, oldest first.
type ciRuns struct {
	onHead  []github.Run
	earlier []github.Run // on its other commits, also those that were pushed over
	own     ownJobs
}

// readCI fills in the checks on the pull request's tree.
func (d *draft) readCI(ctx context.Context, dos *dossier, commits []github.Commit, branchRuns []github.Run) (runs ciRuns, err error) {
	pull, tree := dos.pull, dos.facts.TreeSHA
	if dos.ownJobs, err = d.findSelf(ctx, dos.head, d.index.OwnJobs); err != nil {
		return runs, err
	}
	runs.own = slices.Concat(d.index.OwnJobs, dos.ownJobs, dos.head.jobsNamedWiggum())
	var twins []string
	for _, commit := range commits {
		if commit.Git.Tree.SHA == tree && commit.SHA != pull.Head.SHA {
			twins = append(twins, commit.SHA)
		}
	}
	for _, run := range oldestFirst(branchRuns) {
		inPull := slices.ContainsFunc(commits, func(c github.Commit) bool { return c.SHA == run.HeadSHA })
		if run.HeadSHA == pull.Head.SHA {
			continue
		}
		if run.HeadCommit.Tree == tree {
			twins = appendNew(twins, run.HeadSHA)
		}
		if (inPull || !run.CreatedAt.Before(pull.CreatedAt)) && !runs.own.isOnlyOurs(run) {
			runs.earlier = append(runs.earlier, run)
		}
	}
	older, err := each(last(twins, maxTwins), wide, func(sha string) ([]rules.Check, error) {
		head, err := d.readCommit(ctx, sha)
		if err != nil {
			return nil, err
		}
		return d.checksOn(ctx, sha, head, runs.own)
	})
	if err != nil {
		return runs, err
	}
	checks, err := d.checksOn(ctx, pull.Head.SHA, dos.head, runs.own)
	if err != nil {
		return runs, err
	}
	ci := rules.CI{Checks: append(slices.Concat(older...), checks...), HeadSeen: d.firstPosted(dos.head)}
	for _, run := range oldestFirst(dos.head.runs) {
		if run, counts := d.asCI(run, checks, runs.own); counts {
			runs.onHead = append(runs.onHead, run)
			ci.Runs = append(ci.Runs, rules.WorkflowRun{
				ID: run.ID, Name: run.Name, Workflow: run.Path, Event: run.Event, Conclusion: conclusionOf(run.Status, run.Conclusion),
			})
		}
	}
	ci.FailingOnBase, err = d.failingOnBase(ctx, dos, checks)
	dos.facts.CI = rules.Known(ci)
	if len(dos.head.runs) >= github.MaxRuns {
		dos.facts.CI.Sight, dos.facts.CI.Why = rules.Unknowable, fmt.Sprintf("The head has more than the %d runs that GitHub lists.", github.MaxRuns)
	}
	return runs, err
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

// asCI returns a run as it would be without wiggum's job, and false if nothing else is in it.
func (p *pass) asCI(run github.Run, checks []rules.Check, own ownJobs) (github.Run, bool) {
	jobs := keep(checks, func(c rules.Check) bool { return c.RunID == run.ID && (c.Attempt == run.Attempt || run.Attempt == 1) })
	if !own.inWorkflow(run.Path) {
		return run, true
	}
	if len(jobs) == 0 {
		return run, false
	}
	if run.Status != "completed" && run.ID != p.options.Job.RunID {
		return run, true
	}
	run.Status, run.Conclusion = "completed", string(rules.Success)
	for _, job := range jobs {
		if job.Conclusion == rules.Unfinished {
			run.Status = "in_progress"
		} else if job.Conclusion.Failed() {
			run.Conclusion = string(job.Conclusion)
		}
	}
	return run, true
}

// checksOn lists every result on a commit, oldest first. Check runs tell most of it; only a run
// that failed or was tried again costs a request, for its attempts and steps.
func (p *pass) checksOn(ctx context.Context, sha string, head headChecks, own ownJobs) ([]rules.Check, error) {
	perRun, err := each(oldestFirst(head.runs), wide, func(run github.Run) ([]rules.Check, error) {
		var checks []rules.Check
		add := func(id int64, name string, attempt int, conclusion rules.Conclusion, step string, started time.Time) {
			if !own.has(run.Path, name) {
				checks = append(checks, rules.Check{
					ID: id, Name: name, Workflow: run.Path, Event: run.Event, RunID: run.ID, Attempt: attempt,
					SHA: sha, Conclusion: conclusion, FailedStep: step, Started: started,
				})
			}
		}
		for _, c := range slices.Backward(head.checkRuns) {
			if c.Suite.ID == run.SuiteID {
				add(c.ID, c.Name, 1, conclusionOf(c.Status, c.Conclusion), "", c.StartedAt)
			}
		}
		if len(checks) == 0 || (run.Attempt == 1 && !slices.ContainsFunc(checks, func(c rules.Check) bool { return c.Conclusion.Failed() })) {
			return checks, nil
		}
		jobs, err := p.jobsOf(ctx, run.ID)
		// Some check runs in a run's suite are no jobs: a step posted them.
		checks = keep(checks, func(c rules.Check) bool {
			return !slices.ContainsFunc(jobs, func(job github.Job) bool { return job.ID == c.ID })
		})
		for i := range checks {
			checks[i].RunID, checks[i].Attempt = 0, 0
		}
		for _, job := range slices.SortedStableFunc(slices.Values(jobs), func(a, b github.Job) int { return a.Attempt - b.Attempt }) {
			add(job.ID, job.Name, job.Attempt, conclusionOf(job.Status, job.Conclusion), job.FailedStep(), job.StartedAt)
		}
		return checks, err
	})
	checks := inOrderOfAttempts(perRun, head.runs)
	for _, c := range slices.Backward(head.checkRuns) {
		inRun := slices.ContainsFunc(head.runs, func(run github.Run) bool { return run.SuiteID == c.Suite.ID })
		ours := c.Name == checkName || (c.App.Slug == actionsApp && slices.ContainsFunc(own, func(job Job) bool { return job.Name == c.Name }))
		if !inRun && !ours {
			checks = append(checks, rules.Check{
				ID: c.ID, Name: c.Name, Workflow: c.App.Slug, SHA: sha, Conclusion: conclusionOf(c.Status, c.Conclusion), Started: c.StartedAt,
			})
		}
	}
	for _, status := range slices.Backward(head.statuses) {
		if status.Context != checkName {
			checks = append(checks, rules.Check{ID: status.ID, Name: status.Context, SHA: sha, Conclusion: statusConclusion(status.State), Started: status.CreatedAt})
		}
	}
	return checks, err
}

// inOrderOfAttempts sorts jobs by when their attempt began, since an old run may be tried again after a newer one.
func inOrderOfAttempts(perRun [][]rules.Check, runs []github.Run) []rules.Check {
	type attempt struct {
		run    int64
		number int
	}
	began := map[attempt]time.Time{}
	for _, run := range runs {
		began[attempt{run.ID, 1}] = run.CreatedAt
	}
	checks := slices.Concat(perRun...)
	for _, check := range checks {
		// A job that was not run again keeps its old time, so the latest start dates the attempt.
		if key := (attempt{check.RunID, check.Attempt}); check.Attempt > 1 {
			began[key] = slices.MaxFunc([]time.Time{began[key], began[attempt{check.RunID, check.Attempt - 1}], check.Started}, time.Time.Compare)
		}
	}
	slices.SortStableFunc(checks, func(a, b rules.Check) int {
		return began[attempt{a.RunID, a.Attempt}].Compare(began[attempt{b.RunID, b.Attempt}])
	})
	return checks
}
