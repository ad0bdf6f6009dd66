package app

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/sandbox"
)

func TestEachInstallationGetsItsVerdicts(t *testing.T) {
	s := newScene(t)
	other := s.newRepo("zenith/site")
	s.app.Install(other)
	server, e := s.serve(s.config())
	clean, held := propose(s.shop, 1), propose(other, 2)
	e.send(clean.Event("opened"), held.Event("opened"), clean.pass(), held.pass())
	s.must(server.Settle(t.Context()))
	s.expect(clean, held)
	if notes := other.Check(held.Head(), "wiggum").Annotations; len(notes) == 0 || notes[0].Path != "notes/plan.md" {
		t.Errorf("annotations: %+v", notes)
	}
	_, page := e.get("/metrics")
	for _, line := range []string{`wiggum_webhooks_total{result="stored"} 4`, `next="merge",verdict="PROCEED"`, `method="POST",status="201"`} {
		if !strings.Contains(page, line) {
			t.Errorf("the metrics lack %s", line)
		}
	}
}

func TestTheRecheckButtonJudgesAgainAndEchoesDoNot(t *testing.T) {
	s := newScene(t)
	_, e := s.serve(s.config())
	c := propose(s.shop, 2)
	e.send(c.pass())
	e.settle()
	c.SetBody("Adds tax2.py and notes/plan.md.")
	own := s.shop.CheckRuns(c.Head(), "wiggum")[0]
	e.send(own.Event("completed"), own.SuiteEvent("completed"), c.Comments()[0].Event("created"))
	e.settle()
	s.expect(c)
	e.send(own.ButtonEvent(s.shop.Check(c.Head(), "wiggum").Buttons[0].Identifier))
	e.settle()
	c.want = "success"
	s.expect(c)
}

func TestSweepsAtStartOnInstallationAndByTheClock(t *testing.T) {
	s := newScene(t)
	missed := propose(s.attic, 1)
	missed.pass()
	config := s.config()
	config.Sweep = time.Hour
	_, e := s.serve(config)
	e.settle()
	s.expect(missed)

	other := s.newRepo("zenith/site")
	older := propose(other, 2)
	older.pass()
	e.send(s.app.Install(other).Event("created"))
	e.settle()
	s.expect(older)

	config = s.config()
	config.Sweep = 50 * time.Millisecond
	s.serve(config)
	for _, n := range []int{3, 5} {
		c := propose(s.shop, n)
		c.pass()
		s.eventually("a sweep", func() bool { return c.conclusion() == c.want })
	}
}

func TestASlowRepositoryHoldsUpNoOther(t *testing.T) {
	s := newScene(t)
	release := make(chan struct{})
	defer close(release)
	var stuck atomic.Int32
	s.hub.Before(func(r sandbox.Request) {
		if strings.HasPrefix(r.Path, "/repos/acme/attic") {
			stuck.Add(1)
			<-release
		}
	})
	config := s.config()
	config.GitHub.Timeout = time.Hour
	server, e := s.serve(config)
	client, err := server.clients.installation(s.installation.ID)
	s.must(err)
	attic, err := client.Repo(s.attic.Name)
	s.must(err)
	for range 100 {
		go attic.Installed(t.Context()) //nolint:errcheck // These only take up connections.
	}
	e.send(propose(s.attic, 1).pass())
	s.eventually("the jam", func() bool { return stuck.Load() >= 16 })
	c := propose(s.shop, 1)
	e.send(c.pass())
	s.eventually("the other verdict", func() bool { return c.conclusion() == c.want })
}

func TestASpentQuotaIsWaitedOutInSilence(t *testing.T) {
	s := newScene(t)
	other := s.newRepo("zenith/site")
	s.app.Install(other)
	s.hub.SetQuota(s.installation.Token(), 0, time.Hour)
	server, e := s.serve(s.config())
	waiting := func(targets int) func() bool {
		return func() bool {
			backlog, err := server.queue.Backlog(t.Context())
			return err == nil && backlog.Due == 0 && backlog.Failing == targets
		}
	}
	e.send(propose(s.shop, 1).Event("opened"))
	s.eventually("the wait", waiting(1))
	s.hub.ResetRequests()
	free := propose(other, 1)
	e.send(propose(s.attic, 1).Event("opened"), free.pass())
	s.eventually("the wait", waiting(2))
	s.expect(free)
	if slices.ContainsFunc(s.hub.Requests(), func(r sandbox.Request) bool { return strings.Contains(r.Path, "/acme/") }) {
		t.Error("it went on asking")
	}
}

func TestFailedWorkIsTriedAgain(t *testing.T) {
	for name, fault := range map[string]sandbox.Fault{
		"an outage from the start": {Status: http.StatusBadGateway, Times: 30},
		"no token":                 {Path: "/access_tokens", Status: http.StatusInternalServerError, Times: 12},
		"a token that must wait":   {Path: "/access_tokens", Status: http.StatusForbidden, Times: 12},
		"a passing 404":            {Method: http.MethodPost, Path: "/check-runs", Status: http.StatusNotFound},
		"a refused write":          {Method: http.MethodPost, Path: "/comments", Status: http.StatusForbidden},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.hub.Inject(fault)
			_, e := s.serve(s.config())
			c := propose(s.shop, 2)
			e.send(c.pass())
			e.settle()
			s.expect(c)
		})
	}
}

func TestARevokedTokenIsReplaced(t *testing.T) {
	s := newScene(t)
	s.hub.Inject(sandbox.Fault{Path: "/repos/", Status: http.StatusUnauthorized, Times: sandbox.Always})
	var issued atomic.Int32
	heal := sync.OnceFunc(s.hub.ClearFaults)
	s.hub.Before(func(r sandbox.Request) {
		if strings.HasSuffix(r.Path, "/access_tokens") && issued.Add(1) > 1 {
			heal()
		}
	})
	_, e := s.serve(s.config())
	c := propose(s.shop, 1)
	e.send(c.pass())
	e.settle()
	s.expect(c)
}

func TestWorkIsDroppedWhenItsRepositoryIsOutOfReach(t *testing.T) {
	for name, fault := range map[string]sandbox.Fault{
		"deleted":     {Path: "/repos/acme/shop", Status: http.StatusNotFound},
		"uninstalled": {Path: "/access_tokens", Status: http.StatusNotFound},
		"suspended":   {Path: "/access_tokens", Status: http.StatusForbidden, Message: "This installation has been suspended"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			fault.Times = sandbox.Always
			s.hub.Inject(fault)
			_, e := s.serve(s.config())
			e.send(propose(s.shop, 1).pass())
			e.settle()
			if !strings.Contains(s.log.String(), "dropping the work") {
				t.Error("the log does not say so")
			}
		})
	}
}

func TestUnusableSettingsEndTheServer(t *testing.T) {
	s := newScene(t)
	for want, spoil := range map[error]func(*Config){
		ErrSecret:   func(c *Config) { c.WebhookSecret = " " },
		ErrKey:      func(c *Config) { c.PrivateKey = c.PrivateKey[:200] },
		ErrDatabase: func(c *Config) { c.Database = t.TempDir() },
		ErrRefused:  func(c *Config) { c.AppID = 1 },
	} {
		config := s.config()
		spoil(&config)
		server, err := Open(t.Context(), config)
		if err == nil {
			err = server.Serve(t.Context(), s.listen())
		}
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
