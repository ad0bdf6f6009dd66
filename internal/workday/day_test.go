package workday

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/sandbox"
)

// morning is in the future, since the client tells a spent limit by the real clock.
var morning = time.Date(2100, time.January, 4, 9, 0, 0, 0, time.UTC)

// setting is the size of a day, and who looks after it.
type setting struct {
	pulls      int
	host       func(*day) host
	sweepEvery time.Duration
	// auto has wiggum merge all that it can. Otherwise a maintainer merges, and lets many wait.
	auto bool
	// limited leaves GitHub's hourly limit in force. Otherwise it is lifted, to measure the demand.
	limited bool
	// hasty drops the webhooks of CI under way, which are most of them.
	hasty bool
}

// day is one repository with a stopped clock, and the things that are still to happen to it.
type day struct {
	testing.TB
	setting
	hub    *sandbox.GitHub
	repo   *sandbox.Repo
	wiggum host
	agenda []appointment // in the order of their times

	changes    []*change
	mainline   string // the last commit of the default branch that CI was started on
	dispatches int
	gateRuns   int  // under way
	broken     bool // from the commit that turns the gate red until it is green again
	suspended  bool

	events, mostOpen int
	minutes          int // of runners, each job rounded up
	refused          int // runs that met the hourly limit
	late             int // verdicts that were not yet right when they were needed
	staleGreens      int // those of them that stayed green behind the red gate
}

type appointment struct {
	time time.Time
	do   func()
}

func play(t testing.TB, s setting) *day {
	hub, err := sandbox.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(hub.Close)
	hub.SetTime(morning)
	if !s.limited {
		hub.LiftQuotas()
	}
	d := &day{TB: t, setting: s, hub: hub, repo: hub.NewRepo("acme/shop", s.startingFiles())}
	d.wiggum = s.host(d)
	d.plan()
	for len(d.agenda) > 0 {
		next := d.agenda[0]
		d.agenda = d.agenda[1:]
		hub.SetTime(next.time)
		next.do()
		d.followMerges()
	}
	d.checkEvening()
	d.must(hub.Check())
	return d
}

func (d *day) after(wait time.Duration, do func()) {
	when := d.hub.Now().Add(wait).Truncate(time.Second)
	place := slices.IndexFunc(d.agenda, func(a appointment) bool { return a.time.After(when) })
	if place < 0 {
		place = len(d.agenda)
	}
	d.agenda = slices.Insert(d.agenda, place, appointment{when, do})
}

func (d *day) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatalf("at %s: %v", d.hub.Now().Format(time.TimeOnly), err)
	}
}

func TestASmallDayEndsWithTheRightVerdicts(t *testing.T) {
	t.Run("action", func(t *testing.T) { play(t, setting{pulls: 10, host: newAction, sweepEvery: time.Hour}) })
	t.Run("auto", func(t *testing.T) { play(t, setting{pulls: 10, host: newAction, sweepEvery: time.Hour, auto: true}) })
	t.Run("app", func(t *testing.T) { play(t, setting{pulls: 10, host: newApp, sweepEvery: 4 * time.Hour, hasty: true}) })
}

// BenchmarkDay reports peaks of traffic, not time. The limited day is more than the Action can serve.
func BenchmarkDay(b *testing.B) {
	run := func(name string, s setting) {
		b.Run(fmt.Sprint(name, "/", s.pulls), func(b *testing.B) {
			var d *day
			for b.Loop() {
				d = play(b, s)
			}
			d.report(b)
		})
	}
	for name, auto := range map[string]bool{"maintainer": false, "auto": true} {
		for _, pulls := range []int{25, 250} {
			run("action-"+name, setting{pulls: pulls, host: newAction, sweepEvery: time.Hour, auto: auto})
		}
		run("app-"+name, setting{pulls: 250, host: newApp, sweepEvery: 5 * time.Minute, auto: auto})
	}
	run("limited", setting{pulls: 350, host: newAction, sweepEvery: time.Hour, limited: true})
}
