package sandbox

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	maxBody  = 65536
	maxTitle = 256
)

type labelJSON struct {
	identity
	Name        string `json:"name"`
	Description string `json:"description"`
	Color       string `json:"color"`
	Default     bool   `json:"default"`
	ArchivedAt  null   `json:"archived_at"`
	ArchivedBy  null   `json:"archived_by"`
}

func (r *Repo) labelJSON(name string) labelJSON {
	return labelJSON{identity: identify(r.labels[strings.ToLower(name)], r.api("/labels/", url.PathEscape(name)), ""), Name: name, Color: "ededed"}
}

// threadJSON is what an issue and a pull request share.
type threadJSON struct {
	Number      int         `json:"number"`
	State       string      `json:"state"`
	Title       string      `json:"title"`
	Body        *string     `json:"body"`
	User        *account    `json:"user"`
	Association string      `json:"author_association"`
	Labels      []labelJSON `json:"labels"`
	Locked      bool        `json:"locked"`
	Assignee    null        `json:"assignee"`
	Milestone   null        `json:"milestone"`
	CommentsURL string      `json:"comments_url"`
	CreatedAt   time.Time   `json:"created_at"`
	UpdatedAt   time.Time   `json:"updated_at"`
	ClosedAt    *time.Time  `json:"closed_at"`
}

func (i *Issue) state() string {
	if i.isOpen() {
		return "open"
	}
	return "closed"
}

func (i *Issue) url() string { return i.repo.api("/issues/", i.Number) }

func (i *Issue) htmlURL() string {
	if i.pull != nil {
		return i.repo.web("/pull/", i.Number)
	}
	return i.repo.web("/issues/", i.Number)
}

// association tells a relationship, not a permission: a reader is a collaborator too.
func (r *Repo) association(a *account) string {
	switch {
	case a == r.owner:
		return "OWNER"
	case r.roles[a] != "":
		return "COLLABORATOR"
	}
	return "NONE"
}

func (i *Issue) threadJSON() threadJSON {
	return threadJSON{
		Number: i.Number, State: i.state(), Title: i.title, Body: orNull(i.body), User: i.author,
		Association: i.repo.association(i.author), Labels: each(i.labels, i.repo.labelJSON), CommentsURL: i.url() + "/comments",
		CreatedAt: i.created, UpdatedAt: i.updated, ClosedAt: orNull(i.closed),
	}
}

type pullLinksJSON struct {
	URL      string     `json:"url"`
	HTMLURL  string     `json:"html_url"`
	DiffURL  string     `json:"diff_url"`
	PatchURL string     `json:"patch_url"`
	MergedAt *time.Time `json:"merged_at"`
}

type issueJSON struct {
	identity
	threadJSON
	Reason        *string        `json:"state_reason"`
	ClosedBy      *account       `json:"closed_by"`
	Comments      int            `json:"comments"`
	EventsURL     string         `json:"events_url"`
	LabelsURL     string         `json:"labels_url"`
	RepositoryURL string         `json:"repository_url"`
	Pull          *pullLinksJSON `json:"pull_request,omitempty"`
}

func (i *Issue) json() issueJSON {
	body := issueJSON{
		identify(i.id, i.url(), i.htmlURL()), i.threadJSON(), orNull(i.reason), i.closedBy, len(i.comments),
		i.url() + "/events", i.url() + "/labels{/name}", i.repo.api(), nil,
	}
	if i.pull != nil {
		body.Pull = new(i.pull.links())
	}
	return body
}

// sorted orders items, which come oldest first, as the request asks.
func sorted[T any](c *call, items []T, direction string, updated func(T) time.Time) []T {
	if c.query.Get("sort") == "updated" {
		slices.SortStableFunc(items, func(a, b T) int { return updated(a).Compare(updated(b)) })
	}
	if cmp.Or(c.query.Get("direction"), direction) == "desc" {
		slices.Reverse(items)
	}
	return items
}

