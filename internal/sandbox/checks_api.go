package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	maxCheckText      = 65535
	maxSearchedSuites = 1000
)

// progressJSON is what a check run and a job share.
type progressJSON struct {
	Name        string     `json:"name"`
	Status      string     `json:"status"`
	Conclusion  *string    `json:"conclusion"`
	StartedAt   time.Time  `json:"started_at"`
	CompletedAt *time.Time `json:"completed_at"`
}

func (c *CheckRun) progress() progressJSON {
	return progressJSON{c.state.Name, c.status, orNull(c.state.Conclusion), c.started, orNull(c.completed)}
}

type outputJSON struct {
	Title          *string `json:"title"`
	Summary        *string `json:"summary"`
	Text           *string `json:"text"`
	Annotations    int     `json:"annotations_count"`
	AnnotationsURL string  `json:"annotations_url"`
}

type idJSON struct {
	ID int64 `json:"id"`
}

type checkRunJSON struct {
	identity
	progressJSON
	HeadSHA    string          `json:"head_sha"`
	DetailsURL string          `json:"details_url"`
	ExternalID string          `json:"external_id"`
	Output     outputJSON      `json:"output"`
	Suite      idJSON          `json:"check_suite"`
	App        *appJSON        `json:"app"`
	Pulls      []briefPullJSON `json:"pull_requests"`
}

func (c *CheckRun) url() string { return c.repo.api("/check-runs/", c.ID) }

func (c *CheckRun) htmlURL() string {
	if c.run != nil {
		return c.repo.web("/actions/runs/", c.run.ID, "/job/", c.ID)
	}
	return c.repo.web("/runs/", c.ID)
}

func (c *CheckRun) json() checkRunJSON {
	s := c.state
	return checkRunJSON{
		identify(c.ID, c.url(), c.htmlURL()), c.progress(), c.head.sha, cmp.Or(s.DetailsURL, c.htmlURL()), s.ExternalID,
		outputJSON{orNull(s.Title), orNull(s.Summary), orNull(s.Text), len(s.Annotations), c.url() + "/annotations"},
		idJSON{c.suite}, c.app.json(), c.repo.pullsAt(c.head),
	}
}

func listCheckRuns(c *call) reply {
	at := c.repo.resolve(c.params["ref"])
	if at == nil {
		return noCommit(c.params["ref"])
	}
	checks := c.repo.checks[at]
	suites := slices.Compact(slices.Sorted(slices.Values(each(checks, func(r *CheckRun) int64 { return r.suite }))))
	if hidden := len(suites) - maxSearchedSuites; hidden > 0 {
		checks = where(checks, func(r *CheckRun) bool { return r.suite >= suites[hidden] })
	}
	return c.checkPage(checks)
}

func listSuiteCheckRuns(c *call) reply {
	suite := c.id("check_suite_id")
	for _, check := range c.repo.checksByID {
		if check.suite == suite {
			return c.checkPage(where(c.repo.checks[check.head], func(r *CheckRun) bool { return r.suite == suite }))
		}
	}
	return notFound()
}

func (c *call) checkPage(all []*CheckRun) reply {
	checks := reversed(all)
	if c.query.Get("filter") != "all" {
		checks = latestChecks(all)
	}
	checks = where(checks, func(r *CheckRun) bool {
		return c.wants("check_name", r.state.Name) && c.wants("status", r.status) && c.wants("app_id", fmt.Sprint(r.app.ID))
	})
	return ok(struct {
		Total  int            `json:"total_count"`
		Checks []checkRunJSON `json:"check_runs"`
	}{len(checks), page(c, checks, (*CheckRun).json)})
}

func getCheckRun(c *call) reply { return ok(c.check.json()) }

func listAnnotations(c *call) reply {
	type annotationJSON struct {
		Annotation
		BlobHref string `json:"blob_href"`
	}
	return ok(page(c, c.check.state.Annotations, func(a Annotation) annotationJSON {
		return annotationJSON{a, c.repo.web("/blob/", c.check.head.sha, "/", escapePath(a.Path))}
	}))
}

