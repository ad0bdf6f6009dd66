// Package sandbox is a stateful stand-in for GitHub, served over HTTP on loopback.
//
// A story sets the scene through the Go API, points the code under test at
// [GitHub.URL], and then looks at what that code did:
//
//	hub, err := sandbox.Start()
//	defer hub.Close()
//	repo := hub.NewRepo("acme/app", sandbox.Files{"main.go": "package main\n"})
//	pull := repo.OpenPull(sandbox.PullSpec{Title: "Add docs", Files: sandbox.Files{"README.md": "Hello\n"}})
//	pull.Run(sandbox.Pass("test"))
//	judge(hub.URL, repo.ActionsToken(), pull.Number)
//	statuses := repo.Statuses(pull.Head())
//	err = hub.Check()
//
// Everything is safe for concurrent use. A story that asks for the impossible,
// such as a run on a branch that does not exist, panics.
package sandbox

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// GitHub is one running sandbox.
type GitHub struct {
	// URL is the root of the API and of the web pages. The API also answers under /api/v3.
	URL string

	storageURL string
	servers    []*http.Server
	routes     []route
	closed     chan struct{}
	closeOnce  sync.Once

	mu         sync.Mutex // guards all state, that of repositories and Apps included
	stopped    time.Time
	offset     time.Duration
	lastID     int64
	accounts   map[string]*account
	repos      map[string]*Repo
	tokens     map[string]credential
	quotas     map[string]*quota
	unlimited  bool
	tagByToken bool
	apps       []*App
	actions    *App
	codes      map[string]*App
	downloads  map[string][]byte
	latency    time.Duration
	hooks      []func(Request)
	faults     []*armedFault
	requests   []Request
	graphQL    graphQLSettings
	problems   []string
}

// Start serves an empty GitHub on two loopback ports: the API, and storage for logs and artifacts.
func Start() (*GitHub, error) {
	g := &GitHub{
		routes:    routeTable(),
		closed:    make(chan struct{}),
		lastID:    1000,
		accounts:  map[string]*account{},
		repos:     map[string]*Repo{},
		tokens:    map[string]credential{},
		quotas:    map[string]*quota{},
		codes:     map[string]*App{},
		downloads: map[string][]byte{},
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	err := errors.Join(g.listen(&g.URL, g.answerAPI), g.listen(&g.storageURL, g.answerStorage))
	if err != nil {
		g.Close()
		return nil, fmt.Errorf("start the sandbox: %w", err)
	}
	g.actions = g.newApp(ActionsAppID, "github-actions")
	return g, nil
}

func (g *GitHub) listen(url *string, answer func(*call) reply) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	*url = "http://" + listener.Addr().String()
	server := &http.Server{Handler: g.handler(answer), ReadHeaderTimeout: time.Minute}
	g.servers = append(g.servers, server)
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			defer g.lock()()
			g.complain("the server stopped: %v", err)
		}
	}()
	return nil
}

// Close stops the servers and releases any request that hangs.
func (g *GitHub) Close() {
	g.closeOnce.Do(func() { close(g.closed) })
	for _, server := range g.servers {
		server.Close()
	}
}

// Check reports every request that no correct client makes: an unknown route, query
// parameter or body field, or a token sent to storage.
func (g *GitHub) Check() error {
	defer g.lock()()
	var errs []error
	for _, problem := range g.problems {
		errs = append(errs, errors.New("sandbox: "+problem))
	}
	return errors.Join(errs...)
}

func (g *GitHub) complain(format string, args ...any) {
	if problem := fmt.Sprintf(format, args...); !slices.Contains(g.problems, problem) {
		g.problems = append(g.problems, problem)
	}
}

// Now is the sandbox's time. It follows the real clock until SetTime stops it.
func (g *GitHub) Now() time.Time {
	defer g.lock()()
	return g.now()
}

// SetTime stops the clock at t. Only Advance moves it then.
func (g *GitHub) SetTime(t time.Time) {
	defer g.lock()()
	g.stopped, g.offset = t, 0
}

// Advance moves the clock by d.
func (g *GitHub) Advance(d time.Duration) {
	defer g.lock()()
	g.offset += d
}

func (g *GitHub) now() time.Time {
	t := g.stopped
	if t.IsZero() {
		t = time.Now()
	}
	return t.Add(g.offset).UTC()
}

// stamp is the time as GitHub records it, in whole seconds.
func (g *GitHub) stamp() time.Time { return g.now().Truncate(time.Second) }

func (g *GitHub) nextID() int64 {
	g.lastID++
	return g.lastID
}

func (g *GitHub) lock() (unlock func()) {
	g.mu.Lock()
	return g.mu.Unlock
}

// impossible ends a story that asks for what GitHub could not do.
func impossible(format string, args ...any) {
	panic("sandbox: " + fmt.Sprintf(format, args...))
}
