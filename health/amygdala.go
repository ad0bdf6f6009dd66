package health

import (
	"maps"
	"strings"
	"time"
)

// Status is where a component, or the whole system, stands.
type Status string

// A component is Active, Suspended or Requalifying; the system is Active or SystemPaused.
const (
	Active       Status = "ACTIVE"
	Suspended    Status = "SUSPENDED"
	Requalifying Status = "REQUALIFYING"
	SystemPaused Status = "SYSTEM_PAUSED"
)

// Amygdala is the state of all circuit breakers. The zero value has everything active.
type Amygdala struct {
	System     Status
	Components map[string]Breaker
}

// Breaker is one component's circuit breaker.
type Breaker struct {
	Status      Status
	SuspendedAt time.Time
	ResumeAfter time.Time
	Resume      Condition
	Threat      Threat
	// LacksResume tells a Resume that was never given from one that is "manual".
	LacksResume bool
	// Entered is where the log stood when the component entered its status. Only later outcomes count.
	Entered Place
}

// Breaker returns a component's breaker, which is active if the component is new.
func (a Amygdala) Breaker(component string) Breaker {
	breaker := a.Components[a.key(component)]
	if breaker.Status == "" {
		breaker.Status = Active
	}
	return breaker
}

// Seen reports whether a component has a breaker yet.
func (a Amygdala) Seen(component string) bool {
	_, seen := a.Components[a.key(component)]
	return seen
}

// With returns a copy of the state in which a component has the given breaker.
func (a Amygdala) With(component string, breaker Breaker) Amygdala {
	components := make(map[string]Breaker, len(a.Components)+1)
	maps.Copy(components, a.Components)
	components[a.key(component)] = breaker
	a.Components = components
	return a
}

// key is a component's name as the state spells it.
func (a Amygdala) key(component string) string {
	if _, exact := a.Components[component]; exact {
		return component
	}
	for name := range a.Components {
		if strings.EqualFold(name, component) {
			return name
		}
	}
	return component
}

// Grade is how a piece of a component's work turned out.
type Grade string

// The grades. Void takes back an earlier outcome with the same id.
const (
	Success Grade = "success"
	Failure Grade = "failure"
	Void    Grade = "void"
)

// Outcome is one line of the calibration log.
type Outcome struct {
	Time      time.Time `json:"time,omitzero"`
	Component string    `json:"component"`
	Grade     Grade     `json:"outcome"`
	ID        string    `json:"id,omitempty"`
	Reason    string    `json:"reason,omitempty"`
}

// Transition is one line of the supervisor log. Component is empty for the system.
type Transition struct {
	Time      time.Time `json:"time"`
	Component string    `json:"component"`
	From      Status    `json:"from"`
	To        Status    `json:"to"`
	Reason    string    `json:"reason"`
	By        string    `json:"by"`
	// Override is whether a person made the change, by a command or by editing the state.
	Override bool `json:"override,omitempty"`
	// Lines is how many lines the component had in the calibration log, not all of which have a time.
	Lines int `json:"lines,omitempty"`
}

// Override is a maintainer's order: a new status for a component or, with no component, for the system.
type Override struct {
	Component string
	To        Status
	Reason    string
	By        string
}
