package sandbox

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// App is a GitHub App.
type App struct {
	ID            int64
	Slug          string
	Login         string // of its bot
	WebhookSecret string

	hub           *GitHub
	bot           *account
	created       time.Time
	manifest      Manifest
	installations []*Installation
}

// Installation is an App's access to some repositories of one owner.
type Installation struct {
	ID int64

	app   *App
	repos []*Repo
}

// appKey serves every App, since making a key takes longer than most tests.
var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		impossible("make an App's key: %v", err)
	}
	return key
})

// NewApp registers an App.
func (g *GitHub) NewApp(slug string) *App {
	defer g.lock()()
	return g.newApp(g.nextID(), slug)
}

// App finds an App, such as one made from a manifest, or returns nil.
func (g *GitHub) App(slug string) *App {
	defer g.lock()()
	return g.app(slug)
}

func (g *GitHub) app(slug string) *App {
	return find(g.apps, func(a *App) bool { return a.Slug == slug })
}

func (g *GitHub) newApp(id int64, slug string) *App {
	bot := g.account(slug + "[bot]")
	app := &App{
		ID: id, Slug: slug, Login: bot.Login, WebhookSecret: fmt.Sprint("sandbox-secret-", id),
		hub: g, bot: bot, created: g.stamp(),
		manifest: Manifest{Name: slug, URL: g.URL, Permissions: map[string]string{
			"actions": "write", "checks": "write", "contents": "write", "issues": "write",
			"metadata": "read", "pull_requests": "write", "statuses": "write",
		}},
	}
	g.apps = append(g.apps, app)
	return app
}

// PrivateKey is the App's key, as PEM.
func (a *App) PrivateKey() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())})
}

// Install installs the App on repositories. Their events then name this installation.
func (a *App) Install(repo *Repo, more ...*Repo) *Installation {
	defer a.hub.lock()()
	installation := &Installation{ID: a.hub.nextID(), app: a, repos: append([]*Repo{repo}, more...)}
	a.installations = append(a.installations, installation)
	for _, r := range installation.repos {
		r.installation = installation
	}
	return installation
}

// Token returns an installation token, as the App would get for its JWT.
func (i *Installation) Token() string {
	defer i.app.hub.lock()()
	return i.app.hub.issueToken("ghs", i.credential())
}

func (i *Installation) credential() credential {
	return credential{
		account: i.app.bot, app: i.app, repos: i.repos,
		expires: time.Now().Add(time.Hour).UTC().Truncate(time.Second), quota: fmt.Sprint("installation ", i.ID),
	}
}

func (g *GitHub) authenticateApp(token string) (who credential, known bool) {
	var claims struct {
		jwt.RegisteredClaims
		Issuer json.RawMessage `json:"iss"` // a number or a string
	}
	key := func(*jwt.Token) (any, error) { return &appKey().PublicKey, nil }
	_, err := jwt.ParseWithClaims(token, &claims, key, jwt.WithValidMethods([]string{"RS256"}))
	if err != nil || claims.IssuedAt == nil || claims.ExpiresAt == nil || time.Until(claims.ExpiresAt.Time) > 10*time.Minute {
		return who, false
	}
	app := find(g.apps, func(a *App) bool { return fmt.Sprint(a.ID) == strings.Trim(string(claims.Issuer), `"`) })
	if app == nil {
		return who, false
	}
	return credential{account: app.bot, app: app, jwt: true, quota: "app " + app.Slug}, true
}
