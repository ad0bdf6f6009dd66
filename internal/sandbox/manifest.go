package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Manifest is what an App was registered with.
type Manifest struct {
	Name        string `json:"name"`
	URL         string `json:"url"`
	Description string `json:"description"`
	Public      bool   `json:"public"`
	RedirectURL string `json:"redirect_url"`
	Hook        struct {
		URL    string `json:"url"`
		Active bool   `json:"active"`
	} `json:"hook_attributes"`
	Events      []string          `json:"default_events"`
	Permissions map[string]string `json:"default_permissions"`
}

// Manifest returns what the App was registered with. Do not change it.
func (a *App) Manifest() Manifest {
	defer a.hub.lock()()
	return a.manifest
}

// submitManifest is the web form, with a person who accepts at once.
func submitManifest(c *call) reply {
	form, err := url.ParseQuery(string(c.body))
	if err != nil {
		return invalid("Invalid form: %v", err)
	}
	manifest := Manifest{Permissions: map[string]string{}}
	if err := json.Unmarshal([]byte(form.Get("manifest")), &manifest); err != nil {
		return invalid("Invalid GitHub App configuration: %v", err)
	}
	back, err := url.Parse(manifest.RedirectURL)
	if err != nil || !back.IsAbs() || manifest.URL == "" || manifest.Name == "" {
		return invalid("Invalid GitHub App configuration: it needs a name, url and redirect_url")
	}
	slug := strings.ToLower(strings.Join(strings.Fields(manifest.Name), "-"))
	if c.hub.app(slug) != nil {
		return invalid("Name is already taken")
	}
	app := c.hub.newApp(c.hub.nextID(), slug)
	app.manifest = manifest
	code := fmt.Sprint("code", c.hub.nextID())
	c.hub.codes[code] = app

	query := back.Query()
	query.Set("code", code)
	if state := cmp.Or(c.query.Get("state"), form.Get("state")); state != "" {
		query.Set("state", state)
	}
	back.RawQuery = query.Encode()
	return reply{status: http.StatusFound, location: back.String()}
}

// convertManifest accepts a code once, within an hour.
func convertManifest(c *call) reply {
	app := c.hub.codes[c.params["code"]]
	if app == nil || c.hub.now().Sub(app.created) > time.Hour {
		return notFound()
	}
	delete(c.hub.codes, c.params["code"])
	return created(struct {
		*appJSON
		ClientID      string `json:"client_id"`
		ClientSecret  string `json:"client_secret"`
		WebhookSecret string `json:"webhook_secret"`
		PEM           string `json:"pem"`
	}{app.json(), fmt.Sprint("Iv1.", app.ID), "sandbox-client-secret", app.WebhookSecret, string(app.PrivateKey())})
}
