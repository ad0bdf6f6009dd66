//go:build unix

package probe

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

// service answers by path, and counts the requests for each.
func service(t *testing.T) (address string, requests func(path string) int) {
	var mutex sync.Mutex
	seen := map[string]int{}
	count := func(path string, more int) int {
		mutex.Lock()
		defer mutex.Unlock()
		seen[path] += more
		return seen[path]
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch n := count(r.URL.Path, 1); {
		case r.URL.Path == "/broken", r.URL.Path == "/control", r.URL.Path == "/once" && n == 1:
			w.WriteHeader(http.StatusBadGateway)
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/broken", http.StatusFound)
		case r.URL.Path == "/cut":
			panic(http.ErrAbortHandler)
		case r.URL.Path == "/slow":
			<-r.Context().Done()
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, func(path string) int { return count(path, 0) }
}

func expect(t *testing.T, got rules.GateCheck, state rules.GateState, detail string) {
	t.Helper()
	if got.State != state || !strings.Contains(got.Detail, detail) {
		t.Errorf("got %+v, want %s with %q", got, state, detail)
	}
}

func TestURLs(t *testing.T) {
	for _, c := range []struct {
		path, control string
		state         rules.GateState
		detail        string
		requests      int
	}{
		{"/fine", "/control", rules.GateGreen, "", 1},
		{"/once", "", rules.GateGreen, "on the retry, after: answered 502", 2},
		{"/broken", "", rules.GateRed, "answered 502 Bad Gateway", 2},
		{"/moved", "", rules.GateRed, "502", 2},
		{"/cut", "/fine", rules.GateRed, "EOF", 2},
		{"/cut", "/once", rules.GateRed, "EOF", 2},
		{"/cut", "/control", rules.GateUnknown, "the control failed too", 2},
	} {
		t.Run(c.path+c.control, func(t *testing.T) {
			address, requests := service(t)
			gate := health.Gate{Probes: []health.Probe{{Name: "api", URL: address + c.path + "?key=secret"}}}
			if c.control != "" {
				gate.Control = address + c.control
			}
			got := Run(t.Context(), gate, Options{})[0]
			expect(t, got, c.state, c.detail)
			if requests(c.path) != c.requests || strings.Contains(got.Detail, "secret") {
				t.Errorf("%d requests, want %d, and no secret in %q", requests(c.path), c.requests, got.Detail)
			}
		})
	}
}

func TestTheControlIsAskedOnceAndExcusesNoCommand(t *testing.T) {
	address, requests := service(t)
	broken := health.Probe{URL: address + "/broken"}
	items := Run(t.Context(), health.Gate{Control: address + "/control", Probes: []health.Probe{
		broken, broken, {Run: "echo first; echo disk full >&2; exit 7"},
	}}, Options{})
	expect(t, items[1], rules.GateUnknown, "control")
	expect(t, items[2], rules.GateRed, "exit status 7, `disk full`")
	if requests("/control") != 2 {
		t.Errorf("the control got %d requests, want one and its retry", requests("/control"))
	}
}

func TestProbesRunSideBySideInTheirFolder(t *testing.T) {
	dir := t.TempDir()
	items := Run(t.Context(), health.Gate{Probes: []health.Probe{
		{Run: "touch a; until test -e b; do sleep 0.01; done"},
		{Run: "touch b; until test -e a; do sleep 0.01; done"},
	}}, Options{Dir: dir})
	if _, err := os.Stat(filepath.Join(dir, "a")); err != nil || Overall(items) != rules.GateGreen {
		t.Errorf("got %+v, %v", items, err)
	}
}

func TestTimeOuts(t *testing.T) {
	address, _ := service(t)
	gate := health.Gate{Probes: []health.Probe{{URL: address + "/slow"}, {Run: "sleep 600"}}}
	for _, item := range Run(t.Context(), gate, Options{Timeout: 50 * time.Millisecond}) {
		expect(t, item, rules.GateRed, "timed out after 50ms")
	}
}

func TestAnInterruptedProbeIsUnknownAndLeavesNoChild(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	done := make(chan rules.GateCheck, 1)
	go func() {
		done <- Run(ctx, health.Gate{Probes: []health.Probe{{Run: "(sleep 5; echo survived) >pipe & wait"}}}, Options{Dir: filepath.Dir(pipe)})[0]
	}()
	child, err := os.Open(pipe) // Returns once the child has the other end.
	interrupt()
	if err != nil {
		t.Fatal(err)
	}
	defer child.Close()
	if said, err := io.ReadAll(child); err != nil || len(said) > 0 {
		t.Errorf("the child said %q, %v", said, err)
	}
	expect(t, <-done, rules.GateUnknown, "interrupted")
}

func TestAShellThatCannotStartIsUnknown(t *testing.T) {
	items := Run(t.Context(), health.Gate{Probes: []health.Probe{{Run: "true"}}}, Options{Dir: filepath.Join(t.TempDir(), "gone")})
	expect(t, items[0], rules.GateUnknown, "could not be started")
}

func TestOverall(t *testing.T) {
	for states, want := range map[string]rules.GateState{
		"": rules.GateUnknown, "green green": rules.GateGreen, "green unknown": rules.GateUnknown, "unknown red green": rules.GateRed,
	} {
		var items []rules.GateCheck
		for state := range strings.FieldsSeq(states) {
			items = append(items, rules.GateCheck{State: rules.GateState(state)})
		}
		if got := Overall(items); got != want {
			t.Errorf("%q is %s, want %s", states, got, want)
		}
	}
}
