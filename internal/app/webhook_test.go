package app

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func sign(secret, body string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

func TestOnlyWhatIsSignedAndStoredIsAcknowledged(t *testing.T) {
	const secret = "It's a Secret to Everybody"
	s := newScene(t)
	config := s.config()
	config.WebhookSecret = secret
	server, err := Open(t.Context(), config)
	s.must(err)
	post := func(event, body, signature string, chunked bool) *httptest.ResponseRecorder {
		request, response := httptest.NewRequest(http.MethodPost, "/webhook", strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("X-GitHub-Event", event)
		request.Header.Set("X-Hub-Signature-256", signature)
		if chunked {
			request.ContentLength = -1
		}
		server.webhook(response, request)
		return response
	}
	good := string(propose(s.shop, 1).Event("opened").Payload)
	huge := good + strings.Repeat(" ", maxWebhook)
	foreign := strings.Replace(good, `"installation"`, `"other"`, 1)
	for _, c := range []struct {
		name, event, body, signature string
		status, due                  int
	}{
		{"unsigned", "pull_request", good, "", 401, 0},
		{"another secret", "pull_request", good, sign("", good), 401, 0},
		{"altered", "pull_request", good + " ", sign(secret, good), 401, 0},
		{"no algorithm", "pull_request", good, sign(secret, good)[7:], 401, 0},
		{"too large", "pull_request", huge, sign(secret, huge), 413, 0},
		{"GitHub's test vector", "push", "Hello, World!", "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17", 400, 0},
		{"no event", "", good, sign(secret, good), 400, 0},
		{"a repository's own webhook", "pull_request", foreign, sign(secret, foreign), 400, 0},
		{"ping", "ping", "{}", sign(secret, "{}"), 200, 0},
		{"good", "pull_request", good, sign(secret, good), 202, 1},
		{"at the limit", "pull_request", huge[:maxWebhook], sign(secret, huge[:maxWebhook]), 202, 1},
	} {
		for _, chunked := range []bool{false, true} {
			response := post(c.event, c.body, c.signature, chunked)
			backlog, err := server.queue.Backlog(t.Context())
			if s.must(err); response.Code != c.status || backlog.Due != c.due {
				t.Errorf("%s: %d %s with %d due, want %d with %d", c.name, response.Code, response.Body, backlog.Due, c.status, c.due)
			}
		}
	}

	s.must(server.queue.Close())
	ready := httptest.NewRecorder()
	server.ready(ready, httptest.NewRequest(http.MethodGet, "/readyz", nil))
	if status := post("pull_request", good, sign(secret, good), false).Code; status != 503 || ready.Code != 503 {
		t.Errorf("with no database a webhook gets %d and /readyz %d, want 503", status, ready.Code)
	}
}
