package app

import (
	"bufio"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/sandbox"
)

const childVariable = "WIGGUM_TEST_CHILD"

// childConfig is a server with its real timings, no sweep, and writes as fast as the sandbox takes them.
type childConfig struct {
	AppID                    int64
	Key                      []byte
	Secret, Database, APIURL string
}

func TestMain(m *testing.M) {
	if settings := os.Getenv(childVariable); settings == "" {
		m.Run()
	} else if err := runChild(settings); err != nil {
		log.Fatal(err)
	}
}

func runChild(settings string) error {
	var c childConfig
	if err := json.Unmarshal([]byte(settings), &c); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() { _, _ = io.Copy(io.Discard, os.Stdin); stop() }() // It never outlives the test.
	server, err := Open(ctx, Config{
		AppID: c.AppID, PrivateKey: c.Key, WebhookSecret: c.Secret, Database: c.Database,
		Logger: slog.New(slog.NewTextHandler(os.Stderr, nil)), GitHub: github.Config{BaseURL: c.APIURL, Unpaced: true},
	})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())
	return server.Serve(ctx, listener)
}

// child is a server in a process of its own.
type child struct {
	endpoint
	pid  int
	kill func()
}

// spawn starts a server for each address of GitHub, all at once, and waits until they listen.
func (s *scene) spawn(database string, apiURLs ...string) []child {
	children, outputs := make([]child, len(apiURLs)), make([]io.Reader, len(apiURLs))
	for i, apiURL := range apiURLs {
		settings, err := json.Marshal(childConfig{s.app.ID, s.app.PrivateKey(), s.app.WebhookSecret, database, apiURL})
		s.must(err)
		process := exec.Command(os.Args[0])
		process.Env, process.Stderr = append(os.Environ(), childVariable+"="+string(settings)), &s.log
		_, err = process.StdinPipe()
		s.must(err)
		outputs[i], err = process.StdoutPipe()
		s.must(err)
		s.must(process.Start())
		children[i] = child{pid: process.Process.Pid, kill: sync.OnceFunc(func() { _, _ = process.Process.Kill(), process.Wait() })}
		s.Cleanup(children[i].kill)
	}
	for i, output := range outputs {
		address, err := bufio.NewReader(output).ReadString('\n')
		s.must(err)
		children[i].endpoint = endpoint{s, "http://" + strings.TrimSpace(address)}
	}
	return children
}

// Each pull request hears once that its CI has passed, so nothing can make up for an event that is lost.
func TestTwentyKillsLoseNoAcknowledgedEvent(t *testing.T) {
	s := newScene(t)
	s.hub.LiftQuotas()
	var requests atomic.Int64
	s.hub.Before(func(sandbox.Request) { requests.Add(1) })
	database, noise := s.config().Database, propose(s.attic, 1).Event("edited")
	var owed []*change
	for round := range 20 {
		server := s.spawn(database, s.hub.URL)[0]
		var load sync.WaitGroup
		for range 2 {
			load.Go(func() {
				for server.acknowledges(noise) {
					time.Sleep(2 * time.Millisecond)
				}
			})
		}
		for n := range 3 {
			c := propose(s.shop, 3*round+n)
			server.send(c.Event("opened"), c.pass())
			owed = append(owed, c)
		}
		// The first kill follows an acknowledgement at once, and each later one falls deeper into the work.
		moment := requests.Load() + int64(10*round)
		s.eventually("work", func() bool { return requests.Load() >= moment })
		server.kill()
		load.Wait()
	}
	s.spawn(database, s.hub.URL)[0].settle()
	s.expect(owed...)
	if strings.Contains(s.log.String(), "taking over") {
		t.Error("it waited out a lease, where it could have resumed at once")
	}
}

func TestTwoReplicasOnPostgreSQLWithOneKilled(t *testing.T) {
	s := newScene(t)
	s.hub.LiftQuotas()
	database := s.postgres()
	// The victim reaches GitHub through a relay, and dies just before it would hear that a comment was made.
	var doomed atomic.Pointer[child]
	var killed atomic.Pointer[time.Time]
	hub, err := url.Parse(s.hub.URL)
	s.must(err)
	proxy := httputil.NewSingleHostReverseProxy(hub)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ModifyResponse = func(r *http.Response) error {
		if victim := doomed.Load(); victim != nil && r.StatusCode == http.StatusCreated && strings.HasSuffix(r.Request.URL.Path, "/comments") {
			victim.kill()
			killed.CompareAndSwap(nil, new(time.Now()))
		}
		return nil
	}
	relay := httptest.NewServer(proxy)
	defer relay.Close()
	replicas := s.spawn(database, relay.URL, s.hub.URL)
	victim, survivor := replicas[0], replicas[1]
	repos := []*sandbox.Repo{s.shop, s.attic}

	var changes []*change
	var load sync.WaitGroup
	flood := func(from, to int) {
		for n := from; n < to; n++ {
			c := propose(repos[n/2%2], n)
			changes = append(changes, c)
			load.Go(func() {
				deliver := func(event sandbox.Event) {
					if !replicas[n/4%2].acknowledges(event) {
						survivor.send(event) // as a load balancer would
					}
				}
				deliver(c.Event("opened"))
				deliver(c.pass())
				if c.want == "success" {
					s.eventually("a verdict", func() bool { return c.conclusion() == c.want })
					c.Merge(sandbox.Maintainer)
					deliver(c.Event("closed"))
					survivor.send(c.Event("closed"))
				}
			})
		}
	}
	flood(0, 40)
	load.Wait()

	doomed.Store(&victim)
	for n := 40; n < 80 || killed.Load() == nil; n += 20 {
		if n > 400 {
			t.Fatal("one replica does all the work")
		}
		flood(n, n+20)
		load.Wait()
	}
	survivor.settle()
	t.Logf("%d pull requests; all was done %v after the kill", len(changes), time.Since(*killed.Load()).Round(time.Second))

	s.expect(changes...)
	for _, c := range changes {
		outcomes := strings.Count(c.repo.Files("wiggum-state")["calibration_log.jsonl"], fmt.Sprintf(`"pr-%d"`, c.Number))
		if merged := c.MergeCommit() != ""; (merged && outcomes != 1) || (!merged && outcomes != 0) {
			t.Errorf("%s#%d (merged: %v) has %d outcomes", c.repo.Name, c.Number, merged, outcomes)
		}
	}
	if !strings.Contains(s.log.String(), "taking over") {
		t.Error("the kill interrupted nothing")
	}
	if _, fault, found := strings.Cut(s.log.String(), "level=ERROR"); found {
		t.Errorf("the replicas got in each other's way: %.500s", fault)
	}
}

// postgres returns the URL of an empty schema.
func (s *scene) postgres() string {
	address := os.Getenv("WIGGUM_TEST_POSTGRES")
	if address == "" {
		s.notRun("to test replicas, set WIGGUM_TEST_POSTGRES to a URL like postgres://USER@127.0.0.1/NAME")
	}
	parsed, err := url.Parse(address)
	s.must(err)
	db, err := sql.Open("pgx", address)
	s.must(err)
	schema := "test_" + strings.ToLower(rand.Text())
	_, err = db.Exec("CREATE SCHEMA " + schema)
	s.must(err)
	s.Cleanup(func() {
		defer db.Close()
		_, err := db.Exec("DROP SCHEMA " + schema + " CASCADE")
		s.must(err)
	})
	query := parsed.Query()
	query.Set("search_path", schema)
	parsed.RawQuery = query.Encode()
	return parsed.String()
}
