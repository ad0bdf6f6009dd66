package health

import (
	"fmt"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

// Abandon returns the failure of an open pull request that has been left on its author for too long, or
// nil, and notes it in the memory. The pull request must not have changed since it was judged.
func Abandon(number int, memory *Memory, policy Policy, now time.Time) *Outcome {
	component, _ := policy.Component(memory.Component)
	if component.Abandoned == 0 || memory.Asked.IsZero() || now.Sub(memory.Asked) < component.Abandoned {
		return nil
	}
	memory.Grade, memory.Abandoned, memory.Asked = Failure, true, time.Time{}
	memory.RestsOn, memory.Beneath, memory.ByClosing = nil, nil, false
	reason := fmt.Sprintf("abandoned: no push for %g hours after its author was asked", component.Abandoned.Hours())
	return &Outcome{Time: now, Component: component.Name, Grade: Failure, ID: outcomeID(number), Reason: reason}
}

// timeAuthor notes since when the author of this head has had something to cure.
func (j *judgement) timeAuthor(result Result) {
	switch {
	case !j.keepsScore(), j.facts.Closed != nil, j.facts.Draft, j.memory.Grade == Failure, !slices.ContainsFunc(result.Findings, isUncured):
		j.memory.Asked = time.Time{}
	case j.memory.Asked.IsZero():
		j.memory.Asked = j.now
	}
}

// isUncured reports whether a finding is the author's to cure, and counts against the component if it is not.
func isUncured(f rules.Finding) bool {
	return f.Level == rules.Block && f.Next == rules.Author && !f.Blameless && !f.Unknown
}

// isCured is false while CI still runs or something is unseen: a push alone is no cure.
func isCured(result Result) bool {
	return result.Verdict != Abort && !slices.ContainsFunc(blocking(result.Findings), func(f rules.Finding) bool {
		return isUncured(f) || (f.Rule == rulespec.Checks && f.Next == rules.Wait) || (f.Unknown && f.Rule != rulespec.Gate && f.Rule != rulespec.Amygdala)
	})
}
