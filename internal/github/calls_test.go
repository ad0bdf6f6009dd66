package github_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/sandbox"
)

func reasonOf(err error) github.Reason {
	if refused, ok := errors.AsType[*github.Refused](err); ok {
		return refused.Reason
	}
	return ""
}

func TestARefusedMergeSaysWhy(t *testing.T) {
	conflict := func(s scene, _ *sandbox.Pull) {
		s.shop.Commit("main", "Clash", sandbox.Files{"cart.py": "a\nB\nc\nd\n"})
	}
	for name, c := range map[string]struct {
		stage func(scene, *sandbox.Pull)
		want  github.Reason
	}{
		"two merges at once": {func(s scene, _ *sandbox.Pull) { s.shop.RaceMerges(1) }, github.Passing},
		"not worked out yet": {func(s scene, p *sandbox.Pull) { conflict(s, p); p.DelayMergeable(1) }, github.Passing},
		"a conflict":         {conflict, github.Conflict},
		"a push":             {func(_ scene, p *sandbox.Pull) { p.Push("More", nil) }, github.HeadMoved},
		"a merge queue":      {func(s scene, _ *sandbox.Pull) { s.shop.UseMergeQueue("main") }, github.QueueOnly},
		"a branch rule":      {func(s scene, _ *sandbox.Pull) { s.shop.Protect("main", "other") }, github.Lasting},
		"a permission":       {func(s scene, _ *sandbox.Pull) { s.shop.GuardWorkflows() }, github.Lasting},
		"an outage": {func(s scene, _ *sandbox.Pull) {
			s.hub.Inject(sandbox.Fault{Path: "/merge", Status: http.StatusBadGateway, Times: sandbox.Always})
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			pull := s.propose()
			head := pull.Push("Add a workflow", sandbox.Files{".github/workflows/new.yml": "on: push\n"})
			c.stage(s, pull)
			err := s.repo.Merge(t.Context(), pull.Number, head, "squash")
			if err == nil || reasonOf(err) != c.want || !pull.IsOpen() {
				t.Errorf("got %q (%v), want %q", reasonOf(err), err, c.want)
			}
		})
	}
}

func TestUpdateBranchMergesTheBaseLineByLine(t *testing.T) {
	s := newScene(t)
	pull := s.propose()
	stale, start := pull.Head(), s.shop.Head("main")
	s.shop.Commit("main", "Move on", sandbox.Files{"cart.py": "a\nb\nc\nD\n"})
	moved := must(s.repo.Compare(t.Context(), stale, "main"))
	equal(t, []any{moved.MergeBase, moved.Ahead, moved.Behind, moved.Cut, moved.Files[0].Patch}, []any{start, 1, 1, false, "@@ -1,4 +1,4 @@\n a\n b\n c\n-d\n+D"})

	equal(t, s.repo.UpdateBranch(t.Context(), pull.Number, stale), nil)
	equal(t, s.shop.Files(pull.Head())["cart.py"], "A\nb\nc\nD\n")
	equal(t, s.repo.UpdateBranch(t.Context(), pull.Number, pull.Head()), nil)
	equal(t, reasonOf(s.repo.UpdateBranch(t.Context(), pull.Number, stale)), github.HeadMoved)
	s.shop.Commit("main", "Clash", sandbox.Files{"cart.py": "z\nb\nc\nD\n"})
	equal(t, must(s.repo.Pull(t.Context(), pull.Number)).HasConflicts(), true)
	equal(t, reasonOf(s.repo.UpdateBranch(t.Context(), pull.Number, pull.Head())), github.Conflict)
}

func TestReviewsAndLabelsTellWhoActed(t *testing.T) {
	s := newScene(t)
	pull := s.propose()
	review, now := pull.Review("dana", sandbox.ChangesRequested, "No"), s.hub.Now()
	review.Dismiss("eve")
	const label = "on hold/50% #1?"
	for range 2 {
		equal(t, s.repo.AddLabel(t.Context(), pull.Number, label), nil)
	}
	for range 2 {
		equal(t, s.repo.RemoveLabel(t.Context(), pull.Number, label), nil)
	}
	equal(t, github.IsNotFound(s.repo.RemoveLabel(t.Context(), 99, label)), true)
	reviews := must(s.repo.Reviews(t.Context(), pull.Number))
	equal(t, reviews, []github.Review{{ID: review.ID, User: github.User{Login: "dana", Type: "User"}, State: "DISMISSED", Body: "No", Commit: pull.Head(), SubmittedAt: now}})
	bot := github.User{Login: sandbox.ActionsLogin, Type: "Bot"}
	equal(t, must(s.repo.IssueEvents(t.Context(), pull.Number)), []github.IssueEvent{
		{Event: "review_dismissed", Actor: github.User{Login: "eve", Type: "User"}, CreatedAt: now, ReviewID: review.ID, ReviewState: "CHANGES_REQUESTED"},
		{Event: "labeled", Actor: bot, CreatedAt: now, Label: label},
		{Event: "unlabeled", Actor: bot, CreatedAt: now, Label: label},
	})
}

