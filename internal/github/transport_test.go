package github

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// serve returns a repository whose API is a handler, which is told the number of each request.
func serve(t *testing.T, handle func(n int, w http.ResponseWriter, r *http.Request)) (*Repo, *atomic.Int32) {
	var count atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(int(count.Add(1)), w, r) }))
	t.Cleanup(server.Close)
	client, err := New(Config{BaseURL: server.URL, Token: "secret", Backoff: time.Microsecond})
	if err != nil {
		t.Fatal(err)
	}
	repo, err := client.Repo("acme/shop")
	if err != nil {
		t.Fatal(err)
	}
	return repo, &count
}

func TestWhatIsRetried(t *testing.T) {
	for name, c := range map[string]struct {
		status   int
		header   http.Header
		requests int32
		limited  bool
	}{
		"a server error":        {502, nil, 4, false},
		"a refusal":             {403, nil, 1, false},
		"a secondary limit":     {403, http.Header{"Retry-After": {"0"}}, 4, true},
		"a long Retry-After":    {429, http.Header{"Retry-After": {"3600"}}, 1, true},
		"a spent primary limit": {429, http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"4000000000"}}, 1, true},
	} {
		t.Run(name, func(t *testing.T) {
			repo, count := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) {
				for key, values := range c.header {
					w.Header()[key] = values
				}
				http.Error(w, `{"message": "Not today"}`, c.status)
			})
			_, err := repo.Pull(t.Context(), 1)
			_, limited := errors.AsType[*RateLimited](err)
			if count.Load() != c.requests || limited != c.limited || (!limited && !strings.Contains(fmt.Sprint(err), "Not today")) {
				t.Errorf("%d requests, and %v", count.Load(), err)
			}
		})
	}
}

func TestAWriteWhoseAnswerIsCutOffIsSentWholeAgain(t *testing.T) {
	repo, _ := serve(t, func(n int, w http.ResponseWriter, r *http.Request) {
		if n == 1 {
			w.Header().Set("Content-Length", "1000")
		}
		_, _ = io.Copy(w, r.Body)
	})
	status, err := repo.CreateStatus(t.Context(), "abc", Status{State: "pending"}, "")
	if err != nil || status.State != "pending" {
		t.Errorf("got %+v, %v", status, err)
	}
}

func TestACachedListStillFindsItsNewPage(t *testing.T) {
	total := pageSize
	var unchanged atomic.Int32
	repo, _ := serve(t, func(_ int, w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		items := min(total-max(page-1, 0)*pageSize, pageSize)
		w.Header().Set("Etag", strconv.Itoa(items))
		if r.Header.Get("If-None-Match") == strconv.Itoa(items) {
			unchanged.Add(1)
			w.WriteHeader(http.StatusNotModified)
			return
		}
		fmt.Fprintf(w, "[%s]", strings.TrimSuffix(strings.Repeat("{},", items), ","))
	})
	for ; total <= pageSize+1; total++ {
		if comments, err := repo.Comments(t.Context(), 1); len(comments) != total || err != nil {
			t.Fatalf("got %d of %d comments, %v", len(comments), total, err)
		}
	}
	if unchanged.Load() != 1 {
		t.Errorf("%d answers were 304, want the first page's", unchanged.Load())
	}
}

func TestTheTokenStaysWithTheAPI(t *testing.T) {
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "token=%s.", r.Header.Get("Authorization"))
	}))
	defer storage.Close()
	repo, _ := serve(t, func(_ int, w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, storage.URL, http.StatusFound)
	})
	file, err := repo.DownloadLog(t.Context(), 1, 100)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if got, err := io.ReadAll(file); string(got) != "token=." || err != nil {
		t.Errorf("the storage host saw %q, %v", got, err)
	}
	if _, err := repo.DownloadLog(t.Context(), 1, 3); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
	if data, err := repo.File(t.Context(), "", "a", 100); !HasStatus(err, http.StatusFound) {
		t.Errorf("an API call followed a redirect elsewhere: %q, %v", data, err)
	}
}

func TestWritesArePacedAfterABurst(t *testing.T) {
	p, now := newPacer(), time.Now()
	for n := 1; n <= 63; n++ {
		if got, want := p.delay("/statuses/abc", false, now), time.Duration(max(n-60, 0))*time.Second; got != want {
			t.Fatalf("write %d waits %v, want %v", n, got, want)
		}
	}
	p = newPacer()
	inAMinute := 0
	for p.delay("/issues/1/comments", true, now) < time.Minute {
		inAMinute++
	}
	if inAMinute > 80 {
		t.Errorf("%d comments in a minute", inAMinute)
	}
}

func TestGraphQLHasItsOwnQuotaAndOnlyMutationsArePaced(t *testing.T) {
	repo, _ := serve(t, func(n int, w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Ratelimit-Remaining", strconv.Itoa(100-n))
		w.Header().Set("X-Ratelimit-Reset", "4000000000")
		fmt.Fprint(w, "{}")
	})
	if _, err := repo.Pull(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	writes := repo.transport.pacer.writes
	writes.SetLimit(0)
	for i, operation := range []string{"query Look { mutation }", `\nmutation Save { id }`} {
		response, err := repo.HTTP().Post(fmt.Sprint(repo.api().BaseURL(), "api/graphql"), "application/json", strings.NewReader(`{"query":"`+operation+`"}`))
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if paced := 60 - int(writes.Tokens()); paced != i {
			t.Errorf("after %s, %d writes were paced", operation, paced)
		}
	}
	requests, _, _ := repo.Quota()
	if points, _, _ := repo.Points(); requests != 99 || points != 97 {
		t.Errorf("%d requests and %d points are left, want 99 and 97", requests, points)
	}
}

func TestNothingIsSentOnceTheLastRequestIsTaken(t *testing.T) {
	repo, count := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Ratelimit-Remaining", "0")
		w.Header().Set("X-Ratelimit-Reset", "4000000000")
		fmt.Fprint(w, "{}")
	})
	_, last := repo.Pull(t.Context(), 1)
	_, err := repo.Pull(t.Context(), 1)
	if _, limited := errors.AsType[*RateLimited](err); last != nil || !limited || count.Load() != 1 {
		t.Errorf("%d requests gave %v and %v", count.Load(), last, err)
	}
}

func TestAnAnswerThatIsNoJSONIsNoEmptyList(t *testing.T) {
	for _, body := range []string{"", "<html>"} {
		repo, _ := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
		if _, err := repo.Reviews(t.Context(), 1); !strings.Contains(fmt.Sprint(err), "not GitHub's JSON") {
			t.Errorf("%q gave %v", body, err)
		}
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	cache := NewCache(100_000)
	for n := range 100 {
		request := httptest.NewRequest(http.MethodGet, fmt.Sprint("/", n), nil)
		cache.settle(request, &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Etag": {"x"}}}, make([]byte, 10_000), cachedAnswer{})
	}
	if cache.entries.Len() != 9 {
		t.Errorf("it holds %d answers of 10 kB", cache.entries.Len())
	}
}