type checkRequest struct {
	Name, Status, Conclusion string
	HeadSHA                  string    `json:"head_sha"`
	DetailsURL               string    `json:"details_url"`
	ExternalID               string    `json:"external_id"`
	StartedAt                time.Time `json:"started_at"`
	CompletedAt              time.Time `json:"completed_at"`
	Actions                  []Button
	Output                   *struct {
		Title, Summary, Text string
		Annotations          []Annotation
	}
}

func (r checkRequest) fault() string {
	badButton := func(b Button) bool {
		return b.Label == "" || b.Description == "" || b.Identifier == "" || longer(b.Label, 20) || longer(b.Description, 40) || longer(b.Identifier, 20)
	}
	badAnnotation := func(a Annotation) bool {
		return a.Path == "" || a.Message == "" || len(a.Message) > 64<<10 || longer(a.Title, 255) ||
			a.StartLine < 1 || a.EndLine < a.StartLine || !oneOf(a.Level, "notice warning failure")
	}
	switch {
	case r.Status != "" && !oneOf(r.Status, "queued in_progress completed"):
		return "status is not included in the list"
	case r.Conclusion != "" && !oneOf(r.Conclusion, "action_required cancelled failure neutral success skipped timed_out"):
		return "conclusion is not included in the list"
	case r.Conclusion == "" && (r.Status == "completed" || !r.CompletedAt.IsZero()):
		return `"conclusion" wasn't supplied`
	case len(r.Actions) > 3 || slices.ContainsFunc(r.Actions, badButton):
		return "at most 3 actions are allowed, each with a label (20 characters), description (40) and identifier (20)"
	case r.Output == nil:
		return ""
	case r.Output.Title == "" || r.Output.Summary == "":
		return "output needs a title and a summary"
	case longer(r.Output.Summary, maxCheckText) || longer(r.Output.Text, maxCheckText):
		return "only 65535 characters are allowed in summary and text"
	case len(r.Output.Annotations) > 50:
		return "no more than 50 annotations are allowed"
	case slices.ContainsFunc(r.Output.Annotations, badAnnotation):
		return "an annotation needs a path, lines, a level, a message within 64 KB and a title within 255 characters"
	}
	return ""
}

func (r checkRequest) applyTo(c *CheckRun) {
	s := &c.state
	s.Name, s.DetailsURL, s.ExternalID = cmp.Or(r.Name, s.Name), cmp.Or(r.DetailsURL, s.DetailsURL), cmp.Or(r.ExternalID, s.ExternalID)
	if r.Actions != nil {
		s.Buttons = r.Actions
	}
	if o := r.Output; o != nil {
		s.Title, s.Summary, s.Text, s.Annotations = o.Title, o.Summary, o.Text, append(s.Annotations, o.Annotations...)
	}
	if r.Conclusion != "" {
		c.conclude(r.Conclusion)
	} else if r.Status != "" {
		c.conclude("")
		c.status = r.Status
	}
	c.started, c.completed = cmp.Or(r.StartedAt, c.started), cmp.Or(r.CompletedAt, c.completed)
}

func createCheckRun(c *call, body checkRequest) reply {
	head := c.repo.git.commits[body.HeadSHA]
	if head == nil {
		return noCommit(body.HeadSHA)
	}
	if fault := body.fault(); fault != "" || body.Name == "" {
		return invalid("Invalid request: %s", cmp.Or(fault, `"name" wasn't supplied`))
	}
	check := c.repo.addCheck(head, c.app, 0, Check{})
	body.applyTo(check)
	return created(check.json())
}

func updateCheckRun(c *call, body checkRequest) reply {
	if c.check.app != c.app || c.check.run != nil {
		return c.forbidden()
	}
	if fault := body.fault(); fault != "" {
		return invalid("Invalid request: %s", fault)
	}
	body.applyTo(c.check)
	return ok(c.check.json())
}
