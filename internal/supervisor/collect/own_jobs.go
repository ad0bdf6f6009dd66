package collect

import (
	"context"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/read/workflow"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// ownJobs tells wiggum's jobs from CI's. A workflow may hold both, so jobs are dropped one by one.
type ownJobs []state.Job

// namedForWiggum goes by the path alone, so `policy` holds every change to such a file for a person.
func namedForWiggum(path string) bool { return workflow.IsOwnPath(path) }

func (own ownJobs) knownIn(workflow string) bool {
	return slices.ContainsFunc(own, func(job state.Job) bool { return job.Workflow == workflow })
}

func (own ownJobs) inWorkflow(workflow string) bool {
	return own.knownIn(workflow) || namedForWiggum(workflow)
}

func (own ownJobs) has(workflow, name string) bool {
	return name == state.CheckName || slices.Contains(own, state.Job{Workflow: workflow, Name: name}) || (namedForWiggum(workflow) && !own.knownIn(workflow))
}

// jobsNamedWiggum finds wiggum's job in a workflow that it has not yet run in.
func (h Checks) jobsNamedWiggum() []state.Job {
	var jobs []state.Job
	for _, run := range h.Runs {
		named := func(c github.CheckRun) bool { return c.Suite.ID == run.SuiteID && c.Name == state.CheckName }
		if slices.ContainsFunc(h.CheckRuns, named) {
			jobs = lists.AppendNew(jobs, state.Job{Workflow: run.Path, Name: state.CheckName})
		}
	}
	return jobs
}

// findSelf returns the job that this process runs in, by the name that its check has. The runner
// tells only the job's id, which a `name:` hides.
func (co *Collector) findSelf(ctx context.Context, head Checks, known ownJobs) ([]state.Job, error) {
	self := co.self.Job
	if self.RunID == 0 {
		return nil, nil
	}
	i := slices.IndexFunc(head.Runs, func(run github.Run) bool { return run.ID == self.RunID })
	shown := i >= 0 && slices.ContainsFunc(head.CheckRuns, func(c github.CheckRun) bool {
		return c.Suite.ID == head.Runs[i].SuiteID && c.Name == self.Name
	})
	if shown {
		return []state.Job{{Workflow: head.Runs[i].Path, Name: self.Name}}, nil
	}
	if i < 0 && known.inWorkflow(self.Workflow) {
		return nil, nil
	}
	jobs, err := co.source.Jobs(ctx, self.RunID)
	if github.IsNotFound(err) { // A local runner's run is not on GitHub.
		err = nil
	}
	running := lists.Keep(jobs, func(job github.Job) bool { return job.Status == "in_progress" })
	if len(running) > 1 {
		running = lists.Keep(running, func(job github.Job) bool {
			return job.Name == self.Name || (job.RunnerName != "" && job.RunnerName == self.Runner)
		})
	}
	if len(running) != 1 {
		return []state.Job{{Workflow: self.Workflow, Name: self.Name}}, err
	}
	return []state.Job{{Workflow: self.Workflow, Name: running[0].Name}}, err
}
