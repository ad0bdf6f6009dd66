package health

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/wiggum/wiggum/internal/testkit"
)

// model is the breakers as the manual describes them. It has no log and no place in one:
// each component carries the outcomes that count, and drops them when its status changes.
type model struct {
	lanes            []*modelLane
	pausePercent     int
	system           Status
	paused, unpaused bool
}

type modelLane struct {
	name                     string
	trigger, window, percent int
	hours                    time.Duration
	seen                     bool
	status                   Status
	until                    time.Time
	outcomes                 []Outcome
}

func (m *model) record(lane *modelLane, outcome Outcome) {
	for _, other := range m.lanes {
		other.outcomes = slices.DeleteFunc(other.outcomes, func(old Outcome) bool { return old.ID != "" && old.ID == outcome.ID })
	}
	lane.seen = true
	if outcome.Grade != Void {
		lane.outcomes = append(lane.outcomes, outcome)
	}
}

func (m *model) enter(lane *modelLane, status Status, now time.Time) {
	lane.seen, lane.status, lane.outcomes, lane.until = true, status, nil, time.Time{}
	if status == Suspended {
		lane.until, m.unpaused = now.Add(lane.hours), false
	}
}

// successes counts those among the last n outcomes, and is -1 if there are fewer.
func (l *modelLane) successes(n int) int {
	if n == 0 || len(l.outcomes) < n {
		return -1
	}
	return len(slices.DeleteFunc(slices.Clone(l.outcomes[len(l.outcomes)-n:]), func(o Outcome) bool { return o.Grade == Failure }))
}

func (m *model) tick(now time.Time) {
	for _, lane := range m.lanes {
		met := 100*lane.successes(lane.window) >= lane.percent*lane.window
		switch due := lane.status == Suspended && !now.Before(lane.until); {
		case lane.status != Suspended && lane.successes(lane.trigger) == 0:
			m.enter(lane, Suspended, now)
		case due && met:
			m.enter(lane, Requalifying, now)
		case due:
			lane.until = now.Add(lane.hours)
		case lane.status == Requalifying && met:
			m.enter(lane, Active, now)
		}
	}
	m.settle()
}

func (m *model) order(status Status) {
	if status == SystemPaused || m.system == SystemPaused {
		m.paused, m.unpaused = status == SystemPaused, status == Active
	}
}

func (m *model) settle() {
	seen, suspended := 0, 0
	for _, lane := range m.lanes {
		if lane.seen {
			seen++
		}
		if lane.status == Suspended {
			suspended++
		}
	}
	m.system = Active
	if m.paused || !m.unpaused && 100*suspended > m.pausePercent*seen {
		m.system = SystemPaused
	}
}

func drawPolicy(t *rapid.T) (Policy, *model) {
	want := &model{system: Active, pausePercent: rapid.SampledFrom([]int{0, 25, 50, 100}).Draw(t, "pause")}
	policy := Policy{PauseThreshold: float64(want.pausePercent) / 100, BuiltIn: rapid.Bool().Draw(t, "built in")}
	for n := range rapid.IntRange(1, 4).Draw(t, "components") {
		lane := &modelLane{
			name: fmt.Sprint("lane", n), status: Active, seen: !policy.BuiltIn,
			trigger: rapid.IntRange(1, 3).Draw(t, "trigger"), hours: time.Duration(rapid.IntRange(1, 3).Draw(t, "hours")) * time.Hour,
			window: rapid.IntRange(0, 5).Draw(t, "window"), percent: rapid.SampledFrom([]int{100, 80, 60, 20}).Draw(t, "percent"),
		}
		want.lanes = append(want.lanes, lane)
		policy.Components = append(policy.Components, Component{
			Name: lane.name, Trigger: lane.trigger, Suspension: lane.hours,
			Resume: Condition{Window: lane.window, Rate: float64(lane.percent) / 100},
		})
	}
	return policy, want
}

func TestBreakersFollowTheModel(t *testing.T) {
	testkit.Property(t, 300, func(t *rapid.T) {
		policy, want := drawPolicy(t)
		got := &breakerRig{t: t, policy: policy, now: breakerEpoch}
		anyLane := rapid.Custom(func(t *rapid.T) int { return rapid.IntRange(0, len(want.lanes)-1).Draw(t, "lane") })
		laneStatus := rapid.SampledFrom([]Status{Active, Suspended, Requalifying})
		systemStatus := rapid.SampledFrom([]Status{Active, SystemPaused})
		tick := func() {
			want.tick(got.now)
			changes := got.tick()
			for _, lane := range want.lanes {
				if own := slices.DeleteFunc(slices.Clone(changes), func(c Transition) bool { return c.Component != lane.name }); len(own) > 1 {
					t.Fatalf("one tick made %v", own)
				}
			}
		}
		record := func(t *rapid.T) {
			lane := want.lanes[anyLane.Draw(t, "component")]
			for range rapid.IntRange(1, 4).Draw(t, "lines") {
				outcome := Outcome{
					Component: lane.name, ID: rapid.SampledFrom([]string{"", "", "", "a", "b", "c"}).Draw(t, "id"),
					Grade: rapid.SampledFrom([]Grade{Success, Failure, Success, Failure, Void}).Draw(t, "grade"),
				}
				want.record(lane, outcome)
				got.history.Outcomes = append(got.history.Outcomes, outcome)
			}
		}
		tick()
		t.Repeat(map[string]func(*rapid.T){
			"log":          record,
			"log and tick": func(t *rapid.T) { record(t); tick() },
			"wait and tick": func(t *rapid.T) {
				got.now = got.now.Add(time.Duration(rapid.IntRange(0, 2).Draw(t, "hours")) * time.Hour)
				tick()
			},
			"override": func(t *rapid.T) {
				lane, status := want.lanes[anyLane.Draw(t, "component")], laneStatus.Draw(t, "status")
				if lane.seen = true; status != Active || lane.status != Active {
					want.enter(lane, status, got.now)
				}
				want.settle()
				got.order(lane.name, status)
			},
			"pause or unpause": func(t *rapid.T) {
				status := systemStatus.Draw(t, "status")
				want.order(status)
				want.settle()
				got.order("", status)
			},
			"edit a component": func(t *rapid.T) {
				lane, status := want.lanes[anyLane.Draw(t, "component")], laneStatus.Draw(t, "status")
				if status != lane.status {
					want.enter(lane, status, got.now)
					got.edit(lane.name, status)
				}
				tick()
			},
			"edit the system": func(t *rapid.T) {
				if status := systemStatus.Draw(t, "status"); status != want.system {
					want.order(status)
					got.state.System = status
				}
				tick()
			},
			"": func(t *rapid.T) {
				if logged, _ := got.history.lastLogged(""); got.state.System != want.system || logged != want.system {
					t.Fatalf("the system is %s and logged as %s, want %s", got.state.System, logged, want.system)
				}
				for _, lane := range want.lanes {
					breaker := got.state.Breaker(lane.name)
					logged, _ := got.history.lastLogged(lane.name)
					if breaker.Status != lane.status || logged != lane.status || !breaker.ResumeAfter.Equal(lane.until) {
						t.Fatalf("%s is %+v and logged as %s, want %s until %v", lane.name, breaker, logged, lane.status, lane.until)
					}
				}
			},
		})
	})
}
