package health

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Tick honours hand edits of the state, then makes at most one change to each component and settles
// the system. It returns the new state, and the changes for the supervisor log.
func (a Amygdala) Tick(policy Policy, history History, now time.Time) (Amygdala, []Transition) {
	m := start(a, policy, history, now)
	for _, component := range m.components {
		m.step(component)
	}
	m.settleSystem()
	return m.state, m.changes
}

// Override obeys a maintainer. An order to make active what is active already changes nothing.
func (a Amygdala) Override(policy Policy, history History, order Override, now time.Time) (Amygdala, []Transition, error) {
	component, known := policy.Component(order.Component)
	switch {
	case order.Component == "" && order.To != Active && order.To != SystemPaused:
		return a, nil, fmt.Errorf("the system cannot be %q; it is %s or %s", order.To, Active, SystemPaused)
	case order.Component != "" && !known:
		return a, nil, fmt.Errorf("the policy has no agent %q", order.Component)
	case order.Component != "" && order.To != Active && order.To != Suspended && order.To != Requalifying:
		return a, nil, fmt.Errorf("an agent cannot be %q; it is %s, %s or %s", order.To, Active, Suspended, Requalifying)
	}
	if known && !a.Seen(component.Name) {
		a = a.With(component.Name, a.Breaker(component.Name))
	}
	m := start(a, policy, history, now)
	change := Transition{To: order.To, Reason: cmp.Or(order.Reason, "a maintainer's order"), By: order.By, Override: true}
	switch {
	case known && (order.To != Active || m.state.Breaker(component.Name).Status != Active):
		m.move(component, change)
	case !known && (order.To != Active || m.state.System != Active):
		m.moveSystem(change)
	}
	m.settleSystem()
	return m.state, m.changes, nil
}

// machine is the state as one tick or override changes it.
type machine struct {
	state      Amygdala
	components []Component // those that count
	threshold  float64
	history    History
	now        time.Time
	changes    []Transition
}

// start gives each component that counts a complete breaker, and logs what was edited by hand.
func start(state Amygdala, policy Policy, history History, now time.Time) *machine {
	m := &machine{state: state, threshold: policy.PauseThreshold, history: history, now: now}
	m.state.System = cmp.Or(state.System, Active)
	for _, component := range policy.Components {
		_, logged := history.lastLogged(component.Name)
		if !policy.BuiltIn || logged || state.Seen(component.Name) || len(linesOf(component.Name, history.Outcomes)) > 0 {
			m.components = append(m.components, component)
			m.adopt(component)
		}
	}
	was, logged := history.lastLogged("")
	if _, tooMany := m.suspended(); !logged && tooMany {
		was = m.state.System // The pause's line was removed from the log.
	}
	if was != m.state.System {
		m.log(handEdit("", was, m.state.System))
	}
	return m
}

// adopt takes a component's breaker as the state has it, which a person may have edited.
func (m *machine) adopt(component Component) {
	breaker := m.state.Breaker(component.Name)
	was, logged := m.history.lastLogged(component.Name)
	if !logged {
		was = cmp.Or(breaker.Entered.Status, Active)
	}
	edited := was != breaker.Status
	if edited {
		m.log(handEdit(component.Name, was, breaker.Status))
	}
	if edited || logged && breaker.Entered.Status != breaker.Status {
		older := m.history.Outcomes[:len(m.history.Outcomes)-m.history.Recent]
		breaker.Entered = Place{Status: breaker.Status, Time: m.now}.after(linesOf(component.Name, older))
	} else {
		breaker.Entered = breaker.Entered.foundIn(linesOf(component.Name, m.history.Outcomes))
		breaker.Entered.Status = breaker.Status
	}
	m.put(component, breaker)
}

func handEdit(component string, from, to Status) Transition {
	return Transition{Component: component, From: from, To: to, Reason: "override: the state file was edited", By: "hand edit", Override: true}
}

