package supervisor

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

var (
	rushPulls = flag.Int("rush-pulls", 10, "how many pull requests the rush has")
	rushSeed  = flag.Uint64("rush-seed", 1, "the seed of the rush")
)

// rush is a seeded story in which five agents race for one branch, wiggum merges unasked, and things go wrong.
type rush struct {
	*world
	dice    *rand.Rand
	install *sandbox.Installation // nil for the Action
	agenda  []appointment         // in the order of their times
	// midRun is set while something happens in the middle of a run of wiggum.
	midRun  bool
	strikes map[string]int // by kind of request
	tally   map[string]int // what has happened, for the log

	changes    []*change
	mainline   *mainlineCI // the run on the tip of the default branch, or the last before it
	dispatched int
}

type appointment struct {
	time time.Time
	do   func()
}

func TestARushOfAgents(t *testing.T) {
	for _, host := range []string{"Action", "App"} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			r := newRush(t, host == "App")
			r.play(*rushPulls)
			r.checkOutcomes()
			t.Logf("%v; %d kinds of request failed", r.tally, len(r.strikes))
		})
	}
}

func newRush(t *testing.T, asApp bool) *rush {
	policy := "required_checks: [test]\ngate: {checks: [test], on_red: revert}\nmerge: {auto: true}\ncomponents:\n"
	for n := range agents {
		policy += fmt.Sprintf("  agent%d: {match: {authors: ['%s']}, consecutive_failures_trigger: 50}\n", n, agentLogin(n))
	}
	// It is in the future, since the client tells a spent limit by the real clock.
	w := newWorldAt(t, policy, time.Date(2100, time.January, 4, 9, 0, 0, 0, time.UTC))
	r := &rush{world: w, dice: rand.New(rand.NewPCG(*rushSeed, 0)), strikes: map[string]int{}, tally: map[string]int{}}
	if asApp {
		app := w.hub.NewApp("wiggum")
		r.install, w.options.AppID, w.options.Login = app.Install(w.repo), app.ID, app.Login
	}
	w.options.PollWaiting = !asApp
	w.hub.LiftQuotas()
	w.repo.RunDispatches()
	w.repo.SetRole(reviewer, "write")
	w.repo.Commit(sandbox.DefaultBranch, "Add the libraries", libraries())
	w.repo.Run(sandbox.DefaultBranch, sandbox.Pass("test"))
	r.mainline = &mainlineCI{sha: w.repo.Head(sandbox.DefaultBranch), passed: true}
	return r
}

// play goes on until every pull request has merged. People do only what wiggum asks of them, so one
// that waits unannounced keeps the rush from ending.
func (r *rush) play(pulls int) {
	const between = 5 * time.Minute
	deadline := r.hub.Now().Add(time.Duration(pulls)*4*between + 48*time.Hour)
	for n := range pulls {
		r.after(time.Duration(n/agents*agents)*between+r.upTo(between), func() { r.propose(n % agents) })
	}
	r.every(time.Hour, func() { r.run(0, event.Sweep()) })
	r.every(5*time.Minute, r.lookAround)
	for len(r.changes) < pulls || slices.ContainsFunc(r.repo.Pulls(), (*sandbox.Pull).IsOpen) || !r.tipHasPassed() {
		if r.step(); r.hub.Now().After(deadline) {
			r.Fatalf("the rush does not end:\n%s", r.stragglers())
		}
		if r.Failed() {
			r.FailNow()
		}
	}
	r.hub.Advance(time.Hour)
	r.renewToken()
	r.sweep()
}

func (r *rush) step() {
	next := r.agenda[0]
	if r.agenda = r.agenda[1:]; next.time.After(r.hub.Now()) {
		r.hub.SetTime(next.time)
	}
	next.do()
	r.followMainline()
}

func (r *rush) after(wait time.Duration, do func()) {
	when := r.hub.Now().Add(wait).Truncate(time.Second)
	place, _ := slices.BinarySearchFunc(r.agenda, when.Add(1), func(a appointment, t time.Time) int { return a.time.Compare(t) })
	r.agenda = slices.Insert(r.agenda, place, appointment{when, do})
}

func (r *rush) every(interval time.Duration, do func()) {
	r.after(interval, func() { r.every(interval, do); do() })
}

func (r *rush) upTo(longest time.Duration) time.Duration {
	return time.Second + time.Duration(r.dice.Int64N(int64(longest)))
}

func (r *rush) oneIn(n int) bool { return r.dice.IntN(n) == 0 }

// send has wiggum hear of an event soon, unless it is lost.
func (r *rush) send(heard sandbox.Event) {
	read, err := event.Read(heard.Name, heard.Payload, r.options.AppID)
	if r.must(err); r.oneIn(20) {
		r.tally["lost events"]++
		return
	}
	r.after(r.upTo(20*time.Second), func() { r.run(0, read.Targets...) })
}

func (r *rush) renewToken() {
	if r.token = r.repo.ActionsToken(); r.install != nil {
		r.token = r.install.Token()
	}
}

// run is one run of the Action or one job of the App, with what each does about the report. stayed counts
// the times that it has come back.
func (r *rush) run(stayed int, targets ...event.Target) {
	line := newLine(r)
	r.renewToken()
	r.transport = line
	chief := r.supervisor()
	r.transport = nil
	report, err := chief.Handle(r.Context(), targets...)
	r.tally["runs"]++
	if r.hub.ResetRequests(); !line.count() && err != nil {
		r.Errorf("at %s, with no fault: %v", r.hub.Now().Format(time.DateTime), err)
	}
	switch {
	case r.install == nil && report.TurnUnheard && err == nil && stayed < 5:
		r.after(time.Minute, func() { r.run(stayed+1, event.Turn()) })
	case r.install == nil:
	case line.killed:
		r.after(time.Minute, func() { r.run(0, targets...) })
	case len(report.Failed) > 0:
		r.after(10*time.Second, func() { r.run(0, report.Failed...) })
	}
	if due, waits := report.Due[event.Turn()]; waits && r.install != nil && due.Sub(r.hub.Now()) < time.Hour {
		r.after(due.Sub(r.hub.Now()), func() { r.run(0, event.Turn()) })
	}
}

// interrupt lets something happen in the middle of a run: an objection to a pull request that has just
// turned green, or the next thing on the agenda, be that another run.
func (r *rush) interrupt() {
	for _, c := range r.changes {
		if c.wary && c.IsOpen() && r.signalOn(c.Head()) == state.Green {
			c.wary = false
			r.object(c)
		}
	}
	if r.midRun || r.agenda[0].time.Sub(r.hub.Now()) > time.Minute || !r.oneIn(3) {
		return
	}
	r.midRun = true
	r.tally["interruptions"]++
	r.step()
	r.midRun = false
}
