package sandbox

import (
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// scene is a sandbox with one repository, and a plain HTTP client of it.
type scene struct {
	testing.TB
	hub   *GitHub
	repo  *Repo
	token string
}

func newScene(t testing.TB) scene {
	hub, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(hub.Close)
	hub.SetTime(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))
	repo := hub.NewRepo("acme/app", Files{"a.txt": "one\ntwo\nthree\n", "docs/b.md": "hello\n"})
	return scene{t, hub, repo, repo.ActionsToken()}
}

func (s scene) as(token string) scene {
	s.token = token
	return s
}

func (s scene) asApp(app *App, lifetime time.Duration) scene {
	claims := jwt.MapClaims{"iss": app.ID, "iat": time.Now().Add(-time.Minute).Unix(), "exp": time.Now().Add(lifetime).Unix()}
	key, err := jwt.ParseRSAPrivateKeyFromPEM(app.PrivateKey())
	if err != nil {
		s.Fatal(err)
	}
	token, err := jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(key)
	if err != nil {
		s.Fatal(err)
	}
	return s.as(token)
}

// request reads "METHOD target body", where ~ is the repository's path.
func (s scene) request(line string) *http.Request {
	parts := append(strings.SplitN(line, " ", 3), "")
	target := strings.Replace(parts[1], "~", "/repos/acme/app", 1)
	if strings.HasPrefix(target, "/") {
		target = s.hub.URL + target
	}
	request, err := http.NewRequestWithContext(s.Context(), parts[0], target, strings.NewReader(parts[2]))
	if err != nil {
		s.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	return request
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

func roundTrip(request *http.Request) (answer, error) {
	// A fresh connection each time keeps net/http from retrying a dropped request.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, body}, err
}

func (s scene) expect(status int, line string, header ...string) answer {
	s.Helper()
	request := s.request(line)
	if header != nil {
		request.Header.Set(header[0], header[1])
	}
	got, err := roundTrip(request)
	if err != nil || got.status != status {
		s.Fatalf("%.200s: got %d %.300s (%v), want %d", line, got.status, got.body, err, status)
	}
	return got
}

func decoded[T any](t testing.TB, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
