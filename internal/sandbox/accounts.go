package sandbox

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// ActionsAppID and ActionsLogin are who a workflow's token acts as.
const (
	ActionsAppID = 15368
	ActionsLogin = "github-actions[bot]"
)

// account is a person or a bot. Naming a login creates it; one that ends in [bot] is a bot.
type account struct {
	userFields
	json json.RawMessage
}

type userFields struct {
	identity
	Login      string `json:"login"`
	Type       string `json:"type"`
	SiteAdmin  bool   `json:"site_admin"`
	GravatarID string `json:"gravatar_id"`
}

const userLinks = "avatar events followers following gists organizations received_events repos starred subscriptions"

func (g *GitHub) account(login string) *account {
	key := strings.ToLower(login)
	if g.accounts[key] == nil {
		path := url.PathEscape(login)
		user := userFields{identity: identify(g.nextID(), g.URL+"/users/"+path, g.URL+"/"+path), Login: login, Type: "User"}
		if strings.HasSuffix(key, "[bot]") || key == "copilot" {
			user.Type = "Bot"
		}
		g.accounts[key] = &account{user, withLinks(user, user.URL, userLinks)}
	}
	return g.accounts[key]
}

// MarshalJSON gives the account as GitHub embeds it in other things.
func (a *account) MarshalJSON() ([]byte, error) { return a.json, nil }

// credential is who makes a request. The zero value is nobody.
type credential struct {
	account   *account
	app       *App    // set for an integration
	repos     []*Repo // those that an integration is installed on
	jwt       bool
	readOnly  bool
	readsOnly []string  // the permissions that are read where the others are write
	expires   time.Time // by the real clock, which is the one that clients renew by
	quota     string    // credentials of one name share a rate limit
}

// Token returns a personal access token of login.
func (g *GitHub) Token(login string) string {
	defer g.lock()()
	return g.issueToken("ghp", credential{account: g.account(login), quota: "user " + strings.ToLower(login)})
}

// ActionsToken returns a workflow's GITHUB_TOKEN with write permissions.
func (r *Repo) ActionsToken() string { return r.actionsToken(false) }

// ReadOnlyToken returns the GITHUB_TOKEN that a fork's pull request gets.
func (r *Repo) ReadOnlyToken() string { return r.actionsToken(true) }

// ActionsTokenThatReads returns a GITHUB_TOKEN whose workflow sets some permissions to read:
// actions, checks, contents, issues, pull-requests or statuses.
func (r *Repo) ActionsTokenThatReads(permissions ...string) string {
	return r.actionsToken(false, permissions...)
}

func (r *Repo) actionsToken(readOnly bool, readsOnly ...string) string {
	g := r.hub
	defer g.lock()()
	return g.issueToken("ghs", credential{
		account: g.actions.bot, app: g.actions, repos: []*Repo{r}, readOnly: readOnly, readsOnly: readsOnly, quota: "workflows of " + r.Name,
	})
}

func (g *GitHub) issueToken(prefix string, who credential) string {
	token := fmt.Sprintf("%s_sandbox%d", prefix, g.nextID())
	g.tokens[token] = who
	return token
}

func (g *GitHub) authenticate(authorization string) (who credential, known bool) {
	if authorization == "" {
		return credential{quota: "anonymous"}, true
	}
	scheme, token, _ := strings.Cut(authorization, " ")
	if !oneOf(strings.ToLower(scheme), "bearer token") {
		return who, false
	}
	if who, known = g.tokens[token]; known {
		return who, who.expires.IsZero() || time.Now().Before(who.expires)
	}
	return g.authenticateApp(token)
}

// role is the credential's standing in a repository, or "".
func (c credential) role(r *Repo) string {
	switch {
	case c.app == nil:
		return r.roles[c.account]
	case !slices.Contains(c.repos, r):
		return ""
	case c.readOnly:
		return "read"
	}
	return "write"
}

func (c credential) canWrite(r *Repo) bool { return oneOf(c.role(r), "write maintain admin") }

func getUser(c *call) reply {
	if c.app != nil {
		return c.forbidden()
	}
	return ok(withLinks(struct {
		userFields
		View        string    `json:"user_view_type"`
		Name        null      `json:"name"`
		Bio         null      `json:"bio"`
		Blog        null      `json:"blog"`
		Company     null      `json:"company"`
		Email       null      `json:"email"`
		Hireable    null      `json:"hireable"`
		Location    null      `json:"location"`
		Followers   int       `json:"followers"`
		Following   int       `json:"following"`
		PublicGists int       `json:"public_gists"`
		PublicRepos int       `json:"public_repos"`
		CreatedAt   time.Time `json:"created_at"`
		UpdatedAt   time.Time `json:"updated_at"`
	}{userFields: c.account.userFields, View: "public"}, c.account.URL, userLinks))
}

func getPermission(c *call) reply {
	user := c.hub.accounts[strings.ToLower(c.params["username"])]
	if user == nil {
		return refuse(http.StatusNotFound, c.params["username"]+" is not a user")
	}
	role := c.repo.roles[user]
	if role == "" && user.Type == "User" && !c.repo.private {
		role = "read"
	}
	permission := role
	switch role {
	case "":
		permission = "none"
	case "triage":
		permission = "read"
	case "maintain":
		permission = "write"
	}
	type collaborator struct {
		userFields
		Role string `json:"role_name"`
	}
	return ok(struct {
		Permission string          `json:"permission"`
		Role       string          `json:"role_name"`
		User       json.RawMessage `json:"user"`
	}{permission, role, withLinks(collaborator{user.userFields, role}, user.URL, userLinks)})
}
