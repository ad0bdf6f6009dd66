package collect

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// execution is one attempt of one run.
type execution struct {
	run      github.Run
	attempt  int
	red      bool
	finished bool
	ended    time.Time // zero for the run's latest attempt
}

// round is one round of CI on one commit: an execution of each workflow.
type round struct {
	rules.Iteration
	executions []execution
}

func commitOf(iteration rules.Iteration) string {
	sha, _, _ := strings.Cut(iteration.Key, "/")
	return sha
}

// recall numbers a commit's rounds, and prefers what was found out about them before. Rounds whose
// runs are gone stay.
func recall(sha string, rounds []round, known []rules.Iteration) []round {
	for i := range rounds {
		rounds[i].Key = fmt.Sprintf("%s/%d", sha, i+1)
	}
	for i, iteration := range known {
		switch {
		case i >= len(rounds):
			rounds = append(rounds, round{Iteration: iteration})
		case iteration.Examined && !rounds[i].Examined && (iteration.Red || !rounds[i].Red):
			rounds[i].Iteration = iteration
		}
	}
	return rounds
}

// roundCounter tells rounds from runs.
type roundCounter struct {
	options rules.Options
	own     ownJobs
}

// needsJobs reports whether a run's conclusion is not enough: it has earlier attempts, or may be
// red for a job that does not count.
func (rc roundCounter) needsJobs(run github.Run) bool {
	mixed := isRed(run) && (rc.own.inWorkflow(run.Path) || len(rc.options.Checks.Ignore) > 0)
	return !rc.options.Ignores(run.Name) && (run.Attempt > 1 || mixed)
}

func isRed(run github.Run) bool {
	conclusion := conclusionOf(run.Status, run.Conclusion)
	return conclusion.Failed() || conclusion == "startup_failure"
}

// rounds pairs the executions on one commit into rounds: the second attempt of one workflow and
// the second of another are one round.
func (rc roundCounter) rounds(runs []github.Run, jobs map[int64][]github.Job) []round {
	var workflows []string
	byWorkflow := map[string][]execution{}
	for _, run := range runs {
		if rc.options.Ignores(run.Name) {
			continue
		}
		executions := rc.executionsOf(run, jobs[run.ID])
		key := run.Path + " " + run.Event
		workflows, byWorkflow[key] = lists.AppendNew(workflows, key), append(byWorkflow[key], executions...)
	}
	count, cutShort := 0, false
	for _, key := range workflows {
		// A check of the title, say, runs at every edit and is no new round.
		if !slices.ContainsFunc(byWorkflow[key], func(e execution) bool { return e.red }) {
			byWorkflow[key] = lists.Last(byWorkflow[key], 1)
		}
		count = max(count, len(byWorkflow[key]))
		cutShort = cutShort || (len(byWorkflow[key]) == 0 && slices.ContainsFunc(runs, func(run github.Run) bool {
			return run.Path+" "+run.Event == key && run.Conclusion != string(rules.NotRun)
		}))
	}
	// Nor is it one if a red workflow was not run again: its one failure would count twice.
	for _, all := range byWorkflow {
		if len(all) > 0 && all[len(all)-1].red {
			count = min(count, len(all))
		}
	}
	var rounds []round
	for n := range count {
		r := round{Iteration: rules.Iteration{Tree: runs[0].HeadCommit.Tree}}
		for _, key := range workflows {
			if all := lists.Last(byWorkflow[key], count); len(all) > 0 {
				e := all[min(n, len(all)-1)]
				if !e.finished {
					return rounds
				}
				r.executions, r.Red = append(r.executions, e), r.Red || e.red
			}
		}
		// With a workflow cancelled, nothing red does not mean green.
		if r.Red || !cutShort {
			rounds = append(rounds, r)
		}
	}
	return rounds
}

// executionsOf lists a run's attempts, but for those that were cancelled, skipped or never approved.
func (rc roundCounter) executionsOf(run github.Run, jobs []github.Job) []execution {
	conclusion := conclusionOf(run.Status, run.Conclusion)
	latest := execution{run: run, attempt: run.Attempt, finished: conclusion != rules.Unfinished, red: isRed(run)}
	var executions []execution
	if rc.needsJobs(run) {
		for attempt := 1; attempt <= run.Attempt; attempt++ {
			e := execution{run: run, attempt: attempt, finished: true}
			counted := rc.countedJobs(jobs, e)
			for _, job := range counted {
				e.red = e.red || rules.Conclusion(job.Conclusion).Failed()
				e.ended = slices.MaxFunc([]time.Time{e.ended, job.CompletedAt}, time.Time.Compare)
			}
			cancelled := slices.ContainsFunc(counted, func(job github.Job) bool { return job.Conclusion == string(rules.Cancelled) })
			switch {
			case attempt == run.Attempt && len(jobs) > 0 && len(counted) == 0 && latest.finished:
				return executions
			case attempt == run.Attempt:
				latest.red = e.red || (latest.red && len(jobs) == 0)
			case e.red || (len(counted) > 0 && !cancelled):
				executions = append(executions, e)
			}
		}
	}
	if latest.red || !slices.Contains([]rules.Conclusion{rules.Cancelled, rules.NotRun, rules.AwaitingApproval}, conclusion) {
		executions = append(executions, latest)
	}
	return executions
}

// countedJobs returns an execution's jobs, less wiggum's and those that the policy ignores.
func (rc roundCounter) countedJobs(jobs []github.Job, e execution) []github.Job {
	return lists.Keep(jobs, func(job github.Job) bool {
		return job.Attempt == e.attempt && !rc.own.has(e.run.Path, job.Name) && !rc.options.Ignores(job.Name)
	})
}

// withHeadFacts completes the head's last round with what is already known: its reports, and the
// checks that no workflow ran.
func withHeadFacts(rounds []round, facts rules.Facts, options rules.Options) []round {
	ci := facts.CI.Value
	outside := map[string]rules.Conclusion{}
	for _, check := range ci.Checks {
		if check.SHA == facts.HeadSHA && check.RunID == 0 && !options.Ignores(check.Name) {
			outside[check.Workflow+" "+check.Name] = check.Conclusion
		}
	}
	red, unfinished := false, slices.ContainsFunc(ci.Runs, func(run rules.WorkflowRun) bool { return run.Conclusion == rules.Unfinished })
	for _, conclusion := range outside {
		red, unfinished = red || conclusion.Failed(), unfinished || (conclusion == rules.Unfinished && len(ci.Runs) == 0)
	}
	if len(ci.Runs) == 0 && len(outside) > 0 && !unfinished {
		rounds = append(rounds, round{Iteration: rules.Iteration{Tree: facts.TreeSHA}})
	}
	if len(rounds) == 0 || unfinished {
		return rounds
	}
	latest := &rounds[len(rounds)-1]
	latest.Red = latest.Red || red
	if facts.Evidence.Sight == rules.Seen {
		takeEvidence(&latest.Iteration, facts.Evidence.Value)
	}
	return rounds
}

// takeEvidence notes what a round's reports say. A red round that they do not explain stays to be examined.
func takeEvidence(iteration *rules.Iteration, found rules.Evidence) {
	iteration.Passed, iteration.Failed, iteration.Warnings = found.Passed, found.Failed, found.Warnings
	iteration.Failing = nil
	for _, test := range found.FailedTests {
		iteration.Failing = append(iteration.Failing, test.String())
	}
	if found.Failed > 0 {
		iteration.Red, iteration.Error = true, state.Digest(iteration.Failing...)
	}
	iteration.Examined = found.Failed > 0 || !iteration.Red
}
