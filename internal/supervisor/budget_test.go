package supervisor

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// requests counts what REST's budget has been charged since the last reset.
func (w *world) requests() int {
	return len(lists.Keep(w.hub.Requests(), func(r sandbox.Request) bool {
		return r.Status != http.StatusNotModified && !r.Storage && r.Path != sandbox.GraphQLPath && r.Path != "/rate_limit"
	}))
}

// points is the same for GraphQL's.
func (w *world) points() (sum int) {
	for _, request := range w.hub.Requests() {
		sum += request.Points
	}
	return sum
}

// costs fails if some work takes more than so many requests or points.
func (w *world) costs(requests, points int, work func()) {
	w.Helper()
	w.hub.ResetRequests()
	if work(); w.requests() > requests || w.points() > points {
		w.Fatalf("%d requests and %d points, want at most %d and %d: %v", w.requests(), w.points(), requests, points, w.hub.Requests())
	}
}

// greens opens some clean pull requests behind a green gate.
func (w *world) greens(count int) {
	w.smoke(sandbox.Pass("smoke"))
	for range count {
		w.clean("")
	}
	w.sweep()
}

func TestAnIdleSweepOfThirtyCostsFiveAndFive(t *testing.T) {
	w := newWorld(t, gated)
	w.greens(30)
	w.costs(5, 5, w.sweep)
}

func BenchmarkIdleSweep(b *testing.B) {
	w := newWorld(b, gated)
	w.greens(30)
	for b.Loop() {
		w.hub.ResetRequests()
		w.sweep()
	}
	b.ReportMetric(float64(w.requests()), "requests")
	b.ReportMetric(float64(w.points()), "points")
}

func TestAnEventThatCannotChangeTheVerdictLeavesAfterOneQuery(t *testing.T) {
	asActionAndApp(t, lanes, func(w *world) {
		pull := w.open(sandbox.PullSpec{})
		tests := pull.Run(sandbox.Running("test"))
		lint := pull.RunWorkflow(sandbox.RunSpec{Workflow: "Lint", Jobs: []sandbox.Job{sandbox.Running("lint")}})
		docs := pull.RunWorkflow(sandbox.RunSpec{Workflow: "Docs", Jobs: []sandbox.Job{sandbox.Running("docs")}})
		w.judge(pull)
		lint.Finish(sandbox.Pass("lint"))
		w.costs(0, 1, func() {
			if report := w.send(lint.Event("completed")); report.Judged[0].Result.Next != rules.Wait {
				w.Errorf("got %+v, want a wait", report.Judged)
			}
		})
		docs.Finish(sandbox.Fail("docs"))
		w.send(docs.Event("completed"))
		w.expect(pull, state.Red)
		tests.Finish(sandbox.Pass("test"))
	})
}

func TestTheAppHearsOfAJobOnlyIfItFails(t *testing.T) {
	w := newWorld(t, lanes)
	w.asApp()
	pull := w.open(sandbox.PullSpec{})
	run := pull.Run(sandbox.Running("lint"), sandbox.Running("test"), sandbox.Running("docs"))
	job := func(name, action string) { w.send(w.repo.CheckRuns(pull.Head(), name)[0].Event(action)) }
	w.send(run.Event("requested"))
	w.costs(0, 0, func() {
		w.send(run.Event("in_progress"))
		job("lint", "created")
		run.Finish(sandbox.Pass("lint"))
		job("lint", "completed")
	})
	run.Finish(sandbox.Fail("test"))
	job("test", "completed")
	w.expect(pull, state.Red)
}

func TestALifeThroughRedToTheMergeCostsAtMostTwentyFive(t *testing.T) {
	w := newWorld(t, gated+"merge: {auto: true}\n")
	w.repo.RunDispatches()
	w.options.PollWaiting = true
	w.smoke(sandbox.Pass("smoke")).Upload("test-results", junit(3))
	w.sweep()
	issue := w.repo.OpenIssue(sandbox.IssueSpec{Title: "Rates"})
	pull := w.open(sandbox.PullSpec{Body: fmt.Sprint("Fixes #", issue.Number)})
	round := func(job sandbox.Job, report sandbox.Files) {
		run := pull.Run(sandbox.Running("test"))
		w.judge(pull)
		run.Upload("test-results", report)
		run.Finish(job)
		w.send(run.Event("completed"))
	}
	w.costs(25, 25, func() {
		round(sandbox.Fail("test"), junit(2, "test_c"))
		pull.Push("Mend it", sandbox.Files{"cart.py": "total = 1\n"})
		round(sandbox.Pass("test"), junit(3))
	})
	if w.isMerged(pull, true); issue.IsOpen() {
		t.Error("the issue is still open")
	}
}

