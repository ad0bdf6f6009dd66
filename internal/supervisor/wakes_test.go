package supervisor

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/rules"
)

const waking = "required_checks: [test]\ncomponents:\n" +
	`  claude: {match: {authors: ['claude[bot]']}, wake: {comment: "@claude\n/wiggum pause now", workflow: fix.yml, max: 2}}` + "\n"

func newWakingWorld(t *testing.T, policy string) *world {
	w := newWorld(t, policy)
	w.addFixWorkflow()
	return w
}

func (w *world) addFixWorkflow() {
	w.repo.Commit(sandbox.DefaultBranch, "Add a fixer", sandbox.Files{".github/workflows/fix.yml": "on: {workflow_dispatch: {inputs: {pull: {}}}}\n"})
}

func (w *world) expectWakes(pull *sandbox.Pull, times int) {
	w.Helper()
	if comments, runs := len(saying(pull.Issue, "\n@claude\n")), len(w.repo.Dispatches()); comments != times || runs != times {
		w.Fatalf("%d comments and %d runs, want %d of each", comments, runs, times)
	}
}

func (w *world) fumble(pull *sandbox.Pull) rules.Next {
	pull.Push("Try again", sandbox.Files{"rate0.py": fmt.Sprintf("RATE = %q\n", pull.Head())})
	w.judge(pull)
	return w.judge(pull).Next
}

func TestAnAgentIsWokenOnceAHeadUntilItsWakesAreSpent(t *testing.T) {
	for _, app := range []bool{false, true} {
		w := newWakingWorld(t, waking)
		if w.options.Secrets.WakeToken = w.hub.Token(sandbox.Maintainer); app {
			w.asApp()
		}
		pull := w.held()
		w.judge(pull)
		w.sweep() // It would obey a command in the wake, which is a maintainer's comment.
		w.expectWakes(pull, 1)
		wake, run := saying(pull.Issue, "\n@claude\n")[0], w.repo.Dispatches()[0]
		if wake.Author != sandbox.Maintainer || !strings.Contains(wake.Body(), "notes/plan.md") || run.Inputs["pull"] != "1" || run.Ref != sandbox.DefaultBranch {
			t.Errorf("%s said %q; dispatched %+v", wake.Author, wake.Body(), run)
		}
		if got := []rules.Next{w.fumble(pull), w.fumble(pull)}; !slices.Equal(got, []rules.Next{rules.Author, rules.Human}) || !slices.Contains(pull.Spec().Labels, needsYou) {
			t.Fatalf("next was %v, with the labels %v", got, pull.Spec().Labels)
		}
		w.expectWakes(pull, 2)

		w.say(pull.Issue, "/wiggum waive loop-health I gave it a hint")
		if got := []rules.Next{w.fumble(pull), w.fumble(pull)}; !slices.Equal(got, []rules.Next{rules.Author, rules.Human}) {
			t.Fatalf("after the waiver, next was %v", got)
		}
		w.expectWakes(pull, 4)
		pull.Push("Drop the plan", sandbox.Files{"notes/plan.md": sandbox.Deleted})
		pull.Run(sandbox.Pass("test"))
		w.judge(pull)
		w.expect(pull, "success")
		w.expectNoSecret(w.options.Secrets.WakeToken)
	}
}

func TestNoAgentIsWokenWhileObservingOrPaused(t *testing.T) {
	w := newWakingWorld(t, waking+"mode: observe\n")
	pull := w.held()
	w.judge(pull)
	w.say(pull.Issue, "/wiggum pause a release")
	w.setPolicy(waking)
	w.sweep()
	w.expectWakes(pull, 0)
	w.say(w.repo.Issues()[0], "/wiggum unpause")
	w.expectWakes(pull, 1)
}

func TestAnAgentThatCannotBeWokenIsHandedToAPerson(t *testing.T) {
	w := newWakingWorld(t, waking)
	w.options.Secrets.WakeToken = "ghp_expired"
	pull := w.held()
	_, err := w.try(pull.Event("opened"))
	if w.expect(pull, "failure"); err == nil || !strings.Contains(err.Error(), "the wake token must be valid") {
		t.Fatalf("got %v", err)
	}
	for range 3 {
		w.hub.Advance(25 * time.Minute)
		w.sweep()
	}
	result := w.judge(pull)
	if result.Next != rules.Human || !strings.Contains(result.Reason, "could not be woken") || !slices.Contains(pull.Spec().Labels, needsYou) {
		t.Fatalf("%s: %s", result.Next, result.Reason)
	}
	w.expectNoSecret("ghp_expired", err.Error(), result.Reason)
	w.options.Secrets.WakeToken = ""
	if w.say(pull.Issue, "/wiggum waive loop-health the token is mended"); len(saying(pull.Issue, "\n@claude\n")) != 1 {
		t.Error(w.summary())
	}
}
