package state

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

// CheckName is the status or check run that users make required.
const CheckName = "wiggum"

// The states of that check. It is never neutral or skipped, which GitHub counts as passing.
const (
	Green   = "success"
	Pending = "pending"
	Red     = "failure"
)

// Signal is the wiggum check on a commit: a status from the Action, a check run from the App.
type Signal struct {
	State  string `json:"state"`
	Digest string `json:"digest"` // of its text
}

// Todo is what a pull request needs from a later run, even if no event comes.
type Todo int

// What may be left to do.
const (
	Nothing Todo = iota
	// Judge is for one that waits for CI, or that a fault left unjudged.
	Judge
	// AutoMerge is for one that merge.auto takes.
	AutoMerge
	// AwaitLanding is for a merge whose issues stay open until it reaches the default branch.
	AwaitLanding
	// RetryLanding is for such a merge after a fault: it is looked at though the branch has not moved.
	RetryLanding
	// AwaitTurn is for one that merge.auto takes once the merge before it is done with.
	AwaitTurn
)

// Publication is how far an entry's verdict is known to have reached GitHub.
type Publication int

// The steps of publication.
const (
	// Intended was to be published after the entry was committed.
	Intended Publication = iota
	// Confirmed has been seen on GitHub by a later run.
	Confirmed
	// WithdrawalOwed is a green that could not be taken back, which every run tries again.
	WithdrawalOwed
)

// Entry is the gist of a pull request's last judgement. The digests tell whether it still holds.
type Entry struct {
	Head      string `json:"head,omitempty"`
	Group     string `json:"group,omitempty"` // its commit in the merge queue
	Component string `json:"component,omitempty"`
	Repair    bool   `json:"repair,omitempty"` // it has the label that passes the gate
	Conflict  bool   `json:"conflict,omitempty"`
	// Onto is the last commit of the default branch that a head which has passed was seen not to conflict with.
	Onto    string         `json:"onto,omitempty"`
	Verdict health.Verdict `json:"verdict,omitempty"`
	Next    rules.Next     `json:"next,omitempty"`
	Reason  string         `json:"reason,omitempty"`
	Action  string         `json:"action,omitempty"` // what a person is advised to do
	// OnPerson is set if it waits for what only a person can do, such as approving its CI.
	OnPerson bool `json:"on_person,omitempty"`
	// Since is when its head, or who must act, last changed.
	Since time.Time `json:"since,omitzero"`
	// Asked is from when it counts as left on its author, or zero.
	Asked time.Time `json:"asked,omitzero"`
	Todo  Todo      `json:"-"`
	// Until is when the clock alone makes it worth judging again, or zero.
	Until time.Time `json:"until,omitzero"`
	Paths []string  `json:"paths,omitempty"`

	Claim     string `json:"claim,omitempty"`
	Policy    string `json:"policy,omitempty"`
	Hold      string `json:"hold,omitempty"` // empty when neither gate nor amygdala held it
	CheckRuns string `json:"check_runs,omitempty"`
	Statuses  string `json:"statuses,omitempty"`
	Opinions  string `json:"opinions,omitempty"` // empty with no review that approves or requests changes
	Rollup    string `json:"rollup,omitempty"`   // empty if it was read by REST

	// BeforeGate is set while the gate holds a pull request that was not judged again for it.
	BeforeGate *BeforeGate `json:"before_gate,omitempty"`

	Signal      Signal      `json:"signal,omitzero"`
	Comment     string      `json:"comment,omitempty"`
	Observing   bool        `json:"observing,omitempty"` // its green says nothing, and is never withdrawn
	Publication Publication `json:"-"`

	Closed time.Time `json:"closed,omitzero"`
}

// BeforeGate is how a pull request stood when the gate turned red.
type BeforeGate struct {
	Next    rules.Next `json:"next"`
	Reason  string     `json:"reason"`
	Merging bool       `json:"merging,omitempty"`
}

// IsOpen reports whether the pull request was open when it was judged.
func (e Entry) IsOpen() bool { return e.Closed.IsZero() }

// NeedsPerson reports whether the pull request cannot move without one.
func (e Entry) NeedsPerson() bool { return !e.Observing && (e.Next == rules.Human || e.OnPerson) }

// IsDue reports whether every sweep judges the pull request again.
func (e Entry) IsDue() bool { return e.Todo == Judge || e.Todo == RetryLanding }

// IsMerging reports whether merge.auto takes the pull request, now or in its turn.
func (e Entry) IsMerging() bool { return e.Todo == AutoMerge || e.Todo == AwaitTurn }

// AwaitsLanding reports whether a merge's issues are still to be closed.
func (e Entry) AwaitsLanding() bool { return e.Todo == AwaitLanding || e.Todo == RetryLanding }

// MakeDue has the next sweep judge the pull request.
func (e *Entry) MakeDue() {
	if e.AwaitsLanding() {
		e.Todo = RetryLanding
	} else {
		e.Todo = Judge
	}
}

// SaysTheSame reports whether two entries stand for the same check and comment.
func (e Entry) SaysTheSame(other Entry) bool {
	return e.Head == other.Head && e.Signal == other.Signal && e.Comment == other.Comment
}

type plainEntry Entry

// storedEntry is an entry in index.json, which spells Todo and Publication as flags.
type storedEntry struct {
	plainEntry
	Due       bool `json:"restless,omitempty"`
	AutoMerge bool `json:"merging,omitempty"`
	Turn      bool `json:"turn,omitempty"`
	Landing   bool `json:"landing,omitempty"`
	Owed      bool `json:"owed,omitempty"`
	Confirmed bool `json:"confirmed,omitempty"`
}

// MarshalJSON writes the entry as index.json has it.
func (e Entry) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedEntry{
		plainEntry: plainEntry(e), Due: e.IsDue(), AutoMerge: e.IsMerging(), Turn: e.Todo == AwaitTurn,
		Landing: e.AwaitsLanding(), Owed: e.Publication == WithdrawalOwed, Confirmed: e.Publication == Confirmed,
	})
}

// UnmarshalJSON reads an entry of index.json.
func (e *Entry) UnmarshalJSON(data []byte) error {
	var stored storedEntry
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*e = Entry(stored.plainEntry)
	switch {
	case stored.Landing:
		e.Todo = AwaitLanding
	case stored.Turn:
		e.Todo = AwaitTurn
	case stored.AutoMerge:
		e.Todo = AutoMerge
	}
	if stored.Due {
		e.MakeDue()
	}
	switch {
	case stored.Owed:
		e.Publication = WithdrawalOwed
	case stored.Confirmed:
		e.Publication = Confirmed
	}
	return nil
}

// IsRepair reports whether a pull request has the label that lets it through the gate.
func IsRepair(pull github.Pull) bool {
	return slices.ContainsFunc(pull.LabelNames(), func(label string) bool { return strings.EqualFold(label, health.RepairLabel) })
}
