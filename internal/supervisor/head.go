package supervisor

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

// actionsApp is the app that workflow jobs are check runs of.
const actionsApp = "github-actions"

// headChecks is what GitHub shows of CI on one commit, newest first, wiggum's own part included.
type headChecks struct {
	runs      []github.Run
	checkRuns []github.CheckRun
	statuses  []github.Status
}

func (s *Supervisor) readHead(ctx context.Context, sha string) (head headChecks, err error) {
	err = together(
		func() (err error) { head.runs, err = s.repo.RunsOnCommit(ctx, sha, ""); return err },
		func() (err error) { head.checkRuns, err = s.repo.CheckRuns(ctx, sha, ""); return err },
		func() (err error) { head.statuses, err = s.repo.Statuses(ctx, sha); return err },
	)
	return head, err
}

// checkRunsDigest changes when a check run does, other than one of wiggum's.
func (h headChecks) checkRunsDigest(own []Job) string {
	var parts []string
	for _, run := range h.checkRuns {
		if run.Name != checkName && !slices.ContainsFunc(own, func(job Job) bool { return job.Name == run.Name }) {
			parts = append(parts, fmt.Sprint(run.ID, " ", conclusionOf(run.Status, run.Conclusion)))
		}
	}
	slices.Sort(parts)
	return digest(parts...)
}

func (h headChecks) statusesDigest() string {
	var parts []string
	for _, status := range h.statuses {
		if status.Context != checkName {
			parts = append(parts, fmt.Sprint(status.ID))
		}
	}
	return digest(parts...)
}

// digest changes when anything does that a verdict rests on.
func (h headChecks) digest(own ownJobs) string {
	parts := []string{h.checkRunsDigest(own), h.statusesDigest()}
	for _, run := range h.runs {
		if !own.inWorkflow(run.Path) {
			parts = append(parts, fmt.Sprint(run.ID, " ", run.Attempt, " ", conclusionOf(run.Status, run.Conclusion)))
		}
	}
	return digest(parts...)
}

func conclusionOf(status, conclusion string) rules.Conclusion {
	if status != "completed" {
		return rules.Unfinished
	}
	return rules.Conclusion(conclusion)
}

func statusConclusion(state string) rules.Conclusion {
	switch state {
	case "pending":
		return rules.Unfinished
	case "success":
		return rules.Success
	}
	return rules.Failure
}

// ownJobs tells wiggum's jobs from CI's. A workflow may hold both, so jobs are dropped one by one.
type ownJobs []Job

// namedForWiggum reports whether a workflow has the name that `wiggum init` gives it.
func namedForWiggum(workflow string) bool {
	return strings.TrimSuffix(path.Base(workflow), path.Ext(workflow)) == checkName
}

func (own ownJobs) knownIn(workflow string) bool {
	return slices.ContainsFunc(own, func(job Job) bool { return job.Workflow == workflow })
}

func (own ownJobs) inWorkflow(workflow string) bool {
	return own.knownIn(workflow) || namedForWiggum(workflow)
}

func (own ownJobs) has(workflow, name string) bool {
	return name == checkName || slices.Contains(own, Job{Workflow: workflow, Name: name}) || (namedForWiggum(workflow) && !own.knownIn(workflow))
}

// jobsNamedWiggum finds wiggum's job in a workflow that it has not yet run in.
func (h headChecks) jobsNamedWiggum() []Job {
	var jobs []Job
	for _, run := range h.runs {
		named := func(c github.CheckRun) bool { return c.Suite.ID == run.SuiteID && c.Name == checkName }
		if slices.ContainsFunc(h.checkRuns, named) {
			jobs = appendNew(jobs, Job{Workflow: run.Path, Name: checkName})
		}
	}
	return jobs
}

// findSelf returns the job that this process runs in, by the name that its check has. The runner
// tells only the job's id, which a `name:` hides.
func (p *pass) findSelf(ctx context.Context, head headChecks, known ownJobs) ([]Job, error) {
	self := p.options.Job
	if self.RunID == 0 {
		return nil, nil
	}
	i := slices.IndexFunc(head.runs, func(run github.Run) bool { return run.ID == self.RunID })
	shown := i >= 0 && slices.ContainsFunc(head.checkRuns, func(c github.CheckRun) bool {
		return c.Suite.ID == head.runs[i].SuiteID && c.Name == self.Name
	})
	if shown {
		return []Job{{Workflow: head.runs[i].Path, Name: self.Name}}, nil
	}
	if i < 0 && known.inWorkflow(self.Workflow) {
		return nil, nil
	}
	jobs, err := p.jobsOf(ctx, self.RunID)
	if github.IsNotFound(err) { // A local runner's run is not on GitHub.
		err = nil
	}
	running := keep(jobs, func(job github.Job) bool { return job.Status == "in_progress" })
	if len(running) > 1 {
		running = keep(running, func(job github.Job) bool {
			return job.Name == self.Name || (job.RunnerName != "" && job.RunnerName == self.Runner)
		})
	}
	if len(running) != 1 {
		return []Job{{Workflow: self.Workflow, Name: self.Name}}, err
	}
	return []Job{{Workflow: self.Workflow, Name: running[0].Name}}, err
}
