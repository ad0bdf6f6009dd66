package health

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

// RepairLabel lets a pull request whose own checks pass through a gate that is not green.
const RepairLabel = "repair"

// Holds returns the findings of the gate and the amygdala that would block an otherwise clean pull
// request of a component, or of none. It needs no facts of the pull request, so that a green verdict
// can be withdrawn at once.
func Holds(gate rules.Fact[[]rules.GateCheck], policy Policy, state State, component string, repair bool) []rules.Finding {
	threat := state.Amygdala.Breaker(component).Threat
	return blocking(slices.Concat(
		levelled(amygdalaResult(state, component, threat, ""), policy).Findings,
		levelled(gateResult(gate, policy, repair), policy).Findings,
	))
}

func gateResult(gate rules.Fact[[]rules.GateCheck], policy Policy, exempt bool) rules.Result {
	result := rules.Result{Rule: rulespec.Gate, Hits: len(gate.Value)}
	hold := func(content, message string, unknown bool) {
		finding := newFinding(rulespec.Gate, content, rules.Finding{
			Message: message, Next: rules.Wait, Unknown: unknown, Blameless: true,
			Fix: "Wait until it is green. If this pull request is what mends it, add the label `repair`.",
		})
		if exempt {
			finding.Level, finding.Fix = rules.Note, "Nothing: this pull request is labelled `repair`, and its own checks pass."
		}
		result.Findings = append(result.Findings, finding)
	}
	switch {
	case len(policy.Gate.Checks) == 0:
		result.Skipped = "the policy names no gate check"
	case gate.Sight == rules.Unavailable:
		result.Skipped = gate.Why
	case gate.Sight != rules.Seen:
		hold("unseen", cmp.Or(gate.Why, "The gate could not be read."), true)
	default:
		for _, check := range gate.Value {
			switch check.State {
			case rules.GateGreen:
			case rules.GateRed:
				hold("red "+check.Name, fmt.Sprintf("The gate check %s is red on the default branch.", rules.Code(check.Name)), false)
			default:
				hold("unknown "+check.Name, fmt.Sprintf("The gate check %s has no result on the default branch.", rules.Code(check.Name)), true)
			}
		}
	}
	return result
}

// amygdalaResult holds a component's pull request for a person, whose waiver is good for one tree.
func amygdalaResult(state State, component string, threat Threat, tree string) rules.Result {
	result := rules.Result{Rule: rulespec.Amygdala}
	if component == "" {
		result.Skipped = "no agent owns this change"
		return result
	}
	hold := func(content, message, fix string) {
		result.Findings = append(result.Findings, newFinding(rulespec.Amygdala, content+tree, rules.Finding{
			Message: message, Fix: fix, Next: rules.Human, Blameless: true, Unknown: state.Unreadable != "",
		}))
	}
	if state.Unreadable != "" {
		hold("unreadable", "The amygdala's state cannot be read: "+rules.Code(state.Unreadable),
			"Mend the file on the branch `wiggum-state`, or restore it from that branch's history.")
		return result
	}
	name, breaker := rules.Code(component), state.Amygdala.Breaker(component)
	review := "A maintainer can review this pull request and comment `/wiggum waive amygdala REASON`"
	if breaker.Status != Active {
		wayBack := "It stays so until a maintainer resumes it."
		if breaker.Resume.Window > 0 {
			wayBack = fmt.Sprintf("It needs %s, and a clean pull request counts as one.", breaker.Resume)
		}
		hold("quarantine", fmt.Sprintf("The agent %s is %s. %s", name, breaker.Status, wayBack),
			fmt.Sprintf("%s, or end the quarantine with %s.", review, rules.Code("/wiggum resume "+component)))
	}
	if state.Amygdala.System == SystemPaused {
		hold("paused", "The system is paused, which holds every agent.", review+", or lift the pause with `/wiggum unpause`.")
	}
	if threat >= panicLevel {
		hold("panic", fmt.Sprintf("The threat level of %s is Panic.", name), review+". Each clean commit lowers the level.")
	}
	return result
}
