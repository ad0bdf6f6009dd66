package sandbox

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// access is who may call a route.
type access uint8

const (
	anyone     access = iota // who can see the repository
	signedIn                 // with a token that is not read-only, if the route writes
	writers                  // a person with write access, or an integration
	admins                   // a person with admin access; no integration here has it
	appWriters               // an integration, never a person
	theApp                   // an App's own JWT
)

type route struct {
	method   string
	path     string // as in GitHub's OpenAPI description
	segments []string
	query    []string
	access   access
	handle   func(*call) reply
}

// newRoute reads "METHOD /path?name&name", where ~ is a repository's path and "pages" is page and per_page.
func newRoute(pattern string, who access, handle func(*call) reply) route {
	pattern = strings.NewReplacer("~", "/repos/{owner}/{repo}", "pages", "page&per_page").Replace(pattern)
	method, target, _ := strings.Cut(pattern, " ")
	path, query, _ := strings.Cut(target, "?")
	return route{method, path, strings.Split(path, "/"), strings.Split(query, "&"), who, handle}
}

func (r *route) takes(parameter string) bool { return slices.Contains(r.query, parameter) }

func findRoute(routes []route, method, escapedPath string) (*route, map[string]string) {
	segments := strings.Split(escapedPath, "/")
	for i, segment := range segments {
		if plain, err := url.PathUnescape(segment); err == nil {
			segments[i] = plain
		}
	}
	params := map[string]string{}
	for i := range routes {
		if clear(params); routes[i].method == method && routes[i].match(segments, params) {
			return &routes[i], params
		}
	}
	return nil, nil
}

func (r *route) match(segments []string, params map[string]string) bool {
	spare := len(segments) - len(r.segments)
	if spare < 0 {
		return false
	}
	for _, want := range r.segments {
		width := 1
		switch want {
		case "{ref}", "{branch}", "{path}", "{basehead}", "{tree_sha}": // these may hold slashes
			width, spare = 1+spare, 0
		}
		if strings.HasPrefix(want, "{") {
			params[want[1:len(want)-1]] = strings.Join(segments[:width], "/")
		} else if want != segments[0] {
			return false
		}
		segments = segments[width:]
	}
	return len(segments) == 0
}

func (r *route) serve(c *call) reply {
	if (r.access == theApp) != c.jwt {
		return refuse(http.StatusUnauthorized, "An App's JSON web token is needed for /app and installations, and works nowhere else")
	}
	if r.access != anyone && c.account == nil {
		return refuse(http.StatusUnauthorized, "Requires authentication")
	}
	if !c.resolve() {
		return notFound()
	}
	if !c.may(r.access) || r.method != http.MethodGet && slices.Contains(c.readsOnly, r.permission()) {
		return c.forbidden()
	}
	if c.repo != nil && c.repo.archived && r.method != http.MethodGet {
		return refuse(http.StatusForbidden, "Repository was archived so is read-only.")
	}
	if c.issue != nil && c.issue.movedTo != nil {
		return c.redirectToMoved()
	}
	for name := range c.query {
		if value := c.query.Get(name); !validParameter(name, value) {
			return c.unexpected("value " + value + " of " + name)
		}
	}
	return r.handle(c)
}

// permission names what a workflow's token must be given to write through the route.
func (r *route) permission() string {
	area, _, _ := strings.Cut(strings.TrimPrefix(r.path, "/repos/{owner}/{repo}/"), "/")
	switch {
	case area == "git", strings.HasSuffix(r.path, "/merge"):
		return "contents"
	case area == "check-runs":
		return "checks"
	case area == "pulls":
		return "pull-requests"
	}
	return area
}

// redirectToMoved answers for an issue that was transferred.
func (c *call) redirectToMoved() reply {
	_, below, _ := strings.Cut(c.request.URL.RequestURI(), "/issues/"+c.params["issue_number"])
	status := http.StatusTemporaryRedirect
	if c.request.Method == http.MethodGet {
		status = http.StatusMovedPermanently
	}
	moved := refuse(status, "Moved Permanently")
	moved.location = c.issue.movedTo.url() + below
	return moved
}

func validParameter(name, value string) bool {
	switch name {
	case "since", "until":
		_, err := time.Parse(time.RFC3339, value)
		return err == nil
	case "sort":
		return oneOf(value, "created updated")
	case "direction":
		return oneOf(value, "asc desc")
	case "filter":
		return oneOf(value, "latest all")
	}
	return true
}

// resolve looks up what the path names, and reports whether all of it exists and can be seen.
func (c *call) resolve() bool {
	if c.params["owner"] == "" {
		return true
	}
	c.repo = c.hub.repos[strings.ToLower(c.params["owner"]+"/"+c.params["repo"])]
	if c.repo == nil || c.repo.private && !c.jwt && c.role(c.repo) == "" {
		return false
	}
	for name := range c.params {
		switch name {
		case "issue_number", "pull_number":
			c.issue = c.repo.issue(int(c.id(name)))
			return c.issue != nil && (name == "issue_number" || c.issue.pull != nil)
		case "comment_id":
			c.comment = find(c.repo.comments, func(m *Comment) bool { return m.ID == c.id(name) })
			return c.comment != nil
		case "run_id":
			c.run = find(c.repo.runs, func(r *Run) bool { return r.ID == c.id(name) })
			return c.run != nil
		case "check_run_id", "job_id":
			c.check = c.repo.checksByID[c.id(name)]
			return c.check != nil && (name == "check_run_id" || c.check.run != nil)
		}
	}
	return true
}

func (c *call) may(who access) bool {
	if c.request.Method != http.MethodGet && c.repo != nil && c.app != nil && !c.canWrite(c.repo) {
		return false
	}
	switch who {
	case writers:
		return c.canWrite(c.repo)
	case admins:
		return c.role(c.repo) == "admin"
	case appWriters:
		return c.app != nil
	default:
		return true
	}
}

func (c *call) forbidden() reply {
	if c.app != nil {
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	}
	return refuse(http.StatusForbidden, "Resource not accessible by personal access token")
}
