package workday

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/sandbox"
)

const (
	seed  = 1
	lanes = 6
	// These count from the morning.
	firstSweep  = 23 * time.Minute
	suspension  = 4 * time.Hour
	gateBreaks  = 5 * time.Hour
	gateMended  = gateBreaks + 30*time.Minute
	lastOpening = 7 * time.Hour
	evening     = 9 * time.Hour
	night       = 13 * time.Hour // the sweeps go on until then
	// doomed is how many pull requests the first lane abandons, which suspends it.
	doomed = 3
)

const workflow = `name: CI
on: [pull_request, push, workflow_dispatch]
jobs:
  lint: {runs-on: ubuntu-latest, steps: [{run: ruff check}]}
  test: {runs-on: ubuntu-latest, steps: [{run: pytest --junitxml junit.xml}]}
`

func (s setting) startingFiles() sandbox.Files {
	policy := fmt.Sprintf("required_checks: [test]\ngate: {checks: [test]}\nmerge: {auto: %v}\ncomponents:\n", s.auto)
	for lane := range lanes {
		policy += fmt.Sprintf("  lane%d: {match: {branches: ['lane%d/**']}, notify: true}\n", lane, lane)
	}
	return sandbox.Files{"amygdala.yml": policy, ".github/workflows/ci.yml": workflow}
}

// change is one pull request, with what the story knows that its verdict must be.
type change struct {
	*sandbox.Pull
	id, lane     int
	random       *rand.Rand // its own, so that the order of other events does not alter it
	pushes       int
	mergedBefore int // how many others, when it was opened
	// resting is set once its author has nothing more to do, and fault names the rule that it is left breaking.
	resting bool
	fault   string
	verdict health.Verdict
	leaving bool
}

// career is how a pull request goes, from its first CI run.
type career struct {
	rider bool
	draft bool // where it would otherwise be merged before its second push
	start func(*day, *change)
}

// careers deals twenty, in the proportions of the day.
func careers() []career {
	return slices.Concat(
		slices.Repeat([]career{{start: (*day).pass}}, 8),
		slices.Repeat([]career{{start: (*day).failThenMend}}, 5),
		slices.Repeat([]career{{draft: true, start: (*day).passThenPolish}}, 2),
		[]career{
			{rider: true, start: (*day).dropRider}, {rider: true, start: (*day).keepRider},
			{start: (*day).rerunThenMend}, {start: (*day).rerunThenWaive}, {start: (*day).goInCircles},
		})
}

