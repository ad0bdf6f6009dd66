package supervisor

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

func rates(low, high string) sandbox.Files {
	return sandbox.Files{"rates.py": "LOW = " + low + strings.Repeat("\n", 10) + "HIGH = " + high + "\n"}
}

// stale opens a green pull request, after which the default branch changes the other end of its file.
func (w *world) stale() *sandbox.Pull {
	w.repo.Commit(sandbox.DefaultBranch, "Add rates", rates("1", "2"))
	pull := w.open(sandbox.PullSpec{Files: rates("0", "2")})
	pull.Run(sandbox.Pass("test"))
	w.repo.Commit(sandbox.DefaultBranch, "Raise the high rate", rates("1", "3"))
	return pull
}

func (w *world) writesTo(end string) int {
	return len(lists.Keep(w.hub.Writes(), func(r sandbox.Request) bool { return strings.HasSuffix(r.Path, end) }))
}

func (w *world) commented(pull *sandbox.Pull, words string) {
	w.Helper()
	if said := strings.Join(ownComments(pull.Issue), "\n"); !strings.Contains(said, words) {
		w.Fatalf("#%d was not told %q:\n%s", pull.Number, words, said)
	}
}

// startGate has the gate's workflow begin on the tip, as after a push or a dispatch.
func (w *world) startGate() *sandbox.Run {
	return w.repo.RunWorkflow(sandbox.DefaultBranch, sandbox.RunSpec{Workflow: "Smoke"})
}

func TestAStaleResultIsNotMerged(t *testing.T) {
	// A policy that quiets the rule's notes does not thereby give up merge.fresh.
	everyWay(t, lanes+auto+"rules: {serial-branches: {level: off}}\n", func(w *world) {
		pull := w.stale()
		w.asks(pull, rules.Author, "`rates.py`")
		w.isMerged(pull, false)
		pull.MergeBase(nil)
		w.send(pull.Run(sandbox.Pass("test")).Event("completed"))
		w.logged("pr-1 success")
	})
}

func TestAStaleResultIsANoteUntilAMergeIsOrdered(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.stale()
	if result := w.judge(pull); result.Verdict != health.Proceed || result.Rules["serial-branches"] != health.Noted {
		t.Fatalf("%s, with %v", result.Verdict, result.Findings)
	}
	w.say(pull.Issue, "/wiggum merge")
	w.lastReply(pull.Issue, "too old")
	w.expect(pull, state.Green)
	judgement, err := w.supervisor().Merge(t.Context(), pull.Number)
	if w.must(err); judgement.Result.Next != rules.Author || !pull.IsOpen() {
		t.Errorf("the CLI: %+v", judgement)
	}
}

func TestABaseThatMovesJustBeforeTheMergeIsLookedAtAgain(t *testing.T) {
	everyWay(t, lanes+auto, func(w *world) {
		w.repo.Commit(sandbox.DefaultBranch, "Add rates", rates("1", "2"))
		pull := w.open(sandbox.PullSpec{Files: rates("0", "2")})
		pull.Run(sandbox.Pass("test"))
		w.onFirst("comment", func() { w.repo.Commit(sandbox.DefaultBranch, "Raise", rates("1", "3")) })
		w.asks(pull, rules.Author, "too old")
		w.isMerged(pull, false)
	})
}

func TestOneSweepMergesInTurnAndSeesWhatEachMergeMadeStale(t *testing.T) {
	everyWay(t, lanes+auto, func(w *world) {
		w.repo.Commit(sandbox.DefaultBranch, "Add rates", rates("1", "2"))
		for _, files := range []sandbox.Files{rates("0", "2"), rates("1", "3"), nil, nil, nil, nil} {
			w.open(sandbox.PullSpec{Files: files}).Run(sandbox.Pass("test"))
		}
		w.sweep()
		w.logged("pr-1 success", "pr-3 success", "pr-4 success", "pr-5 success", "pr-6 success")
		w.expect(w.pulls[1], state.Red)
	})
}