func TestTheGateTurnsWithoutJudgingThoseInQuarantine(t *testing.T) {
	w := newWorld(t, gated)
	w.greens(12)
	w.say(w.pulls[0].Issue, "/wiggum suspend claude it loops")
	w.sweep()
	w.costs(8, 3, func() { w.send(w.smoke(sandbox.Fail("smoke")).Event("completed")) })
	w.say(w.pulls[0].Issue, "/wiggum resume claude")
	w.expect(w.pulls[11], state.Pending)
	w.send(w.smoke(sandbox.Pass("smoke")).Event("completed"))
	w.expect(w.pulls[11], state.Green)
}

func TestThePushOfASettledMergeCostsOneQuery(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.clean("")
	w.sweep()
	pull.Merge(sandbox.Maintainer)
	w.send(pull.Event("closed"))
	w.costs(0, 1, func() { w.send(w.repo.PushEvent(sandbox.DefaultBranch)) })
}

func TestWhatGraphQLRefusesOrCutsShortIsReadByREST(t *testing.T) {
	for name, stage := range map[string]func(*sandbox.GitHub){
		"an older server": func(hub *sandbox.GitHub) { hub.SetGraphQL(sandbox.GraphQLOlder) },
		"a time-out":      func(hub *sandbox.GitHub) { hub.FailQuery(sandbox.QueryFault{Operation: "Look"}) },
		"no reviews":      func(hub *sandbox.GitHub) { hub.FailQuery(sandbox.QueryFault{Field: "PullRequest.reviews"}) },
		"a hidden run": func(hub *sandbox.GitHub) {
			hub.FailQuery(sandbox.QueryFault{Field: "CheckSuite.workflowRun", Type: "FORBIDDEN"})
		},
		"a lost answer": func(hub *sandbox.GitHub) {
			hub.FailQuery(sandbox.QueryFault{Field: "AddCommentPayload.subject"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, lanes)
			pull := w.open(sandbox.PullSpec{})
			pull.Run(sandbox.Fail("test")).Rerun(sandbox.Pass("test"))
			pull.Review(sandbox.Maintainer, sandbox.ChangesRequested, "No.")
			stage(w.hub)
			if w.blockedBy(w.judge(pull), "no-reruns", "reviews"); len(ownComments(pull.Issue)) != 1 {
				t.Error(w.summary())
			}
		})
	}
}

func TestAPollCostsOnePointOrIsRare(t *testing.T) {
	w := newWorld(t, lanes)
	w.options.PollWaiting = true
	run := w.open(sandbox.PullSpec{}).Run(sandbox.Running("test"))
	w.judge(w.pulls[0])
	another := func() {
		pull := w.open(sandbox.PullSpec{})
		pull.Run(sandbox.Running("test"))
		w.judge(pull)
	}
	w.costs(2, 2, another)
	for range 30 {
		w.clean("")
	}
	w.judge(w.clean(""))
	w.costs(2, 1, another)
	run.Finish(sandbox.Pass("test"))
	w.hub.Advance(10 * time.Minute)
	another()
	w.expect(w.pulls[0], state.Green)
}

func TestWaitingSavesNoStateUnlessALabelNamesTheAgent(t *testing.T) {
	w := newWorld(t, lanes+"  cursor: {match: {labels: [cursor]}}\n")
	w.judge(w.clean(""))
	for _, c := range []struct {
		spec  sandbox.PullSpec
		saves bool
	}{{sandbox.PullSpec{}, false}, {sandbox.PullSpec{Author: "contributor", Labels: []string{"cursor"}}, true}} {
		before, pull := w.repo.Head(ledger.BranchName), w.open(c.spec)
		pull.Run(sandbox.Running("test"))
		w.judge(pull)
		if w.expect(pull, state.Pending); (w.repo.Head(ledger.BranchName) != before) != c.saves {
			t.Errorf("with the labels %v, saved: %v", c.spec.Labels, !c.saves)
		}
	}
}

