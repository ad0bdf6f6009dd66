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
}

// Freshness says when a base that has moved makes the head's CI too old to merge on.
type Freshness string

// The values of merge.fresh.
const (
	FreshOverlap Freshness = "overlap"
	FreshAlways  Freshness = "always"
	FreshNever   Freshness = "never"
)
