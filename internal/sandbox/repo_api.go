package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

const repoLinks = `archive assignees blobs branches clone collaborators comments commits compare contents
	contributors deployments downloads events forks git git_commits git_refs git_tags hooks issue_comment
	issue_events issues keys labels languages merges milestones notifications pulls releases ssh stargazers
	statuses subscribers subscription svn tags teams trees`

type repoJSON struct {
	identity
	Name          string           `json:"name"`
	FullName      string           `json:"full_name"`
	Owner         *account         `json:"owner"`
	Private       bool             `json:"private"`
	Fork          bool             `json:"fork"`
	DefaultBranch string           `json:"default_branch"`
	HasIssues     bool             `json:"has_issues"`
	Permissions   *permissionsJSON `json:"permissions,omitempty"`
	CreatedAt     time.Time        `json:"created_at"`
	UpdatedAt     time.Time        `json:"updated_at"`
	PushedAt      time.Time        `json:"pushed_at"`

	// GitHub always sends these; here they stay empty.
	Description     null `json:"description"`
	Homepage        null `json:"homepage"`
	Language        null `json:"language"`
	License         null `json:"license"`
	MirrorURL       null `json:"mirror_url"`
	Archived        bool `json:"archived"`
	Disabled        bool `json:"disabled"`
	HasDiscussions  bool `json:"has_discussions"`
	HasDownloads    bool `json:"has_downloads"`
	HasPages        bool `json:"has_pages"`
	HasProjects     bool `json:"has_projects"`
	HasWiki         bool `json:"has_wiki"`
	Forks           int  `json:"forks"`
	ForksCount      int  `json:"forks_count"`
	Network         int  `json:"network_count"`
	OpenIssues      int  `json:"open_issues"`
	OpenIssuesCount int  `json:"open_issues_count"`
	Size            int  `json:"size"`
	Stargazers      int  `json:"stargazers_count"`
	Subscribers     int  `json:"subscribers_count"`
	Watchers        int  `json:"watchers"`
	WatchersCount   int  `json:"watchers_count"`
}

type permissionsJSON struct {
	Admin bool `json:"admin"`
	Push  bool `json:"push"`
	Pull  bool `json:"pull"`
}

// api and web give the address of something in the repository.
func (r *Repo) api(path ...any) string { return r.hub.URL + "/repos/" + r.Name + fmt.Sprint(path...) }
func (r *Repo) web(path ...any) string { return r.hub.URL + "/" + r.Name + fmt.Sprint(path...) }

func (r *Repo) json() json.RawMessage {
	if r.cachedJSON == nil {
		r.cachedJSON = r.jsonFor(nil)
	}
	return r.cachedJSON
}

func (r *Repo) jsonFor(permissions *permissionsJSON) json.RawMessage {
	return withLinks(repoJSON{
		identity: identify(r.id, r.api(), r.web()), Name: r.shortName(), FullName: r.Name, Owner: r.owner,
		Private: r.private, Fork: r.fork, DefaultBranch: DefaultBranch, HasIssues: true, Archived: r.archived, Permissions: permissions,
		CreatedAt: r.created, UpdatedAt: r.created, PushedAt: r.created,
	}, r.api(), repoLinks)
}

func getRepo(c *call) reply {
	switch {
	case c.account == nil || c.app == c.hub.actions:
		return ok(c.repo.json())
	case c.app != nil: // These permissions are a person's, so an installation has none, whatever it may do.
		return ok(c.repo.jsonFor(&permissionsJSON{}))
	}
	return ok(c.repo.jsonFor(&permissionsJSON{c.role(c.repo) == "admin", c.canWrite(c.repo), true}))
}

