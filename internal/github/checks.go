package github

import (
	"context"
	"time"

	gh "github.com/google/go-github/v88/github"
)

// MaxAnnotations is the most annotations that one request may carry.
const MaxAnnotations = 50

// CheckRun is a check on a commit. A workflow's job is one too, with the job's id.
type CheckRun struct {
	ID          int64
	Name        string
	Status      string
	Conclusion  string
	ExternalID  string
	HTMLURL     string
	StartedAt   time.Time
	CompletedAt time.Time
	Suite       struct{ ID int64 }
	App         struct {
		ID   int64
		Slug string
	}
}

func checkRunFrom(c *gh.CheckRun) CheckRun {
	check := CheckRun{
		ID: c.GetID(), Name: c.GetName(), Status: c.GetStatus(), Conclusion: c.GetConclusion(), ExternalID: c.GetExternalID(),
		StartedAt: c.GetStartedAt().Time, CompletedAt: c.GetCompletedAt().Time, HTMLURL: c.GetHTMLURL(),
	}
	check.Suite.ID, check.App.ID, check.App.Slug = c.GetCheckSuite().GetID(), c.GetApp().GetID(), c.GetApp().GetSlug()
	return check
}

// Status is one entry in the history of a commit's statuses.
type Status struct {
	ID          int64
	Context     string
	State       string
	Description string
	Creator     User
	CreatedAt   time.Time
	TargetURL   string
}

func statusFrom(s *gh.RepoStatus) Status {
	return Status{s.GetID(), s.GetContext(), s.GetState(), s.GetDescription(), userFrom(s.GetCreator()), s.GetCreatedAt().Time, s.GetTargetURL()}
}

// CheckRuns returns every attempt of every check run on a commit; with a name, only of that one.
func (r *Repo) CheckRuns(ctx context.Context, sha, name string) ([]CheckRun, error) {
	return list(ctx, checkRunFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.CheckRun, *gh.Response, error) {
		filter := &gh.ListCheckRunsOptions{Filter: new("all"), CheckName: unlessEmpty(name), ListOptions: page}
		found, response, err := r.api().Checks.ListCheckRunsForRef(ctx, r.owner, r.name, sha, filter)
		return found.GetCheckRuns(), response, err
	})
}

// SuiteCheckRuns returns every attempt of a suite's check runs. CheckRuns sees only a commit's newest MaxRuns suites.
func (r *Repo) SuiteCheckRuns(ctx context.Context, suite int64) ([]CheckRun, error) {
	return list(ctx, checkRunFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.CheckRun, *gh.Response, error) {
		found, response, err := r.api().Checks.ListCheckRunsCheckSuite(ctx, r.owner, r.name, suite, &gh.ListCheckRunsOptions{Filter: new("all"), ListOptions: page})
		return found.GetCheckRuns(), response, err
	})
}

// Statuses returns the history of a commit's statuses, newest first.
func (r *Repo) Statuses(ctx context.Context, sha string) ([]Status, error) {
	return list(ctx, statusFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.RepoStatus, *gh.Response, error) {
		return r.api().Repositories.ListStatuses(ctx, r.owner, r.name, sha, &page)
	})
}

// CreateStatus posts a commit status.
func (r *Repo) CreateStatus(ctx context.Context, sha string, status Status, targetURL string) (Status, error) {
	request := gh.RepoStatus{Context: &status.Context, State: &status.State, Description: &status.Description, TargetURL: unlessEmpty(targetURL)}
	created, err := answer(r.api().Repositories.CreateStatus(ctx, r.owner, r.name, sha, request))
	return statusFrom(created), err
}

// CheckReport is what an app says in a check run.
type CheckReport struct {
	Name, HeadSHA, Status, Conclusion, ExternalID string
	Output                                        CheckOutput
	Buttons                                       []CheckButton
}

// CheckOutput is the page of a check run.
type CheckOutput struct {
	Title, Summary string
	Annotations    []Annotation
}

// Annotation is a remark on a line of a file.
type Annotation struct {
	Path                  string
	StartLine, EndLine    int
	Level, Title, Message string
}

// CheckButton is a button on a check run, which sends its identifier in an event.
type CheckButton struct{ Label, Description, Identifier string }

func (o CheckOutput) wire() *gh.CheckRunOutput {
	return &gh.CheckRunOutput{Title: &o.Title, Summary: &o.Summary, Annotations: each(o.Annotations, func(a Annotation) *gh.CheckRunAnnotation {
		return &gh.CheckRunAnnotation{Path: &a.Path, StartLine: &a.StartLine, EndLine: &a.EndLine, AnnotationLevel: &a.Level, Title: &a.Title, Message: &a.Message}
	})}
}

func (b CheckButton) wire() *gh.CheckRunAction { return new(gh.CheckRunAction(b)) }

// CreateCheckRun starts a check run on report.HeadSHA. Of those with one name, the newest counts.
func (r *Repo) CreateCheckRun(ctx context.Context, report CheckReport) (CheckRun, error) {
	check, err := answer(r.api().Checks.CreateCheckRun(ctx, r.owner, r.name, gh.CreateCheckRunOptions{
		Name: report.Name, HeadSHA: report.HeadSHA, Status: &report.Status, Conclusion: unlessEmpty(report.Conclusion), ExternalID: &report.ExternalID,
		Output: report.Output.wire(), Actions: each(report.Buttons, CheckButton.wire),
	}))
	return checkRunFrom(check), err
}

// UpdateCheckRun rewrites a check run. Annotations are added to those that it has.
func (r *Repo) UpdateCheckRun(ctx context.Context, id int64, report CheckReport) (CheckRun, error) {
	check, err := answer(r.api().Checks.UpdateCheckRun(ctx, r.owner, r.name, id, gh.UpdateCheckRunOptions{
		Name: report.Name, Status: &report.Status, Conclusion: unlessEmpty(report.Conclusion), ExternalID: &report.ExternalID,
		Output: report.Output.wire(), Actions: each(report.Buttons, CheckButton.wire),
	}))
	return checkRunFrom(check), err
}
