package supervisor

import (
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

func (w *world) lastReply(issue *sandbox.Issue, want string) {
	w.Helper()
	if replies := ownComments(issue); len(replies) == 0 || !strings.Contains(replies[len(replies)-1], want) {
		w.Fatalf("want %q at the end of %q", want, replies)
	}
}

func TestAWaiverCoversOnlyWhatWasPublishedBeforeIt(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.held()
	pull.Comment(sandbox.Maintainer, "/wiggum waive file-list whatever it finds")
	id := w.judge(pull).Findings[0].ID
	w.expect(pull, state.Red)
	w.lastReply(pull.Issue, "had been published")
	w.say(pull.Issue, "/wiggum explain `"+id+"`")
	w.lastReply(pull.Issue, "notes/plan.md")
	if comment := w.say(pull.Issue, "/wiggum waive "+id+" it was asked for"); len(comment.Reactions()) != 1 {
		t.Error("an accepted command gets a reaction")
	}
	w.expect(pull, state.Green)
}

func TestWhoMayGiveWhichCommand(t *testing.T) {
	w := newWorld(t, lanes)
	w.repo.SetRole("writer", "write")
	w.repo.SetRole("helper[bot]", "write")
	pull := w.clean("")
	for _, c := range [][3]string{
		{agent, "/wiggum status", "PROCEED"},
		{agent, "/wiggum merge", "for maintainers"},
		{"helper[bot]", "/wiggum pause now", "for maintainers"},
		{"stranger", "/wiggum help", "for the author"},
		{"writer", "/wiggum suspend claude", "AGENT reason"},
		{"writer", "/wiggum suspend nobody at all", "no agent"},
		{"writer", "/wiggum record claude maybe", "success"},
		{"writer", "/Wiggum", "/wiggum unpause"},
	} {
		w.send(pull.Comment(c[0], c[1]).Event("created"))
		w.lastReply(pull.Issue, c[2])
	}
	w.expect(pull, state.Green)
}

func TestCommandsThatAreNeverObeyed(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.clean("")
	const order = "/wiggum suspend claude it guesses"
	pull.Comment(sandbox.Maintainer, order)
	w.hub.Advance(state.CommandLife + time.Minute)
	pull.Comment(sandbox.Maintainer, "Fine.").Edit("writer", order)
	pull.Comment(sandbox.Maintainer, "> "+order+"\n\n```\n"+order+"\n```\n<!--\n"+order+"\n-->\nsay "+order)
	pull.Comment(sandbox.ActionsLogin, order)
	w.sweep()
	w.expect(pull, state.Green)
	if replies := ownComments(pull.Issue); len(replies) != 1 {
		t.Errorf("it said %q", replies)
	}
}

func TestIssuesFollowTheMergeAndItsRevert(t *testing.T) {
	w := newWorld(t, lanes)
	issue, other := w.repo.OpenIssue(sandbox.IssueSpec{Title: "Rates"}), w.repo.OpenIssue(sandbox.IssueSpec{Title: "Tax"})
	pull := w.clean("Fixes #1")
	commit := pull.Merge(sandbox.Maintainer)
	w.send(pull.Event("closed"))
	w.lastReply(issue, commit)
	pull.SetBody("Fixes #1, fixes #2")
	w.send(pull.Event("edited"))

	pretender := w.clean("Reverts acme/shop#3")
	pretender.Merge(sandbox.Maintainer)
	w.send(pretender.Event("closed"))
	if issue.IsOpen() || !other.IsOpen() {
		t.Fatal(w.summary())
	}
	w.repo.Commit(sandbox.DefaultBranch, "Revert it\n\nThis reverts commit "+commit+".", sandbox.Files{"rate0.py": sandbox.Deleted})
	w.send(w.repo.PushEvent(sandbox.DefaultBranch))
	if w.logged("pr-3 success", "pr-4 success", "pr-3 failure"); !issue.IsOpen() {
		t.Error("the issue stays closed")
	}
}

func TestAnIssueWaitsForItsFixToReachTheDefaultBranch(t *testing.T) {
	w := newWorld(t, lanes)
	issue := w.repo.OpenIssue(sandbox.IssueSpec{Title: "Rates"})
	w.repo.SetBranch("release", sandbox.DefaultBranch)
	pull := w.open(sandbox.PullSpec{Body: "Fixes #1", Base: "release"})
	pull.Merge(sandbox.Maintainer)
	w.send(pull.Event("closed"))
	w.hub.Advance(72 * time.Hour)
	w.sweep()
	w.sweep()
	waited := issue.IsOpen()
	w.repo.SetBranch(sandbox.DefaultBranch, "release")
	if w.sweep(); !waited || issue.IsOpen() {
		t.Errorf("open before: %v, and after: %v", waited, issue.IsOpen())
	}
}

func TestObservingNeverBlocksMergesOrCloses(t *testing.T) {
	w := newWorld(t, lanes+"mode: observe\nmerge: {auto: true}\n")
	issue := w.repo.OpenIssue(sandbox.IssueSpec{Title: "Rates"})
	pull, held := w.clean("Fixes #1"), w.held()
	w.sweep()
	w.say(pull.Issue, "/wiggum merge")
	w.lastReply(pull.Issue, "observes")
	w.say(pull.Issue, "/wiggum suspend claude it guesses")
	w.hub.SetGraphQL(sandbox.GraphQLAbsent)
	w.hub.Inject(sandbox.Fault{Path: "amygdala.yml", Status: 500, Times: sandbox.Always})
	if _, err := w.try(held.Event("edited")); err == nil {
		t.Error("an unread policy is no error")
	}
	w.hub.ClearFaults()
	w.expect(pull, state.Green)
	w.expect(held, state.Green)
	pull.Merge(sandbox.Maintainer)
	if w.sweep(); !issue.IsOpen() {
		t.Error("it closed the issue")
	}
}

func TestMergeFromTheCLIMergesOnProceedAlone(t *testing.T) {
	w := newWorld(t, lanes)
	held, clean := w.held(), w.clean("")
	for pull, want := range map[*sandbox.Pull]bool{held: false, clean: true} {
		judgement, err := w.supervisor().Merge(t.Context(), pull.Number)
		if w.must(err); judgement.Merged != want || pull.IsOpen() == want {
			t.Errorf("#%d: %+v", pull.Number, judgement)
		}
	}
	w.logged("pr-2 success")
}
