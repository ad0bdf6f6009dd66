package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/rules"
)

func status(r request) (string, error) {
	var lines []string
	if r.caller.OnPull {
		result, err := r.scope.Verdict()
		if err != nil {
			return "", err
		}
		lines = append(lines, render.Sentence(fmt.Sprintf("%s on `%.7s`. %s", result.Verdict, result.HeadSHA, result.Reason)), "")
	}
	amygdala, err := r.scope.Amygdala()
	if err != nil {
		return "", err
	}
	system := health.Active
	if amygdala.System == health.SystemPaused {
		system = health.SystemPaused
	}
	lines = append(lines, fmt.Sprintf("The system is `%s`.", system))
	policy := r.scope.Policy()
	for _, component := range policy.Components {
		if _, seen := amygdala.Components[component.Name]; seen || !policy.BuiltIn {
			breaker := amygdala.Breaker(component.Name)
			line := fmt.Sprintf("%s is %s, and its threat level is %s.", rules.Code(component.Name), breaker.Status, breaker.Threat)
			if wayBack := render.WayBack(breaker); wayBack != "" {
				line += " Its way back: " + wayBack + "."
			}
			lines = append(lines, "- "+render.Sentence(line))
		}
	}
	return strings.Join(lines, "\n"), nil
}

// recheck has nothing to say: the verdict is published as after any event.
func recheck(r request) (string, error) {
	_, err := r.scope.Verdict()
	return "", err
}

func explain(r request) (string, error) {
	result, err := r.scope.Verdict()
	if err != nil {
		return "", err
	}
	name := strings.ToLower(r.words[0])
	var parts []string
	if i := slices.IndexFunc(result.Findings, func(f rules.Finding) bool { return f.ID == name }); i >= 0 {
		finding := result.Findings[i]
		name = finding.Rule
		heading := fmt.Sprintf("`%s` has the level `%s`", finding.ID, finding.Level)
		if finding.Path != "" {
			heading += ", in " + rules.Code(finding.Path)
		}
		parts = append(parts, render.Sentence(heading+". "+finding.Message), "**Fix:** "+render.Sentence(finding.Fix))
	}
	known := slices.Concat(rules.All(), health.OwnRules())
	i := slices.IndexFunc(known, func(rule rules.Rule) bool { return rule.ID == name })
	if i < 0 {
		return "", Refusal(fmt.Sprintf("%s is neither a rule nor the id of a finding in the verdict.", rules.Code(name)))
	}
	parts = append(parts, fmt.Sprintf("**The rule `%s`:** %s", name, known[i].Summary))
	if blocks := known[i].Blocks; len(blocks) > 0 {
		parts = append(parts, "It blocks:\n- "+strings.Join(blocks, "\n- "))
	}
	return strings.Join(parts, "\n\n"), nil
}
