package supervisor

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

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

// ThisJob returns the workflow job that the process runs in, if it runs in one of that repository.
func ThisJob(repo string) (Job, error) {
	run, home := os.Getenv("GITHUB_RUN_ID"), os.Getenv("GITHUB_REPOSITORY")
	if run == "" || !strings.EqualFold(home, repo) {
		return Job{}, nil
	}
	id, err := strconv.ParseInt(run, 10, 64)
	if err != nil {
		return Job{}, fmt.Errorf("GITHUB_RUN_ID is %s, which is not a run's number", rules.Code(run))
	}
	workflow, _, _ := strings.Cut(strings.TrimPrefix(os.Getenv("GITHUB_WORKFLOW_REF"), home+"/"), "@refs/")
	return Job{RunID: id, Workflow: workflow, Name: os.Getenv("GITHUB_JOB"), Runner: os.Getenv("RUNNER_NAME")}, nil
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
