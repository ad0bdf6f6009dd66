package setup

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

// Briefing is what a brief is written from.
type Briefing struct {
	Policy    health.Policy
	Repo      string           // OWNER/REPO, if it is known
	Component health.Component // the zero value for a brief that fits any agent
	State     rules.Fact[health.Amygdala]
}

// Status returns where the component stands, or "" if that is not known.
func (b Briefing) Status() health.Status {
	switch {
	case b.Component.Name == "" || b.State.Sight != rules.Seen:
		return ""
	case b.State.Value.System == health.SystemPaused:
		return health.SystemPaused
	}
	return b.State.Value.Breaker(b.Component.Name).Status
}

// Prompt writes the whole contract for an agent that knows nothing else.
func (b Briefing) Prompt() (string, error) {
	b.Repo = cmp.Or(b.Repo, "OWNER/REPO")
	gate := slices.Clone(b.Policy.Gate.Checks)
	for _, probe := range b.Policy.Gate.Probes {
		gate = append(gate, probe.Name)
	}
	return fill("brief.md", struct {
		Briefing
		Standing  string
		GateNames []string
		Rules     []ruleInForce
	}{b, b.standing(), gate, rulesInForce(b.Policy.Rules)})
}

func (b Briefing) standing() string {
	const held = "Your pull requests are still judged, but are held for a person."
	switch status := b.Status(); status {
	case "":
		return fmt.Sprintf("Your status is unknown. %s Ask with `wiggum status %s --repo %s`.", b.State.Why, b.Component.Name, b.Repo)
	case health.SystemPaused:
		return fmt.Sprintf("The whole system is paused (%s), and you are %s. %s", status, b.State.Value.Breaker(b.Component.Name).Status, held)
	case health.Active:
		return "You are ACTIVE."
	case health.Suspended:
		if until := b.State.Value.Breaker(b.Component.Name).ResumeAfter; !until.IsZero() {
			status += health.Status(" until at least " + until.UTC().Format(time.RFC3339))
		}
		fallthrough
	default:
		return fmt.Sprintf("You are %s. %s Those that are clean, and more than docs, count as successes.", status, held)
	}
}

type ruleInForce struct {
	rules.Rule
	OnlyNotes bool
	Demand    string // what `require` adds
}

func rulesInForce(options rules.Options) []ruleInForce {
	demands := map[string]string{
		"file-list":        "Every description needs a `Files` heading that lists each changed file.",
		"triage-ratio":     "Every description needs a ratio such as `Triage: 16 real of 66`, or `Triage: none` outside a sweep.",
		"linked-issue":     "Every description needs a closing reference such as `Closes #12`.",
		"positive-control": "New tests need a `wiggum prove` report from CI.",
	}
	var inForce []ruleInForce
	for _, rule := range slices.Concat(rules.All(), health.OwnRules()) {
		level := options.Levels[rule.ID]
		if level == rules.Off {
			continue
		}
		each := ruleInForce{Rule: rule, OnlyNotes: level == rules.Note}
		if options.Require[rule.ID] {
			each.Demand = demands[rule.ID]
		}
		inForce = append(inForce, each)
	}
	return inForce
}
