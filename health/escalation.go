package health

import (
	"slices"

	"github.com/wiggum/wiggum/rules"
)

// escalate frames what a person must decide as two options and a recommendation.
func escalate(result Result) *Escalation {
	held := blocking(result.Findings)
	i := slices.IndexFunc(held, isVeto)
	if i < 0 {
		i = slices.IndexFunc(held, func(f rules.Finding) bool { return f.Next == rules.Human })
	}
	if result.Next != rules.Human || i < 0 {
		return nil
	}
	finding := held[i]
	waive := "comment `/wiggum waive " + finding.ID + " REASON`"
	switch {
	case isVeto(finding):
		return &Escalation{
			Recommended: Option{"Close it, or have the author take the vetoed text out.", "The work is delayed, and it counts against the agent."},
			Alternative: Option{"Read the vetoed lines yourself, and " + waive + ".", "If you misread them, they reach the default branch."},
			Why:         "What the reflex vetoes can seldom be undone.",
		}
	case result.Verdict == Abort || (finding.Rule == ruleLoop && finding.Path == ""):
		return &Escalation{
			Recommended: Option{"Close it, and hand out a smaller task.", "The work so far is lost."},
			Alternative: Option{"Give the agent a hint, and " + waive + ".", "More rounds of CI, which may end the same way."},
			Why:         "The agent has stopped making progress by itself.",
		}
	case finding.Rule == ruleLoop:
		return &Escalation{
			Recommended: Option{"Have the author mend the security finding.", "One more round of CI."},
			Alternative: Option{"Confirm that it is harmless, and " + waive + ".", "If the scanner was right, the weakness ships."},
			Why:         "Mending a critical finding costs less than being wrong about it.",
		}
	case finding.Unknown || finding.Rule == ruleChecks:
		return &Escalation{
			Recommended: Option{"Remove the cause as the fix says, and comment `/wiggum recheck`.", "A few minutes of your time."},
			Alternative: Option{"Check this part yourself, and " + waive + ".", "It merges on your word, not on evidence."},
			Why:         "What could not be seen has not passed.",
		}
	case finding.Rule == ruleAmygdala:
		return &Escalation{
			Recommended: Option{"Leave it: it is judged again when the hold ends.", "The change waits."},
			Alternative: Option{"Review this diff yourself, and " + waive + ".", "A review, for each pull request that cannot wait."},
			Why:         "The hold is there so that this agent's work is not merged unread.",
		}
	}
	return &Escalation{
		Recommended: Option{"Read the change to what judges pull requests, and " + waive + ".", "A few minutes of your time."},
		Alternative: Option{"Have the author move that change to a pull request of its own.", "One more round of CI, and the same decision later."},
		Why:         "Only a person may change the rules, and such diffs are short.",
	}
}
