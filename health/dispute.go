package health

import (
	"fmt"
	"slices"

	"github.com/wiggum/wiggum/rules"
)

// Dispute is someone's word that a finding is wrong.
type Dispute struct {
	By     string `json:"by"`
	Reason string `json:"reason"`
}

// handOverDisputes gives the disputed findings to a person. It follows the grading, in which they stay the author's.
func (j *judgement) handOverDisputes(result *Result) {
	disputed := false
	for i, finding := range result.Findings {
		if dispute, ok := j.memory.Disputes[finding.ID]; ok && finding.Level == rules.Block && finding.Next != rules.Wait {
			finding.Message += fmt.Sprintf(" %s disputes this: %s.", rules.Code(dispute.By), rules.Code(dispute.Reason))
			finding.Next = rules.Human
			result.Findings[i], disputed = finding, true
		}
	}
	if !disputed || result.Next != rules.Author {
		return
	}
	held := blocking(result.Findings)
	slices.SortStableFunc(held, func(a, b rules.Finding) int { return urgency(a.Next) - urgency(b.Next) })
	if result.Next, result.Reason = held[0].Next, reason(held); result.Next != rules.Human {
		return
	}
	finding := held[slices.IndexFunc(held, func(f rules.Finding) bool { _, ok := j.memory.Disputes[f.ID]; return ok })]
	result.Escalation = &Escalation{
		Recommended: Option{"Read the dispute, and if it is right comment `/wiggum waive " + finding.ID + " REASON`.", "A few minutes of your time."},
		Alternative: Option{"Tell the author to cure it, or comment `/wiggum reject REASON`.", "Another round of work, or the work so far."},
		Why:         "A rule can be wrong, and only a person may overrule it.",
	}
}