func TestARevertIsOpenedOnceAndClosed(t *testing.T) {
	s, ctx := newScene(t), t.Context()
	before := must(s.repo.Tree(ctx, "main"))
	s.shop.OpenPull(sandbox.PullSpec{Files: sandbox.Files{"cart.py": "broken\n", "lib/new.py": "new\n"}}).Merge("dana")
	tip := must(s.repo.BranchHead(ctx, "main"))
	revert := must(s.repo.CommitTree(ctx, tip, "Revert", map[string]github.TreeFile{"cart.py": before["cart.py"], "lib/new.py": {}}))
	equal(t, must(s.repo.Tree(ctx, revert.SHA)), before)
	equal(t, s.repo.CreateBranch(ctx, "wiggum/revert-1", revert.SHA), nil)

	s.hub.Inject(sandbox.Fault{Method: http.MethodPost, Path: "/pulls", Status: http.StatusBadGateway, Applied: true})
	for range 2 {
		equal(t, must(s.repo.CreatePull(ctx, "wiggum/revert-1", "main", "Revert", "Why")).Number, 2)
	}
	equal(t, s.repo.ClosePull(ctx, 2), nil)
	equal(t, []any{len(s.shop.Pulls()), s.shop.Pulls()[1].IsOpen()}, []any{2, false})
}

func TestASuiteIsFoundByIDPastTheCap(t *testing.T) {
	s := newScene(t)
	s.shop.Run("main", sandbox.Pass("test"))
	head := s.shop.Head("main")
	gate := must(s.repo.CheckRuns(t.Context(), head, "test"))
	for range github.MaxRuns {
		s.shop.RunWorkflow("main", sandbox.RunSpec{Workflow: "wiggum", Jobs: []sandbox.Job{sandbox.Pass("wiggum")}})
	}
	equal(t, len(must(s.repo.CheckRuns(t.Context(), head, "test"))), 0)
	equal(t, must(s.repo.SuiteCheckRuns(t.Context(), gate[0].Suite.ID)), gate)
	equal(t, must(s.repo.RunsOfSuite(t.Context(), gate[0].Suite.ID))[0].Name, "CI")
}

func TestTheRepositorysListNeverProvesThatARunHasNoReport(t *testing.T) {
	s := newScene(t)
	pull := s.propose()
	pull.Run(sandbox.Pass("test")).Upload("junit", nil)
	lagging := pull.Run(sandbox.Pass("test"))
	lagging.Upload("binary", nil)
	lagging.Upload("junit", nil).Unlist()
	runs, recent := must(s.repo.RunsOnCommit(t.Context(), pull.Head(), "")), must(s.repo.LatestArtifacts(t.Context()))
	isReport := func(a github.Artifact) bool { return a.Name == "junit" }
	equal(t, len(recent.Of(runs[1], isReport)), 1)
	equal(t, len(recent.Of(runs[0], isReport)), 0)
	equal(t, len(must(s.repo.Artifacts(t.Context(), lagging.ID))), 2)
}

func TestAListOfArtifactsOutOfOrderCoversNoRun(t *testing.T) {
	s := newScene(t)
	pull := s.propose()
	for range 100 {
		pull.Run().Upload("junit", nil)
		s.hub.Advance(-time.Second)
	}
	s.hub.Advance(time.Hour)
	pull.Run().Upload("junit", nil)
	newest := must(s.repo.LatestRuns(t.Context(), pull.Branch, ""))[0]
	equal(t, newest.CreatedAt.After(must(s.repo.LatestArtifacts(t.Context())).Since), false)
}

func TestAWorkflowIsDispatchedByItsFile(t *testing.T) {
	s, inputs := newScene(t), map[string]string{"pull": "7"}
	equal(t, s.repo.DispatchFile(t.Context(), ".github/workflows/ci.yml", "main", inputs), nil)
	refusal := s.as(s.shop.ActionsTokenThatReads("actions")).repo.DispatchFile(t.Context(), "ci.yml", "main", nil)
	equal(t, github.HasStatus(refusal, http.StatusForbidden), true)
	equal(t, s.shop.Dispatches(), []sandbox.Dispatch{{Workflow: ".github/workflows/ci.yml", Ref: "main", Inputs: inputs, SHA: s.shop.Head("main")}})
}

func TestRulesAndAnOrganisationsRepositories(t *testing.T) {
	s := newScene(t)
	s.shop.Protect("main", "test")
	s.shop.AddRuleset("main", "wiggum")
	s.shop.UseMergeQueue("main")
	equal(t, must(s.repo.Protection(t.Context(), "main")), github.Protection{RequiredChecks: []string{"test", "wiggum"}, Rules: []string{"merge_queue"}})
	equal(t, []bool{must(s.repo.HasMergeQueue(t.Context(), "main")), must(s.repo.HasMergeQueue(t.Context(), "release/1"))}, []bool{true, false})

	s.hub.NewRepo("acme/secret", nil).MakePrivate()
	s.hub.NewRepo("acme/old", nil).Archive()
	frozen := map[string]bool{}
	for _, repo := range must(s.repo.OrgRepos(t.Context(), "acme")) {
		frozen[repo.FullName] = repo.IsFrozen()
	}
	equal(t, frozen, map[string]bool{"acme/shop": false, "acme/old": true})
}

func TestAnIssueIsEdited(t *testing.T) {
	s := newScene(t)
	issue := s.shop.OpenIssue(sandbox.IssueSpec{Title: "Red", Body: "old"})
	equal(t, s.repo.EditIssue(t.Context(), issue.Number, "new"), nil)
	equal(t, issue.Spec().Body, "new")
}
