package github

import (
	"context"
	"slices"
	"time"

	gh "github.com/google/go-github/v88/github"
)

// MaxRuns is where GitHub stops a filtered list of workflow runs, and its search of a commit's check suites.
const MaxRuns = 1000

// Run is a workflow run at its latest attempt.
type Run struct {
	ID         int64
	Name       string
	Path       string
	WorkflowID int64
	SuiteID    int64
	Event      string
	Status     string
	Conclusion string
	Attempt    int
	HeadBranch string
	HeadSHA    string
	HeadRepo   Repository
	HeadCommit struct{ Tree string }
	CreatedAt  time.Time
	UpdatedAt  time.Time
	HTMLURL    string
}

func runFrom(r *gh.WorkflowRun) Run {
	run := Run{
		ID: r.GetID(), Name: r.GetName(), Path: r.GetPath(), WorkflowID: r.GetWorkflowID(), SuiteID: r.GetCheckSuiteID(),
		Event: r.GetEvent(), Status: r.GetStatus(), Conclusion: r.GetConclusion(), Attempt: r.GetRunAttempt(),
		HeadBranch: r.GetHeadBranch(), HeadSHA: r.GetHeadSHA(), HeadRepo: repositoryFrom(r.GetHeadRepository()),
		CreatedAt: r.GetCreatedAt().Time, UpdatedAt: r.GetUpdatedAt().Time, HTMLURL: r.GetHTMLURL(),
	}
	run.HeadCommit.Tree = r.GetHeadCommit().GetTreeID()
	return run
}

// Job is one job of one attempt of a run.
type Job struct {
	ID          int64
	Name        string
	Attempt     int
	Status      string
	Conclusion  string
	RunnerName  string
	StartedAt   time.Time
	CompletedAt time.Time
	Steps       []Step
}

// Step is one step of a job.
type Step struct{ Name, Conclusion string }

func jobFrom(j *gh.WorkflowJob) Job {
	return Job{
		ID: j.GetID(), Name: j.GetName(), Attempt: int(j.GetRunAttempt()), Status: j.GetStatus(), Conclusion: j.GetConclusion(),
		RunnerName: j.GetRunnerName(), StartedAt: j.GetStartedAt().Time, CompletedAt: j.GetCompletedAt().Time,
		Steps: each(j.GetSteps(), func(s *gh.TaskStep) Step { return Step{s.GetName(), s.GetConclusion()} }),
	}
}

// FailedStep returns the name of the job's first step that failed, if one did.
func (j Job) FailedStep() string {
	for _, step := range j.Steps {
		if step.Conclusion == "failure" || step.Conclusion == "timed_out" {
			return step.Name
		}
	}
	return ""
}

// Artifact is something that a run uploaded. Names may repeat across its attempts.
type Artifact struct {
	ID        int64
	Name      string
	Size      int64
	Expired   bool
	Run       struct{ ID int64 }
	CreatedAt time.Time
}

func artifactFrom(a *gh.Artifact) Artifact {
	artifact := Artifact{ID: a.GetID(), Name: a.GetName(), Size: a.GetSizeInBytes(), Expired: a.GetExpired(), CreatedAt: a.GetCreatedAt().Time}
	artifact.Run.ID = a.GetWorkflowRun().GetID()
	return artifact
}

func (r *Repo) runs(ctx context.Context, filter gh.ListWorkflowRunsOptions) ([]Run, error) {
	return list(ctx, runFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.WorkflowRun, *gh.Response, error) {
		filter := filter // Pages are read concurrently.
		filter.ListOptions = page
		found, response, err := r.api().Actions.ListRepositoryWorkflowRuns(ctx, r.owner, r.name, &filter)
		return found.GetWorkflowRuns(), response, err
	})
}

// RunsOnCommit returns up to MaxRuns runs on a commit, newest first; with an event, only those that it started.
func (r *Repo) RunsOnCommit(ctx context.Context, sha, event string) ([]Run, error) {
	return r.runs(ctx, gh.ListWorkflowRunsOptions{HeadSHA: sha, Event: event})
}