func TestARecoveredGateRestoresTheGreensThatStillHold(t *testing.T) {
	asActionAndApp(t, gated, func(w *world) {
		const open = 14
		w.greens(open)
		w.send(w.smoke(sandbox.Fail("smoke")).Event("completed"))
		// No event tells of these.
		w.repo.AddCheck(w.pulls[0].Head(), sandbox.Check{Name: "audit", Conclusion: "failure"})
		w.pulls[1].SetBody("Fixes #999")
		w.pulls[2].Review(sandbox.Maintainer, "CHANGES_REQUESTED", "No.")
		w.costs(open+3*5, 20, func() { w.send(w.smoke(sandbox.Pass("smoke")).Event("completed")) })
		for i, pull := range w.pulls {
			w.expect(pull, map[bool]string{true: state.Red, false: state.Green}[i < 3])
		}
		if w.costs(5, 8, w.sweep); len(lists.Keep(w.hub.Writes(), func(r sandbox.Request) bool { return r.Operation != "Save" })) > 0 {
			w.Errorf("the next sweep wrote %v", w.hub.Writes())
		}
	})
}

func TestNoGreenStandsBehindARedGateWhenABudgetRunsOut(t *testing.T) {
	for _, c := range []struct{ open, requests, points int }{{3, 30, 1000}, {3, 60, 0}, {12, 40, 1000}, {12, 70, 3}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			w := newWorld(t, gated)
			w.greens(c.open)
			w.hub.SetQuota(w.token, c.requests, time.Hour)
			w.hub.SetPoints(w.token, c.points, time.Hour)
			for refused := 0; refused < 6; {
				if _, err := w.try(w.clean("").Event("opened")); err != nil {
					refused++
				}
			}
			_, _ = w.try(w.smoke(sandbox.Fail("smoke")).Event("completed")) // It may run short, once the greens are gone.
			for _, pull := range w.pulls {
				if w.signalOn(pull.Head()) == state.Green {
					t.Errorf("#%d is still green", pull.Number)
				}
			}
		})
	}
}

func TestRefusedRunsLeaveTheReserveAndTheGreensAlone(t *testing.T) {
	w := newWorld(t, gated)
	w.greens(12)
	w.options.PollWaiting = true
	w.hub.SetQuota(w.token, 35, time.Hour)
	w.costs(0, 20, func() {
		for range 10 {
			if _, err := w.try(w.clean("").Event("opened")); !errors.As(err, new(*github.RateLimited)) {
				t.Fatalf("got %v, want the rate limit", err)
			}
		}
	})
	w.expect(w.pulls[0], state.Green)
	w.hub.SetQuota(w.token, 20, time.Hour) // Another workflow has spent some.
	_, _ = w.try(w.clean("").Event("opened"))
	w.expect(w.pulls[0], state.Pending)
	w.costs(0, 1, func() { _, _ = w.try(w.clean("").Event("opened")) })
	w.hub.Advance(time.Hour)
	w.token = w.repo.ActionsToken()
	w.costs(12+6, 12, func() { w.judge(w.pulls[12]) })
	for _, pull := range w.pulls[:13] {
		w.expect(pull, state.Green)
	}
}

func TestAnIssueInTheSidebarIsAClosingReference(t *testing.T) {
	w := newWorld(t, lanes+"rules: {linked-issue: {require: true}}\n")
	pull, issue := w.clean(""), w.repo.OpenIssue(sandbox.IssueSpec{Title: "Rates"})
	w.blockedBy(w.judge(pull), "linked-issue")
	pull.Link(issue)
	w.sweep()
	w.expect(pull, state.Green)
	w.hub.SetGraphQL(sandbox.GraphQLAbsent)
	w.blockedBy(w.judge(pull))
	pull.Merge(sandbox.Maintainer)
	if w.send(pull.Event("closed")); issue.IsOpen() {
		t.Error("the issue is still open")
	}
}
