package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	runFilters      = "head_sha&branch&event&created&status&check_suite_id"
	maxFilteredRuns = 1000
)

type runJSON struct {
	identity
	Name        string          `json:"name"`
	Path        string          `json:"path"`
	WorkflowID  int64           `json:"workflow_id"`
	Title       string          `json:"display_title"`
	Number      int             `json:"run_number"`
	Attempt     int             `json:"run_attempt"`
	Event       string          `json:"event"`
	Status      string          `json:"status"`
	Conclusion  *string         `json:"conclusion"`
	Branch      string          `json:"head_branch"`
	SHA         string          `json:"head_sha"`
	Commit      shortCommitJSON `json:"head_commit"`
	Suite       int64           `json:"check_suite_id"`
	Actor       *account        `json:"actor"`
	Pulls       []briefPullJSON `json:"pull_requests"`
	Repo        json.RawMessage `json:"repository"`
	HeadRepo    json.RawMessage `json:"head_repository"`
	CreatedAt   time.Time       `json:"created_at"`
	StartedAt   time.Time       `json:"run_started_at"`
	UpdatedAt   time.Time       `json:"updated_at"`
	WorkflowURL string          `json:"workflow_url"`
	SuiteURL    string          `json:"check_suite_url"`
}

func (r *Run) url() string { return r.repo.api("/actions/runs/", r.ID) }

func (r *Run) json() json.RawMessage { return r.attemptJSON(len(r.attempts)) }

func (r *Run) attemptJSON(number int) json.RawMessage {
	repo, a := r.repo, r.attempts[number-1]
	status, conclusion := a.outcome()
	title, _, _ := strings.Cut(r.head.message, "\n")
	return withLinks(runJSON{
		identity: identify(r.ID, r.url(), repo.web("/actions/runs/", r.ID)),
		Name:     r.workflow.name, Path: r.workflow.path, WorkflowID: r.workflow.id, Title: title, Number: r.number, Attempt: number,
		Event: r.event, Status: status, Conclusion: orNull(conclusion), Branch: r.branch, SHA: r.head.sha, Commit: r.head.shortJSON(),
		Suite: r.suite, Actor: r.head.author, Pulls: repo.pullsAt(r.head), Repo: repo.json(), HeadRepo: r.source.json(),
		CreatedAt: r.attempts[0].started, StartedAt: a.started, UpdatedAt: a.updated,
		WorkflowURL: repo.api("/actions/workflows/", r.workflow.id), SuiteURL: repo.api("/check-suites/", r.suite),
	}, r.url(), "jobs logs artifacts cancel rerun")
}

// dateRange reads GitHub's search syntax for dates, as the span [from, to).
func dateRange(query string) (from, to time.Time, valid bool) {
	never := time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	if low, high, isRange := strings.Cut(query, ".."); isRange {
		from, _, lowValid := dateRange(low)
		_, to, highValid := dateRange(high)
		return from, to, lowValid && highValid
	}
	if query == "" || query == "*" {
		return from, never, true
	}
	date := strings.TrimLeft(query, "<>=")
	start, err := time.Parse(time.RFC3339, date)
	end := start.Add(time.Second)
	if err != nil {
		start, err = time.Parse(time.DateOnly, date)
		end = start.AddDate(0, 0, 1)
	}
	switch operator := strings.TrimSuffix(query, date); operator {
	case ">":
		return end, never, err == nil
	case ">=":
		return start, never, err == nil
	case "<":
		return from, start, err == nil
	case "<=":
		return from, end, err == nil
	default:
		return start, end, err == nil && operator == ""
	}
}

