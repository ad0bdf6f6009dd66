package supervisor

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

const (
	reverting = lanes + "gate: {checks: [smoke], on_red: revert}\n"
	prices    = "apple = 1\npear = 2\nplum = 3\nkiwi = 4\n"
	raised    = "apple = 9\npear = 2\nplum = 3\nkiwi = 4\n"
)

func (w *world) land(pull *sandbox.Pull) *sandbox.Pull {
	pull.Merge(sandbox.Maintainer)
	w.send(pull.Event("closed"))
	return pull
}

func (w *world) landInPrices() *sandbox.Pull {
	w.repo.Commit(sandbox.DefaultBranch, "Add prices", sandbox.Files{"prices.py": prices})
	return w.land(w.open(sandbox.PullSpec{Files: sandbox.Files{"prices.py": raised}}))
}

// runGate runs the gate's workflow on the tip as it is.
func (w *world) runGate(jobs ...sandbox.Job) sandbox.Event {
	return w.repo.RunWorkflow(sandbox.DefaultBranch, sandbox.RunSpec{Workflow: "Smoke", Jobs: jobs}).Event("completed")
}

// reverts are the pull requests that wiggum has opened.
func (w *world) reverts() []*sandbox.Pull {
	return lists.Keep(w.repo.Pulls(), func(pull *sandbox.Pull) bool { return strings.HasPrefix(pull.Branch, "wiggum/") })
}

// gateIssue expects one open issue, which has some words.
func (w *world) gateIssue(words ...string) *sandbox.Issue {
	w.Helper()
	open := lists.Keep(w.repo.Issues(), (*sandbox.Issue).IsOpen)
	if len(open) != 1 {
		w.Fatalf("%d issues are open\n%s", len(open), w.summary())
	}
	for _, word := range words {
		if body := open[0].Spec().Body; !strings.Contains(body, word) {
			w.Errorf("%q is not in\n%s", word, body)
		}
	}
	return open[0]
}

func TestARedGateHasOneIssueUntilItIsGreen(t *testing.T) {
	w := newWorld(t, lanes+"gate: {checks: [smoke, lint]}\n")
	w.send(w.runGate(sandbox.Pass("smoke"), sandbox.Pass("lint")))
	w.land(w.clean(""))
	w.runGate(sandbox.Pass("smoke"), sandbox.Pass("lint")) // Its event is lost.
	w.clean("").Merge(sandbox.Maintainer)
	w.clean("").Merge(sandbox.Maintainer)
	red := w.runGate(sandbox.Fail("smoke"), sandbox.Pass("lint"))
	w.clean("").Merge(sandbox.Maintainer)
	w.send(red)
	w.sweep()
	issue := w.gateIssue("`smoke`", "the failure:\n\n- #2\n- #3\n\nMerged after the failure:\n\n- #4\n")
	w.send(w.runGate(sandbox.Fail("smoke"), sandbox.Fail("lint")))
	w.gateIssue("`smoke`", "`lint`")
	w.send(w.runGate(sandbox.Pass("smoke"), sandbox.Pass("lint")))
	if issue.IsOpen() || len(w.reverts()) > 0 {
		t.Fatal(w.summary())
	}
	w.send(w.runGate(sandbox.Fail("smoke")))
	w.gateIssue("no pull request was merged")
}

func TestARunThatIsBeingCancelledOpensNoIssue(t *testing.T) {
	w := newWorld(t, reverting)
	w.send(w.runGate(sandbox.Pass("smoke")))
	w.land(w.clean(""))
	w.send(w.runGate(cancelled("unit"), sandbox.Fail("smoke"), sandbox.Running("upload")))
	if len(w.repo.Issues())+len(w.reverts()) > 0 {
		t.Error(w.summary())
	}
}