func TestABranchIsUpdatedOnceForEachBaseCommit(t *testing.T) {
	everyWay(t, lanes+"merge: {auto: true, update: true}\n", func(w *world) {
		pull := w.stale()
		w.judge(pull)
		if w.asks(pull, rules.Wait, "has not reported"); w.writesTo("/update-branch") != 1 {
			w.Fatalf("%d updates", w.writesTo("/update-branch"))
		}
		w.send(pull.Run(sandbox.Pass("test")).Event("completed"))
		w.isMerged(pull, true)
	})
}

func TestAnUpdateThatDoesNotComeGoesToTheAuthor(t *testing.T) {
	for name, status := range map[string]int{"refused": http.StatusForbidden, "accepted, and lost": http.StatusAccepted} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, lanes+"merge: {auto: true, update: true}\n")
			pull := w.stale()
			w.hub.Inject(sandbox.Fault{Path: "/update-branch", Status: status, Times: sandbox.Always})
			w.judge(pull)
			w.hub.Advance(time.Hour)
			w.sweep()
			if w.commented(pull, "Merge the base"); w.writesTo("/update-branch") != 1 {
				t.Errorf("%d updates", w.writesTo("/update-branch"))
			}
		})
	}
}

func TestNothingMergesIntoABranchThatHasEnded(t *testing.T) {
	everyWay(t, lanes+auto, func(w *world) {
		parent := w.clean("")
		child := w.open(sandbox.PullSpec{Base: parent.Branch})
		child.Run(sandbox.Pass("test"))
		w.judge(parent)
		w.repo.Commit(parent.Branch, "An afterthought", sandbox.Files{"late.py": "LATE = 1\n"})
		w.asks(child, rules.Author, "#1")
		w.isMerged(child, false)
	})
}

func TestAPersonsBranchThatLivesOnAfterItsMergeIsNoDeadEnd(t *testing.T) {
	w := newWorld(t, lanes+auto)
	w.open(sandbox.PullSpec{Author: "erin", Branch: "develop"}).Merge("erin")
	w.repo.Commit("develop", "Begin the next release", sandbox.Files{"VERSION": "2\n"})
	pull := w.open(sandbox.PullSpec{Base: "develop"})
	w.send(pull.Run(sandbox.Pass("test")).Event("completed"))
	w.isMerged(pull, true)
}

func TestEachMergeWaitsForTheGateToSeeTheLast(t *testing.T) {
	everyWay(t, gated+auto, func(w *world) {
		w.smoke(sandbox.Pass("smoke"))
		first, second, third := w.clean(""), w.clean(""), w.clean("")
		w.judge(first)
		w.asks(second, rules.Wait, "its turn") // The run is due.
		run := w.startGate()
		w.hub.Advance(time.Hour)
		w.asks(third, rules.Wait, "its turn") // It is under way, with no job yet.
		run.Finish(sandbox.Pass("smoke"))
		w.send(run.Event("completed"))
		w.logged("pr-1 success", "pr-2 success")
		run = w.startGate()
		run.Finish(sandbox.Fail("smoke"))
		w.send(run.Event("completed"))
		w.sweep()
		w.isMerged(third, false)
	})
}

func TestAGateThatDoesNotRunOnTheTipHoldsNothingForLong(t *testing.T) {
	everyWay(t, gated+auto, func(w *world) {
		w.smoke(sandbox.Pass("smoke"))
		pull := w.clean("")
		w.repo.Commit(sandbox.DefaultBranch, "Mend a typo", sandbox.Files{"README.md": "Shop\n"})
		due, known := w.send(pull.Event("opened")).Due[event.Turn()]
		if w.isMerged(pull, false); !known {
			w.Fatal("nothing says when to look again")
		}
		w.hub.SetTime(due)
		_, err := w.supervisor().Handle(w.Context(), event.Turn())
		w.must(err)
		w.isMerged(pull, true)
	})
}

func TestAGateRunThatNeverEndsReachesAPerson(t *testing.T) {
	w := newWorld(t, gated+auto)
	w.smoke(sandbox.Pass("smoke"))
	pull := w.clean("")
	w.smoke(sandbox.Running("smoke"))
	w.asks(pull, rules.Wait, "its turn")
	w.hub.Advance(7 * time.Hour)
	w.sweep()
	w.commented(pull, "six hours")
}

