package state

import (
	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

// Record is pulls/N.json, which moves under archive/pulls/ when the pull request has ended.
type Record struct {
	Version int `json:"version"`
	health.Memory
	Reports *ReportMemory `json:"reports,omitempty"`
	// NoPast is set if its branch had no run on another commit before it was opened, which spares asking again.
	NoPast bool `json:"no_past,omitempty"`
	// Sidebar holds the issues that were linked by hand, for a judgement that cannot ask GraphQL.
	Sidebar []rules.Reference `json:"sidebar,omitempty"`
	// Lapsed holds the commits with a failure that a later head has been found to differ from by more than comments.
	Lapsed []string `json:"lapsed,omitempty"`
	// Reviewed is set if a person other than its author reviewed it.
	Reviewed bool `json:"reviewed,omitempty"`
	// Settled is the digest of the pull request's claim when its end was dealt with.
	Settled string `json:"settled,omitempty"`
	// Accounted is the digest of the last account of it that was kept for the report.
	Accounted string `json:"accounted,omitempty"`
	// Told holds the standing needs for a person that one has been told of, and Label is what marks them.
	Told  []string `json:"told,omitempty"`
	Label string   `json:"label,omitempty"`
	// Promised is what it said it would close when it was last seen open.
	Promised *Promise `json:"promised,omitempty"`
	Attempt  Attempt  `json:"attempt,omitzero"`
	Update   Update   `json:"update,omitzero"`
	// Merge is set once the merge has been seen.
	Merge *MergeMemory `json:"merge,omitempty"`
}

// Promise is the issues that a pull request says it closes.
type Promise struct {
	Issues []string `json:"issues,omitempty"`
}

// MergeMemory is how far the work that follows a merge has come.
type MergeMemory struct {
	// Issues holds those that it closed as of the merge, so that a later edit adds none.
	Issues   []string `json:"issues,omitempty"`
	Closed   bool     `json:"closed,omitempty"`
	Reopened bool     `json:"reopened,omitempty"`
}

// ReportMemory is what the head's reports added up to, so that they are read once for each attempt.
type ReportMemory struct {
	Attempts string                     `json:"attempts"` // a digest of what was read
	Evidence rules.Fact[rules.Evidence] `json:"evidence"`
}
