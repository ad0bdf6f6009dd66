package github

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// pacer keeps writes under GitHub's secondary limits: 80 new pieces of content a minute, and 180
// writes a minute to one endpoint.
type pacer struct {
	writes, content, checkRuns *rate.Limiter
}

func newPacer() *pacer {
	return &pacer{
		writes:    rate.NewLimiter(1, 60),
		content:   rate.NewLimiter(rate.Every(1500*time.Millisecond), 40),
		checkRuns: rate.NewLimiter(2, 60),
	}
}

// delay books a write, and returns how long it must wait.
func (p *pacer) delay(path string, isContent bool, now time.Time) time.Duration {
	book := func(limiter *rate.Limiter) time.Duration { return limiter.ReserveN(now, 1).DelayFrom(now) }
	switch {
	case strings.Contains(path, "/check-runs"):
		return book(p.checkRuns)
	case isContent:
		return max(book(p.writes), book(p.content))
	}
	return book(p.writes)
}

// GitHub allows a hundred requests at once. No repository gets them all, so that a slow one does
// not hold up the others of its installation.
const (
	maxInFlight        = 64
	maxInFlightPerRepo = 16
)

// slots bounds the requests in flight.
type slots struct {
	all    chan struct{}
	mu     sync.Mutex
	byRepo map[string]chan struct{}
}

func newSlots() *slots {
	return &slots{all: make(chan struct{}, maxInFlight), byRepo: map[string]chan struct{}{}}
}

func (s *slots) take(path string) (release func()) {
	_, path, named := strings.Cut(path, "/repos/")
	if !named { // GraphQL's address names no repository.
		s.all <- struct{}{}
		return func() { <-s.all }
	}
	owner, path, _ := strings.Cut(path, "/")
	name, _, _ := strings.Cut(path, "/")
	repo := owner + "/" + name
	s.mu.Lock()
	if s.byRepo[repo] == nil {
		s.byRepo[repo] = make(chan struct{}, maxInFlightPerRepo)
	}
	own := s.byRepo[repo]
	s.mu.Unlock()
	own <- struct{}{}
	s.all <- struct{}{}
	return func() { <-s.all; <-own }
}

// The resources that GitHub budgets apart, as its X-RateLimit-Resource header names them.
const (
	restResource    = "core"
	graphQLResource = "graphql"
)

// resourceOf names the budget that a request spends. A repository or a label may be called graphql too.
func resourceOf(request *http.Request) string {
	if path := request.URL.Path; strings.HasSuffix(path, "/graphql") && !strings.Contains(path, "/repos/") {
		return graphQLResource
	}
	return restResource
}

// isWrite reports whether a request changes anything. A GraphQL query is a POST, and does not.
func isWrite(request *http.Request) bool {
	if resourceOf(request) != graphQLResource || request.GetBody == nil {
		return request.Method != http.MethodGet
	}
	var operation struct{ Query string }
	body, err := request.GetBody()
	return err != nil || json.NewDecoder(body).Decode(&operation) != nil || strings.HasPrefix(strings.TrimSpace(operation.Query), "mutation")
}

// quotas is what GitHub last said of each resource's primary limit.
type quotas struct {
	mu   sync.Mutex
	left map[string]quota
}

type quota struct {
	remaining int
	reset     time.Time
	tookLast  bool // a request that was served took the last of it
}

func (q *quotas) note(request *http.Request, response *http.Response) {
	header := response.Header
	remaining, err := strconv.Atoi(header.Get("X-Ratelimit-Remaining"))
	if err != nil {
		return // GitHub Enterprise Server may have no limit.
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.left[cmp.Or(header.Get("X-Ratelimit-Resource"), resourceOf(request))] = quota{remaining, resetOf(header), remaining == 0 && !isLimitStatus(response)}
}

func (q *quotas) get(resource string) (int, time.Time, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	left := q.left[resource]
	return left.remaining, left.reset, left.reset.After(time.Now())
}

// spent returns the refusal that a request would get, if that is known without sending it.
func (q *quotas) spent(request *http.Request) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if left := q.left[resourceOf(request)]; left.tookLast && left.reset.After(time.Now()) {
		return &RateLimited{Reset: left.reset}
	}
	return nil
}

func resetOf(header http.Header) time.Time {
	seconds, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64)
	if err != nil {
		return time.Now().Add(time.Minute)
	}
	return time.Unix(seconds, 0)
}
