package github

import (
	"context"
	"net/http"
	"net/url"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

// MaxRuns is where GitHub stops a filtered list of workflow runs, and its search of a commit's check suites.
const MaxRuns = 1000

// Run is a workflow run at its latest attempt.
type Run struct {
	ID         int64      `json:"id"`
	Name       string     `json:"name"`
	Path       string     `json:"path"`
	WorkflowID int64      `json:"workflow_id"`
	SuiteID    int64      `json:"check_suite_id"`
	Event      string     `json:"event"`
	Status     string     `json:"status"`
	Conclusion string     `json:"conclusion"`
	Attempt    int        `json:"run_attempt"`
	HeadBranch string     `json:"head_branch"`
	HeadSHA    string     `json:"head_sha"`
	HeadRepo   Repository `json:"head_repository"`
	HeadCommit struct {
		Tree string `json:"tree_id"`
	} `json:"head_commit"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Job is one job of one attempt of a run.
type Job struct {
	ID          int64     `json:"id"`
	Name        string    `json:"name"`
	Attempt     int       `json:"run_attempt"`
	Status      string    `json:"status"`
	Conclusion  string    `json:"conclusion"`
	RunnerName  string    `json:"runner_name"`
	StartedAt   time.Time `json:"started_at"`
	CompletedAt time.Time `json:"completed_at"`
	Steps       []struct {
		Name       string `json:"name"`
		Conclusion string `json:"conclusion"`
	} `json:"steps"`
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
	ID      int64  `json:"id"`
	Name    string `json:"name"`
	Size    int64  `json:"size_in_bytes"`
	Expired bool   `json:"expired"`
	Run     struct {
		ID int64 `json:"id"`
	} `json:"workflow_run"`
	CreatedAt time.Time `json:"created_at"`
}

type runPage struct {
	Runs []Run `json:"workflow_runs"`
}

func (r *Repo) runs(ctx context.Context, query url.Values, event string) ([]Run, error) {
	if event != "" {
		query.Set("event", event)
	}
	return listIn(ctx, r.Client, r.path("actions", "runs"), query, func(p runPage) []Run { return p.Runs })
}

// RunsOnCommit returns up to MaxRuns runs on a commit, newest first; with an event, only those that it started.
func (r *Repo) RunsOnCommit(ctx context.Context, sha, event string) ([]Run, error) {
	return r.runs(ctx, url.Values{"head_sha": {sha}}, event)
}

// RunsOnBranch returns up to MaxRuns runs since a moment on branches of one name, forks' included,
// newest first; with an event, only those that it started.
func (r *Repo) RunsOnBranch(ctx context.Context, branch, event string, since time.Time) ([]Run, error) {
	return r.runs(ctx, url.Values{"branch": {branch}, "created": {">=" + timestamp(since)}}, event)
}

// LatestRuns returns up to a hundred of a branch's runs that one event started, newest first.
func (r *Repo) LatestRuns(ctx context.Context, branch, event string) ([]Run, error) {
	page, err := get[runPage](ctx, r.Client, r.path("actions", "runs"), paged(url.Values{"branch": {branch}, "event": {event}}, 1))
	return page.Runs, err
}

// Jobs returns the jobs of every attempt of a run.
func (r *Repo) Jobs(ctx context.Context, run int64) ([]Job, error) {
	type page struct {
		Jobs []Job `json:"jobs"`
	}
	return listIn(ctx, r.Client, r.path("actions", "runs", itoa(run), "jobs"), url.Values{"filter": {"all"}}, func(p page) []Job { return p.Jobs })
}

type artifactPage struct {
	Artifacts []Artifact `json:"artifacts"`
}

// Artifacts returns what every attempt of a run uploaded.
func (r *Repo) Artifacts(ctx context.Context, run int64) ([]Artifact, error) {
	return listIn(ctx, r.Client, r.path("actions", "runs", itoa(run), "artifacts"), nil, func(p artifactPage) []Artifact { return p.Artifacts })
}

// RecentArtifacts is every artifact of a repository that was made after Since.
type RecentArtifacts struct {
	Artifacts []Artifact
	Since     time.Time
}

// LatestArtifacts returns as many of the repository's newest artifacts as one request can.
func (r *Repo) LatestArtifacts(ctx context.Context) (RecentArtifacts, error) {
	page, err := get[artifactPage](ctx, r.Client, r.path("actions", "artifacts"), paged(nil, 1))
	recent := RecentArtifacts{Artifacts: page.Artifacts}
	if len(page.Artifacts) == pageSize {
		recent.Since = page.Artifacts[pageSize-1].CreatedAt
	}
	return recent, err
}

// Dispatch starts a workflow on a branch. GitHub answers 422 if it has no workflow_dispatch trigger.
func (r *Repo) Dispatch(ctx context.Context, workflow int64, branch string) error {
	request := gogithub.CreateWorkflowDispatchEventRequest{Ref: branch}
	_, err := send[nothing](ctx, r.Client, http.MethodPost, r.path("actions", "workflows", itoa(workflow), "dispatches"), request)
	return err
}