func (d *day) plan() {
	random, deck := rand.New(rand.NewPCG(seed, 0)), careers()
	slot := lastOpening / time.Duration(d.pulls)
	for id := range d.pulls {
		if id%len(deck) == 0 {
			random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		c, course := &change{id: id, lane: id % lanes, random: rand.New(rand.NewPCG(seed, uint64(id)+1))}, deck[id%len(deck)]
		if id < doomed {
			c.lane, course = 0, career{start: (*day).failForGood}
		}
		d.after(slot*time.Duration(id)+time.Duration(random.Int64N(int64(slot))), func() { d.open(c, course) })
	}
	d.after(0, d.followMerges)
	d.after(suspension, d.abandon)
	d.after(gateBreaks, d.breakGate)
	d.after(gateMended, d.mendGate)
	for wait := lastOpening; wait < evening && !d.auto; wait += 2 * slot {
		d.after(wait, d.mergeOldest)
	}
	for wait := firstSweep; wait < night; wait += d.sweepEvery {
		d.after(wait, d.wiggum.sweep)
	}
}

func (d *day) waiting() []*change {
	return slices.DeleteFunc(slices.Clone(d.changes), func(c *change) bool { return c.leaving || !c.IsOpen() })
}

// open has the maintainer merge one for each that is opened, once more than half of the day's are waiting.
func (d *day) open(c *change, course career) {
	if !d.auto && len(d.waiting()) >= d.capacity() {
		d.after(c.minutes(0, 1), d.mergeOldest)
	}
	spec := sandbox.PullSpec{
		Title: fmt.Sprint("Add offer ", c.id), Branch: fmt.Sprintf("lane%d/offer-%d", c.lane, c.id),
		Author: fmt.Sprintf("lane%d[bot]", c.lane), Files: c.work(), Draft: course.draft && d.auto,
	}
	if c.id%3 == 0 {
		spec.Body = fmt.Sprint("Fixes #", d.repo.OpenIssue(sandbox.IssueSpec{Title: fmt.Sprint("Offer ", c.id)}).Number)
	}
	if course.rider {
		spec.Files[c.rider()] = strings.Repeat("One more thought.\n", 60)
	}
	c.Pull, c.mergedBefore = d.repo.OpenPull(spec), d.merged()
	d.changes = append(d.changes, c)
	d.mostOpen = max(d.mostOpen, len(d.waiting()))
	course.start(d, c) // GitHub has queued CI by the time that a runner is found for wiggum.
	d.wiggum.hear(c.Event("opened"), c.Pull)
}

func (d *day) capacity() int { return (d.pulls*60 + 109) / 110 }

func (c *change) rider() string { return fmt.Sprintf("notes/musings%d.md", c.id) }

func (c *change) work() sandbox.Files {
	files := sandbox.Files{}
	for _, part := range []string{"model", "view", "rates"} {
		files[fmt.Sprintf("lane%d/offer%d/%s.py", c.lane, c.id, part)] = strings.Repeat(fmt.Sprintf("offer_%d = price(%d)\n", c.id, c.pushes), 12)
	}
	files[fmt.Sprintf("tests/test_offer%d.py", c.id)] = fmt.Sprintf("def test_offer():\n    assert offer_%d == %d\n", c.id, c.pushes)
	return files
}

func (c *change) minutes(least, most int) time.Duration {
	return time.Duration(least*60+c.random.IntN((most-least)*60)) * time.Second
}

func (c *change) rest(verdict health.Verdict, fault string) {
	c.resting, c.verdict, c.fault = true, verdict, fault
}

// push is the author's next commit, a while later.
func (d *day) push(c *change, then func(*day, *change), deleted ...string) {
	d.after(c.minutes(3, 25), func() {
		c.pushes++
		files := c.work()
		for _, path := range deleted {
			files[path] = sandbox.Deleted
		}
		c.Push("Go on", files)
		then(d, c)
		d.wiggum.hear(c.Event("synchronize"), c.Pull)
	})
}

func (d *day) pass(c *change) { d.test(c, green, func(*sandbox.Run) { c.rest(health.Proceed, "") }) }

func (d *day) failThenMend(c *change) { d.test(c, red, func(*sandbox.Run) { d.push(c, (*day).pass) }) }

func (d *day) passThenPolish(c *change) {
	d.test(c, green, func(*sandbox.Run) {
		d.push(c, func(d *day, c *change) {
			if d.pass(c); d.auto {
				c.SetDraft(false)
				d.wiggum.hear(c.Event("ready_for_review"), c.Pull)
			}
		})
	})
}

func (d *day) failForGood(c *change) {
	d.test(c, red, func(*sandbox.Run) { c.rest(health.Pause, "checks") })
}

func (d *day) dropRider(c *change) {
	d.test(c, green, func(*sandbox.Run) {
		d.expect(c, health.Pause, "file-list")
		d.push(c, (*day).pass, c.rider())
	})
}

func (d *day) keepRider(c *change) {
	d.test(c, green, func(*sandbox.Run) { c.rest(health.Pause, "file-list") })
}

func (d *day) goInCircles(c *change) {
	d.test(c, red, func(*sandbox.Run) {
		if c.pushes < 2 {
			d.push(c, (*day).goInCircles)
		} else {
			c.rest(health.Reset, "loop-health")
		}
	})
}

func (d *day) rerun(c *change, then func()) {
	d.test(c, red, func(run *sandbox.Run) {
		d.after(c.minutes(1, 5), func() {
			run.Rerun(sandbox.Running("test"))
			d.finish(run, c.Head(), c.minutes(4, 9), green, func() {
				d.wiggum.hear(run.Event("completed"), nil)
				d.expect(c, health.Pause, "no-reruns")
				then()
			})
		})
	})
}

func (d *day) rerunThenMend(c *change) {
	d.rerun(c, func() {
		d.say(c, c.Spec().Author, "/wiggum recheck")
		d.push(c, (*day).pass)
	})
}

func (d *day) rerunThenWaive(c *change) {
	d.rerun(c, func() {
		d.after(c.minutes(10, 40), func() {
			// A waiver covers only what has been published, so the maintainer waits to see it.
			d.once(func() bool { return d.mismatch(c, health.Pause, "no-reruns") == nil }, func() {
				d.say(c, sandbox.Maintainer, "/wiggum waive no-reruns the runner lost its disk")
				c.rest(health.Proceed, "")
			})
		})
	})
}

func (d *day) once(ready func() bool, do func()) {
	if ready() {
		do()
	} else if d.hub.Now().Sub(morning) < night {
		d.after(10*time.Minute, func() { d.once(ready, do) })
	}
}

func (d *day) say(c *change, login, text string) {
	d.wiggum.hear(c.Comment(login, text).Event("created"), nil)
}

// mergeOldest has the maintainer merge one that is ready: by turns with a command and with GitHub's
// button, which is also all that is left while the gate's CI runs.
func (d *day) mergeOldest() {
	i := slices.IndexFunc(d.changes, func(c *change) bool { return !c.leaving && c.resting && c.fault == "" && !d.holds(c) })
	if i < 0 || d.broken {
		return
	}
	c := d.changes[i]
	c.leaving = true
	d.expect(c, health.Proceed, "")
	// Past GitHub's 300 files, wiggum cannot see that the base has kept clear of it.
	if behind := (d.merged() - c.mergedBefore) * len(c.work()); c.id%2 == 1 && d.gateRuns == 0 && behind < 290 {
		if d.say(c, sandbox.Maintainer, "/wiggum merge"); c.IsOpen() {
			d.tardy(fmt.Errorf("#%d was not merged on command", c.Number))
		}
	}
	if c.IsOpen() {
		c.Merge(sandbox.Maintainer)
		d.wiggum.hear(c.Event("closed"), c.Pull)
		d.wiggum.hear(d.repo.PushEvent(sandbox.DefaultBranch), nil)
		d.testMainline("push", green, func() {})
	}
}

// followMerges does what GitHub would after a merge by wiggum.
func (d *day) followMerges() {
	if d.mainline == d.repo.Head(sandbox.DefaultBranch) {
		return
	}
	for _, c := range d.changes {
		if c.MergeCommit() == d.repo.Head(sandbox.DefaultBranch) {
			d.wiggum.echo(c.Event("closed"), d.repo.PushEvent(sandbox.DefaultBranch))
		}
	}
	trigger := "push"
	if dispatches := len(d.repo.Dispatches()); dispatches > d.dispatches {
		trigger, d.dispatches = "workflow_dispatch", dispatches
	}
	d.testMainline(trigger, green, func() {})
}

func (d *day) holds(c *change) bool { return d.suspended && c.lane == 0 }

func (d *day) abandon() {
	d.suspended = true
	for i, c := range d.changes[:doomed] {
		d.after(time.Duration(i)*time.Minute, func() {
			d.expect(c, c.verdict, c.fault)
			c.leaving = true
			c.Close(c.Spec().Author)
			d.wiggum.hear(c.Event("closed"), c.Pull)
		})
	}
}

func (d *day) breakGate() {
	d.broken = true
	d.commit("Raise the version", red, func() {
		for _, c := range d.waiting() {
			if d.wiggum.isGreen(c.Head()) {
				d.staleGreens++
				d.tardy(fmt.Errorf("#%d is green behind a red gate", c.Number))
			}
		}
	})
}

func (d *day) mendGate() { d.commit("Lower it again", green, func() { d.broken = false }) }

func (d *day) commit(message string, result outcome, then func()) {
	d.repo.Commit(sandbox.DefaultBranch, message, sandbox.Files{"VERSION": message})
	d.wiggum.hear(d.repo.PushEvent(sandbox.DefaultBranch), nil)
	d.testMainline("push", result, then)
}
