package sandbox

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"
)

// Job describes a job of a workflow run.
type Job struct {
	Name       string
	Conclusion string // "" while it runs
	Steps      []Step // by default a set-up that passes, and "Run NAME", which ends as the job does
	Log        string
	LogLost    bool // its runner died, so storage answers 404 for its log
}

// Step is one step of a job.
type Step struct{ Name, Conclusion string }

// Pass is a job that passed.
func Pass(name string) Job { return Job{Name: name, Conclusion: "success"} }

// Fail is a job that failed in its own step.
func Fail(name string) Job { return Job{Name: name, Conclusion: "failure"} }

// Running is a job that has not finished.
func Running(name string) Job { return Job{Name: name} }

// RunSpec describes a new workflow run.
type RunSpec struct {
	Workflow string // its name; "CI" by default
	Path     string // of its file; by default from its name
	Event    string // by default pull_request for a pull request, and otherwise push
	Jobs     []Job  // with none, and no Conclusion, the run is queued
	// Conclusion ends the first attempt regardless of jobs, as action_required and startup_failure do.
	Conclusion string
}

// Paths of the workflows that GitHub runs by itself, which have no file.
const (
	CopilotAgent  = "dynamic/copilot-swe-agent/copilot"
	CopilotReview = "dynamic/copilot-pull-request-reviewer/copilot-pull-request-reviewer"
	CodeQL        = "dynamic/github-code-scanning/codeql"
)

// Dynamic describes a run of a workflow that GitHub runs by itself.
func Dynamic(workflow string, jobs ...Job) RunSpec {
	return RunSpec{Workflow: path.Base(workflow), Path: workflow, Event: "dynamic", Jobs: jobs}
}

// Run is a workflow run.
type Run struct {
	ID int64

	repo, source  *Repo
	workflow      *workflow
	number        int
	suite         int64
	head          *commit
	branch, event string
	attempts      []*attempt
}

type attempt struct {
	jobs             []*CheckRun
	conclusion       string // overrides that of the jobs
	started, updated time.Time
}

// Run runs the workflow "CI" on the pull request's head.
func (p *Pull) Run(jobs ...Job) *Run { return p.RunWorkflow(RunSpec{Jobs: jobs}) }

// RunWorkflow runs any workflow on the pull request's head.
func (p *Pull) RunWorkflow(spec RunSpec) *Run {
	defer p.repo.hub.lock()()
	spec.Event = cmp.Or(spec.Event, "pull_request")
	return p.repo.startRun(p.source, p.Branch, p.head, spec)
}

// Run runs the workflow "CI" on the tip of a branch.
func (r *Repo) Run(branch string, jobs ...Job) *Run {
	return r.RunWorkflow(branch, RunSpec{Jobs: jobs})
}

// RunWorkflow runs any workflow on the tip of a branch.
func (r *Repo) RunWorkflow(branch string, spec RunSpec) *Run {
	defer r.hub.lock()()
	return r.startRun(r, branch, r.mustResolve("heads/"+branch), spec)
}

// Runs lists the workflow runs, oldest first.
func (r *Repo) Runs() []*Run {
	defer r.hub.lock()()
	return slices.Clone(r.runs)
}

func (r *Repo) startRun(source *Repo, branch string, head *commit, spec RunSpec) *Run {
	name := cmp.Or(spec.Workflow, "CI")
	w := r.workflow(name, cmp.Or(spec.Path, workflowFolder+strings.ToLower(strings.ReplaceAll(name, " ", "-"))+".yml"))
	w.runs++
	run := &Run{
		ID: r.hub.nextID(), repo: r, source: source, workflow: w, number: w.runs, suite: r.hub.nextID(),
		head: head, branch: branch, event: cmp.Or(spec.Event, "push"),
	}
	r.runs = append(r.runs, run)
	run.attempts = []*attempt{{conclusion: spec.Conclusion, started: r.hub.stamp()}}
	run.setJobs(spec.Jobs)
	return run
}

func (r *Run) current() *attempt { return r.attempts[len(r.attempts)-1] }

// Finish replaces the latest attempt's jobs of the same names, and adds the others.
func (r *Run) Finish(jobs ...Job) {
	defer r.repo.hub.lock()()
	r.setJobs(jobs)
}

// Rerun starts another attempt with these jobs. The others reappear in it, with their old times.
func (r *Run) Rerun(jobs ...Job) {
	defer r.repo.hub.lock()()
	previous := r.current()
	r.attempts = append(r.attempts, &attempt{started: r.repo.hub.stamp()})
	for _, old := range previous.jobs {
		if !slices.ContainsFunc(jobs, func(j Job) bool { return j.Name == old.job.Name }) {
			kept := r.setJob(old.job)
			kept.started, kept.completed = old.started, old.completed
		}
	}
	r.setJobs(jobs)
}

func (r *Run) setJobs(jobs []Job) {
	r.current().updated = r.repo.hub.stamp()
	for _, job := range jobs {
		r.setJob(job)
	}
}

func (r *Run) setJob(job Job) *CheckRun {
	a := r.current()
	check := find(a.jobs, func(c *CheckRun) bool { return c.job.Name == job.Name })
	if check == nil {
		check = r.repo.addCheck(r.head, r.repo.hub.actions, r.suite, Check{Name: job.Name})
		check.run, check.attempt = r, len(r.attempts)
		a.jobs = append(a.jobs, check)
	}
	check.job = job
	check.conclude(job.Conclusion)
	return check
}

// Delete removes the run with its jobs and artifacts, as any writer can.
func (r *Run) Delete() {
	repo := r.repo
	defer repo.hub.lock()()
	for _, job := range r.allJobs() {
		delete(repo.checksByID, job.ID)
	}
	repo.runs = slices.DeleteFunc(repo.runs, func(other *Run) bool { return other == r })
	repo.checks[r.head] = slices.DeleteFunc(repo.checks[r.head], func(c *CheckRun) bool { return c.run == r })
	repo.artifacts = slices.DeleteFunc(repo.artifacts, func(a *Artifact) bool { return a.run == r })
}

func (r *Run) allJobs() []*CheckRun {
	return slices.Concat(each(r.attempts, func(a *attempt) []*CheckRun { return a.jobs })...)
}

func (a *attempt) outcome() (status, conclusion string) {
	if a.conclusion == "" && len(a.jobs) == 0 {
		return "queued", ""
	}
	return overall(a.jobs, a.conclusion)
}

// overall is how a set of checks stands, unless a conclusion is forced on it.
func overall(checks []*CheckRun, forced string) (status, conclusion string) {
	has := func(conclusion string) bool {
		return slices.ContainsFunc(checks, func(c *CheckRun) bool { return c.state.Conclusion == conclusion })
	}
	if forced != "" {
		return "completed", forced
	}
	if has("") {
		return "in_progress", ""
	}
	for _, worst := range []string{"failure", "timed_out", "action_required", "cancelled", "success", "neutral"} {
		if has(worst) {
			return "completed", worst
		}
	}
	return "completed", "skipped"
}