// RunsOnBranch returns up to MaxRuns runs since a moment on branches of one name, forks' included,
// newest first; with an event, only those that it started.
func (r *Repo) RunsOnBranch(ctx context.Context, branch, event string, since time.Time) ([]Run, error) {
	return r.runs(ctx, gh.ListWorkflowRunsOptions{Branch: branch, Event: event, Created: ">=" + since.UTC().Format(time.RFC3339)})
}

// RunsOfSuite returns the run of a check suite, if it has one, however many have come after it.
func (r *Repo) RunsOfSuite(ctx context.Context, suite int64) ([]Run, error) {
	return r.runs(ctx, gh.ListWorkflowRunsOptions{CheckSuiteID: suite})
}

// LatestRuns returns up to a hundred of a branch's runs that one event started, newest first.
func (r *Repo) LatestRuns(ctx context.Context, branch, event string) ([]Run, error) {
	filter := &gh.ListWorkflowRunsOptions{Branch: branch, Event: event, ListOptions: firstPage}
	found, err := answer(r.api().Actions.ListRepositoryWorkflowRuns(ctx, r.owner, r.name, filter))
	return each(found.GetWorkflowRuns(), runFrom), err
}

// Attempt returns a run as it was at one attempt.
func (r *Repo) Attempt(ctx context.Context, run int64, number int) (Run, error) {
	found, err := answer(r.api().Actions.GetWorkflowRunAttempt(ctx, r.owner, r.name, run, number, nil))
	return runFrom(found), err
}

// Jobs returns the jobs of every attempt of a run.
func (r *Repo) Jobs(ctx context.Context, run int64) ([]Job, error) {
	return list(ctx, jobFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.WorkflowJob, *gh.Response, error) {
		found, response, err := r.api().Actions.ListWorkflowJobs(ctx, r.owner, r.name, run, &gh.ListWorkflowJobsOptions{Filter: "all", ListOptions: page})
		return found.GetJobs(), response, err
	})
}

// Artifacts returns what every attempt of a run uploaded.
func (r *Repo) Artifacts(ctx context.Context, run int64) ([]Artifact, error) {
	return list(ctx, artifactFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.Artifact, *gh.Response, error) {
		found, response, err := r.api().Actions.ListWorkflowRunArtifacts(ctx, r.owner, r.name, run, &page)
		return found.GetArtifacts(), response, err
	})
}

// RecentArtifacts is what a repository lists of the artifacts made after Since. That list can lag.
type RecentArtifacts struct {
	Artifacts []Artifact
	Since     time.Time
}

// Of returns the wanted artifacts of a run that the list covers. None proves nothing: ask Repo.Artifacts then.
func (a RecentArtifacts) Of(run Run, wanted func(Artifact) bool) []Artifact {
	return slices.DeleteFunc(slices.Clone(a.Artifacts), func(artifact Artifact) bool {
		return artifact.Run.ID != run.ID || !run.CreatedAt.After(a.Since) || !wanted(artifact)
	})
}

// LatestArtifacts returns as many of the repository's newest artifacts as one request can.
func (r *Repo) LatestArtifacts(ctx context.Context) (RecentArtifacts, error) {
	found, err := answer(r.api().Actions.ListArtifacts(ctx, r.owner, r.name, &gh.ListArtifactsOptions{ListOptions: firstPage}))
	recent := RecentArtifacts{Artifacts: each(found.GetArtifacts(), artifactFrom)}
	if len(recent.Artifacts) == pageSize {
		recent.Since = recent.Artifacts[pageSize-1].CreatedAt
		// GitHub promises no order, and a page that is not the newest covers no run.
		if !slices.IsSortedFunc(recent.Artifacts, func(a, b Artifact) int { return b.CreatedAt.Compare(a.CreatedAt) }) {
			recent.Since = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
		}
	}
	return recent, err
}
