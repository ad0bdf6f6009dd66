package sandbox

import (
	"testing"

	"github.com/google/go-github/v88/github"
)

func TestAPushOrAMergeLeavesTheQueue(t *testing.T) {
	s := newScene(t)
	s.repo.UseMergeQueue("main")
	merged, pushed := s.repo.OpenPull(PullSpec{}), s.repo.OpenPull(PullSpec{})
	turn := merged.Enqueue()
	pushed.Enqueue()
	equal(t, s.repo.Queue("main"), []*Pull{merged, pushed})
	pushed.Push("More", nil)
	turn.Merge()
	equal(t, len(s.repo.Queue("main")), 0)
}

func TestATagCanDependOnTheToken(t *testing.T) {
	s := newScene(t)
	s.hub.TagByToken()
	tag := s.expect(200, "GET ~").header.Get("ETag")
	s.expect(304, "GET ~", "If-None-Match", tag)
	s.as(s.repo.ActionsToken()).expect(200, "GET ~", "If-None-Match", tag)
}

func TestMergeableIsNullUntilItIsWorkedOut(t *testing.T) {
	s := newScene(t)
	s.repo.OpenPull(PullSpec{}).DelayMergeable(1)
	for _, want := range []*bool{nil, new(true)} {
		equal(t, decoded[github.PullRequest](t, s.expect(200, "GET ~/pulls/1").body).Mergeable, want)
	}
}

func TestASettingKeepsWorkflowsFromOpeningPulls(t *testing.T) {
	s := newScene(t)
	s.repo.SetBranch("revert", "main")
	s.repo.Commit("revert", "Revert", Files{"a.txt": "old\n"})
	s.repo.ForbidActionsPulls()
	const open = `POST ~/pulls {"title":"Revert","head":"revert","base":"main"}`
	s.expect(403, open)
	s.as(s.hub.Token(Maintainer)).expect(201, open)
}

func TestGitHubsOwnRunsAreDynamic(t *testing.T) {
	s := newScene(t)
	s.repo.OpenPull(PullSpec{}).RunWorkflow(Dynamic(CopilotReview, Fail("Agent")))
	runs := decoded[github.WorkflowRuns](t, s.expect(200, "GET ~/actions/runs?event=dynamic").body)
	equal(t, each(runs.WorkflowRuns, (*github.WorkflowRun).GetPath), []string{CopilotReview})
}

func TestEventsOfReviewsAndLabelsNameWhoActed(t *testing.T) {
	pull := newScene(t).repo.OpenPull(PullSpec{Labels: []string{"Hold"}})
	review := pull.Review("dana", ChangesRequested, "No")
	submitted := decoded[github.PullRequestReviewEvent](t, review.Event("submitted").Payload)
	equal(t, submitted.GetSender().GetLogin()+" "+submitted.GetReview().GetState(), "dana changes_requested")
	equal(t, submitted.GetPullRequest().GetNumber(), pull.Number)

	review.Dismiss("eve")
	dismissed := decoded[github.PullRequestReviewEvent](t, review.Event("dismissed").Payload)
	equal(t, dismissed.GetSender().GetLogin()+" "+dismissed.GetReview().GetState(), "eve dismissed")

	thread := pull.OpenThread("dana", "a.txt", 1, "Why?")
	thread.Resolve("finn")
	equal(t, decoded[github.PullRequestReviewThreadEvent](t, thread.Event().Payload).Sender.GetLogin(), "finn")

	pull.RemoveLabel("gus", "hold")
	removed := decoded[github.PullRequestEvent](t, pull.LabelEvent().Payload)
	equal(t, removed.GetSender().GetLogin()+" "+removed.GetAction()+" "+removed.GetLabel().GetName(), "gus unlabeled Hold")
}
