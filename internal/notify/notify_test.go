package notify

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestANoticeIsPostedAsJSON(t *testing.T) {
	got := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got <- r.Method + " " + r.Header.Get("Content-Type") + " " + string(body)
		w.WriteHeader(http.StatusNoContent)
	}))
	defer server.Close()
	if err := Post(t.Context(), server.URL, Body{"Hi", "paused", "acme/shop", "u"}); err != nil {
		t.Fatal(err)
	}
	if got, want := <-got, `POST application/json {"text":"Hi","event":"paused","repo":"acme/shop","url":"u"}`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAFailureGivesItsCauseAndNoPartOfTheAddress(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/s3cret/gone":
			http.Error(w, r.URL.Path, http.StatusNotFound)
		case "/s3cret/moved":
			http.Redirect(w, r, "/s3cret/login", http.StatusFound)
		case "/s3cret/hangs-up":
			panic(http.ErrAbortHandler)
		}
	})
	server, closed, untrusted := httptest.NewServer(handler), httptest.NewServer(handler), httptest.NewUnstartedServer(handler)
	defer server.Close()
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	closed.Close()
	for address, want := range map[string]string{
		server.URL + "/s3cret/gone":     "answered 404",
		server.URL + "/s3cret/moved":    "answered 302",
		server.URL + "/s3cret/hangs-up": "no answer",
		closed.URL + "/s3cret":          "refused",
		untrusted.URL + "/s3cret":       "certificate",
		"127.0.0.1/s3cret":              "must be a URL",
		server.URL + "/s3cret\n%":       "must be a URL",
	} {
		err := Post(t.Context(), address, Body{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") || strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("%q: got %v, want %q", address, err, want)
		}
	}
}
