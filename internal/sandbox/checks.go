package sandbox

import (
	"cmp"
	"slices"
	"time"
)

// Check is what a check run says.
type Check struct {
	Name                 string
	App                  string // its slug; "ci" by default
	Conclusion           string // "" while it runs
	Title, Summary, Text string
	DetailsURL           string
	ExternalID           string
	Annotations          []Annotation
	Buttons              []Button
}

// Annotation is a check run's remark on some lines.
type Annotation struct {
	Path        string  `json:"path"`
	StartLine   int     `json:"start_line"`
	EndLine     int     `json:"end_line"`
	StartColumn *int    `json:"start_column"`
	EndColumn   *int    `json:"end_column"`
	Level       string  `json:"annotation_level"`
	Title       string  `json:"title"`
	Message     string  `json:"message"`
	RawDetails  *string `json:"raw_details"`
}

// Button is an action that a check run offers.
type Button struct{ Label, Description, Identifier string }

// CheckRun is a check run. Each job of a workflow run is one too.
type CheckRun struct {
	ID int64

	repo               *Repo
	head               *commit
	app                *App
	suite              int64
	state              Check
	status             string
	started, completed time.Time

	run     *Run // set for a job
	attempt int
	job     Job
}

// AddCheck adds another App's check run to the commit that ref names.
func (r *Repo) AddCheck(ref string, check Check) *CheckRun {
	g := r.hub
	defer g.lock()()
	slug := cmp.Or(check.App, "ci")
	app := g.app(slug)
	if app == nil {
		app = g.newApp(g.nextID(), slug)
	}
	c := r.addCheck(r.mustResolve(ref), app, 0, check)
	c.conclude(check.Conclusion)
	return c
}

// addCheck joins the App's first suite on the commit, unless it is given one.
func (r *Repo) addCheck(head *commit, app *App, suite int64, state Check) *CheckRun {
	if sibling := find(r.checks[head], func(c *CheckRun) bool { return c.app == app }); sibling != nil {
		suite = cmp.Or(suite, sibling.suite)
	}
	state.App = app.Slug
	c := &CheckRun{
		ID: r.hub.nextID(), repo: r, head: head, app: app, suite: cmp.Or(suite, r.hub.nextID()),
		state: state, status: "queued", started: r.hub.stamp(),
	}
	r.checks[head], r.checksByID[c.ID] = append(r.checks[head], c), c
	return c
}

// CheckRuns lists the check runs of a name on the commit that ref names, newest first.
func (r *Repo) CheckRuns(ref, name string) []*CheckRun {
	defer r.hub.lock()()
	return where(reversed(r.checks[r.mustResolve(ref)]), func(c *CheckRun) bool { return c.state.Name == name })
}

// Check is what the latest check run of a name says, or the zero Check.
func (r *Repo) Check(ref, name string) Check {
	runs := r.CheckRuns(ref, name)
	if len(runs) == 0 {
		return Check{}
	}
	defer r.hub.lock()()
	check := runs[0].state
	check.Annotations, check.Buttons = slices.Clone(check.Annotations), slices.Clone(check.Buttons)
	return check
}

// Conclude overwrites the check run's conclusion, as its App may.
func (c *CheckRun) Conclude(conclusion string) {
	defer c.repo.hub.lock()()
	c.conclude(conclusion)
}

func (c *CheckRun) conclude(conclusion string) {
	c.state.Conclusion, c.status, c.completed = conclusion, "completed", c.repo.hub.stamp()
	if conclusion == "" {
		c.status, c.completed = "in_progress", time.Time{}
	}
}

// latestChecks keeps the newest of each name in each suite.
func latestChecks(checks []*CheckRun) []*CheckRun {
	type key struct {
		suite int64
		name  string
	}
	return latest(checks, func(c *CheckRun) key { return key{c.suite, c.state.Name} })
}
