package rules

import "time"

// Reviews is what people have said of a pull request.
type Reviews struct {
	Given []Review // oldest first
	// HoldLabels holds each time that a label which holds the pull request was put on or taken off, oldest first.
	HoldLabels []LabelChange
	// Unresolved holds the path of each unresolved thread. Only GraphQL tells of them.
	Unresolved []string
}

// Review is one submitted review.
type Review struct {
	By      Person
	Opinion Opinion // as it was given, also after a dismissal; empty if that is not known
	Commit  string  // empty once that commit is gone
	Time    time.Time
	// DismissedBy is nil while it stands.
	DismissedBy *Person
}

// Opinion is what a review says, in GitHub's words.
type Opinion string

// The opinions that count. Any other is a comment.
const (
	Approved         Opinion = "APPROVED"
	ChangesRequested Opinion = "CHANGES_REQUESTED"
)

// LabelChange is a label being put on or taken off.
type LabelChange struct {
	Label   string
	By      Person
	Removed bool
}

// Person is an account. Its rights are looked up only where a rule turns on them: for one who
// approves or requests changes, and for the author.
type Person struct {
	Login      string
	CanWrite   bool
	Maintainer bool
	Agent      bool // a bot, or a login in a component's authors
}

// BaseBranch is how the branch that a pull request would be merged into stands now.
type BaseBranch struct {
	// Changes is what it has changed since the merge base. It is Unavailable if it has not moved,
	// or if its merge queue sees to that.
	Changes Fact[[]File]
	// EndedPull is the branch's own pull request, if that has landed or closed.
	EndedPull int
	// Merging is nil unless wiggum itself is to merge the pull request.
	Merging *Merging
}

// Merging is how wiggum's own merge of a pull request stands. With the zero value it can go ahead.
type Merging struct {
	// Update is set if GitHub may be asked to merge the base into the branch, or has just been.
	Update bool
	// Waits is set while another merge is under way, or the gate has yet to see the last one.
	Waits bool
	// Stuck is a check of the gate that does not end, and Undispatched a workflow of it that could not be started.
	Stuck, Undispatched string
	// Refusal is GitHub's words, if it has refused to merge this head.
	Refusal string
	// Dequeued is set if this head was put in the merge queue, and has left it.
	Dequeued bool
}

// Freshness says when a base that has moved makes the head's CI too old to merge on.
type Freshness string

// The values of merge.fresh.
const (
	FreshOverlap Freshness = "overlap"
	FreshAlways  Freshness = "always"
	FreshNever   Freshness = "never"
)
