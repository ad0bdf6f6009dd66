package app

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/golang-jwt/jwt/v4"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/textfile"
)

// cacheSize bounds the answers that all installations keep for conditional requests.
const cacheSize = 24 << 20

// clients speaks to GitHub as the App and as each installation, which has a pace and a quota of its own.
type clients struct {
	appID  int64
	key    *rsa.PrivateKey
	config github.Config
	app    *github.Client
	slug   atomic.Pointer[string]

	mu            sync.Mutex
	installations map[int64]*github.Client
}

func newClients(config Config) (*clients, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM(textfile.Decode(config.PrivateKey))
	if err != nil {
		// The parser's error is dropped, since it may quote the key.
		return nil, fmt.Errorf("%w: it must be the RSA key in PEM form that GitHub gave for the App, with no passphrase", ErrKey)
	}
	c := &clients{appID: config.AppID, key: key, config: config.GitHub, installations: map[int64]*github.Client{}}
	if c.config.BaseURL == "" {
		c.config.BaseURL = github.DefaultURL
	}
	c.config.Cache = github.NewCache(cacheSize)
	c.app, err = c.connect(c.signer())
	return c, err
}

func (c *clients) connect(transport http.RoundTripper) (*github.Client, error) {
	config := c.config
	config.Transport = transport
	return github.New(config)
}

// signer is made anew for each user, because ghinstallation writes to it.
func (c *clients) signer() *ghinstallation.AppsTransport {
	signer := ghinstallation.NewAppsTransportFromPrivateKey(github.BaseTransport(), c.appID, c.key)
	signer.BaseURL = strings.TrimRight(c.config.BaseURL, "/")
	return signer
}

// login returns the name that the App writes under.
func (c *clients) login(ctx context.Context) (string, error) {
	if c.slug.Load() == nil {
		app, err := c.app.App(ctx)
		if err != nil {
			return "", err
		}
		c.slug.Store(&app.Slug)
	}
	return *c.slug.Load() + "[bot]", nil
}

func (c *clients) installation(id int64) (*github.Client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if client := c.installations[id]; client != nil {
		return client, nil
	}
	auth := &tokens{fresh: func() *ghinstallation.Transport { return ghinstallation.NewFromAppsTransport(c.signer(), id) }}
	auth.current.Store(auth.fresh())
	client, err := c.connect(auth)
	c.installations[id] = client
	return client, err
}

func (c *clients) forget(id int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.installations, id)
}

// tokens authenticates as an installation. ghinstallation alone would keep a revoked token for its full hour.
type tokens struct {
	fresh   func() *ghinstallation.Transport
	current atomic.Pointer[ghinstallation.Transport]
}

// errUninstalled is an installation that has been deleted or suspended.
var errUninstalled = errors.New("the App is no longer installed there")

func (t *tokens) RoundTrip(request *http.Request) (*http.Response, error) {
	used := t.current.Load()
	response, err := used.RoundTrip(request)
	if refusal, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && refusal.Response != nil {
		defer refusal.Response.Body.Close()
		if isUninstalled(refusal.Response) {
			return nil, errUninstalled
		}
	}
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		t.current.CompareAndSwap(used, t.fresh())
	}
	return response, err
}

// isUninstalled reads the refusal of a token. A 403 may also be a rate limit.
func isUninstalled(refusal *http.Response) bool {
	words, _ := io.ReadAll(io.LimitReader(refusal.Body, 4096)) // With none, it is tried again.
	return refusal.StatusCode == http.StatusNotFound ||
		(refusal.StatusCode == http.StatusForbidden && strings.Contains(string(words), "suspended"))
}
