package command

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/rules"
)

func waive(r request) (string, error) {
	name := r.findingName()
	waived := false
	for id, finding := range r.scope.Published() {
		// Waiving a rule is not meant to skip CI that is still running.
		byRule := finding.Rule == name && (finding.Next != rules.Wait || name == rulespec.Gate)
		if id == name || byRule {
			r.addWaiver(id)
			waived = true
		}
	}
	if !waived {
		return "", Refusal(fmt.Sprintf("No blocking finding of the id or rule %s had been published when you wrote. "+
			"Read the verdict, and comment again.", rules.Code(name)))
	}
	return "", nil
}

// findingName is the first word as the id of a finding, or the name of a rule.
func (r request) findingName() string { return strings.ToLower(strings.TrimRight(r.words[0], ":,")) }

func (r request) addWaiver(id string) {
	memory := r.scope.Memory()
	if memory.Waivers == nil {
		memory.Waivers = map[string]health.Waiver{}
	}
	memory.Waivers[id] = health.Waiver{By: r.caller.Login, Reason: r.rest(1), Time: r.scope.Written()}
}

func suspend(r request) (string, error) {
	component, err := r.component()
	if err != nil {
		return "", err
	}
	return r.override(component, health.Suspended, r.rest(1))
}

func resume(r request) (string, error) {
	component, err := r.component()
	if err != nil {
		return "", err
	}
	return r.override(component, health.Active, cmp.Or(r.rest(1), "resumed by a maintainer"))
}

func pause(r request) (string, error) { return r.override("", health.SystemPaused, r.rest(0)) }

func unpause(r request) (string, error) {
	return r.override("", health.Active, cmp.Or(r.rest(0), "unpaused by a maintainer"))
}

func record(r request) (string, error) {
	component, err := r.component()
	if err != nil {
		return "", err
	}
	grade := health.Grade(strings.ToLower(r.words[1]))
	if grade != health.Success && grade != health.Failure {
		return "", Refusal("An outcome is `success` or `failure`.")
	}
	reason := strings.TrimSuffix("recorded by "+r.caller.Login+": "+r.rest(2), ": ")
	return "", r.scope.Record(health.Outcome{Component: component, Grade: grade, Reason: reason})
}

func park(r request) (string, error) {
	const longestTitle = 256
	if len([]rune(r.rest(0))) > longestTitle {
		return "", Refusal(fmt.Sprintf("A title has at most %d characters.", longestTitle))
	}
	r.send(publish.Park(r.rest(0)))
	return "", nil
}

func merge(r request) (string, error) {
	if !r.scope.Pull().IsOpen() {
		return "", Refusal("The pull request is not open.")
	}
	if r.scope.Pull().Draft {
		return "", Refusal("The pull request is a draft; mark it ready for review first.")
	}
	result, err := r.scope.OrderMerge()
	switch {
	case err != nil:
		return "", err
	case result.Observing:
		return "", Refusal("wiggum never merges while it only observes; set `mode: enforce` in the policy.")
	case result.Verdict != health.Proceed:
		return "", Refusal(fmt.Sprintf("The verdict is %s, and only PROCEED merges. %s", result.Verdict, result.Reason))
	}
	r.send(publish.TellMerge(true))
	return "", nil
}

func (r request) override(component string, to health.Status, reason string) (string, error) {
	return "", r.scope.Override(health.Override{Component: component, To: to, Reason: reason, By: r.caller.Login})
}

// component returns the policy's name for the component that the first word means.
func (r request) component() (string, error) {
	policy := r.scope.Policy()
	if component, ok := policy.Component(strings.TrimRight(r.words[0], ":,")); ok {
		return component.Name, nil
	}
	var names []string
	for _, component := range policy.Components {
		names = append(names, rules.Code(component.Name))
	}
	return "", Refusal(fmt.Sprintf("There is no agent %s. The policy has %s.", rules.Code(r.words[0]), cmp.Or(strings.Join(names, ", "), "none")))
}
