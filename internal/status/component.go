// Package status says where the components stand, and what needs a person.
package status

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/render"
)

// Component is where one component stands.
type Component struct {
	Name            string        `json:"component"`
	Status          health.Status `json:"status"`
	System          health.Status `json:"system"`
	Usable          bool          `json:"usable"`
	SuspendedAt     time.Time     `json:"suspended_at,omitzero"`
	ResumeAfter     time.Time     `json:"resume_after,omitzero"`
	ResumeCondition string        `json:"resume_condition,omitempty"`
	ThreatLevel     float64       `json:"threat_level"`
	Threat          string        `json:"threat"`

	wayBack string
}

// Find returns the policy's spelling of a component's name, or an error that lists the names it has.
func Find(policy health.Policy, name string) (string, error) {
	if component, known := policy.Component(strings.TrimSpace(name)); known {
		return component.Name, nil
	}
	var names []string
	for _, component := range policy.Components {
		names = append(names, component.Name)
	}
	return "", fmt.Errorf("there is no agent %q (known: %s); name one of those, or add it under `components` in amygdala.yml",
		name, cmp.Or(strings.Join(names, ", "), "none"))
}

// Of describes a component.
func Of(state health.Amygdala, name string) Component {
	breaker := state.Breaker(name)
	component := Component{
		Name: name, Status: breaker.Status, System: cmp.Or(state.System, health.Active),
		ThreatLevel: float64(breaker.Threat), Threat: breaker.Threat.String(), wayBack: render.WayBack(breaker),
	}
	component.Usable = component.Exit() == exit.Proceed
	if breaker.Status == health.Suspended {
		component.SuspendedAt, component.ResumeAfter = breaker.SuspendedAt, breaker.ResumeAfter
	}
	if breaker.Status != health.Active && !breaker.LacksResume {
		component.ResumeCondition = breaker.Resume.String()
	}
	return component
}

// Exit is the exit status that says whether the component's output may be used.
func (c Component) Exit() exit.Status {
	switch {
	case c.Status == health.Suspended, c.System == health.SystemPaused:
		return exit.Human
	case c.Status == health.Requalifying:
		return exit.Wait
	}
	return exit.Proceed
}

// String is the component's standing, on one line that is safe to print.
func (c Component) String() string {
	line := fmt.Sprintf("%s is %s", c.Name, c.Status)
	if c.System == health.SystemPaused {
		line += ", and held while the system is " + string(c.System)
	}
	if c.wayBack != "" {
		line += ". The way back: " + c.wayBack
	}
	if c.Threat != health.Threat(0).String() {
		line += ". Threat: " + c.Threat
	}
	return render.Plain(line + ".")
}
