package health

import (
	"slices"

	"github.com/wiggum/wiggum/internal/read/rulespec"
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
	e := escalationOf(held[i], result.Verdict)("comment `/wiggum waive " + held[i].ID + " REASON`")
	return &Escalation{Option(e.Recommended), Option(e.Alternative), e.Why}
}

func escalationOf(finding rules.Finding, verdict Verdict) func(waive string) rulespec.Escalation {
	id := finding.Rule
	switch {
	case isVeto(finding):
	case verdict == Abort:
		id = rulespec.LoopHealth
	case id == rulespec.LoopHealth && finding.Path != "":
		return securityEscalation
	case finding.Unknown:
		return rulespec.Unseen
	}
	for _, rule := range slices.Concat(rules.All(), OwnRules()) {
		if rule.ID == id && rule.Spec.Escalation != nil {
			return rule.Spec.Escalation
		}
	}
	return handedOver
}

func securityEscalation(waive string) rulespec.Escalation {
	return rulespec.Escalation{
		Recommended: rulespec.Option{Action: "Have the author mend the security finding.", Cost: "One more round of CI."},
		Alternative: rulespec.Option{Action: "Confirm that it is harmless, and " + waive + ".", Cost: "If the scanner was right, the weakness ships."},
		Why:         "Mending a critical finding costs less than being wrong about it.",
	}
}

// handedOver frames a finding that is the author's to cure, and has come to a person all the same.
func handedOver(waive string) rulespec.Escalation {
	return rulespec.Escalation{
		Recommended: rulespec.Option{Action: "Have it cured as the fix says.", Cost: "One more round of CI."},
		Alternative: rulespec.Option{Action: "Read the finding, and if it is wrong " + waive + ".", Cost: "It merges on your word."},
		Why:         "A finding that is cured needs nobody's trust.",
	}
}
