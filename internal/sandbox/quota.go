package sandbox

import (
	"net/http"
	"strconv"
	"time"
)

// quota is a primary rate limit.
type quota struct {
	limit     int
	remaining int
	reset     time.Time
}

// SetQuota leaves a token so many requests until its limit resets. The tokens of one
// user, of one installation, or of one repository's workflows share their limit.
func (g *GitHub) SetQuota(token string, remaining int, resetIn time.Duration) {
	defer g.lock()()
	who, known := g.tokens[token]
	if !known {
		impossible("no token %q", token)
	}
	q := g.quotaOf(who)
	q.limit, q.remaining, q.reset = max(q.limit, remaining), remaining, g.stamp().Add(resetIn)
}

// LiftQuotas stops counting requests, for load tests. Until then GitHub's hourly limits apply.
func (g *GitHub) LiftQuotas() {
	defer g.lock()()
	g.unlimited = true
	clear(g.quotas)
}

func (g *GitHub) quotaOf(who credential) *quota {
	q := g.quotas[who.quota]
	if q == nil || !g.now().Before(q.reset) {
		limit := 5000
		switch {
		case who.account == nil:
			limit = 60
		case who.app == g.actions:
			limit = 1000
		}
		q = &quota{limit, limit, g.stamp().Add(time.Hour)}
		g.quotas[who.quota] = q
	}
	return q
}

func (q *quota) describe(header http.Header) {
	header.Set("X-Ratelimit-Limit", strconv.Itoa(q.limit))
	header.Set("X-Ratelimit-Remaining", strconv.Itoa(q.remaining))
	header.Set("X-Ratelimit-Used", strconv.Itoa(q.limit-q.remaining))
	header.Set("X-Ratelimit-Reset", strconv.FormatInt(q.reset.Unix(), 10))
	header.Set("X-Ratelimit-Resource", "core")
}

// getRateLimit is free.
func getRateLimit(c *call) reply {
	type rate struct {
		Limit     int   `json:"limit"`
		Remaining int   `json:"remaining"`
		Used      int   `json:"used"`
		Reset     int64 `json:"reset"`
	}
	q := c.hub.quotaOf(c.credential)
	core := rate{q.limit, q.remaining, q.limit - q.remaining, q.reset.Unix()}
	return ok(struct {
		Resources map[string]rate `json:"resources"`
		Rate      rate            `json:"rate"`
	}{map[string]rate{"core": core, "search": {Reset: core.Reset}}, core})
}
