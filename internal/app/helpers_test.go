package app

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/sandbox"
)

const (
	policy = "required_checks: [test]\ncomponents:\n  agent: {match: {authors: [contributor]}}\n"
	// patience is spent only by a test that fails.
	patience = time.Minute
)

// scene is a GitHub with the App installed on two repositories.
type scene struct {
	testing.TB
	hub          *sandbox.GitHub
	app          *sandbox.App
	installation *sandbox.Installation
	shop, attic  *sandbox.Repo
	log          lockedBuffer
}

func newScene(t testing.TB) *scene {
	s := &scene{TB: t}
	var err error
	s.hub, err = sandbox.Start()
	s.must(err)
	s.app = s.hub.NewApp("chief")
	s.shop, s.attic = s.newRepo("acme/shop"), s.newRepo("acme/attic")
	s.installation = s.app.Install(s.shop, s.attic)
	t.Cleanup(func() {
		s.hub.Close()
		if err := s.hub.Check(); err != nil {
			t.Error(err)
		}
		log := s.log.String()
		for _, secret := range []string{s.app.WebhookSecret, "ghs_", "eyJ", "PRIVATE KEY"} {
			if strings.Contains(log, secret) {
				t.Errorf("the log holds %q", secret)
			}
		}
		if t.Failed() {
			t.Log(log[max(len(log)-4000, 0):])
		}
	})
	return s
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// notRun ends a test that needs another program. It prints how to turn it on, as a skip does only with -v.
func (s *scene) notRun(how string) {
	fmt.Printf("%s was not run: %s\n", s.Name(), how)
	s.SkipNow()
}

func (s *scene) newRepo(name string) *sandbox.Repo {
	return s.hub.NewRepo(name, sandbox.Files{"amygdala.yml": policy, "main.py": "print()\n"})
}

func (s *scene) config() Config {
	return Config{
		AppID: s.app.ID, PrivateKey: s.app.PrivateKey(), WebhookSecret: s.app.WebhookSecret,
		Database: filepath.Join(s.TempDir(), "queue.db"), Logger: slog.New(slog.NewTextHandler(&s.log, nil)),
		GitHub: github.Config{BaseURL: s.hub.URL, Unpaced: true, Backoff: time.Millisecond}, Backoff: 20 * time.Millisecond,
	}
}

func (s *scene) listen() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	return listener
}

func (s *scene) eventually(what string, holds func() bool) {
	s.Helper()
	for began := time.Now(); !holds(); time.Sleep(min(2*time.Millisecond+time.Since(began)/5, 200*time.Millisecond)) {
		if time.Since(began) > patience {
			s.Fatal("waited in vain for", what)
		}
	}
}

// change is a pull request whose CI is running, and the conclusion that it deserves once CI passes.
type change struct {
	*sandbox.Pull
	repo *sandbox.Repo
	run  *sandbox.Run
	want string
}

// propose opens a pull request. An even number gets a file that its description leaves out.
func propose(repo *sandbox.Repo, n int) *change {
	name := fmt.Sprintf("tax%d.py", n)
	c, files := &change{repo: repo, want: "success"}, sandbox.Files{name: fmt.Sprintf("TAX = %d\n", n)}
	if n%2 == 0 {
		c.want, files["notes/plan.md"] = "failure", strings.Repeat("- A step of the rewrite\n", 60)
	}
	c.Pull = repo.OpenPull(sandbox.PullSpec{Title: "Add a tax", Body: "Adds " + name + ".", Files: files})
	c.run = c.Run(sandbox.Running("test"))
	return c
}

// pass ends CI, and returns the event that says so.
func (c *change) pass() sandbox.Event {
	c.run.Finish(sandbox.Pass("test"))
	return c.run.Event("completed")
}

func (c *change) conclusion() string { return c.repo.Check(c.Head(), "wiggum").Conclusion }

func (s *scene) expect(changes ...*change) {
	s.Helper()
	for _, c := range changes {
		if got, comments := c.conclusion(), len(c.Comments()); got != c.want || comments != 1 {
			s.Errorf("%s#%d: %q with %d comments, want %q with one", c.repo.Name, c.Number, got, comments, c.want)
		}
	}
}

// endpoint is a server's address.
type endpoint struct {
	*scene
	url string
}

func (e endpoint) acknowledges(event sandbox.Event) bool {
	status, err := event.Deliver(e.Context(), e.url+"/webhook", e.app.WebhookSecret)
	return err == nil && status/100 == 2
}

func (e endpoint) send(events ...sandbox.Event) {
	e.Helper()
	for _, event := range events {
		if !e.acknowledges(event) {
			e.Errorf("a %s event was not acknowledged", event.Name)
		}
	}
}

func (e endpoint) get(path string) (int, string) {
	response, err := http.Get(e.url + path)
	e.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	e.must(err)
	return response.StatusCode, string(body)
}

func (e endpoint) settle() {
	e.Helper()
	e.eventually("an empty queue", func() bool {
		_, page := e.get("/metrics")
		return strings.Contains(page, `{state="due"} 0`+"\n") && strings.Contains(page, `{state="failing"} 0`+"\n")
	})
}

// serve runs a server in this process until the test ends.
func (s *scene) serve(config Config) (*Server, endpoint) {
	server, err := Open(s.Context(), config)
	s.must(err)
	listener, ended := s.listen(), make(chan error)
	ctx, stop := context.WithCancel(context.Background())
	go func() { ended <- server.Serve(ctx, listener) }()
	s.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		stop()
		s.must(<-ended)
	})
	return server, endpoint{s, "http://" + listener.Addr().String()}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
