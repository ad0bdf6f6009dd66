package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/status"
	"github.com/wiggum/wiggum/rules"
)

// Briefing is what a brief is written from.
type Briefing struct {
	Policy    health.Policy
	Repo      string           // OWNER/REPO, if it is known
	Component health.Component // the zero value for a brief that fits any agent
	State     rules.Fact[health.Amygdala]
	InLoop    bool // for an agent under `wiggum loop`, which gets its verdicts unasked
	// Work holds the component's open pull requests, oldest first.
	Work rules.Fact[[]status.OwnPull]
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
		OpenWork  string
		GateNames []string
		Rules     []ruleInForce
	}{b, b.standing(), b.openWork(), gate, rulesInForce(b.Policy.Rules)})
}

func (b Briefing) standing() string {
	const trials = "Do not stop: go on working, as a trial. Your pull requests are still judged, and are held for a person. " +
		"Each that is clean, and more than docs, counts as a success."
	breaker := b.State.Value.Breaker(b.Component.Name)
	switch state := b.Status(); {
	case state == "" && b.InLoop:
		return ""
	case state == "":
		return fmt.Sprintf("Your status is unknown. %s Ask with `wiggum status %s --repo %s`.", b.State.Why, b.Component.Name, b.Repo)
	case state == health.SystemPaused:
		return fmt.Sprintf("The whole system is paused (%s), and you are %s. Start nothing new: a maintainer must lift the pause.", state, breaker.Status)
	case state == health.Active:
		return "You are ACTIVE."
	case state == health.Suspended && !breaker.ResumeAfter.IsZero():
		return fmt.Sprintf("You are %s until at least %s. %s", state, breaker.ResumeAfter.UTC().Format(time.RFC3339), trials)
	default:
		return fmt.Sprintf("You are %s. %s", state, trials)
	}
}

// openWork lists the component's pull requests with what each needs, or says why it cannot.
func (b Briefing) openWork() string {
	if b.Work.Sight != rules.Seen {
		return b.Work.Why
	}
	if len(b.Work.Value) == 0 {
		return "You have no open pull request."
	}
	lines := []string{"Cure what waits on you before you start anything new.\n"}
	for _, pull := range b.Work.Value {
		lines = append(lines, "- "+pull.String())
		for _, finding := range pull.Findings {
			lines = append(lines, "  - "+render.Item(finding))
		}
	}
	return strings.Join(lines, "\n")
}

type ruleInForce struct {
	rules.Rule
	OnlyNotes bool
	Demand    string // what `require` adds
}

func rulesInForce(options rules.Options) []ruleInForce {
	var inForce []ruleInForce
	for _, rule := range slices.Concat(rules.All(), health.OwnRules()) {
		level := options.Levels[rule.ID]
		if level == rules.Off {
			continue
		}
		each := ruleInForce{Rule: rule, OnlyNotes: level == rules.Note}
		if options.Require[rule.ID] {
			each.Demand = rule.Spec.Demand
		}
		inForce = append(inForce, each)
	}
	return inForce
}