func TestATipWhoseGateCouldNotBeStartedHoldsTheNextMerge(t *testing.T) {
	w := newWorld(t, gated+auto)
	w.smoke(sandbox.Pass("smoke"))
	w.repo.RunDispatches()
	first, second := w.clean(""), w.clean("")
	w.hub.Inject(sandbox.Fault{Path: "/dispatches", Status: http.StatusForbidden, Times: sandbox.Always})
	if _, err := w.try(first.Event("opened")); err == nil {
		t.Error("a refused dispatch is no error")
	}
	w.hub.Advance(time.Hour)
	w.asks(second, rules.Human, "smoke.yml")
	w.commented(second, "actions: write")
	w.sweep()
	w.hub.ClearFaults()
	w.sweep()
	w.asks(second, rules.Wait, "its turn")
	runs := w.repo.Runs()
	runs[len(runs)-1].Finish(sandbox.Pass("smoke"))
	w.sweep()
	w.isMerged(second, true)
}

func TestARunThatComesDuringAnothersMergeLeavesItsOwnToThatRun(t *testing.T) {
	everyWay(t, lanes+auto, func(w *world) {
		w.repo.Commit(sandbox.DefaultBranch, "Add rates", rates("1", "2"))
		for _, files := range []sandbox.Files{rates("0", "2"), rates("1", "3"), nil} {
			w.open(sandbox.PullSpec{Files: files}).Run(sandbox.Pass("test"))
		}
		w.onFirst("/pulls/1/merge", func() {
			if _, err := w.supervisor().Handle(w.Context(), event.Pull(2), event.Pull(3)); err != nil {
				w.Error(err)
			}
		})
		w.judge(w.pulls[0])
		w.logged("pr-1 success", "pr-3 success")
	})
}

func TestOneRunOutlastsAHoldOnEachPullRequestInTurn(t *testing.T) {
	w := newWorld(t, lanes+auto)
	for range maxPasses + 2 {
		w.clean("")
	}
	var held atomic.Int64
	w.hub.Before(func(r sandbox.Request) {
		if n := held.Load(); r.Write && n <= maxPasses && w.signalOn(w.pulls[n].Head()) == state.Green {
			w.pulls[n].AddLabel(sandbox.Maintainer, "hold")
			held.Add(1)
		}
	})
	w.sweep()
	w.isMerged(w.pulls[maxPasses+1], true)
}

func TestAPassingRefusalIsTriedAgain(t *testing.T) {
	w := newWorld(t, lanes+auto)
	pull := w.clean("")
	w.repo.RaceMerges(2)
	w.judge(pull)
	w.isMerged(pull, true)

	pull = w.clean("")
	w.repo.RaceMerges(sandbox.Always)
	w.asks(pull, rules.Merge, "")
	w.hub.Advance(time.Hour)
	w.sweep()
	w.commented(pull, "Base branch was modified")
}

func TestALastingRefusalIsToldAndHoldsUpNoOther(t *testing.T) {
	everyWay(t, lanes+auto, func(w *world) {
		refused, other := w.clean(""), w.clean("")
		w.hub.Inject(sandbox.Fault{Path: "/pulls/1/merge", Status: http.StatusForbidden, Message: "Not by an App", Times: sandbox.Always})
		w.sweep()
		w.isMerged(other, true)
		w.asks(refused, rules.Human, "Not by an App")
		w.commented(refused, "Not by an App")
		w.expect(refused, state.Green) // A person can merge it.
		for range 12 {
			w.hub.Advance(time.Minute)
			w.sweep()
		}
		if tries := w.writesTo("/pulls/1/merge"); tries > 7 {
			w.Errorf("%d tries", tries)
		}
		w.hub.ClearFaults()
		w.hub.Advance(time.Hour)
		w.sweep()
		if w.isMerged(refused, true); strings.Contains(ownComments(refused.Issue)[0], "Not by an App") {
			w.Error("the comment still tells of the refusal")
		}
	})
}

