package health

import "time"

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
}

// Breaker returns a component's breaker, which is active if the component is new.
func (a Amygdala) Breaker(component string) Breaker {
	breaker := a.Components[component]
	if breaker.Status == "" {
		breaker.Status = Active
	}
	return breaker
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
}

// Override is a maintainer's order: a new status for a component or, with no component, for the system.
type Override struct {
	Component string
	To        Status
	Reason    string
	By        string
}
