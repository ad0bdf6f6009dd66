package rules

import (
	"time"

	"github.com/wiggum/wiggum/internal/read/change"
)

// Facts is everything that is known of one pull request, or of a local branch that stands for one.
type Facts struct {
	Repo   string // OWNER/REPO; empty for a local branch
	Number int    // zero for a local branch
	Title  string
	Body   string
	Author string
	Labels []string
	Draft  bool
	Fork   bool // the branch lives in another repository
	// ByMaintainer is set if a maintainer wrote it and no component owns it. It is looked up only where a rule turns on it.
	ByMaintainer bool
	// InProgress marks work that has no description yet, and of which `require` demands nothing.
	InProgress bool

	Branch        string
	Base          string
	DefaultBranch string
	HeadSHA       string
	TreeSHA       string

	// Closed is set once the pull request is closed or merged.
	Closed *Closing

	Commits Fact[[]Commit] // oldest first
	Files   Fact[[]File]
	// Texts holds the whole files that Wants asked for. A file that does not exist is seen, and empty.
	Texts map[Source]Fact[string]
	// Parsed is for wiggum's own collectors, so that Run does not parse again what Wants did. Leave it nil.
	Parsed *change.Cache `json:"-"`
	// Issues holds what each closing reference in the body points at. It is nil without GitHub.
	Issues map[Reference]Fact[Issue]
	// Sidebar holds the issues that were linked by hand, which GitHub closes as it does those in the body.
	Sidebar []Reference
	// Older holds the five latest open pull requests that are older than this one.
	Older Fact[[]OpenPull]
	// Reviews is nil without GitHub.
	Reviews *Reviews
	// Conflict is set once GitHub has found that it cannot be merged into its base.
	Conflict bool
	// BaseBranch is nil without GitHub, and until nothing else holds the pull request.
	BaseBranch *BaseBranch
	// PolicyProblems lists what is wrong with the policy as this change would leave it.
	PolicyProblems []Problem

	CI       Fact[CI]
	Evidence Fact[Evidence]
	// Iterations holds the finished rounds of CI, oldest first.
	Iterations []Iteration
	// Gate holds the state of each of the gate's checks on the default branch.
	Gate Fact[[]GateCheck]
}

// Sight says how well a fact could be seen. The zero value is Unknown, so a fact that nobody
// collected never passes.
type Sight uint8

const (
	// Unknown is a fact that may show on a later look.
	Unknown Sight = iota
	// Unknowable is a fact that waiting will not reveal, so a person must decide.
	Unknowable
	// Unavailable is a fact that does not exist here, such as CI for a local branch.
	Unavailable
	// Seen is a fact that was read in full.
	Seen
)

// Fact is a value with how well it was seen. Unless it was Seen, Value is partial or zero.
type Fact[T any] struct {
	Value T      `json:"value"`
	Sight Sight  `json:"sight"`
	Why   string `json:"why,omitempty"` // a sentence on what kept it from being seen
}

// Known returns a fact that was read in full.
func Known[T any](value T) Fact[T] { return Fact[T]{Value: value, Sight: Seen} }

// Absent returns a fact that does not exist here.
func Absent[T any](why string) Fact[T] { return Fact[T]{Sight: Unavailable, Why: why} }

// Commit is one commit of the pull request.
type Commit struct {
	SHA     string
	Tree    string
	Message string
}

// Closing is how a pull request ended.
type Closing struct {
	At           time.Time
	Merged       bool
	ByMaintainer bool // merged by one
}

// Source names a whole file on one side of the change. A path that ends in a slash names a folder: its
// text is the paths in it, parted by NUL, and each of those files is given as well.
type Source struct {
	Path string
	Base bool // as of the merge base; otherwise as of the head
}

// Reference points at an issue.
type Reference struct {
	Repo   string // OWNER/REPO; empty for the pull request's own
	Number int
}

// Issue is what a reference points at.
type Issue struct {
	Exists bool // false too for one that the token may not read
	IsPull bool
	Closed bool
}

// OpenPull is another open pull request.
type OpenPull struct {
	Number int
	Paths  []string
}

// Problem is one fault in a policy file.
type Problem struct {
	Path    string `json:"path"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}
