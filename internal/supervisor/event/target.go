package event

import (
	"fmt"
	"strings"
)

// Kind is what a target stands for. The values are stored in the App's queue.
type Kind string

// The kinds of target.
const (
	KindPull   Kind = "pull"   // a pull request
	KindCommit Kind = "commit" // CI moved on a commit: the pull requests with that head, and the gate
	KindIssue  Kind = "issue"  // the commands on an issue
	KindGroup  Kind = "group"  // a pull request, on its merge group's commit too
	KindPush   Kind = "push"   // the default branch moved: merges, reverts, the policy
	KindOutbox Kind = "outbox" // replies and notifications that are not posted yet
	KindTurn   Kind = "turn"   // the pull request that is next to be merged
	KindSweep  Kind = "sweep"
)

// Target is something to look at again. It carries no facts, since events are only hints.
type Target struct {
	Kind   Kind   `json:"kind"`
	Number int    `json:"number,omitempty"`
	SHA    string `json:"sha,omitempty"`
}

// Pull is the target of one pull request.
func Pull(number int) Target { return Target{Kind: KindPull, Number: number} }

// Sweep is the target that ticks, and repairs whatever lost events left undone.
func Sweep() Target { return Target{Kind: KindSweep} }

// Turn is the target that merges the next pull request, if its turn has come.
func Turn() Target { return Target{Kind: KindTurn} }

// String is a key that equal targets share.
func (t Target) String() string {
	parts := []string{string(t.Kind)}
	if t.Number != 0 {
		parts = append(parts, fmt.Sprint(t.Number))
	}
	if t.SHA != "" {
		parts = append(parts, t.SHA)
	}
	return strings.Join(parts, "/")
}
