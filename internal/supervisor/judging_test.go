package supervisor

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// asActionAndApp runs a story through the Action and through the App.
func asActionAndApp(t *testing.T, policy string, story func(*world)) {
	t.Run("action", func(t *testing.T) { story(newWorld(t, policy)) })
	t.Run("app", func(t *testing.T) {
		w := newWorld(t, policy)
		w.asApp()
		story(w)
	})
}

func (w *world) blockedBy(result health.Result, want ...string) {
	w.Helper()
	var got []string
	for _, finding := range result.Findings {
		if finding.Level == rules.Block {
			got = lists.AppendNew(got, finding.Rule)
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.Fatalf("blocked by %v, want %v: %+v", got, want, result.Findings)
	}
}

func TestAVerdictFollowsThePullRequestInOneComment(t *testing.T) {
	asActionAndApp(t, lanes, func(w *world) {
		pull := w.open(sandbox.PullSpec{})
		run := pull.Run(sandbox.Running("test"))
		w.judge(pull)
		w.expect(pull, state.Pending)
		if len(pull.Comments()) != 0 {
			w.Fatal("it commented just to say that it waits")
		}
		run.Finish(sandbox.Fail("test"))
		w.send(run.Event("completed"))
		w.expect(pull, state.Red)
		pull.Push("Mend", sandbox.Files{"cart.py": "total = 1\n"})
		w.send(pull.Run(sandbox.Pass("test")).Event("completed"))
		w.expect(pull, state.Green)
		w.hub.ResetRequests()
		w.judge(pull)
		if comments := ownComments(pull.Issue); len(comments) != 1 || !strings.Contains(comments[0], "PROCEED") || len(w.hub.Writes()) > 0 {
			w.Fatalf("comments %q; a repeat wrote %v", comments, w.hub.Writes())
		}
	})
}

func TestARerunIsRememberedThoughItsRunIsDeleted(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.open(sandbox.PullSpec{})
	run := pull.Run(sandbox.Fail("test"))
	w.judge(pull)
	run.Delete()
	w.blockedBy(w.judge(pull), "checks")
	pull.Amend("Add a rate, again")
	pull.Run(sandbox.Pass("test"))
	w.blockedBy(w.judge(pull), "no-reruns")
	pull.Push("Mend", sandbox.Files{"cart.py": "total = 1\n"})
	pull.Run(sandbox.Pass("test"))
	w.blockedBy(w.judge(pull))
}

func TestRoundsThatWiggumNeverSawCount(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.open(sandbox.PullSpec{})
	for n := range 3 {
		w.hub.Advance(time.Minute)
		pull.Push("Try", sandbox.Files{"cart.py": fmt.Sprintln("total =", n+1)})
		pull.Run(sandbox.Fail("test")).Upload("test-results", junit(9, "test_yen"))
	}
	if result := w.judge(pull); result.Verdict != health.Reset || result.Metrics.Iterations != 3 {
		t.Fatalf("got %s with %+v", result.Verdict, result.Metrics)
	}
	w.hub.ResetRequests()
	w.judge(pull)
	if downloads := lists.Keep(w.hub.Requests(), func(r sandbox.Request) bool { return r.Storage }); len(downloads) > 0 {
		t.Errorf("reports were read again: %v", downloads)
	}
	pull.Close(agent)
	w.send(pull.Event("closed"))
	w.logged()
}

func TestOnlyWiggumsOwnJobIsDroppedFromAWorkflow(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.open(sandbox.PullSpec{})
	run := pull.RunWorkflow(sandbox.RunSpec{Path: ".github/workflows/ci.yml", Jobs: []sandbox.Job{sandbox.Pass("test"), sandbox.Running("Merge standards")}})
	w.options.Job = state.Job{RunID: run.ID, Workflow: ".github/workflows/ci.yml", Name: "standards"}
	w.blockedBy(w.judge(pull))
	run.Finish(sandbox.Fail("Merge standards"))
	w.options.Job = state.Job{}
	w.blockedBy(w.judge(pull))
	run.Finish(sandbox.Fail("lint"))
	w.blockedBy(w.judge(pull), "checks")
}

func TestWhatGitHubShowsNoPatchForIsFetched(t *testing.T) {
	w := newWorld(t, lanes)
	w.repo.OmitPatch("clean.sh")
	pull := w.open(sandbox.PullSpec{Body: "Adds clean.sh.", Files: sandbox.Files{
		"clean.sh": "#!/bin/sh\nrm -rf /\n", "logo.png": "\x89PNG\x00", "probe.png": "\x7fELF\x02\x01\x01" + strings.Repeat("\x00", 9) + "\x02\x00",
	}})
	pull.Run(sandbox.Pass("test"))
	w.blockedBy(w.judge(pull), "file-list", "reflex")
}

func TestAnUnreadableArtifactNeedsAPerson(t *testing.T) {
	for name, spoil := range map[string]func(*sandbox.Run){
		"corrupt": func(run *sandbox.Run) { run.UploadRaw("test-results", []byte("PK\x03\x04 and no more")) },
		"expired": func(run *sandbox.Run) { run.Upload("test-results", junit(3)).Expire() },
	} {
		w := newWorld(t, lanes)
		pull := w.open(sandbox.PullSpec{})
		spoil(pull.Run(sandbox.Pass("test")))
		if result := w.judge(pull); result.Next != rules.Human || result.Rules["checks"] != health.Unseen {
			t.Errorf("%s: next is %s, and checks is %s", name, result.Next, result.Rules["checks"])
		}
	}
}

func TestTheBasesTestsMustRunUnlessOnlyTheBaseRunsThem(t *testing.T) {
	w := newWorld(t, lanes)
	base := w.repo.RunWorkflow(sandbox.DefaultBranch, sandbox.RunSpec{Event: "workflow_dispatch", Jobs: []sandbox.Job{sandbox.Pass("test")}})
	base.Upload("test-unit", junit(3))
	base.Upload("test-nightly", junit(9))
	for passed, want := range map[int][]string{3: nil, 2: {"no-quarantine"}} {
		pull := w.open(sandbox.PullSpec{})
		pull.Run(sandbox.Pass("test")).Upload("test-unit", junit(passed))
		w.blockedBy(w.judge(pull), want...)
	}
}

func TestACleanPullRequestDoesNotTurnASharedCommitGreen(t *testing.T) {
	w := newWorld(t, lanes)
	bad := w.clean("Fixes #99")
	w.repo.SetBranch("release", sandbox.DefaultBranch)
	other := w.repo.OpenPull(sandbox.PullSpec{Title: "Add a rate", Branch: bad.Branch, Base: "release"})
	other.Run(sandbox.Pass("test"))
	w.judge(other)
	w.expect(bad, state.Red)
}

func TestAChangeAroundPublishingTakesTheGreenBack(t *testing.T) {
	for _, moment := range []string{"/git/trees", "/statuses/"} {
		w := newWorld(t, lanes)
		pull := w.clean("")
		edit := sync.OnceFunc(func() { pull.SetBody("Fixes #99") })
		w.hub.Before(func(r sandbox.Request) {
			if r.Write && strings.Contains(r.Path, moment) {
				edit()
			}
		})
		w.judge(pull)
		w.expect(pull, state.Red)
		if statuses := w.repo.Statuses(pull.Head()); moment == "/git/trees" && len(statuses) != 1 {
			t.Errorf("it was green for a moment: %v", statuses)
		}
	}
}

func TestAMergeGroupFollowsItsPullRequest(t *testing.T) {
	asActionAndApp(t, lanes, func(w *world) {
		pull := w.clean("")
		group := pull.Enqueue()
		w.send(group.Event())
		before := w.signalOn(group.SHA)
		w.say(pull.Issue, "/wiggum suspend claude it guesses")
		if after := w.signalOn(group.SHA); before != state.Green || after != state.Red {
			w.Fatalf("the group's commit went from %q to %q", before, after)
		}
	})
}

func TestTheLastRequestsAreKeptForWithdrawingGreens(t *testing.T) {
	w := newWorld(t, gated)
	w.smoke(sandbox.Pass("smoke"))
	for range 12 {
		w.clean("")
	}
	w.sweep()
	w.hub.SetQuota(w.token, 40, time.Hour)
	var err error
	for tries := 0; err == nil && tries < 20; tries++ {
		_, err = w.try(w.clean("").Event("opened"))
	}
	if _, limited := errors.AsType[*github.RateLimited](err); !limited {
		t.Fatalf("got %v, want the rate limit", err)
	}
	_, _ = w.try(w.smoke(sandbox.Fail("smoke")).Event("completed")) // It may run short, once the greens are gone.
	for _, pull := range w.pulls[:len(w.pulls)-1] {
		w.expect(pull, state.Pending)
	}
}

func TestASweepThatRunsShortPublishesWhatItJudged(t *testing.T) {
	w := newWorld(t, lanes)
	for range 40 {
		w.clean("")
	}
	w.hub.SetQuota(w.token, 300, time.Hour)
	report, err := w.try(w.repo.ScheduleEvent())
	if err == nil || len(report.Judged) < 10 || len(report.Judged)+len(report.Failed) != 40 || 300-w.requests() < len(report.Judged) {
		t.Fatalf("%d judged and %d left after %d requests: %v", len(report.Judged), len(report.Failed), w.requests(), err)
	}
	w.hub.SetQuota(w.token, 1000, time.Hour)
	w.sweep()
	for _, pull := range w.pulls {
		w.expect(pull, state.Green)
	}
}

func TestARedGateCostsLittleMoreThanTheWithdrawals(t *testing.T) {
	w := newWorld(t, gated)
	w.hub.LiftQuotas()
	w.smoke(sandbox.Pass("smoke"))
	for range 30 {
		w.clean("")
	}
	w.sweep()
	w.hub.ResetRequests()
	if w.send(w.smoke(sandbox.Fail("smoke")).Event("completed")); w.paid() > 160 {
		t.Errorf("%d requests", w.paid())
	}
	w.expect(w.pulls[29], state.Pending)
	w.hub.ResetRequests()
	if w.sweep(); w.paid() > 20+len(w.pulls) {
		t.Errorf("the sweep after it took %d requests", w.paid())
	}
	w.send(w.smoke(sandbox.Pass("smoke")).Event("completed"))
	for _, pull := range w.pulls {
		w.expect(pull, state.Green)
	}
}

func TestTheGateRemembersAResultFarBack(t *testing.T) {
	w := newWorld(t, gated)
	run := w.smoke(sandbox.Fail("smoke"))
	for range 120 {
		w.repo.Commit(sandbox.DefaultBranch, "Bump", sandbox.Files{"VERSION": w.repo.Head(sandbox.DefaultBranch)})
	}
	w.smoke(sandbox.Job{Name: "smoke", Conclusion: "cancelled"})
	pull := w.clean("")
	if result := w.judge(pull); !strings.Contains(result.Reason, "red") || w.paid() > 40 {
		t.Fatalf("%s, after %d requests", result.Reason, w.paid())
	}
	run.Rerun(sandbox.Pass("smoke"))
	w.hub.ResetRequests()
	w.blockedBy(w.judge(pull))
	if w.paid() > 30 {
		t.Errorf("%d requests", w.paid())
	}
}

// busyPull has what costs requests: several workflows, reports on both sides, a gate and an issue.
func (w *world) busyPull() *sandbox.Pull {
	w.smoke(sandbox.Pass("smoke")).Upload("test-results", junit(5))
	w.judge(w.clean(""))
	pull := w.open(sandbox.PullSpec{Body: fmt.Sprint("Fixes #", w.repo.OpenIssue(sandbox.IssueSpec{Title: "Rates"}).Number)})
	pull.Run(sandbox.Pass("test")).Upload("test-results", junit(5))
	for _, name := range []string{"lint", "docs", "build"} {
		pull.RunWorkflow(sandbox.RunSpec{Workflow: name, Jobs: []sandbox.Job{sandbox.Pass(name)}})
	}
	return pull
}

func TestRequestBudgets(t *testing.T) {
	asActionAndApp(t, gated, func(w *world) {
		pull := w.busyPull()
		w.hub.ResetRequests()
		if w.blockedBy(w.judge(pull)); w.paid() > 30 {
			w.Errorf("a clean judgement took %d requests: %v", w.paid(), w.hub.Requests())
		}
		for range 18 {
			w.clean("")
		}
		w.sweep()
		w.hub.ResetRequests()
		if w.sweep(); len(w.hub.Requests()) > 20+len(w.pulls) {
			w.Errorf("an idle sweep over %d took %d requests", len(w.pulls), len(w.hub.Requests()))
		}
		w.hub.ResetRequests()
		if w.sweep(); len(w.hub.Writes()) > 0 {
			w.Errorf("an idle sweep wrote %v", w.hub.Writes())
		}
	})
}

// BenchmarkJudgement reports the requests of a clean judgement, and its time with 50 ms added to each.
func BenchmarkJudgement(b *testing.B) {
	for _, name := range []string{"plain/cold", "plain/repeated", "busy/cold", "busy/repeated"} {
		b.Run(name, func(b *testing.B) {
			var w *world
			for range b.N {
				b.StopTimer()
				var pull *sandbox.Pull
				if strings.HasPrefix(name, "busy") {
					w = newWorld(b, gated)
					pull = w.busyPull()
				} else {
					w = newWorld(b, lanes)
					w.judge(w.clean(""))
					pull = w.clean("")
				}
				if strings.HasSuffix(name, "repeated") {
					w.judge(pull)
				}
				w.hub.ResetRequests()
				w.hub.SetLatency(50 * time.Millisecond)
				b.StartTimer()
				w.blockedBy(w.judge(pull))
			}
			b.ReportMetric(float64(w.requests()), "requests")
			b.ReportMetric(float64(w.points()), "points")
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(50*time.Millisecond), "round-trips")
		})
	}
}

// BenchmarkFiles shows how a judgement grows with the number of changed files.
func BenchmarkFiles(b *testing.B) {
	for _, count := range []int{300, 3000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			w, files := newWorld(b, lanes), sandbox.Files{}
			w.hub.LiftQuotas()
			for n := range count - 1 {
				files[fmt.Sprintf("pkg%d/file%d.py", n%50, n)] = strings.Repeat(fmt.Sprintf("value_%d = compute(%d)\n", n, n), 20)
			}
			pull := w.open(sandbox.PullSpec{Files: files})
			pull.Run(sandbox.Pass("test"))
			w.judge(pull)
			w.hub.ResetRequests()
			for b.Loop() {
				w.blockedBy(w.judge(pull))
			}
			b.ReportMetric(float64(w.requests())/float64(b.N), "requests")
		})
	}
}
