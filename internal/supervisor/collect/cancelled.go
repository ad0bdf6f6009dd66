package collect

import (
	"context"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/rules"
)

// When a run is cancelled, a summary job with `if: always()` fails for that reason alone. So a job
// that failed in a cancelled attempt is collected as cancelled.

// maxAttemptsAsked bounds the earlier attempts of one run whose conclusion is asked for.
const maxAttemptsAsked = 5

// jobsOfRun reads the jobs of every attempt of a run.
func (co *Collector) jobsOfRun(ctx context.Context, run github.Run) ([]github.Job, error) {
	jobs, err := co.source.Jobs(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	conclusions := map[int]string{run.Attempt: run.Conclusion}
	for _, attempt := range lists.Last(attemptsInDoubt(run, jobs), maxAttemptsAsked) {
		conclusions[attempt], err = co.attempts.Get([2]int64{run.ID, int64(attempt)}, func() (string, error) {
			found, err := co.repo.Attempt(ctx, run.ID, attempt)
			return found.Conclusion, err
		})
		if err != nil {
			return nil, err
		}
	}
	jobs = slices.Clone(jobs)
	for i, job := range jobs {
		if hasFailed(job) && isCutOff(conclusions[job.Attempt]) {
			jobs[i].Conclusion = string(rules.Cancelled)
		}
	}
	return jobs, nil
}

// attemptsInDoubt lists the earlier attempts with a failed job that show a sign of cancelling, or
// that would be held against a later pass. Jobs alone cannot tell: a matrix that fails fast cancels some too.
func attemptsInDoubt(run github.Run, jobs []github.Job) []int {
	var attempts []int
	for _, failed := range lists.Keep(jobs, func(job github.Job) bool { return hasFailed(job) && job.Attempt < run.Attempt }) {
		if passedLater(failed, jobs) || slices.ContainsFunc(jobs, func(job github.Job) bool {
			return job.Attempt == failed.Attempt && job.Conclusion == string(rules.Cancelled)
		}) {
			attempts = lists.AppendNew(attempts, failed.Attempt)
		}
	}
	slices.Sort(attempts)
	return attempts
}

func passedLater(failed github.Job, jobs []github.Job) bool {
	return slices.ContainsFunc(jobs, func(job github.Job) bool {
		return job.Attempt > failed.Attempt && job.Name == failed.Name && job.Conclusion == string(rules.Success)
	})
}

func hasFailed(job github.Job) bool { return rules.Conclusion(job.Conclusion).Failed() }

func isCutOff(conclusion string) bool {
	return conclusion == string(rules.Cancelled) || conclusion == string(rules.AwaitingApproval)
}

// withoutReplaced drops each cancelled run whose workflow has another run on the commit that was
// neither cancelled nor skipped, or a later one for the same event.
func withoutReplaced(runs []github.Run) []github.Run {
	latest := latestRuns(runs)
	return lists.Keep(runs, func(run github.Run) bool {
		if run.Conclusion != string(rules.Cancelled) || run.Attempt > 1 { // An earlier attempt may have finished.
			return true
		}
		return slices.Contains(latest, run) && !slices.ContainsFunc(runs, func(other github.Run) bool {
			return other.Path == run.Path && !isCutOff(other.Conclusion) && other.Conclusion != string(rules.NotRun)
		})
	})
}

// cancelledIn returns which of a suite's check runs failed in a cancelled attempt, and whether its
// run has ended, so that the answer is final.
func (co *Collector) cancelledIn(ctx context.Context, suite int64, checks []github.CheckRun) (ids []int64, final bool, err error) {
	run, err := co.runOfSuite(ctx, suite)
	if run.ID == 0 {
		return nil, true, err
	}
	var jobs []github.Job
	if run.Attempt > 1 {
		jobs, err = co.jobsOfRun(ctx, run)
	}
	for _, check := range checks {
		wasCancelled := func(job github.Job) bool { return job.ID == check.ID && job.Conclusion == string(rules.Cancelled) }
		if check.Suite.ID == suite && rules.Conclusion(check.Conclusion).Failed() &&
			(run.Attempt == 1 && isCutOff(run.Conclusion) || slices.ContainsFunc(jobs, wasCancelled)) {
			ids = append(ids, check.ID)
		}
	}
	return ids, run.Status == "completed", err
}

// runOfSuite gives the zero run for a suite that is not of Actions, or whose run was deleted.
func (co *Collector) runOfSuite(ctx context.Context, suite int64) (github.Run, error) {
	runs, err := co.suites.Get(suite, func() ([]github.Run, error) { return co.repo.RunsOfSuite(ctx, suite) })
	if len(runs) == 0 {
		return github.Run{}, err
	}
	return runs[0], err
}