func (c *call) wantsState(i *Issue) bool {
	state := cmp.Or(c.query.Get("state"), "open")
	return state == "all" || state == i.state()
}

// listIssues includes pull requests, as GitHub does.
func listIssues(c *call) reply {
	issues := where(c.repo.issues, func(i *Issue) bool {
		for label := range strings.SplitSeq(c.query.Get("labels"), ",") {
			if label != "" && !containsFold(i.labels, label) {
				return false
			}
		}
		return i.movedTo == nil && c.wantsState(i) && c.wants("creator", i.author.Login) && c.within(i.updated)
	})
	return ok(page(c, sorted(c, issues, "desc", func(i *Issue) time.Time { return i.updated }), (*Issue).json))
}

func getIssue(c *call) reply { return ok(c.issue.json()) }

type issueRequest struct {
	Title  string
	Body   *string
	Labels []string
}

func (r issueRequest) fault() string {
	switch {
	case longer(r.Title, maxTitle):
		return "title is too long (maximum is 256 characters)"
	case r.Body != nil && longer(*r.Body, maxBody):
		return "body is too long (maximum is 65536 characters)"
	}
	return ""
}

func (r issueRequest) applyTo(c *call, i *Issue) {
	if r.Title != "" {
		i.title = r.Title
	}
	if r.Body != nil {
		i.body = *r.Body
	}
	if r.Labels != nil && c.canWrite(c.repo) {
		i.setLabels(c.account, r.Labels)
	}
	i.touch()
}

func createIssue(c *call, body issueRequest) reply {
	if fault := body.fault(); fault != "" || strings.TrimSpace(body.Title) == "" {
		return invalid("Validation Failed: %s", cmp.Or(fault, "title can't be blank"))
	}
	issue := c.repo.openIssue(IssueSpec{Author: c.account.Login})
	body.applyTo(c, issue)
	return created(issue.json())
}

type issueUpdate struct {
	issueRequest
	State  string
	Reason string `json:"state_reason"`
}

func updateIssue(c *call, body issueUpdate) reply {
	switch {
	case body.fault() != "":
		return invalid("Validation Failed: %s", body.fault())
	case body.Reason != "" && !oneOf(body.Reason, "completed not_planned duplicate reopened"):
		return invalid("Validation Failed: state_reason is not included in the list")
	case body.State == "closed":
		c.issue.close(c.account, body.Reason)
	case body.State != "" && (body.State != "open" || !c.issue.reopen(c.account)):
		return invalid("Validation Failed: state cannot be changed to %s", body.State)
	}
	body.applyTo(c, c.issue)
	return ok(c.issue.json())
}

type issueEventJSON struct {
	identity
	Event     string         `json:"event"`
	Actor     *account       `json:"actor"`
	CommitID  *string        `json:"commit_id"`
	CommitURL *string        `json:"commit_url"`
	CreatedAt time.Time      `json:"created_at"`
	App       null           `json:"performed_via_github_app"`
	Label     *labelJSON     `json:"label,omitempty"`
	Review    *dismissalJSON `json:"dismissed_review,omitempty"`
}

type dismissalJSON struct {
	State   string `json:"state"`
	ID      int64  `json:"review_id"`
	Message string `json:"dismissal_message"`
}

func listIssueEvents(c *call) reply {
	return ok(page(c, c.issue.history, func(e issueEvent) issueEventJSON {
		body := issueEventJSON{identity: identify(e.id, c.repo.api("/issues/events/", e.id), ""), Event: e.name, Actor: e.actor, CreatedAt: e.time}
		if e.commit != "" {
			body.CommitID, body.CommitURL = &e.commit, new(c.repo.api("/commits/", e.commit))
		}
		if e.review != nil {
			body.Review = &dismissalJSON{strings.ToLower(e.review.verdict), e.review.ID, "Dismissed"}
		}
		if e.label != "" {
			body.Label = new(c.repo.labelJSON(e.label))
		}
		return body
	}))
}
