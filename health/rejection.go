package health

import (
	"fmt"
	"time"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

// Rejection is a maintainer's decision that a pull request is not wanted.
type Rejection struct {
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	Time   time.Time `json:"time"`
	// Closed is set once the pull request has been seen closed, so that one which is open was reopened.
	Closed bool `json:"closed,omitempty"`
}

// findingID is that of the hold, whose waiver takes the rejection back.
func (r Rejection) findingID() string {
	return rules.FindingID(rulespec.Amygdala, "", "rejected "+r.Time.UTC().Format(time.RFC3339))
}

func (m Memory) isRejected() bool {
	return m.Rejection != Rejection{} && !m.waives(m.Rejection.findingID())
}

// holdRejected keeps a rejected pull request from merging: until it is closed, and if it is reopened.
func (j *judgement) holdRejected() {
	rejection := &j.memory.Rejection
	if *rejection == (Rejection{}) {
		return
	}
	rejection.Closed = rejection.Closed || j.facts.Closed != nil
	finding := rules.Finding{
		ID: rejection.findingID(), Rule: rulespec.Amygdala, Level: rules.Block, Next: rules.Wait,
		Message: fmt.Sprintf("%s rejected this pull request: %s.", rules.Code(rejection.By), rules.Code(rejection.Reason)),
		Fix:     "Leave it closed. A maintainer can take the rejection back with `/wiggum waive " + rejection.findingID() + " REASON`.",
	}
	if rejection.Closed {
		finding.Next = rules.Human
	}
	if !j.memory.isRejected() {
		finding.Level = rules.Waived
	}
	result := j.result(rulespec.Amygdala)
	result.Findings = append(result.Findings, finding)
}

// escalateRejection frames the choice on a rejected pull request that has been reopened.
func (j *judgement) escalateRejection(result *Result) {
	if result.Next != rules.Human || !j.memory.isRejected() {
		return
	}
	result.Escalation = &Escalation{
		Recommended: Option{"Close it again.", "The work is lost."},
		Alternative: Option{"Comment `/wiggum waive " + j.memory.Rejection.findingID() + " REASON`.", "It is judged as if it had never been rejected."},
		Why:         "A maintainer has said that it is not wanted.",
	}
}
