package app

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// create starts the flow, and returns its page's address and a wait for its end.
func (s *scene) create(ctx context.Context, r Registration) (string, func() (Created, error)) {
	announced, ended, listener := make(chan string, 1), make(chan struct{}), s.listen()
	var created Created
	var err error
	r.APIURL = s.hub.URL
	go func() {
		defer close(ended)
		defer close(announced)
		created, err = Create(ctx, listener, r, func(address string) { announced <- address })
	}()
	return <-announced, func() (Created, error) { <-ended; return created, err }
}

func TestCreateInABrowser(t *testing.T) {
	s := newScene(t)
	b := s.browser()
	address, wait := s.create(t.Context(), Registration{Name: `Chief "W" & co`, URL: "https://wiggum.example.com/", Org: "acme", Dir: t.TempDir()})
	b.open(address)
	b.await("https://wiggum.example.com/webhook", "offer")
	b.evaluate(`document.querySelector("button").click()`)
	b.await("is registered", "created")
	created, err := wait()
	s.must(err)

	registered := s.hub.App(created.Slug)
	m := registered.Manifest()
	const least = "map[actions:write checks:write contents:write issues:write merge_queues:read metadata:read pull_requests:write statuses:read workflows:write]"
	if m.Name != `Chief "W" & co` || m.Public || !m.Hook.Active || fmt.Sprint(m.Permissions) != least || len(m.Events) != len(events) {
		t.Errorf("registered %+v", m)
	}
	for path, want := range map[string]string{
		created.KeyFile: string(registered.PrivateKey()),
		created.EnvFile: fmt.Sprintf("WIGGUM_APP_ID=%d\n%sWIGGUM_WEBHOOK_SECRET=%s\nGITHUB_API_URL=%s\n",
			registered.ID, variable("WIGGUM_PRIVATE_KEY_FILE", created.KeyFile), registered.WebhookSecret, s.hub.URL),
	} {
		content, err := os.ReadFile(path)
		s.must(err)
		info, err := os.Stat(path)
		s.must(err)
		if string(content) != want || (info.Mode() != 0o600 && runtime.GOOS != "windows") {
			t.Errorf("%s has mode %v and holds %q", path, info.Mode(), content)
		}
	}
	if strings.Contains(b.evaluate("document.body.innerHTML"), registered.WebhookSecret) {
		t.Error("the page shows the secret")
	}
}

func TestCreateAnswersOnlyItsOwnBrowser(t *testing.T) {
	s := newScene(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	dir := t.TempDir()
	address, wait := s.create(ctx, Registration{Name: "mine", URL: "https://wiggum.example.com", Dir: dir})
	home, state, _ := strings.Cut(address, "/?")
	for path, want := range map[string]int{
		"/": http.StatusForbidden, "/created?code=1&state=guess": http.StatusForbidden,
		"/created?code=stale&" + state: http.StatusBadGateway, "/?" + state: http.StatusOK,
	} {
		if status, _ := (endpoint{s, home}).get(path); status != want {
			t.Errorf("%s: %d, want %d", path, status, want)
		}
	}
	stop()
	if _, err := wait(); err == nil || len(s.hub.Requests()) != 1 {
		t.Errorf("ended with %v, after %v", err, s.hub.Requests())
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "*")); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestTheFormIsOnTheGitHubOfTheAPI(t *testing.T) {
	for api, want := range map[string]string{
		"https://api.github.com":          "https://github.com",
		"https://api.acme.ghe.com/":       "https://acme.ghe.com",
		"https://api.example.com/api/v3/": "https://api.example.com",
	} {
		if got := formURL(api, ""); got != want+"/settings/apps/new" {
			t.Errorf("%s: %s", api, got)
		}
	}
}

func TestAVariableSurvivesAShell(t *testing.T) {
	if got, want := variable("KEY", "/home/o'neil/my key.pem"), `KEY='/home/o'\''neil/my key.pem'`+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