// step applies the first row of the breaker's table that holds.
func (m *machine) step(component Component) {
	breaker := m.state.Breaker(component.Name)
	counted := m.history.Counted(component.Name, breaker.Entered)
	edited := slices.ContainsFunc(m.changes, func(t Transition) bool { return t.Component == component.Name })
	met := breaker.Resume.metBy(counted)
	switch {
	case edited && len(counted) == 0: // The edit is this tick's change.
	case breaker.Status != Suspended && failing(counted, component.Trigger):
		reason := fmt.Sprintf("%d consecutive failures", component.Trigger)
		if component.Trigger == 1 {
			reason = "a failure"
		}
		m.move(component, Transition{To: Suspended, Reason: reason})
	case breaker.Status == Requalifying && met:
		m.move(component, Transition{To: Active, Reason: fmt.Sprintf("met the condition again (%s)", breaker.Resume)})
	case breaker.Status != Suspended || m.now.Before(breaker.ResumeAfter):
	case met:
		m.move(component, Transition{To: Requalifying, Reason: fmt.Sprintf("served the suspension and met the condition (%s)", breaker.Resume)})
	default:
		breaker.ResumeAfter = m.now.Add(component.Suspension)
		m.put(component, breaker)
		m.log(Transition{Component: component.Name, From: Suspended, To: Suspended, Reason: fmt.Sprintf("extended, as the condition (%s) is not met", breaker.Resume)})
	}
}

func failing(outcomes []Outcome, trigger int) bool {
	return trigger > 0 && len(outcomes) >= trigger &&
		!slices.ContainsFunc(outcomes[len(outcomes)-trigger:], func(o Outcome) bool { return o.Grade != Failure })
}

// move puts a component in a new status, with a fresh count.
func (m *machine) move(component Component, change Transition) {
	old := m.state.Breaker(component.Name)
	m.put(component, Breaker{
		Status: change.To, Threat: old.Threat,
		// The terms of a suspension hold until the component is active, or is suspended anew.
		Resume: old.Resume, LacksResume: old.LacksResume || change.To == Suspended,
		Entered: Place{Status: change.To, Time: m.now}.after(linesOf(component.Name, m.history.Outcomes)),
	})
	change.Component, change.From = component.Name, old.Status
	m.log(change)
}

// put stores a breaker with the fields that its status needs, and no others.
func (m *machine) put(component Component, breaker Breaker) {
	if breaker.Status != Suspended {
		breaker.SuspendedAt, breaker.ResumeAfter = time.Time{}, time.Time{}
	} else {
		if breaker.SuspendedAt.IsZero() {
			breaker.SuspendedAt = m.now
		}
		if breaker.ResumeAfter.IsZero() {
			breaker.ResumeAfter = breaker.SuspendedAt.Add(component.Suspension)
		}
	}
	if breaker.Status == Active {
		breaker.Resume, breaker.LacksResume = Condition{}, true
	} else if breaker.LacksResume {
		breaker.Resume, breaker.LacksResume = component.Resume, false
	}
	m.state = m.state.With(component.Name, breaker)
}

func (m *machine) settleSystem() {
	if _, holds := standingOrder(slices.Concat(m.history.Transitions, m.changes)); holds {
		return
	}
	count, tooMany := m.suspended()
	want := Active
	if tooMany {
		want = SystemPaused
	}
	if want != m.state.System {
		m.moveSystem(Transition{To: want, Reason: fmt.Sprintf("%d of %d agents suspended", count, len(m.components))})
	}
}

func (m *machine) suspended() (count int, tooMany bool) {
	for _, component := range m.components {
		if m.state.Breaker(component.Name).Status == Suspended {
			count++
		}
	}
	return count, count > 0 && float64(count)/float64(len(m.components)) > m.threshold+roundingError
}

func (m *machine) moveSystem(change Transition) {
	change.From, m.state.System = m.state.System, change.To
	m.log(change)
}

func (m *machine) log(change Transition) {
	change.Time, change.By = m.now, cmp.Or(change.By, "wiggum")
	change.Lines = len(linesOf(change.Component, m.history.Outcomes))
	m.changes = append(m.changes, change)
}
