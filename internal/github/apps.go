package github

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// App is a GitHub App.
type App struct {
	ID      int64  `json:"id"`
	Slug    string `json:"slug"`
	HTMLURL string `json:"html_url"`
}

// App returns the App whose key the client signs with.
func (c *Client) App(ctx context.Context) (App, error) { return get[App](ctx, c, "app", nil) }

// Installation is an App's access to one account.
type Installation struct {
	ID          int64     `json:"id"`
	SuspendedAt time.Time `json:"suspended_at"`
}

// Installations lists where the App is installed.
func (c *Client) Installations(ctx context.Context) ([]Installation, error) {
	return list[Installation](ctx, c, "app/installations", nil)
}

// Installed is a repository that an installation reaches.
type Installed struct {
	ID       int64  `json:"id"`
	FullName string `json:"full_name"`
	Archived bool   `json:"archived"`
	Disabled bool   `json:"disabled"`
}

// IsFrozen reports whether nothing can be written to it.
func (r Installed) IsFrozen() bool { return r.Archived || r.Disabled }

// InstalledRepos lists the repositories of the installation whose token the client has.
func (c *Client) InstalledRepos(ctx context.Context) ([]Installed, error) {
	type page struct {
		Repos []Installed `json:"repositories"`
	}
	return listIn(ctx, c, "installation/repositories", nil, func(p page) []Installed { return p.Repos })
}

// Installed returns the repository as its installation sees it.
func (r *Repo) Installed(ctx context.Context) (Installed, error) {
	return get[Installed](ctx, r.Client, r.path(), nil)
}

// NewApp is an App that has just been registered, with the secrets that GitHub tells only once.
type NewApp struct {
	App
	PrivateKey    string `json:"pem"`
	WebhookSecret string `json:"webhook_secret"`
}

// ConvertManifest exchanges the code that ends the manifest flow. It needs no token.
func (c *Client) ConvertManifest(ctx context.Context, code string) (NewApp, error) {
	return send[NewApp, any](ctx, c, http.MethodPost, "app-manifests/"+url.PathEscape(code)+"/conversions", nil)
}