func listOrgRepos(c *call) reply {
	owned := where(slices.Collect(maps.Values(c.hub.repos)), func(r *Repo) bool { return strings.EqualFold(r.owner.Login, c.params["org"]) })
	if owned == nil {
		return notFound()
	}
	slices.SortFunc(owned, func(a, b *Repo) int { return cmp.Compare(b.id, a.id) })
	return ok(page(c, where(owned, func(r *Repo) bool { return !r.private || c.role(r) != "" }), (*Repo).json))
}

type requiredCheckJSON struct {
	Context string `json:"context"`
	AppID   null   `json:"app_id"`
}

type requiredChecksJSON struct {
	URL         string              `json:"url"`
	ContextsURL string              `json:"contexts_url"`
	Strict      bool                `json:"strict"`
	Contexts    []string            `json:"contexts"`
	Checks      []requiredCheckJSON `json:"checks"`
}

func (r *Repo) requiredChecksJSON(branch string) requiredChecksJSON {
	url, names := r.api("/branches/", branch, "/protection/required_status_checks"), r.protection[branch]
	checks := each(names, func(name string) requiredCheckJSON { return requiredCheckJSON{Context: name} })
	return requiredChecksJSON{URL: url, ContextsURL: url + "/contexts", Contexts: each(names, itself), Checks: checks}
}

func getBranch(c *call) reply {
	r, name := c.repo, c.params["branch"]
	head := r.branches[name]
	if head == nil && strings.Contains(name, "/protection") {
		return c.unexpected("route")
	}
	if head == nil {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	type protection struct {
		Enabled bool               `json:"enabled"`
		Checks  requiredChecksJSON `json:"required_status_checks"`
	}
	classic := r.protection[name] != nil
	return ok(struct {
		Name          string     `json:"name"`
		Commit        commitJSON `json:"commit"`
		Links         linksJSON  `json:"_links"`
		Protected     bool       `json:"protected"`
		Protection    protection `json:"protection"`
		ProtectionURL string     `json:"protection_url"`
	}{
		name, r.commitJSON(head), linksJSON{Self: r.api("/branches/", name), HTML: r.web("/tree/", name)},
		classic || r.rulesets[name] != nil || r.hasQueue(name), protection{classic, r.requiredChecksJSON(name)}, r.api("/branches/", name, "/protection"),
	})
}

func getRequiredChecks(c *call) reply {
	if c.repo.protection[c.params["branch"]] == nil {
		return refuse(http.StatusNotFound, "Branch not protected")
	}
	return ok(c.repo.requiredChecksJSON(c.params["branch"]))
}

// queueParameters are the defaults of a merge queue.
const queueParameters = `{"check_response_timeout_minutes":60,"grouping_strategy":"ALLGREEN","max_entries_to_build":5,
"max_entries_to_merge":5,"merge_method":"SQUASH","min_entries_to_merge":1,"min_entries_to_merge_wait_minutes":5}`

func listBranchRules(c *call) reply {
	if c.repo.quirks.freePlan {
		return refuse(http.StatusForbidden, "Upgrade to GitHub Pro or make this repository public to enable this feature.")
	}
	type check struct {
		Context string `json:"context"`
	}
	type parameters struct {
		Checks []check `json:"required_status_checks"`
		Strict bool    `json:"strict_required_status_checks_policy"`
	}
	type rule struct {
		Type       string          `json:"type"`
		Parameters json.RawMessage `json:"parameters"`
		SourceType string          `json:"ruleset_source_type"`
		Source     string          `json:"ruleset_source"`
		ID         int64           `json:"ruleset_id"`
	}
	var rules []rule
	if names := c.repo.rulesets[c.params["branch"]]; names != nil {
		checks := each(names, func(name string) check { return check{name} })
		rules = append(rules, rule{"required_status_checks", encode(parameters{Checks: checks}), "Repository", c.repo.Name, c.repo.id})
	}
	if c.repo.hasQueue(c.params["branch"]) {
		rules = append(rules, rule{"merge_queue", json.RawMessage(queueParameters), "Repository", c.repo.Name, c.repo.id})
	}
	return ok(page(c, rules, itself))
}
