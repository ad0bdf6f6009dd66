package supervisor

import (
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

func TestADisputeHandsAFindingToAPerson(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.held()
	id := w.judge(pull).Findings[0].ID
	w.send(pull.Comment(agent, "/wiggum dispute file-list-000000 no such thing").Event("created"))
	w.lastReply(pull.Issue, "No blocking finding")
	w.send(pull.Comment(agent, "/wiggum dispute `"+id+"`: ask @dana").Event("created"))
	w.says(w.judge(pull), rules.Human, "`ask @dana`")
	w.expect(pull, state.Red)
	pull.Close(agent)
	w.send(pull.Event("closed"))
	if w.logged("pr-1 failure"); !strings.Contains(w.repo.Files("wiggum-state")["index.json"], `"disputed"`) {
		t.Error("the report will not count the dispute")
	}
}

func TestARejectedPullRequestClosesAndNeverMergesItself(t *testing.T) {
	w := newWorld(t, lanes+"merge: {auto: true}\n")
	pull := w.clean("")
	w.say(pull.Issue, "/wiggum reject it solves another problem")
	if w.logged("pr-1 failure"); pull.IsOpen() || pull.MergeCommit() != "" {
		t.Fatal(w.summary())
	}
	pull.Reopen(agent)
	w.says(w.judge(pull), rules.Human, "another problem")
	w.say(pull.Issue, "/wiggum waive amygdala I misread it")
	w.logged("pr-1 failure", "pr-1 void", "pr-1 success")
	w.say(pull.Issue, "/wiggum reject too late")
	w.lastReply(pull.Issue, "/wiggum revert")
}

func TestObservingRejectsNothing(t *testing.T) {
	w := newWorld(t, lanes+"mode: observe\n")
	pull := w.clean("")
	w.say(pull.Issue, "/wiggum reject it solves another problem")
	if w.logged(); !pull.IsOpen() || !strings.Contains(strings.Join(ownComments(pull.Issue), ""), "never closes") {
		t.Error(w.summary())
	}
}

func TestATransferredIssueIsClosedWhereItIsNow(t *testing.T) {
	w := newWorld(t, lanes)
	billing := w.hub.NewRepo("acme/billing", sandbox.Files{"README.md": "Billing\n"})
	w.token = w.hub.Token(sandbox.Maintainer)
	bystander := w.repo.OpenIssue(sandbox.IssueSpec{Title: "Checkout crashes"})
	moved := w.repo.OpenIssue(sandbox.IssueSpec{Title: "Rates"}).Transfer(billing)
	pull := w.clean("Fixes #2")
	pull.Merge(sandbox.Maintainer)
	w.send(pull.Event("closed"))
	if moved.Number != bystander.Number || moved.IsOpen() || !bystander.IsOpen() || len(bystander.Comments()) > 0 {
		t.Errorf("the moved one is open: %v\n%s", moved.IsOpen(), w.summary())
	}
}

func TestASweepLogsWhatIsAbandonedAndACureVoidsIt(t *testing.T) {
	w := newWorld(t, lanes)
	left, pushed := w.held(), w.held()
	w.sweep()
	w.hub.Advance(71 * time.Hour)
	w.sweep()
	w.logged()
	w.hub.Advance(time.Hour)
	pushed.Push("Try again", sandbox.Files{"cart.py": "total = 1\n"})
	w.sweep()
	w.sweep()
	w.logged("pr-1 failure")
	left.Push("Drop the plan", sandbox.Files{"notes/plan.md": sandbox.Deleted})
	left.Run(sandbox.Pass("test"))
	w.judge(left)
	w.logged("pr-1 failure", "pr-1 void")
}

func TestThreeAbandonedPullRequestsSuspendTheirAgentInOneSweep(t *testing.T) {
	w := newWorld(t, lanes)
	_, _, _, clean := w.held(), w.held(), w.held(), w.clean("")
	w.sweep()
	w.hub.Advance(72 * time.Hour)
	w.sweep()
	w.expect(clean, state.Red)
}
