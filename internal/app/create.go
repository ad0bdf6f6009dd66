package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/wiggum/wiggum/internal/github"
)

//go:embed create.html
var createPage string

// Registration says what App to register, and where.
type Registration struct {
	Name   string
	URL    string // where GitHub reaches the server
	Org    string // empty for the person's own account
	Public bool   // whether other accounts may install it
	Dir    string // where its secrets are saved
	APIURL string
}

// Created is a registered App.
type Created struct {
	ID         int64  `json:"id"`
	Slug       string `json:"slug"`
	KeyFile    string `json:"key_file"`
	EnvFile    string `json:"env_file"`
	InstallURL string `json:"install_url"`
}

// creation is GitHub's manifest flow: our page posts the manifest, a person confirms it there, and
// GitHub sends the browser back with a code that is worth the App's secrets.
type creation struct {
	client   *github.Client
	page     *template.Template
	manifest manifest
	form     string // GitHub's
	state    string // proves that a request follows from the address that was announced
	vault    vault

	mu      sync.Mutex
	created Created
	done    chan error
}

// Create registers an App through a page on the listener, whose address it announces, and saves its secrets.
func Create(ctx context.Context, listener net.Listener, r Registration, announce func(address string)) (Created, error) {
	defer listener.Close()
	home := "http://" + listener.Addr().String()
	c := &creation{state: rand.Text(), done: make(chan error, 1), page: template.Must(template.New("").Parse(createPage))}
	var err error
	if c.client, err = github.New(github.Config{BaseURL: r.APIURL}); err != nil {
		return Created{}, err
	}
	if c.manifest, err = newManifest(r, home+"/created"); err != nil {
		return Created{}, err
	}
	if c.vault, err = openVault(r.Dir, r.APIURL); err != nil {
		return Created{}, err
	}
	c.form = formURL(cmp.Or(r.APIURL, github.DefaultURL), r.Org) + "?" + url.Values{"state": {c.state}}.Encode()

	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", c.guarded(c.offer))
	routes.HandleFunc("GET /created", c.guarded(c.finish))
	web := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	broken := make(chan error, 1)
	go func() { broken <- web.Serve(listener) }()
	announce(home + "/?state=" + c.state)

	select {
	case err = <-c.done:
	case err = <-broken:
	case <-ctx.Done():
		err = errors.New("stopped before GitHub sent the browser back; if the App was made all the same, delete it there")
	}
	c.mu.Lock() // An exchange that is under way ends first: its secrets are told only once.
	created := c.created
	c.mu.Unlock()
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if web.Shutdown(patience) != nil {
		web.Close() // A browser keeps spare connections open.
	}
	if created.ID != 0 {
		return created, nil
	}
	return created, err
}

func (c *creation) guarded(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
		w.Header().Set("Cache-Control", "no-store")
		if subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("state")), []byte(c.state)) != 1 {
			http.Error(w, "Open the whole address that `wiggum app create` printed.", http.StatusForbidden)
			return
		}
		next(w, r)
	}
}

// view is what the page shows: the offer, the App, or a fault.
type view struct {
	Manifest    manifest
	Permissions []Permission
	Form, JSON  string
	Created     Created
	Fault       error
}

func (c *creation) show(w http.ResponseWriter, status int, v view) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = c.page.Execute(w, v) // The terminal says the same to a person whose browser has gone.
}

func (c *creation) offer(w http.ResponseWriter, _ *http.Request) {
	encoded, err := json.Marshal(c.manifest)
	c.show(w, http.StatusOK, view{Manifest: c.manifest, Permissions: permissions, Form: c.form, JSON: string(encoded), Fault: err})
}

func (c *creation) finish(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.created.ID == 0 {
		code := r.URL.Query().Get("code")
		app, err := c.client.ConvertManifest(context.WithoutCancel(r.Context()), code)
		if err != nil {
			// The code is good for an hour, so the flow stays open.
			c.show(w, http.StatusBadGateway, view{Fault: fmt.Errorf("GitHub did not hand over the App's key: %w. Reload this page to ask again", err)})
			return
		}
		c.created, err = c.vault.save(app)
		select {
		case c.done <- err:
		default:
		}
		if err != nil {
			c.show(w, http.StatusInternalServerError, view{Fault: err})
			return
		}
	}
	c.show(w, http.StatusOK, view{Created: c.created})
}
