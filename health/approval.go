package health

import (
	"maps"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

// Approval is a maintainer's word that a widened boundary, or a change to what judges, is wanted.
type Approval struct {
	By   string    `json:"by"`
	Time time.Time `json:"time"`
	// ByReview marks one that was given as a review, and so can be dismissed.
	ByReview bool `json:"by_review,omitempty"`
}

// Approve lets an approval cover those of some published findings that it can, and reports whether there was any.
func (m *Memory) Approve(published map[string]Sighting, approval Approval) (covered bool) {
	approvals := map[string]Approval{}
	maps.Copy(approvals, m.Approvals)
	for id, finding := range published {
		if isApprovable(finding.Rule, finding.Next) {
			// A review must not replace a command, which nobody can dismiss.
			if _, given := approvals[id]; !given || !approval.ByReview {
				approvals[id] = approval
			}
			m.Approvals, covered = approvals, true
		}
	}
	return covered
}

func isApprovable(rule string, next rules.Next) bool {
	return (rule == rulespec.Boundaries || rule == rulespec.Policy) && next == rules.Human
}

// approves asks again who must act, since a dispute also hands the author's own findings to a person.
func (m Memory) approves(finding rules.Finding) bool {
	_, given := m.Approvals[finding.ID]
	return given && isApprovable(finding.Rule, finding.Next)
}

func (j *judgement) dropWithdrawnApprovals() {
	if j.facts.Reviews == nil {
		return
	}
	j.memory.Approvals = maps.Clone(j.memory.Approvals)
	maps.DeleteFunc(j.memory.Approvals, func(_ string, approval Approval) bool {
		return approval.ByReview && !slices.ContainsFunc(j.facts.Reviews.Given, func(review rules.Review) bool {
			return review.By.Login == approval.By && review.Time.Equal(approval.Time) && review.DismissedBy == nil
		})
	})
}
