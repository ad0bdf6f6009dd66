package sandbox

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

const (
	maxStatusDescription  = 140
	maxStatusesPerContext = 1000
)

// Status is a commit status.
type Status struct {
	Context     string `json:"context"`
	State       string `json:"state"` // error, failure, pending or success
	Description string `json:"description"`
	TargetURL   string `json:"target_url"`
	Creator     string `json:"-"` // "ci[bot]" by default

	id      int64
	created time.Time
}

// AddStatus posts a status on the commit that ref names.
func (r *Repo) AddStatus(ref string, s Status) {
	defer r.hub.lock()()
	s.Creator = cmp.Or(s.Creator, "ci[bot]")
	r.addStatus(r.mustResolve(ref), s)
}

func (r *Repo) addStatus(at *commit, s Status) Status {
	s.id, s.created = r.hub.nextID(), r.hub.stamp()
	r.statuses[at] = append(r.statuses[at], s)
	return s
}

// Statuses lists every status ever posted on the commit that ref names, newest first.
func (r *Repo) Statuses(ref string) []Status {
	defer r.hub.lock()()
	return reversed(r.statuses[r.mustResolve(ref)])
}

// Status is the latest status of a context, or the zero Status.
func (r *Repo) Status(ref, context string) Status {
	for _, s := range r.Statuses(ref) {
		if strings.EqualFold(s.Context, context) {
			return s
		}
	}
	return Status{}
}

func (r *Repo) latestStatuses(at *commit) []Status {
	return latest(r.statuses[at], func(s Status) string { return strings.ToLower(s.Context) })
}

// latest keeps the last item of each key, newest first.
func latest[T any, K comparable](items []T, key func(T) K) []T {
	seen := map[K]bool{}
	return where(reversed(items), func(item T) bool {
		isNew := !seen[key(item)]
		seen[key(item)] = true
		return isNew
	})
}

type statusJSON struct {
	identity
	Context     string    `json:"context"`
	State       string    `json:"state"`
	Description *string   `json:"description"`
	TargetURL   *string   `json:"target_url"`
	AvatarURL   null      `json:"avatar_url"`
	Creator     *account  `json:"creator,omitempty"`
	CreatedAt   time.Time `json:"created_at"`
	UpdatedAt   time.Time `json:"updated_at"`
}

func (r *Repo) statusJSON(at *commit, s Status) statusJSON {
	return statusJSON{
		identify(s.id, r.api("/statuses/", at.sha), ""), s.Context, s.State, orNull(s.Description), orNull(s.TargetURL),
		nil, r.hub.account(s.Creator), s.created, s.created,
	}
}

func createStatus(c *call, s Status) reply {
	at := c.repo.git.commits[c.params["sha"]]
	s.Context, s.Creator = cmp.Or(s.Context, "default"), c.account.Login
	switch {
	case at == nil:
		return noCommit(c.params["sha"])
	case !oneOf(s.State, "error failure pending success"):
		return invalid("Validation Failed: state is not included in the list")
	case longer(s.Description, maxStatusDescription):
		return invalid("Validation Failed: description is too long (maximum is 140 characters)")
	case strings.ContainsFunc(s.Description, func(r rune) bool { return r > 0xFFFF }):
		return invalid("Validation Failed: description doesn't accept 4-byte Unicode")
	case len(where(c.repo.statuses[at], func(old Status) bool { return old.Context == s.Context })) >= maxStatusesPerContext:
		return invalid("Validation Failed: this SHA and context has reached the maximum number of statuses")
	}
	return created(c.repo.statusJSON(at, c.repo.addStatus(at, s)))
}

func listStatuses(c *call) reply {
	at := c.repo.resolve(c.params["ref"])
	if at == nil {
		return notFound()
	}
	return ok(page(c, reversed(c.repo.statuses[at]), func(s Status) statusJSON { return c.repo.statusJSON(at, s) }))
}

func getCombinedStatus(c *call) reply {
	r := c.repo
	at := r.resolve(c.params["ref"])
	if at == nil {
		return notFound()
	}
	statuses, state := r.latestStatuses(at), "success"
	has := func(states string) bool {
		return slices.ContainsFunc(statuses, func(s Status) bool { return oneOf(s.State, states) })
	}
	if has("error failure") {
		state = "failure"
	} else if has("pending") || len(statuses) == 0 {
		state = "pending"
	}
	listed := page(c, statuses, func(s Status) statusJSON {
		body := r.statusJSON(at, s)
		body.Creator = nil // only the full list says who posted
		return body
	})
	return ok(struct {
		State     string          `json:"state"`
		SHA       string          `json:"sha"`
		Total     int             `json:"total_count"`
		Statuses  []statusJSON    `json:"statuses"`
		Repo      json.RawMessage `json:"repository"`
		CommitURL string          `json:"commit_url"`
		URL       string          `json:"url"`
	}{state, at.sha, len(statuses), listed, r.json(), r.api("/commits/", at.sha), r.api("/commits/", at.sha, "/status")})
}
