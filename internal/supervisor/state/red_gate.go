package state

import (
	"slices"
	"time"
)

// RedGate is one time that the gate was shut, until it is green.
type RedGate struct {
	Key    string   `json:"key,omitempty"`    // of its issue, once it has one
	Checks []string `json:"checks,omitempty"` // that the issue has named as red
	// Unknown is since when a check has had no result.
	Unknown time.Time `json:"unknown,omitzero"`
}

// Marker is the first line of the issue.
func (r RedGate) Marker() string { return "<!-- wiggum-gate " + r.Key + " -->" }

// Names reports whether the issue has named all of some checks.
func (r RedGate) Names(checks []string) bool {
	return !slices.ContainsFunc(checks, func(name string) bool { return !slices.Contains(r.Checks, name) })
}
