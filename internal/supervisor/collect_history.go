package supervisor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/evidence"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

const (
	// examined is how many of the latest rounds have their reports or logs read, while the head is red.
	examined = 8
	maxLogs  = 3
	logLimit = 64 << 20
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

// readIterations rebuilds the rounds of CI from the runs, and keeps what is remembered of each.
func (d *draft) readIterations(ctx context.Context, reports *reportReader, runs ciRuns, remembered []rules.Iteration) ([]rules.Iteration, error) {
	facts := reports.dossier.facts
	var commits []string
	for _, iteration := range remembered {
		commits = appendNew(commits, commitOf(iteration))
	}
	// Commits before the last one remembered have had their last round.
	finished := slices.Clone(commits[:max(len(commits)-1, 0)])
	for _, run := range runs.earlier {
		commits = appendNew(commits, run.HeadSHA)
	}
	commits = append(keep(commits, func(sha string) bool { return sha != facts.HeadSHA }), facts.HeadSHA)

	perCommit, err := each(commits, wide, func(sha string) ([]round, error) {
		own := keep(runs.earlier, func(run github.Run) bool { return run.HeadSHA == sha })
		if sha == facts.HeadSHA {
			own = runs.onHead
		}
		known := keep(remembered, func(i rules.Iteration) bool { return commitOf(i) == sha })
		unread := slices.ContainsFunc(known, func(i rules.Iteration) bool { return i.Red && !i.Examined })
		if sha != facts.HeadSHA && slices.Contains(finished, sha) && !unread {
			own = nil
		}
		rounds, err := d.roundsOn(ctx, own, runs.own)
		if sha == facts.HeadSHA {
			rounds = withHeadFacts(rounds, facts, d.policy.Policy.Rules)
		}
		return recall(sha, rounds, known), err
	})
	if err != nil {
		return nil, err
	}
	rounds := slices.Concat(perCommit...)
	if n := len(rounds); n > 0 && rounds[n-1].Red && commitOf(rounds[n-1].Iteration) == facts.HeadSHA {
		for i := max(n-examined, 0); i < n; i++ {
			if err := d.examine(ctx, reports, &rounds[i], runs.own); err != nil {
				return nil, err
			}
		}
	}
	var iterations []rules.Iteration
	for _, round := range rounds {
		iterations = append(iterations, round.Iteration)
	}
	return iterations, nil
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

// roundsOn pairs the executions on one commit into rounds: the second attempt of one workflow and
// the second of another are one round.
func (p *pass) roundsOn(ctx context.Context, runs []github.Run, own ownJobs) ([]round, error) {
	var workflows []string
	byWorkflow := map[string][]execution{}
	for _, run := range runs {
		if p.policy.Policy.Rules.Ignores(run.Name) {
			continue
		}
		executions, err := p.executionsOf(ctx, run, own)
		if err != nil {
			return nil, err
		}
		key := run.Path + " " + run.Event
		workflows, byWorkflow[key] = appendNew(workflows, key), append(byWorkflow[key], executions...)
	}
	count, cutShort := 0, false
	for _, key := range workflows {
		// A check of the title, say, runs at every edit and is no new round.
		if !slices.ContainsFunc(byWorkflow[key], func(e execution) bool { return e.red }) {
			byWorkflow[key] = last(byWorkflow[key], 1)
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
			if all := last(byWorkflow[key], count); len(all) > 0 {
				e := all[min(n, len(all)-1)]
				if !e.finished {
					return rounds, nil
				}
				r.executions, r.Red = append(r.executions, e), r.Red || e.red
			}
		}
		// With a workflow cancelled, nothing red does not mean green.
		if r.Red || !cutShort {
			rounds = append(rounds, r)
		}
	}
	return rounds, nil
}

// executionsOf lists a run's attempts, but for those that were cancelled, skipped or never approved.
func (p *pass) executionsOf(ctx context.Context, run github.Run, own ownJobs) ([]execution, error) {
	conclusion := conclusionOf(run.Status, run.Conclusion)
	latest := execution{run: run, attempt: run.Attempt, finished: conclusion != rules.Unfinished}
	latest.red = conclusion.Failed() || conclusion == "startup_failure"
	mixed := latest.red && (own.inWorkflow(run.Path) || len(p.policy.Policy.Rules.Checks.Ignore) > 0)
	var executions []execution
	if run.Attempt > 1 || mixed {
		jobs, err := p.jobsOf(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		for attempt := 1; attempt <= run.Attempt; attempt++ {
			e := execution{run: run, attempt: attempt, finished: true}
			counted := p.countedJobs(jobs, e, own)
			for _, job := range counted {
				e.red = e.red || rules.Conclusion(job.Conclusion).Failed()
				e.ended = slices.MaxFunc([]time.Time{e.ended, job.CompletedAt}, time.Time.Compare)
			}
			cancelled := slices.ContainsFunc(counted, func(job github.Job) bool { return job.Conclusion == string(rules.Cancelled) })
			switch {
			case attempt == run.Attempt && len(jobs) > 0 && len(counted) == 0 && latest.finished:
				return executions, nil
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
	return executions, nil
}

// countedJobs returns an execution's jobs, less wiggum's and those that the policy ignores.
func (p *pass) countedJobs(jobs []github.Job, e execution, own ownJobs) []github.Job {
	return keep(jobs, func(job github.Job) bool {
		return job.Attempt == e.attempt && !own.has(e.run.Path, job.Name) && !p.policy.Policy.Rules.Ignores(job.Name)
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
		iteration.Red, iteration.Error = true, digest(iteration.Failing...)
	}
	iteration.Examined = found.Failed > 0 || !iteration.Red
}

// examine finds out what went wrong in a round: from its reports, or else from its failed jobs' logs.
func (p *pass) examine(ctx context.Context, reports *reportReader, r *round, own ownJobs) error {
	if r.Examined || len(r.executions) == 0 {
		return nil
	}
	var artifacts []github.Artifact
	for _, e := range r.executions {
		newest, err := reports.newest(ctx, []github.Run{e.run}, e.ended)
		if err != nil {
			return err
		}
		artifacts = append(artifacts, newest...)
	}
	found, err := reports.tally(ctx, artifacts, "")
	if _, unreadable := errors.AsType[*unreadableReport](err); err != nil && !unreadable {
		return err
	}
	// Lines were added to another diff then, so its warnings cannot be counted now.
	found.Warnings = r.Warnings
	if takeEvidence(&r.Iteration, found); r.Examined {
		return nil
	}
	var failed []github.Job
	for _, e := range keep(r.executions, func(e execution) bool { return e.red }) {
		jobs, err := p.jobsOf(ctx, e.run.ID)
		if err != nil {
			return err
		}
		failed = append(failed, keep(p.countedJobs(jobs, e, own), func(job github.Job) bool { return rules.Conclusion(job.Conclusion).Failed() })...)
	}
	slices.SortFunc(failed, func(a, b github.Job) int { return strings.Compare(a.Name, b.Name) })
	digests, err := each(failed[:min(len(failed), maxLogs)], maxLogs, func(job github.Job) (string, error) { return p.logDigest(ctx, job) })
	if digests = keep(digests, func(d string) bool { return d != "" }); len(digests) > 0 {
		r.Error = digest(digests...)
	}
	r.Examined, r.Jobs = true, len(failed)
	return err
}

// logDigest is empty for a log that is gone or tells nothing, which then matches no other error.
func (p *pass) logDigest(ctx context.Context, job github.Job) (string, error) {
	log, err := p.repo.DownloadLog(ctx, job.ID, logLimit)
	if github.HasStatus(err, http.StatusNotFound, http.StatusGone) || errors.Is(err, github.ErrTooLarge) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer log.Close()
	return evidence.ErrorDigest(log)
}
