package rules

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/wiggum/wiggum/rules/internal/tell"
)

// Level is how much a finding, or a whole rule, counts.
type Level string

// The levels. A finding is never Off, and a rule is never Waived.
const (
	Block  Level = "block"
	Note   Level = "note"
	Waived Level = "waived"
	Off    Level = "off"
)

// Next is who must act.
type Next string

// Who can act. No finding asks for Merge.
const (
	Merge  Next = "merge"
	Author Next = "author"
	Human  Next = "human"
	Wait   Next = "wait"
)

// Finding is one thing that a rule has to say: where, what, and the exact fix.
//
// Message and Fix are plain sentences in which only backticks are markup. Text that comes from
// the pull request goes through Code.
type Finding struct {
	ID      string `json:"id"`
	Rule    string `json:"rule"`
	Level   Level  `json:"level"`
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`

	// Next is who can cure it.
	Next Next `json:"-"`
	// Unknown marks something that could not be seen, as opposed to something seen to be wrong.
	Unknown bool `json:"-"`
	// Blameless marks a finding that is never charged to an agent, such as a failure shared with the base.
	Blameless bool `json:"-"`
	// AsksUpdate marks a wait that ends once GitHub has merged the base into the branch.
	AsksUpdate bool `json:"-"`
	// Unheard marks a wait for checks whose end may start no workflow.
	Unheard bool `json:"-"`
	// AdvisesClosing marks a finding whose fix may be to close the pull request, which is then no failure.
	AdvisesClosing bool `json:"-"`
	// OnPerson marks a wait that only a person can end.
	OnPerson bool `json:"-"`
	// Until is when a wait ends by the clock alone, if it does.
	Until time.Time `json:"-"`
	// Flaked names the job that failed and then passed on the same code, if one did.
	Flaked string `json:"-"`
	// Link is an address that Fix quotes and that GitHub itself gave, so that it may be shown as a link.
	Link string `json:"-"`
}

// FindingID derives a finding's id from its rule, path and content. A waiver holds as long as the id does.
func FindingID(rule, path, content string) string {
	sum := sha256.Sum256([]byte(rule + "\x00" + path + "\x00" + content))
	return rule + "-" + hex.EncodeToString(sum[:3])
}

// Code quotes untrusted text for a message: one line, of bounded length, between backticks that it cannot close.
// A credential, or a phrase that the reflex would veto, is withheld.
func Code(text string) string { return tell.Code(text) }

func codeList(names []string) string { return tell.List(names) }

func count(n int, noun string) string { return tell.Count(n, noun) }
