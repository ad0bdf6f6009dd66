package collect

import (
	"fmt"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// needsJobs reports whether a run's check runs leave something untold: a failed step, or which attempt each is of.
func (h Checks) needsJobs(run github.Run, own ownJobs) bool {
	return slices.ContainsFunc(h.CheckRuns, func(c github.CheckRun) bool {
		return c.Suite.ID == run.SuiteID && !own.has(run.Path, c.Name) && (run.Attempt != 1 || conclusionOf(c.Status, c.Conclusion).Failed())
	})
}

// results lists every result on a commit, oldest first, given the jobs of the runs that need them.
func (h Checks) results(sha string, own ownJobs, jobs map[int64][]github.Job) []rules.Check {
	var perRun [][]rules.Check
	for _, run := range oldestFirst(h.Runs) {
		perRun = append(perRun, h.resultsOfRun(sha, run, own, jobs[run.ID]))
	}
	checks := inOrderOfAttempts(perRun, h.Runs)
	for _, c := range slices.Backward(h.CheckRuns) {
		inRun := slices.ContainsFunc(h.Runs, func(run github.Run) bool { return run.SuiteID == c.Suite.ID })
		ours := c.Name == state.CheckName || (c.App.Slug == actionsApp && slices.ContainsFunc(own, func(job state.Job) bool { return job.Name == c.Name }))
		if !inRun && !ours {
			checks = append(checks, rules.Check{
				ID: c.ID, Name: c.Name, Workflow: c.App.Slug, SHA: sha, Conclusion: conclusionOf(c.Status, c.Conclusion), Started: c.StartedAt, URL: c.HTMLURL,
			})
		}
	}
	for _, status := range slices.Backward(h.Statuses) {
		if status.Context != state.CheckName {
			checks = append(checks, rules.Check{
				ID: status.ID, Name: status.Context, SHA: sha, Conclusion: statusConclusion(status.State), Started: status.CreatedAt, URL: status.TargetURL,
			})
		}
	}
	return checks
}

func (h Checks) resultsOfRun(sha string, run github.Run, own ownJobs, jobs []github.Job) []rules.Check {
	var checks []rules.Check
	add := func(check rules.Check) {
		if check.Workflow, check.Event, check.SHA = run.Path, run.Event, sha; !own.has(run.Path, check.Name) {
			checks = append(checks, check)
		}
	}
	byJobs := h.needsJobs(run, own)
	for _, c := range slices.Backward(h.CheckRuns) {
		if c.Suite.ID != run.SuiteID || slices.ContainsFunc(jobs, func(job github.Job) bool { return job.ID == c.ID }) {
			continue
		}
		check := rules.Check{ID: c.ID, Name: c.Name, Conclusion: conclusionOf(c.Status, c.Conclusion), Started: c.StartedAt, URL: c.HTMLURL}
		if !byJobs { // Otherwise it is known to be no job: a step posted it.
			check.RunID, check.Attempt = run.ID, 1
		}
		add(check)
	}
	for _, job := range slices.SortedStableFunc(slices.Values(jobs), func(a, b github.Job) int { return a.Attempt - b.Attempt }) {
		add(rules.Check{
			ID: job.ID, Name: job.Name, RunID: run.ID, Attempt: job.Attempt, URL: fmt.Sprint(run.HTMLURL, "/job/", job.ID),
			Conclusion: conclusionOf(job.Status, job.Conclusion), FailedStep: job.FailedStep(), Started: job.StartedAt,
			PassedOnRerun: hasFailed(job) && passedLater(job, jobs),
		})
	}
	return checks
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

// asCI returns a run as it would be without wiggum's job, and false if nothing else is in it.
func asCI(run github.Run, checks []rules.Check, own ownJobs, thisRun int64) (github.Run, bool) {
	jobs := lists.Keep(checks, func(c rules.Check) bool { return c.RunID == run.ID && (c.Attempt == run.Attempt || run.Attempt == 1) })
	if !own.inWorkflow(run.Path) {
		return run, true
	}
	if len(jobs) == 0 {
		return run, false
	}
	if run.Status != "completed" && run.ID != thisRun || run.Conclusion == string(rules.Cancelled) && slices.ContainsFunc(jobs, isCancelled) {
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

func isCancelled(check rules.Check) bool { return check.Conclusion == rules.Cancelled }
