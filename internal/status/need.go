package status

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/rules"
)

// Need is one thing that cannot move without a person, with the one thing to do about it.
// Backticks are the only markup.
type Need struct {
	Kind   Kind   `json:"kind"`
	What   string `json:"what"`
	Action string `json:"action"`
	Pull   int    `json:"pull,omitempty"`
	Title  string `json:"title,omitempty"` // of that pull request
}

// Kind is what a need is about.
type Kind string

// The kinds of need.
const (
	Unreadable  Kind = "unknown"
	Paused      Kind = "paused"
	GateShut    Kind = "gate"
	Quarantined Kind = "quarantined"
	Decision    Kind = "decision"
	Approval    Kind = "approval"
	Conflict    Kind = "conflict"
	Hung        Kind = "hung"
	Draft       Kind = "draft"
	NoSweep     Kind = "sweep"
	StaleSeam   Kind = "seam"
)

// Rank is lowest for the worst kind.
func (k Kind) Rank() int {
	return slices.Index([]Kind{Unreadable, Paused, GateShut, Quarantined, Decision, Approval, Conflict, Hung, Draft, NoSweep, StaleSeam}, k)
}

// StopsEverything reports whether nothing merges until the need is met.
func (k Kind) StopsEverything() bool { return k.Rank() <= GateShut.Rank() }

// idleDraft is how long a draft with nothing left to cure may lie before it counts as forgotten.
const idleDraft = 24 * time.Hour

// needOf says what, if anything, a pull request needs of a person.
func needOf(pull OpenPull, lane health.Lane, now time.Time) (Need, bool) {
	need := Need{Pull: pull.Number, Title: pull.Title}
	say := func(kind Kind, what, action string) (Need, bool) {
		need.Kind, need.What, need.Action = kind, fmt.Sprintf("#%d %s", pull.Number, what), action
		return need, true
	}
	author := cmp.Or(pull.Component, "its author")
	switch {
	case pull.Unapproved:
		return say(Approval, "has CI that awaits approval.", "Approve the workflow run on its page.")
	case pull.Conflicts:
		return say(Conflict, "has a conflict with its base.", "Have "+author+" merge the base and resolve it.")
	case pull.Next == rules.Human:
		return say(Decision, "waits for a person. "+pull.Reason, cmp.Or(pull.Action, "Read wiggum's comment there, and decide."))
	case pull.Component != "" && lane == health.LaneHung:
		return say(Hung, fmt.Sprintf("has waited for %s since %s. %s", author, render.Moment(pull.Since), pull.Reason),
			"Ask "+author+" to go on, or close it with `/wiggum reject REASON`.")
	case pull.Draft && pull.Next == rules.Merge && now.Sub(pull.Since) >= idleDraft:
		return say(Draft, "is a draft that has had nothing left to cure since "+render.Moment(pull.Since)+".", "Mark it ready for review, or close it.")
	}
	return need, false
}
