package github

import (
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
func (p *pacer) delay(path string, now time.Time) time.Duration {
	book := func(limiter *rate.Limiter) time.Duration { return limiter.ReserveN(now, 1).DelayFrom(now) }
	switch {
	case strings.Contains(path, "/check-runs"):
		return book(p.checkRuns)
	case strings.HasSuffix(path, "/comments"), strings.HasSuffix(path, "/issues"):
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
	_, path, _ = strings.Cut(path, "/repos/")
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

// quota is what GitHub last said of the primary limit.
type quota struct {
	mu        sync.Mutex
	remaining int
	reset     time.Time
}

func (q *quota) note(header http.Header) {
	remaining, err := strconv.Atoi(header.Get("X-Ratelimit-Remaining"))
	if err != nil {
		return // GitHub Enterprise Server may have no limit.
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.remaining, q.reset = remaining, resetOf(header)
}

func (q *quota) get() (int, time.Time, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.remaining, q.reset, q.reset.After(time.Now())
}

func resetOf(header http.Header) time.Time {
	seconds, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64)
	if err != nil {
		return time.Now().Add(time.Minute)
	}
	return time.Unix(seconds, 0)
}
