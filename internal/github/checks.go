package github

import (
	"context"
	"net/http"
	"net/url"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

// MaxAnnotations is the most annotations that one request may carry.
const MaxAnnotations = 50

// CheckRun is a check on a commit. A workflow's job is one too, with the job's id.
type CheckRun struct {
	ID          int64     `json:"id"`
	Name        string    `json:"name"`
	Status      string    `json:"status"`
	Conclusion  string    `json:"conclusion"`
	ExternalID  string    `json:"external_id"`
	StartedAt   time.Time `json:"started_at"`
	CompletedAt time.Time `json:"completed_at"`
	Suite       struct {
		ID int64 `json:"id"`
	} `json:"check_suite"`
	App struct {
		ID   int64  `json:"id"`
		Slug string `json:"slug"`
	} `json:"app"`
}

// Status is one entry in the history of a commit's statuses.
type Status struct {
	ID          int64     `json:"id"`
	Context     string    `json:"context"`
	State       string    `json:"state"`
	Description string    `json:"description"`
	Creator     User      `json:"creator"`
	CreatedAt   time.Time `json:"created_at"`
}

// CheckRuns returns every attempt of every check run on a commit; with a name, only of that one.
func (r *Repo) CheckRuns(ctx context.Context, sha, name string) ([]CheckRun, error) {
	type page struct {
		CheckRuns []CheckRun `json:"check_runs"`
	}
	query := url.Values{"filter": {"all"}}
	if name != "" {
		query.Set("check_name", name)
	}
	return listIn(ctx, r.Client, r.path("commits", sha, "check-runs"), query, func(p page) []CheckRun { return p.CheckRuns })
}

// Statuses returns the history of a commit's statuses, newest first.
func (r *Repo) Statuses(ctx context.Context, sha string) ([]Status, error) {
	return list[Status](ctx, r.Client, r.path("commits", sha, "statuses"), nil)
}

// CreateStatus posts a commit status.
func (r *Repo) CreateStatus(ctx context.Context, sha string, status Status, targetURL string) (Status, error) {
	request := gogithub.RepoStatus{Context: &status.Context, State: &status.State, Description: &status.Description}
	if targetURL != "" {
		request.TargetURL = &targetURL
	}
	return send[Status](ctx, r.Client, http.MethodPost, r.path("statuses", sha), request)
}

// CheckReport is what an app says in a check run.
type CheckReport struct {
	Name       string        `json:"name"`
	HeadSHA    string        `json:"head_sha,omitempty"`
	Status     string        `json:"status"`
	Conclusion string        `json:"conclusion,omitempty"`
	ExternalID string        `json:"external_id"`
	Output     CheckOutput   `json:"output"`
	Buttons    []CheckButton `json:"actions,omitempty"`
}

// CheckOutput is the page of a check run.
type CheckOutput struct {
	Title       string       `json:"title"`
	Summary     string       `json:"summary"`
	Annotations []Annotation `json:"annotations,omitempty"`
}

// Annotation is a remark on a line of a file.
type Annotation struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Level     string `json:"annotation_level"`
	Title     string `json:"title"`
	Message   string `json:"message"`
}

// CheckButton is a button on a check run, which sends its identifier in an event.
type CheckButton struct {
	Label       string `json:"label"`
	Description string `json:"description"`
	Identifier  string `json:"identifier"`
}

// CreateCheckRun starts a check run on report.HeadSHA. Of those with one name, the newest counts.
func (r *Repo) CreateCheckRun(ctx context.Context, report CheckReport) (CheckRun, error) {
	return send[CheckRun](ctx, r.Client, http.MethodPost, r.path("check-runs"), report)
}

// UpdateCheckRun rewrites a check run. Annotations are added to those that it has.
func (r *Repo) UpdateCheckRun(ctx context.Context, id int64, report CheckReport) (CheckRun, error) {
	report.HeadSHA = ""
	return send[CheckRun](ctx, r.Client, http.MethodPatch, r.path("check-runs", itoa(id)), report)
}