func TestAMergeQueueSeesToOrderAndFreshness(t *testing.T) {
	w := newWorld(t, lanes+auto)
	w.repo.UseMergeQueue(sandbox.DefaultBranch)
	first, second := w.stale(), w.clean("")
	w.sweep()
	if w.sweep(); !slices.Equal(w.repo.Queue(sandbox.DefaultBranch), w.pulls) {
		t.Fatalf("the queue holds %d", len(w.repo.Queue(sandbox.DefaultBranch)))
	}
	group := first.Enqueue()
	w.send(group.Event())
	group.Merge()
	second.Dequeue("github-merge-queue[bot]")
	w.sweep()
	w.logged("pr-1 success")
	if w.asks(second, rules.Human, "left the merge queue"); len(w.repo.Queue(sandbox.DefaultBranch)) != 0 {
		t.Error("it was put back unasked")
	}
	if w.say(second.Issue, "/wiggum merge"); len(w.repo.Queue(sandbox.DefaultBranch)) != 1 || len(ownComments(second.Issue)) != 1 {
		t.Error(ownComments(second.Issue))
	}
}

func TestAQueueThatIsNotReadyIsAskedAgain(t *testing.T) {
	w := newWorld(t, lanes+auto)
	w.repo.UseMergeQueue(sandbox.DefaultBranch)
	w.repo.RaceMerges(2)
	if w.asks(w.clean(""), rules.Merge, ""); len(w.repo.Queue(sandbox.DefaultBranch)) != 1 {
		t.Error("it is not in the queue")
	}
}

func TestAnyRunTriesAgainAMergeThatWasRefusedForTheMoment(t *testing.T) {
	w := newWorld(t, lanes+auto)
	w.options.PollWaiting = true
	pull := w.clean("")
	w.repo.RaceMerges(3)
	w.judge(pull)
	w.isMerged(pull, false)
	w.judge(w.open(sandbox.PullSpec{}))
	w.isMerged(pull, true)
}

func TestAnOrderToMergeAStaleResultSaysThatTheBranchIsUpdated(t *testing.T) {
	w := newWorld(t, lanes+"merge: {update: true}\n")
	pull := w.stale()
	w.say(pull.Issue, "/wiggum merge")
	w.lastReply(pull.Issue, "asked to merge the base")
}

func TestEachRunPollsThoseThatWait(t *testing.T) {
	for _, mode := range []sandbox.GraphQLMode{sandbox.GraphQLServed, sandbox.GraphQLAbsent} {
		w := newWorld(t, lanes)
		w.hub.SetGraphQL(mode)
		w.options.PollWaiting = true
		done, absent, other := w.clean(""), w.open(sandbox.PullSpec{}), w.clean("")
		unheard := w.open(sandbox.PullSpec{})
		run := unheard.Run(sandbox.Running("test"))
		scan := w.repo.AddCheck(done.Head(), sandbox.Check{Name: "scan"})
		for _, pull := range []*sandbox.Pull{done, absent, unheard} {
			w.asks(pull, rules.Wait, "")
		}
		scan.Conclude("success")
		if judged := w.send(other.Event("opened")).Judged; len(judged) != 2 {
			t.Errorf("%d were judged", len(judged))
		}
		w.expect(done, state.Green)
		run.Finish(sandbox.Pass("test"))
		w.hub.Advance(time.Hour)
		w.judge(other)
		w.expect(unheard, state.Green)
		w.commented(absent, "30 minutes")
	}
}

func TestAReviewedMergeIsNotAnUnreadOne(t *testing.T) {
	everyWay(t, lanes+auto, func(w *world) {
		read, unread := w.clean(""), w.clean("")
		read.Review("erin", sandbox.Commented, "Fine by me")
		unread.Review("reviewer[bot]", sandbox.Commented, "No remarks")
		w.sweep()
		book, err := w.supervisor().newPass(nil, true, false).store.View(w.Context())
		w.must(err)
		index, err := state.Open(w.Context(), book).Index()
		if w.must(err); len(index.Ended.Pulls) != 2 || !index.Ended.Pulls[0].Read || index.Ended.Pulls[1].Read {
			w.Errorf("%+v", index.Ended.Pulls)
		}
	})
}
