package state

import "slices"

// RedGate is one time that the gate was red, from the opening of its issue until it is green.
type RedGate struct {
	Key    string   `json:"key"`
	Checks []string `json:"checks"` // that the issue has named
}

// Marker is the first line of the issue.
func (r RedGate) Marker() string { return "<!-- wiggum-gate " + r.Key + " -->" }

// Names reports whether the issue has named all of some checks.
func (r RedGate) Names(checks []string) bool {
	return !slices.ContainsFunc(checks, func(name string) bool { return !slices.Contains(r.Checks, name) })
}
