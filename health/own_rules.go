package health

import (
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

// OwnRules describes the rules that Judge applies itself, after those of rules.All.
func OwnRules() []rules.Rule {
	return []rules.Rule{
		{
			ID:      rulespec.LoopHealth,
			Summary: "An agent that is going round in circles stops and changes its approach.",
			Blocks: []string{
				"A critical security finding on an added line, which needs a person, or more than 20 lint warnings on added lines.",
				"On an agent's pull request whose head is red: a low pass rate, the same error three times in a row, tests that keep breaking each other, or 15 rounds of CI with no change.",
			},
			Notes: []string{"A high security finding, or 5 to 20 lint warnings, on added lines."},
			Spec: rulespec.Spec{Escalation: func(waive string) rulespec.Escalation {
				return rulespec.Escalation{
					Recommended: rulespec.Option{Action: "Close it, and hand out a smaller task.", Cost: "The work so far is lost."},
					Alternative: rulespec.Option{Action: "Give the agent a hint, and " + waive + ".", Cost: "More rounds of CI, which may end the same way."},
					Why:         "The agent has stopped making progress by itself.",
				}
			}},
		},
		{
			ID:      rulespec.Gate,
			Summary: "Nothing merges onto a broken default branch, except its repair.",
			Blocks:  []string{"Every pull request waits while one of `gate.checks` is not green on the default branch, except one labelled `repair` whose own checks pass."},
		},
		{
			ID:      rulespec.Amygdala,
			Summary: "An agent that keeps failing is held for a person until it requalifies.",
			Blocks:  []string{"An agent's pull request while the agent is not ACTIVE, its threat level is Panic, the system is paused, or the state file cannot be read."},
			Spec: rulespec.Spec{Escalation: func(waive string) rulespec.Escalation {
				return rulespec.Escalation{
					Recommended: rulespec.Option{Action: "Leave it: it is judged again when the hold ends.", Cost: "The change waits."},
					Alternative: rulespec.Option{Action: "Review this diff yourself, and " + waive + ".", Cost: "A review, for each pull request that cannot wait."},
					Why:         "The hold is there so that this agent's work is not merged unread.",
				}
			}},
		},
	}
}
