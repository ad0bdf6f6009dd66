package workday

import (
	"fmt"
	"time"

	"github.com/wiggum/wiggum/internal/sandbox"
)

// outcome is how the job "test" ends. CI is one workflow of that and a quick "lint".
type outcome bool

const green, red outcome = true, false

func jobs() []sandbox.Job { return []sandbox.Job{sandbox.Running("lint"), sandbox.Running("test")} }

func (d *day) test(c *change, result outcome, then func(*sandbox.Run)) {
	run := c.Run(jobs()...)
	d.start(run, c.Head())
	d.finish(run, c.Head(), c.minutes(4, 9), result, func() { d.wiggum.hear(run.Event("completed"), nil); then(run) })
}

func (d *day) testMainline(trigger string, result outcome, then func()) {
	d.mainline = d.repo.Head(sandbox.DefaultBranch)
	run := d.repo.RunWorkflow(sandbox.DefaultBranch, sandbox.RunSpec{Event: trigger, Jobs: jobs()})
	d.start(run, d.mainline)
	d.gateRuns++
	d.finish(run, d.mainline, d.gateTime(), result, func() {
		if d.gateRuns--; trigger == "push" {
			d.wiggum.hear(run.Event("completed"), nil)
		} else {
			d.wiggum.echo(run.Event("completed"))
		}
		then()
	})
}

// gateTime is how long CI takes on the default branch. wiggum merges once for each such run, so a busy day needs a quick one.
func (d *day) gateTime() time.Duration {
	return min(6*time.Minute, lastOpening/time.Duration(d.pulls)/2)
}

func (d *day) start(run *sandbox.Run, sha string) {
	lint := d.repo.CheckRuns(sha, "lint")[0]
	d.wiggum.progress(run.Event("requested"), lint.Event("created"))
	d.after(10*time.Second, func() {
		run.Finish(sandbox.Pass("lint"))
		d.wiggum.progress(lint.Event("completed"))
	})
}

func (d *day) finish(run *sandbox.Run, sha string, takes time.Duration, result outcome, then func()) {
	check := d.repo.CheckRuns(sha, "test")[0]
	d.wiggum.progress(run.Event("in_progress"), check.Event("created"))
	d.after(takes, func() {
		job, failure := sandbox.Pass("test"), ""
		if result == red {
			job, failure = sandbox.Fail("test"), "<failure/>"
		}
		report := `<testsuite name="shop"><testcase name="test_total">` + failure + "</testcase>"
		for n := range 199 {
			report += fmt.Sprintf(`<testcase name="test_offer_%d"/>`, n)
		}
		run.Upload("test-results", sandbox.Files{"junit.xml": report + "</testsuite>"})
		run.Finish(job)
		d.wiggum.progress(check.Event("completed"), check.SuiteEvent("completed"))
		then()
	})
}
