package state

import (
	"cmp"
	"fmt"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/render"
)

const (
	// callLife is how long a call is tried, which sees it through a weekend.
	callLife = 3 * day
	// callLease is how long a run may take to make a call and record how it ended.
	callLease = 10 * time.Minute
	// quickTries is how often a call that fails is made again by the very next run.
	quickTries = 5
)

// Call is a notice to the owner's address, or a wake of an agent. No later run can see on GitHub
// whether one arrived, so a run claims it in one commit, makes it, and records the end in another.
// Only a run that dies between the last two has it made twice.
type Call struct {
	Key    string    `json:"key"`
	Time   time.Time `json:"time"`
	Notice *Notice   `json:"notice,omitempty"`
	Wake   *Wake     `json:"wake,omitempty"`

	Tries   int       `json:"tries,omitempty"`
	Claimed time.Time `json:"claimed,omitzero"`
	// Failure says why the last try failed, and is empty while one is under way.
	Failure string `json:"failure,omitempty"`
}

// Event is what a notice is about.
type Event string

// The events, as the POST names them.
const (
	NeedsYou  Event = "needs-you"
	Suspended Event = "suspended"
	Paused    Event = "paused"
	GateRed   Event = "gate-red"
)

// Line is a line of a notice.
type Line = render.Line

// Notice is what is posted to the owner's address.
type Notice struct {
	Event Event  `json:"event"`
	Lines []Line `json:"lines"`
	// It links a pull request, or else the issue with this label whose body starts with this marker.
	Pull   int    `json:"pull,omitempty"`
	Label  string `json:"label,omitempty"`
	Marker string `json:"marker,omitempty"`
}

// Wake is one way of telling an agent that a head has something to cure: a comment, or a workflow on a branch.
type Wake struct {
	Pull     int    `json:"pull"`
	Head     string `json:"head"`
	Comment  string `json:"comment,omitempty"`
	Workflow string `json:"workflow,omitempty"`
	Branch   string `json:"branch,omitempty"`
}

// String names the call for a person.
func (c Call) String() string {
	if c.Wake != nil {
		return fmt.Sprint("waking the agent of #", c.Wake.Pull)
	}
	return fmt.Sprintf("posting the %s notice", c.Notice.Event)
}

// Expired reports whether it is too late to make the call.
func (c Call) Expired(now time.Time) bool { return now.Sub(c.Time) > callLife }

// IsDue reports whether a run may claim the call. Each try costs two commits, so they grow rarer.
func (c Call) IsDue(now time.Time) bool {
	wait := callLease
	if c.Failure != "" {
		wait = min(time.Duration(c.Tries+1-quickTries)*callLease, time.Hour)
	}
	return wait <= 0 || now.Sub(c.Claimed) >= wait
}

// Claim notes that a run is about to make the call.
func (c *Call) Claim(now time.Time) Call {
	c.Tries, c.Claimed, c.Failure = c.Tries+1, now, ""
	return *c
}

// NoticeOf words a change of status. Its event is empty for a change that calls nobody.
func (f *Files) NoticeOf(change health.Transition) (Notice, error) {
	switch change.To {
	case health.Suspended:
		breakers, stateErr := f.Breakers()
		outcomes, logErr := f.book.LatestOutcomes(f.ctx)
		counted := health.History{Outcomes: outcomes}.Counted(change.Component, health.Place{})
		return Notice{Event: Suspended, Lines: render.News(change, breakers.Amygdala.Breaker(change.Component), counted)}, cmp.Or(stateErr, logErr)
	case health.SystemPaused:
		return Notice{Event: Paused, Lines: render.News(change, health.Breaker{}, nil)}, nil
	}
	return Notice{Lines: render.News(change, health.Breaker{}, nil)}, nil
}

// IsNews reports whether the policy wants a change told. An extension is no change, and would come every day.
func IsNews(policy health.Policy, change health.Transition) bool {
	return change.From != change.To && ledger.Notifies(policy, change)
}
