package health

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

var breakerEpoch = time.Date(2030, 3, 1, 9, 0, 0, 0, time.UTC)

// breakerRig keeps the state and the logs from one call to the next, as the ledger does.
type breakerRig struct {
	t interface {
		Helper()
		Fatalf(string, ...any)
	}
	policy  Policy
	state   Amygdala
	history History
	now     time.Time
}

func newBreakerRig(t *testing.T) *breakerRig {
	policy := Policy{PauseThreshold: 0.5, Components: []Component{NewComponent("writer"), NewComponent("reviewer")}}
	return &breakerRig{t: t, policy: policy, now: breakerEpoch}
}

// log adds the writer's outcomes, given as "FFS", each a minute after the last. It then ticks.
func (r *breakerRig) log(grades string) []Transition {
	for _, letter := range grades {
		r.now = r.now.Add(time.Minute)
		grade := map[rune]Grade{'S': Success, 'F': Failure}[letter]
		r.history.Outcomes = append(r.history.Outcomes, Outcome{Time: r.now, Component: "writer", Grade: grade})
	}
	return r.tick()
}

func (r *breakerRig) tick() (changes []Transition) {
	r.state, changes = r.state.Tick(r.policy, r.history, r.now)
	r.history.Transitions = append(r.history.Transitions, changes...)
	return changes
}

func (r *breakerRig) order(component string, to Status) {
	state, changes, err := r.state.Override(r.policy, r.history, Override{Component: component, To: to, By: "dana"}, r.now)
	if err != nil {
		r.t.Fatalf("%v", err)
	}
	r.state, r.history.Transitions = state, append(r.history.Transitions, changes...)
}

// edit replaces a component's entry with one that has a status alone.
func (r *breakerRig) edit(component string, status Status) {
	r.state = r.state.With(component, Breaker{Status: status, LacksResume: true})
}

func (r *breakerRig) want(status Status) {
	r.t.Helper()
	if got := r.state.Breaker("writer"); got.Status != status {
		r.t.Fatalf("the writer is %+v, want %s", got, status)
	}
}

func TestTickLeavesItsInputAloneAndASecondChangesNothing(t *testing.T) {
	rig := newBreakerRig(t)
	rig.log("FF")
	before := rig.state
	rig.log("F")
	if before.Breaker("writer").Status != Active {
		t.Error("the tick changed the state that it was given")
	}
	settled := rig.state
	rig.now = rig.now.Add(time.Hour)
	if changes := rig.tick(); len(changes) > 0 || !reflect.DeepEqual(rig.state, settled) {
		t.Errorf("an idle tick made %v and %+v of %+v", changes, rig.state, settled)
	}
}

func TestAHandEditKeepsTheFieldsThatItGives(t *testing.T) {
	rig := newBreakerRig(t)
	rig.log("SS")
	given := Breaker{Status: Suspended, ResumeAfter: breakerEpoch, Threat: 0.5}
	rig.state = rig.state.With("WRITER", given)
	changes := rig.tick()
	got := rig.state.Breaker("writer")
	if got.Resume.String() != "manual" || got.ResumeAfter != breakerEpoch || got.SuspendedAt != rig.now || got.Threat != 0.5 {
		t.Errorf("got %+v", got)
	}
	if len(changes) != 1 || !changes[0].Override || len(rig.state.Components) != 2 {
		t.Errorf("got %+v and %+v, want one override and two components", changes, rig.state)
	}
}

func TestAnOutcomeRecordedAfterAHandEditCounts(t *testing.T) {
	rig := newBreakerRig(t)
	rig.log("FFF")
	rig.edit("writer", Active)
	rig.history.Recent = 1
	rig.log("FFF")
	rig.history.Recent = 0
	rig.log("F")
	rig.want(Active)
	rig.log("F")
	rig.want(Suspended)
}

func TestAnEntryThatLostItsPlaceDoesNotCountOldFailures(t *testing.T) {
	rig := newBreakerRig(t)
	rig.log("FFF")
	rig.order("writer", Active)
	rig.edit("writer", Active)
	if changes := rig.tick(); len(changes) > 0 {
		t.Errorf("got %+v", changes)
	}
}

func TestAShortenedLogNeitherHidesNewOutcomesNorRevivesOldOnes(t *testing.T) {
	for name, gone := range map[string][2]int{"all": {0, 6}, "the first lines": {0, 2}, "the middle": {2, 4}, "the last line": {5, 6}} {
		t.Run(name, func(t *testing.T) {
			rig := newBreakerRig(t)
			rig.log("FFFFFF")
			rig.order("writer", Active)
			rig.history.Outcomes = slices.Delete(rig.history.Outcomes, gone[0], gone[1])
			rig.log("FF")
			rig.want(Active)
			rig.log("F")
			rig.want(Suspended)
		})
	}
}

func TestAnEmptiedSupervisorLogIsNoHandEdit(t *testing.T) {
	rig := newBreakerRig(t)
	rig.policy.PauseThreshold = 0
	rig.log("FFF")
	rig.history.Transitions = nil
	if changes := rig.log("SS"); len(changes) > 0 {
		t.Errorf("got %+v", changes)
	}
	rig.now = rig.now.Add(24 * time.Hour)
	rig.tick()
	rig.want(Requalifying)
	if rig.state.System != Active {
		t.Error("the pause outlived its cause")
	}
}

func TestAComponentThatLeftThePolicyKeepsItsEntryButPausesNothing(t *testing.T) {
	rig := newBreakerRig(t)
	rig.order("writer", Suspended)
	rig.order("reviewer", Suspended)
	rig.policy.Components = []Component{NewComponent("planner")}
	rig.tick()
	rig.want(Suspended)
	if rig.state.System != Active {
		t.Errorf("the system is %s", rig.state.System)
	}
}

func TestOverrideRefusesWhatCannotBe(t *testing.T) {
	for want, order := range map[string]Override{
		"no agent":          {Component: "nobody", To: Active},
		"the system cannot": {To: Suspended},
		"an agent cannot":   {Component: "writer", To: SystemPaused},
	} {
		_, _, err := Amygdala{}.Override(newBreakerRig(t).policy, History{}, order, breakerEpoch)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", order, err, want)
		}
	}
}
