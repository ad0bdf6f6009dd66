package health

import (
	"fmt"
	"slices"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

// Wakes is how often a pull request's agent has been woken. Whoever wakes it keeps the count.
type Wakes struct {
	Count int    `json:"count"`
	Head  string `json:"head"` // of the last wake
	// Failure says why that wake was given up.
	Failure string `json:"failure,omitempty"`
}

// planWake decides whether the agent is to be woken, or a person must take over from it.
func (j *judgement) planWake(result *Result, wake Wake) {
	wakes := j.memory.Wakes
	starting := j.facts.Draft && len(j.facts.Files.Value) == 0 // The agent has only just opened it.
	if wake.Comment == "" && wake.Workflow == "" || result.Next != rules.Author || j.facts.Closed != nil || j.policy.Observe || starting {
		return
	}
	var obstacle rules.Finding
	var choice Escalation
	switch {
	case wakes.Head != j.facts.HeadSHA:
		obstacle, choice = spent(wakes, wake.Max)
	case wakes.Failure != "":
		obstacle, choice = unreached(wakes)
	default:
		return
	}
	if obstacle.ID != "" && !j.memory.waives(obstacle.ID) {
		result.Next, result.Reason, result.Rules[rulespec.LoopHealth] = rules.Human, obstacle.Message, Blocked
		result.Findings = slices.Insert(result.Findings, 0, obstacle)
		result.RecommendedActions = slices.Insert(result.RecommendedActions, 0, obstacle.Fix)
		result.Escalation = &choice
		return
	}
	result.WakeDue = j.state.Amygdala.System != SystemPaused && j.state.Unreadable == "" && j.policy.Broken == ""
}

// spent is zero while wakes are left. Each waiver is good for as many again.
func spent(wakes Wakes, most int) (rules.Finding, Escalation) {
	if most = max(most, 1); wakes.Count < most {
		return rules.Finding{}, Escalation{}
	}
	times := fmt.Sprint(wakes.Count, " times")
	if wakes.Count == 1 {
		times = "once"
	}
	finding := newFinding(rulespec.LoopHealth, fmt.Sprint("wakes spent ", wakes.Count/most), rules.Finding{
		Message: "The agent has been woken " + times + ", and still has something to cure.",
		Fix:     "A maintainer can close this pull request, or waive this finding to wake the agent as often again.",
		Next:    rules.Human, Blameless: true,
	})
	return finding, Escalation{
		Recommended: Option{"Close it, and hand out a smaller task.", "The work so far is lost."},
		Alternative: Option{"Give the agent a hint, and comment `/wiggum waive " + finding.ID + " REASON`.", "As many wakes again, which may end the same way."},
		Why:         "The agent has stopped making progress by itself.",
	}
}

func unreached(wakes Wakes) (rules.Finding, Escalation) {
	finding := newFinding(rulespec.LoopHealth, fmt.Sprint("wake failed ", wakes.Count), rules.Finding{
		Message: "The agent could not be woken: " + rules.Code(wakes.Failure),
		Fix:     "A maintainer can mend the cause, and waive this finding to try again.",
		Next:    rules.Human, Blameless: true, Unknown: true,
	})
	return finding, Escalation{
		Recommended: Option{"Mend the cause, and comment `/wiggum waive " + finding.ID + " REASON` to try again.", "A few minutes of your time."},
		Alternative: Option{"Ask the agent yourself.", "The same again on its next push."},
		Why:         "Until then wiggum cannot wake this agent.",
	}
}
