package collect

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/evidence"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

const (
	// examined is how many of the latest rounds have their reports or logs read, while the head is red.
	examined = 8
	maxLogs  = 3
	logLimit = 64 << 20
)

// readIterations rebuilds the rounds of CI from the runs, and keeps what is remembered of each.
func (co *Collector) readIterations(ctx context.Context, reports *reportReader, runs ciRuns, remembered []rules.Iteration) ([]rules.Iteration, error) {
	facts := reports.pull.Facts
	counter := roundCounter{options: co.policy.Rules, own: runs.own}
	var commits []string
	for _, iteration := range remembered {
		commits = lists.AppendNew(commits, commitOf(iteration))
	}
	// Commits before the last one remembered have had their last round.
	finished := slices.Clone(commits[:max(len(commits)-1, 0)])
	for _, run := range runs.earlier {
		commits = lists.AppendNew(commits, run.HeadSHA)
	}
	commits = append(lists.Keep(commits, func(sha string) bool { return sha != facts.HeadSHA }), facts.HeadSHA)

	perCommit, err := parallel.Each(commits, parallel.Wide, func(sha string) ([]round, error) {
		own := lists.Keep(runs.earlier, func(run github.Run) bool { return run.HeadSHA == sha })
		if sha == facts.HeadSHA {
			own = runs.onHead
		}
		known := lists.Keep(remembered, func(i rules.Iteration) bool { return commitOf(i) == sha })
		unread := slices.ContainsFunc(known, func(i rules.Iteration) bool { return i.Red && !i.Examined })
		if sha != facts.HeadSHA && slices.Contains(finished, sha) && !unread {
			own = nil
		}
		own = withoutReplaced(own)
		jobs, err := co.jobsOf(ctx, own, counter.needsJobs)
		rounds := counter.rounds(own, jobs)
		if sha == facts.HeadSHA {
			rounds = withHeadFacts(rounds, facts, co.policy.Rules)
		}
		return recall(sha, rounds, known), err
	})
	if err != nil {
		return nil, err
	}
	rounds := slices.Concat(perCommit...)
	if n := len(rounds); n > 0 && rounds[n-1].Red && commitOf(rounds[n-1].Iteration) == facts.HeadSHA {
		for i := max(n-examined, 0); i < n; i++ {
			if err := co.examine(ctx, reports, &rounds[i], counter); err != nil {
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

// examine finds out what went wrong in a round: from its reports, or else from its failed jobs' logs.
func (co *Collector) examine(ctx context.Context, reports *reportReader, r *round, counter roundCounter) error {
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
	for _, e := range lists.Keep(r.executions, func(e execution) bool { return e.red }) {
		jobs, err := co.jobsOfRun(ctx, e.run)
		if err != nil {
			return err
		}
		failed = append(failed, lists.Keep(counter.countedJobs(jobs, e), hasFailed)...)
	}
	slices.SortFunc(failed, func(a, b github.Job) int { return strings.Compare(a.Name, b.Name) })
	digests, err := parallel.Each(failed[:min(len(failed), maxLogs)], maxLogs, func(job github.Job) (string, error) { return co.logDigest(ctx, job) })
	if digests = lists.Keep(digests, func(d string) bool { return d != "" }); len(digests) > 0 {
		r.Error = state.Digest(digests...)
	}
	r.Examined, r.Jobs = true, len(failed)
	return err
}

// logDigest is empty for a log that is gone or tells nothing, which then matches no other error.
func (co *Collector) logDigest(ctx context.Context, job github.Job) (string, error) {
	log, err := co.source.Log(ctx, job.ID, logLimit)
	if github.HasStatus(err, http.StatusNotFound, http.StatusGone) || errors.Is(err, github.ErrTooLarge) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer log.Close()
	return evidence.ErrorDigest(log)
}
