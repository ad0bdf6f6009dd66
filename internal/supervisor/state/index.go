// Package state is what the supervisor remembers on the state branch: index.json and pulls/N.json.
package state

import (
	"maps"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/rules"
)

const (
	// formatVersion is that of index.json and pulls/N.json.
	formatVersion = 1

	day = 24 * time.Hour
	// CommandLife is how long a command waits for its answer, and a message for its delivery.
	CommandLife = day
	// landingLife is how long a merge into another branch waits to reach the default one.
	landingLife = 30 * day
	flakeLife   = 30 * day
	keptMerges  = 20
	keptDigests = 1000
	// KeptPaths is how many of a pull request's paths its entry holds.
	KeptPaths = 100
)

// Index is what is remembered of the whole repository, in one file, so that a sweep need not read
// a file for each pull request.
type Index struct {
	Version   int       `json:"version"`
	LastSweep time.Time `json:"last_sweep,omitzero"`
	// LastPoll is when a run last looked at the other waiting pull requests, where many are open.
	LastPoll time.Time `json:"last_poll,omitzero"`
	// HasReports is set once CI has left a report, which says where to look first for the next.
	HasReports bool `json:"has_reports,omitempty"`
	// Tip is the last commit of the default branch that was searched for reverts.
	Tip string `json:"tip,omitempty"`
	// Highest is the highest number that has a file under pulls/, which spares asking for a new one's.
	Highest int `json:"highest,omitempty"`
	// HighestEnded is the same for archive/pulls/.
	HighestEnded int `json:"highest_ended,omitempty"`
	// Pulls holds the open pull requests, and the closed ones that a sweep may still list.
	Pulls   map[int]Entry         `json:"pulls,omitempty"`
	Gate    map[string]GateMemory `json:"gate,omitempty"`
	RedGate RedGate               `json:"red_gate,omitzero"`
	// OwnJobs holds the jobs that wiggum has found itself running in.
	OwnJobs []Job `json:"own_jobs,omitempty"`
	// Answered holds, by id, when each comment with a command was written.
	Answered map[int64]time.Time `json:"answered,omitempty"`
	Outbox   []Message           `json:"outbox,omitempty"`
	Calls    []Call              `json:"calls,omitempty"`
	// Posts is set while the runs that judge have an address for notices.
	Posts   bool           `json:"posts,omitempty"`
	Counted map[string]int `json:"counted,omitempty"`
	Flakes  []Flake        `json:"flakes,omitempty"`
	Ended   Ended          `json:"ended,omitzero"`
	Merges  []Merge        `json:"merges,omitempty"`

	Merger   Merger   `json:"merger,omitzero"`
	Dispatch Dispatch `json:"dispatch,omitzero"`
}

// GateMemory is where a gate check was last found, which spares walking the same commits again.
type GateMemory struct {
	State rules.GateState `json:"state"`
	SHA   string          `json:"sha,omitempty"` // the commit that has its latest finished result
	Suite int64           `json:"suite,omitempty"`
	// Through is the oldest commit that may still gain a result.
	Through string `json:"through"`
	// Green is, while it is red, the last commit on which it was seen green.
	Green string `json:"green,omitempty"`
}

// LastGreen is the last commit on which the check was seen green, or "".
func (m GateMemory) LastGreen() string {
	if m.State == rules.GateGreen {
		return m.SHA
	}
	return m.Green
}

// Job names a workflow job.
type Job struct {
	RunID    int64  `json:"-"`
	Workflow string `json:"workflow"` // its path
	Name     string `json:"name"`
	Runner   string `json:"-"` // tells it from other jobs that run beside it
}

// Flake is one time that a job failed and then passed on the same code.
type Flake struct {
	Job     string    `json:"job"`
	Pull    int       `json:"pull"`
	Finding string    `json:"finding"`
	Time    time.Time `json:"time"`
}

// Merge is one merged pull request.
type Merge struct {
	Pull     int       `json:"pull"`
	SHA      string    `json:"sha,omitempty"` // empty unless it was into the default branch
	DocsOnly bool      `json:"docs_only,omitempty"`
	Time     time.Time `json:"time"`
}

// Prune drops what can no longer matter, so that the file stays small.
func (ix *Index) Prune(now time.Time) {
	maps.DeleteFunc(ix.Pulls, func(_ int, e Entry) bool {
		if e.AwaitsLanding() {
			return now.Sub(e.Closed) > landingLife
		}
		return !e.IsOpen() && e.Closed.Before(ix.ClosedSince(now))
	})
	maps.DeleteFunc(ix.Answered, func(_ int64, written time.Time) bool { return now.Sub(written) > 2*CommandLife })
	ix.Outbox = lists.Keep(ix.Outbox, func(m Message) bool { return !m.Expired(now) })
	ix.Flakes = lists.Keep(ix.Flakes, func(f Flake) bool { return now.Sub(f.Time) <= flakeLife })
	ix.Merges = lists.Last(ix.Merges, keptMerges)
	if len(ix.Counted) > keptDigests {
		oldest := lists.Last(slices.Sorted(maps.Values(ix.Counted)), keptDigests)[0]
		maps.DeleteFunc(ix.Counted, func(_ string, pull int) bool { return pull < oldest })
	}
}

// ClosedSince is how far back a sweep looks for closed pull requests. The first one leaves the
// repository's past alone.
func (ix *Index) ClosedSince(now time.Time) time.Time {
	if ix.LastSweep.IsZero() {
		return now.Add(-time.Hour)
	}
	return ix.LastSweep.Add(-time.Hour)
}
