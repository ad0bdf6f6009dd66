package health

import (
	"time"

	"github.com/wiggum/wiggum/rules"
)

// State is what the repository remembers, as far as one judgement needs it. The zero value is that
// of a repository which wiggum has never seen.
type State struct {
	Amygdala Amygdala
	// Unreadable says why the amygdala's state could not be read.
	Unreadable string
	Memory     Memory
	// Counted gives, by the digest of a diff, the pull request that it was a success for.
	Counted map[string]int
	// Step is nil for a pull request or a branch.
	Step *Step
}

// Memory is what must be remembered of one pull request between judgements.
type Memory struct {
	Component string    `json:"component,omitempty"`
	Head      string    `json:"head,omitempty"`
	HeadSeen  time.Time `json:"head_seen,omitzero"`
	Verdict   Verdict   `json:"verdict,omitempty"` // the last one on Head while it was open

	// Published holds the blocking findings of the last verdict, by id.
	Published map[string]Sighting `json:"published,omitempty"`
	// Blocked holds, sorted, each rule that has at some time asked the author or a person to act.
	Blocked []string `json:"blocked,omitempty"`
	// Waivers holds every waiver given, by the id of its finding.
	Waivers map[string]Waiver `json:"waivers,omitempty"`
	// Approvals holds the approvals that stand, by the id of their finding.
	Approvals map[string]Approval `json:"approvals,omitempty"`
	// Disputes holds every dispute, by the id of its finding.
	Disputes  map[string]Dispute `json:"disputes,omitempty"`
	Rejection Rejection          `json:"rejection,omitzero"`

	// Failures holds the failed checks on Tree, and on earlier trees that may have the same code, in case their runs are deleted.
	Tree       string            `json:"tree,omitempty"`
	Failures   []rules.Check     `json:"failures,omitempty"`
	Iterations []rules.Iteration `json:"iterations,omitempty"`

	// Spikes holds what each reflex finding added to the threat level, by id.
	Spikes map[string]Threat `json:"spikes,omitempty"`
	// Scanned is the last head that the threat level took account of.
	Scanned string `json:"scanned,omitempty"`

	Wakes Wakes `json:"wakes,omitzero"`

	// Grade is the outcome that was last logged, and RestsOn the findings that made it a failure.
	Grade   Grade    `json:"outcome,omitempty"`
	RestsOn []string `json:"rests_on,omitempty"`
	// Beneath holds the failed checks that a row of the matrix, and so the failure, rested on in turn.
	Beneath []string `json:"beneath,omitempty"`
	// Ended is when the pull request closed, once it has been graded for that. Nothing that happens
	// later grades it afresh.
	Ended     time.Time `json:"ended,omitzero"`
	ByClosing bool      `json:"by_closing,omitempty"`
	// Asked is since when the author has had something to cure on Head. It is zero once that can bring no new failure.
	Asked time.Time `json:"asked,omitzero"`
	// Abandoned marks a failure that a cure voids.
	Abandoned bool `json:"abandoned,omitempty"`
	// RevertedBy is the commit that reverted the pull request.
	RevertedBy string `json:"reverted_by,omitempty"`
}

// Sighting is when a finding was first published.
type Sighting struct {
	Rule string     `json:"rule"`
	Next rules.Next `json:"next"`
	Time time.Time  `json:"time"`
}

// Waiver is a maintainer's decision to let a finding pass.
type Waiver struct {
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	Time   time.Time `json:"time"`
	// Lapsed marks the waiver of a hold that has ended, so that it does not cover the next one.
	Lapsed bool `json:"lapsed,omitempty"`
}

func (m Memory) waives(id string) bool {
	waiver, given := m.Waivers[id]
	return given && !waiver.Lapsed
}

// Changes is what a judgement asks to have remembered.
type Changes struct {
	Memory Memory
	// Threat is the level of the pull request's component after this judgement.
	Threat Threat
	// Outcome is set when there is a new one to log.
	Outcome *Outcome
	// Counted is the digest of the diff, when that outcome is a success.
	Counted string
}