func TestOnRedRevertsOnlyAnAgentsMergeThatStandsAlone(t *testing.T) {
	for name, c := range map[string]struct {
		policy  string
		between func(*world)
		reverts int
	}{
		"an agent's":        {reverting, func(w *world) { w.land(w.clean("")) }, 1},
		"one never seen":    {reverting, func(w *world) { w.clean("").Merge(sandbox.Maintainer) }, 1},
		"a rebased one":     {reverting + "merge: {method: rebase}\n", func(w *world) { w.say(w.twoCommits().Issue, "/wiggum merge") }, 1},
		"a person's":        {reverting, func(w *world) { w.land(w.open(sandbox.PullSpec{Author: sandbox.Maintainer})) }, 0},
		"two":               {reverting, func(w *world) { w.land(w.clean("")); w.land(w.clean("")) }, 0},
		"one after a push":  {reverting, func(w *world) { w.smoke(cancelled("smoke")); w.land(w.clean("")) }, 0},
		"one before a push": {reverting, func(w *world) { w.land(w.clean("")); w.smoke(cancelled("smoke")) }, 0},
		"one that passed":   {reverting, func(w *world) { w.land(w.clean("")); w.runGate(sandbox.Pass("smoke")) }, 0},
		"while observing":   {reverting + "mode: observe\n", func(w *world) { w.land(w.clean("")) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.policy)
			w.send(w.runGate(sandbox.Pass("smoke")))
			c.between(w)
			w.send(w.runGate(sandbox.Fail("smoke")))
			if w.sweep(); len(w.reverts()) != c.reverts {
				t.Fatal(w.summary())
			}
			for _, revert := range w.reverts() {
				revert.Close(sandbox.Maintainer)
			}
			if w.sweep(); slices.ContainsFunc(w.reverts(), (*sandbox.Pull).IsOpen) || slices.Contains(w.outcomes(), "pr-1 failure") {
				t.Errorf("a revert that was closed came back, or counted:\n%s", w.summary())
			}
		})
	}
}

// twoCommits opens a clean pull request that adds a file, and then removes another.
func (w *world) twoCommits() *sandbox.Pull {
	pull := w.open(sandbox.PullSpec{})
	pull.Push("Drop the cart", sandbox.Files{"cart.py": sandbox.Deleted})
	pull.Run(sandbox.Pass("test"))
	return pull
}

func TestARevertTakesBackEachKindOfMergeAndCountsOnceItLands(t *testing.T) {
	for _, method := range []string{"squash", "merge", "rebase"} {
		t.Run(method, func(t *testing.T) {
			w := newWorld(t, gated+"merge: {method: "+method+"}\n")
			w.repo.Commit(sandbox.DefaultBranch, "Grow the cart", sandbox.Files{"cart.py": strings.Repeat("total = 0\n", 60)})
			pull := w.twoCommits()
			w.smoke(sandbox.Pass("smoke"))
			want := w.repo.Files(sandbox.DefaultBranch)
			w.say(pull.Issue, "/wiggum merge")
			w.smoke(sandbox.Fail("smoke"))
			want["VERSION"] = w.repo.Files(sandbox.DefaultBranch)["VERSION"]
			w.say(pull.Issue, "/wiggum revert it does not fix #1, @dana")
			w.say(pull.Issue, "/wiggum revert once more")
			if w.logged("pr-1 success"); len(w.reverts()) != 1 {
				t.Fatal(w.summary())
			}
			revert := w.reverts()[0]
			w.lastReply(pull.Issue, fmt.Sprint("#", revert.Number))
			w.expect(revert, state.Pending)
			revert.Run(sandbox.Pass("test"))
			w.says(w.judge(revert), rules.Merge)
			w.say(revert.Issue, "/wiggum merge")
			if w.logged("pr-1 success", "pr-1 failure"); !maps.Equal(w.repo.Files(sandbox.DefaultBranch), want) {
				t.Errorf("got %q, want %q", w.repo.Files(sandbox.DefaultBranch), want)
			}
			w.say(pull.Issue, "/wiggum revert again")
			w.lastReply(pull.Issue, "was reverted by")
		})
	}
}

func TestARevertKeepsLaterWorkOrIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		later       sandbox.Files
		reply, want string
	}{
		"elsewhere in the file": {sandbox.Files{"prices.py": raised + "fig = 5\n"}, "Opened", prices + "fig = 5\n"},
		"on the same line":      {sandbox.Files{"prices.py": strings.Replace(raised, "9", "8", 1)}, "conflict in `prices.py`", ""},
		"in a new file":         {sandbox.Files{"rate0.py": "RATE = 7\n"}, "conflict in `rate0.py`", ""},
		"by hand already":       {sandbox.Files{"prices.py": prices, "rate0.py": sandbox.Deleted}, "Nothing of it is left", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, lanes)
			pull := w.landInPrices()
			w.repo.Commit(sandbox.DefaultBranch, "Later", c.later)
			w.say(pull.Issue, "/wiggum revert too dear")
			w.lastReply(pull.Issue, c.reply)
			var got string
			for _, revert := range w.reverts() {
				got = w.repo.Files(revert.Branch)["prices.py"]
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestARevertThatAWorkflowMayNotOpenSaysHow(t *testing.T) {
	w := newWorld(t, lanes)
	w.repo.ForbidActionsPulls()
	pull := w.landInPrices()
	w.say(pull.Issue, "/wiggum revert too dear")
	w.lastReply(pull.Issue, "`wiggum/revert-1`")
}

func TestAGlobInTheGateFollowsEachCheckThatItMatches(t *testing.T) {
	for _, api := range []string{"GraphQL", "REST"} {
		t.Run(api, func(t *testing.T) {
			w := newWorld(t, lanes+"gate: {checks: ['test (*)']}\n")
			if api == "REST" {
				w.hub.SetGraphQL(sandbox.GraphQLAbsent)
			}
			pull := w.clean("")
			push := func(workflow string, jobs ...sandbox.Job) {
				w.repo.Commit(sandbox.DefaultBranch, "Bump", sandbox.Files{"VERSION": w.repo.Head(sandbox.DefaultBranch)})
				w.repo.RunWorkflow(sandbox.DefaultBranch, sandbox.RunSpec{Workflow: workflow, Jobs: jobs})
			}
			w.says(w.judge(pull), rules.Wait, "`test (*)` has no result")
			push("API", sandbox.Pass("test (3.12)"), sandbox.Pass("test (3.8)"), sandbox.Fail("lint"), sandbox.Job{Name: "test (nightly)", Conclusion: "skipped"})
			w.says(w.judge(pull), rules.Merge)
			push("API", sandbox.Pass("test (3.12)"), sandbox.Fail("test (3.8)"))
			w.says(w.judge(pull), rules.Wait, "`test (3.8)` is red")
			for range 12 {
				push("Web", sandbox.Pass("test (web)"))
			}
			w.says(w.judge(pull), rules.Wait, "`test (3.8)` is red")
			push("API", sandbox.Pass("test (3.12)"), sandbox.Running("test (3.8)"))
			w.says(w.judge(pull), rules.Wait, "`test (3.8)` is red")
			push("API", sandbox.Pass("test (3.12)"))
			w.says(w.judge(pull), rules.Merge)
			for range 12 {
				push("Docs", sandbox.Pass("links"))
			}
			w.says(w.judge(pull), rules.Merge)
		})
	}
}

func TestARedGateCallsTheOwnerOnce(t *testing.T) {
	w := newWorld(t, telling+"gate: {checks: [smoke, lint]}\n")
	in := w.listen()
	w.send(w.runGate(sandbox.Pass("smoke"), sandbox.Pass("lint")))
	w.land(w.clean(""))
	w.send(w.runGate(sandbox.Fail("smoke"), sandbox.Pass("lint")))
	w.send(w.runGate(sandbox.Fail("smoke"), sandbox.Fail("lint")))
	w.sweep()
	issue, posts := w.gateIssue("\n@dana @acme/ops\n"), in.posts()
	if in.events() != "gate-red" || !strings.HasSuffix(posts[0].URL, fmt.Sprint("/issues/", issue.Number)) ||
		!strings.Contains(posts[0].Text, "`smoke`") || !strings.Contains(posts[0].Text, "/acme/shop/pull/1") {
		t.Errorf("posted %+v", posts)
	}
}

func TestANoticeOfAGateThatIsGreenAgainIsDropped(t *testing.T) {
	w := newWorld(t, gated)
	in := w.listen()
	in.down.Store(true)
	w.send(w.runGate(sandbox.Fail("smoke")))
	in.down.Store(false)
	w.send(w.runGate(sandbox.Pass("smoke")))
	if w.sweep(); in.tries != 1 {
		t.Errorf("%d tries posted %q", in.tries, in.events())
	}
}

func TestAGateWithNoResultCallsTheOwnerAfterSixHours(t *testing.T) {
	w := newWorld(t, telling+"gate: {checks: [smoke]}\n")
	in := w.listen()
	for range 2 {
		if w.sweep(); len(w.repo.Issues()) > 0 {
			t.Fatal(w.summary())
		}
		w.hub.Advance(3 * time.Hour)
	}
	w.sweep()
	w.sweep()
	issue := w.gateIssue("@dana", "`smoke` has no finished result")
	w.send(w.runGate(sandbox.Fail("smoke")))
	w.gateIssue("`smoke` failed")
	if w.send(w.runGate(sandbox.Pass("smoke"))); issue.IsOpen() || in.events() != "gate-red gate-red" {
		t.Error(w.summary())
	}
}

// Of two runs that open the issue at once, the later may fail before it has closed its own.
func TestAGreenGateClosesEveryCopyOfItsIssue(t *testing.T) {
	w := newWorld(t, gated)
	w.send(w.smoke(sandbox.Fail("smoke")).Event("completed"))
	w.repo.OpenIssue(w.gateIssue().Spec())
	w.send(w.smoke(sandbox.Pass("smoke")).Event("completed"))
	if slices.ContainsFunc(w.repo.Issues(), (*sandbox.Issue).IsOpen) {
		t.Error(w.summary())
	}
}
