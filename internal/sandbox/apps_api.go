package sandbox

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

type grantsJSON struct {
	Permissions map[string]string `json:"permissions"`
	Events      []string          `json:"events"`
	CreatedAt   time.Time         `json:"created_at"`
	UpdatedAt   time.Time         `json:"updated_at"`
}

func (a *App) grants() grantsJSON {
	return grantsJSON{a.manifest.Permissions, each(a.manifest.Events, itself), a.created, a.created}
}

type appJSON struct {
	identity
	grantsJSON
	Slug        string   `json:"slug"`
	Name        string   `json:"name"`
	Owner       *account `json:"owner"`
	Description string   `json:"description"`
	ExternalURL string   `json:"external_url"`
}

func (a *App) json() *appJSON {
	if a == nil {
		return nil
	}
	return &appJSON{
		identify(a.ID, "", a.hub.URL+"/apps/"+a.Slug), a.grants(),
		a.Slug, a.manifest.Name, a.hub.account(Maintainer), a.manifest.Description, a.manifest.URL,
	}
}

func (i *Installation) json() json.RawMessage {
	url, owner := fmt.Sprint(i.app.hub.URL, "/app/installations/", i.ID), i.repos[0].owner
	return withLinks(struct {
		grantsJSON
		ID             int64    `json:"id"`
		AppID          int64    `json:"app_id"`
		AppSlug        string   `json:"app_slug"`
		Account        *account `json:"account"`
		TargetID       int64    `json:"target_id"`
		TargetType     string   `json:"target_type"`
		Selection      string   `json:"repository_selection"`
		SingleFileName null     `json:"single_file_name"`
		SuspendedBy    null     `json:"suspended_by"`
		SuspendedAt    null     `json:"suspended_at"`
	}{
		grantsJSON: i.app.grants(), ID: i.ID, AppID: i.app.ID, AppSlug: i.app.Slug,
		Account: owner, TargetID: owner.ID, TargetType: owner.Type, Selection: "selected",
	}, url, "access_tokens repositories html")
}

func getApp(c *call) reply { return ok(c.app.json()) }

func listInstallations(c *call) reply { return ok(page(c, c.app.installations, (*Installation).json)) }

func getRepoInstallation(c *call) reply {
	installation := find(c.app.installations, func(i *Installation) bool { return slices.Contains(i.repos, c.repo) })
	if installation == nil {
		return notFound()
	}
	return ok(installation.json())
}

// createInstallationToken takes no options: the sandbox does not narrow tokens.
func createInstallationToken(c *call, _ struct{}) reply {
	installation := find(c.app.installations, func(i *Installation) bool { return i.ID == c.id("installation_id") })
	if installation == nil {
		return notFound()
	}
	who := installation.credential()
	return created(struct {
		Token       string            `json:"token"`
		ExpiresAt   time.Time         `json:"expires_at"`
		Permissions map[string]string `json:"permissions"`
	}{c.hub.issueToken("ghs", who), who.expires, c.app.manifest.Permissions})
}

func listInstallationRepos(c *call) reply {
	return ok(struct {
		Total int               `json:"total_count"`
		Repos []json.RawMessage `json:"repositories"`
	}{len(c.repos), page(c, c.repos, (*Repo).json)})
}