func listRuns(c *call) reply {
	from, to, valid := dateRange(c.query.Get("created"))
	if !valid {
		return c.unexpected("value " + c.query.Get("created") + " of created")
	}
	only := c.repo.findWorkflow(c.params["workflow_id"])
	if only == nil && c.params["workflow_id"] != "" {
		return notFound()
	}
	runs := where(reversed(c.repo.runs), func(r *Run) bool {
		if !c.wants("head_sha", r.head.sha) || only != nil && r.workflow != only {
			return false
		}
		status, conclusion := r.current().outcome()
		created := r.attempts[0].started
		return c.wants("branch", r.branch) && c.wants("event", r.event) && c.wants("status", status, conclusion) &&
			c.wants("check_suite_id", fmt.Sprint(r.suite)) && !created.Before(from) && created.Before(to)
	})
	total := len(runs)
	if slices.ContainsFunc(strings.Split(runFilters, "&"), c.query.Has) {
		runs = first(runs, maxFilteredRuns)
	}
	return ok(struct {
		Total int               `json:"total_count"`
		Runs  []json.RawMessage `json:"workflow_runs"`
	}{total, page(c, runs, (*Run).json)})
}

func getRun(c *call) reply { return ok(c.run.json()) }

func (c *call) attemptNumber() (number int, exists bool) {
	number = int(c.id("attempt_number"))
	return number, number >= 1 && number <= len(c.run.attempts)
}

func getAttempt(c *call) reply {
	if number, exists := c.attemptNumber(); exists {
		return ok(c.run.attemptJSON(number))
	}
	return notFound()
}

type stepJSON struct {
	progressJSON
	Number int `json:"number"`
}

type jobJSON struct {
	identity
	progressJSON
	RunID         int64      `json:"run_id"`
	RunURL        string     `json:"run_url"`
	Attempt       int        `json:"run_attempt"`
	Workflow      string     `json:"workflow_name"`
	Branch        string     `json:"head_branch"`
	SHA           string     `json:"head_sha"`
	CheckRunURL   string     `json:"check_run_url"`
	CreatedAt     time.Time  `json:"created_at"`
	Steps         []stepJSON `json:"steps"`
	Labels        []string   `json:"labels"`
	RunnerID      null       `json:"runner_id"`
	RunnerName    null       `json:"runner_name"`
	RunnerGroupID null       `json:"runner_group_id"`
	RunnerGroup   null       `json:"runner_group_name"`
}

func (c *CheckRun) jobJSON() jobJSON {
	run, steps := c.run, c.job.Steps
	if steps == nil {
		steps = []Step{{"Set up job", "success"}, {"Run " + c.job.Name, c.state.Conclusion}}
	}
	body := jobJSON{
		identity: identify(c.ID, c.repo.api("/actions/jobs/", c.ID), c.htmlURL()), progressJSON: c.progress(),
		RunID: run.ID, RunURL: run.url(), Attempt: c.attempt, Workflow: run.workflow.name, Branch: run.branch, SHA: c.head.sha,
		CheckRunURL: c.url(), CreatedAt: run.attempts[c.attempt-1].started, Steps: []stepJSON{}, Labels: []string{"ubuntu-latest"},
	}
	for i, step := range steps {
		progress := progressJSON{step.Name, "in_progress", nil, c.started, nil}
		if step.Conclusion != "" {
			progress = progressJSON{step.Name, "completed", &step.Conclusion, c.started, new(cmp.Or(c.completed, c.started))}
		}
		body.Steps = append(body.Steps, stepJSON{progress, i + 1})
	}
	return body
}

func (c *call) jobPage(jobs []*CheckRun) reply {
	return ok(struct {
		Total int       `json:"total_count"`
		Jobs  []jobJSON `json:"jobs"`
	}{len(jobs), page(c, jobs, (*CheckRun).jobJSON)})
}

func listJobs(c *call) reply {
	if c.query.Get("filter") == "all" {
		return c.jobPage(c.run.allJobs())
	}
	return c.jobPage(c.run.current().jobs)
}

func listAttemptJobs(c *call) reply {
	if number, exists := c.attemptNumber(); exists {
		return c.jobPage(c.run.attempts[number-1].jobs)
	}
	return notFound()
}

// downloadLog starts each line with its time, as the runner does.
func downloadLog(c *call) reply {
	var log []byte
	for line := range strings.Lines(c.check.job.Log) {
		log = fmt.Append(log, c.check.started.Format("2006-01-02T15:04:05.0000000Z "), line)
	}
	path := fmt.Sprint("/logs/", c.check.ID)
	link := c.download(path, log)
	if c.check.job.LogLost {
		delete(c.hub.downloads, path)
	}
	return link
}
