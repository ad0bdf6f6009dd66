package github

import (
	"context"
	"fmt"
	"net/url"
	"time"

	gh "github.com/google/go-github/v88/github"
)

// App is a GitHub App.
type App struct {
	ID      int64
	Slug    string
	HTMLURL string
}

// App returns the App whose key the client signs with.
func (c *Client) App(ctx context.Context) (App, error) {
	app, err := answer(c.api().Apps.Get(ctx, ""))
	return App{app.GetID(), app.GetSlug(), app.GetHTMLURL()}, err
}

// Installation is an App's access to one account.
type Installation struct {
	ID          int64
	SuspendedAt time.Time
}

// Installations lists where the App is installed.
func (c *Client) Installations(ctx context.Context) ([]Installation, error) {
	convert := func(i *gh.Installation) Installation { return Installation{i.GetID(), i.GetSuspendedAt().Time} }
	return list(ctx, convert, func(ctx context.Context, page gh.ListOptions) ([]*gh.Installation, *gh.Response, error) {
		return c.api().Apps.ListInstallations(ctx, &page)
	})
}

// Installed is a repository that an installation reaches, or an organisation owns.
type Installed struct {
	ID       int64
	FullName string
	Archived bool
	Disabled bool
}

func installedFrom(r *gh.Repository) Installed {
	return Installed{r.GetID(), r.GetFullName(), r.GetArchived(), r.GetDisabled()}
}

// IsFrozen reports whether nothing can be written to it.
func (r Installed) IsFrozen() bool { return r.Archived || r.Disabled }

// InstalledRepos lists the repositories of the installation whose token the client has.
func (c *Client) InstalledRepos(ctx context.Context) ([]Installed, error) {
	return list(ctx, installedFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.Repository, *gh.Response, error) {
		found, response, err := c.api().Apps.ListRepos(ctx, &page)
		return found.GetRepositories(), response, err
	})
}

// OrgRepos lists the repositories of an organisation that the token can see.
func (c *Client) OrgRepos(ctx context.Context, org string) ([]Installed, error) {
	if !isName(org) {
		return nil, fmt.Errorf("%q is no organisation's name", org)
	}
	return list(ctx, installedFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.Repository, *gh.Response, error) {
		return c.api().Repositories.ListByOrg(ctx, org, &gh.RepositoryListByOrgOptions{ListOptions: page})
	})
}

// Installed returns the repository as its installation sees it.
func (r *Repo) Installed(ctx context.Context) (Installed, error) {
	found, err := answer(r.api().Repositories.Get(ctx, r.owner, r.name))
	return installedFrom(found), err
}

// NewApp is an App that has just been registered, with the secrets that GitHub tells only once.
type NewApp struct {
	App
	PrivateKey    string
	WebhookSecret string
}

// ConvertManifest exchanges the code that ends the manifest flow. It needs no token.
func (c *Client) ConvertManifest(ctx context.Context, code string) (NewApp, error) {
	app, err := answer(c.api().Apps.CompleteAppManifest(ctx, url.PathEscape(code)))
	return NewApp{App{app.GetID(), app.GetSlug(), app.GetHTMLURL()}, app.GetPEM(), app.GetWebhookSecret()}, err
}
