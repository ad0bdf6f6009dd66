package sandbox

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-github/v88/github"
)

func TestObjectsHaveGitsIDs(t *testing.T) {
	// Both ids are what git gives this file and its tree.
	tree := newScene(t).hub.NewRepo("acme/book", Files{"test.txt": "version 1\n"}).branches["main"].tree
	equal(t, tree.at("test.txt").sha, "83baae61804e65cc73a7201a7252750c76066a30")
	equal(t, tree.sha, "d8329fc1cc938780ffdd9f94e0d364e0ea74f579")
}

func TestEmptyCommitAndAmendKeepTheTree(t *testing.T) {
	s := newScene(t)
	pull := s.repo.OpenPull(PullSpec{Files: Files{"new": "x"}})
	heads, trees := map[string]bool{}, map[string]bool{}
	for _, head := range []string{pull.Head(), pull.Push("Retry", nil), pull.Amend("Retry")} {
		heads[head], trees[*decoded[github.Commit](t, s.expect(200, "GET ~/git/commits/"+head).body).Tree.SHA] = true, true
	}
	equal(t, []int{len(heads), len(trees), len(s.repo.Log(pull.Head()))}, []int{3, 1, 3})
}

func TestPullFiles(t *testing.T) {
	s := newScene(t)
	s.repo.OmitPatch("big")
	s.repo.OpenPull(PullSpec{Files: Files{"a.txt": Deleted, "c.txt": "one\ntwo\nthree\nfour", "big": "x\r\n", "docs/b.md": Deleted, "e.png": "\x00"}})
	s.repo.Commit("main", "Unrelated", Files{"later": "x"})
	files := each(decoded[[]fileJSON](t, s.expect(200, "GET ~/pulls/1/files").body), func(f fileJSON) string {
		return strings.Join([]string{f.Status, f.Previous, f.Filename, f.Patch}, "|")
	})
	equal(t, files, []string{
		"added||big|",
		"renamed|a.txt|c.txt|@@ -1,3 +1,4 @@\n one\n two\n three\n+four\n\\ No newline at end of file",
		"removed||docs/b.md|@@ -1 +0,0 @@\n-hello",
		"added||e.png|",
	})
}

func TestListsStopAtGitHubsCaps(t *testing.T) {
	s := newScene(t)
	files := Files{}
	for i := range 3001 {
		files[fmt.Sprint(i)] = ""
	}
	pull := s.repo.OpenPull(PullSpec{Files: files})
	for range 1001 {
		pull.Run()
	}
	long := s.repo.OpenPull(PullSpec{})
	for range 250 {
		long.Push("More", nil)
	}
	for target, last := range map[string]int{"~/pulls/1/files?": 60, "~/pulls/2/commits?": 5, "~/actions/runs?event=pull_request&": 20} {
		if link := s.expect(200, "GET "+target+"per_page=50").header.Get("Link"); !strings.Contains(link, fmt.Sprintf(`page=%d&per_page=50>; rel="last"`, last)) {
			t.Errorf("%s should end at page %d: %s", target, last, link)
		}
	}
	equal(t, *decoded[github.PullRequest](t, s.expect(200, "GET ~/pulls/1").body).ChangedFiles, 3001)
}

func TestRefsOnlyMoveForward(t *testing.T) {
	s := newScene(t)
	old := s.repo.Head("main")
	s.repo.SetBranch("side", old)
	side := s.repo.Commit("side", "Side", nil)
	s.repo.Commit("main", "Ahead", nil)
	s.expect(422, fmt.Sprintf(`PATCH ~/git/refs/heads/main {"sha":%q}`, side))
	s.expect(422, fmt.Sprintf(`POST ~/git/refs {"ref":"refs/heads/main","sha":%q}`, side))
	s.repo.SetBranch("main", old)
	s.expect(200, fmt.Sprintf(`PATCH ~/git/refs/heads/main {"sha":%q}`, side))
	equal(t, s.repo.Head("main"), side)
}

func TestMergeAndRevert(t *testing.T) {
	for _, method := range []string{"merge", "squash", "rebase"} {
		s := newScene(t)
		s.repo.Protect("main", "test")
		issue := s.repo.OpenIssue(IssueSpec{Title: "Bug"})
		pull := s.repo.OpenPull(PullSpec{Body: "Fixes #1", Files: Files{"a.txt": "new\n", "added": "x"}})
		s.repo.OpenPull(PullSpec{Files: Files{"a.txt": "rival\n"}}).Run(Pass("test"))
		s.repo.Commit("main", "Meanwhile", Files{"docs/b.md": Deleted})
		before, merge := s.repo.Files("main"), fmt.Sprintf(`PUT ~/pulls/2/merge {"merge_method":%q}`, method)
		s.expect(405, merge)
		pull.Run(Pass("test"))
		s.as(s.hub.Token(Maintainer)).expect(200, merge)
		equal(t, s.repo.Files("main"), Files{"a.txt": "new\n", "added": "x"})
		equal(t, pull.MergeCommit(), s.repo.Head("main"))
		equal(t, issue.IsOpen(), false)
		s.expect(405, "PUT ~/pulls/3/merge")
		pull.Revert("dana").Enqueue().Merge()
		equal(t, s.repo.Files("main"), before)
	}
}

func TestRerunKeepsHistoryUntilDeleted(t *testing.T) {
	s := newScene(t)
	run := s.repo.Run("main", Fail("test"), Pass("lint"))
	run.Rerun(Running("test"))
	run.Finish(Pass("test"))
	jobs := func(filter string) []string {
		listed := decoded[github.Jobs](t, s.expect(200, fmt.Sprintf("GET ~/actions/runs/%d/jobs?filter=%s", run.ID, filter)).body)
		return each(listed.Jobs, func(j *github.WorkflowJob) string { return fmt.Sprint(*j.Name, *j.RunAttempt, *j.Conclusion) })
	}
	equal(t, jobs("latest"), []string{"lint2success", "test2success"})
	equal(t, jobs("all"), []string{"test1failure", "lint1success", "lint2success", "test2success"})
	for created, want := range map[string]int{"2026-03-01": 1, ">2026-03-01": 0, ">=2026-03-01T12:00:00Z": 1, "*..2026-02-28": 0} {
		equal(t, *decoded[github.WorkflowRuns](t, s.expect(200, "GET ~/actions/runs?status=success&created="+created).body).TotalCount, want)
	}
	run.Delete()
	s.expect(404, fmt.Sprint("GET ~/actions/runs/", run.ID))
	equal(t, len(s.repo.CheckRuns("main", "test")), 0)
}

func TestEventsArriveSignedAndReadable(t *testing.T) {
	s := newScene(t)
	app := s.hub.NewApp("judge")
	installation := app.Install(s.repo)
	pull := s.repo.OpenPull(PullSpec{Files: Files{"new": "x"}})
	check := s.repo.AddCheck(pull.Branch, Check{Name: "scan", Conclusion: "success"})
	s.repo.AddStatus(pull.Branch, Status{Context: "ci", State: "success"})
	comment := pull.Comment("dana", "Hello")
	comment.Edit("erin", "Bye")
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		payload, err := github.ValidatePayload(r, []byte(app.WebhookSecret))
		if err != nil {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		event, err := github.ParseWebHook(github.WebHookType(r), payload)
		if e, ok := event.(interface{ GetInstallation() *github.Installation }); err != nil || !ok || e.GetInstallation().GetID() != installation.ID {
			t.Errorf("%s does not name its installation: %v", github.WebHookType(r), err)
		}
	}))
	defer receiver.Close()
	for _, event := range []Event{
		pull.Event("opened"), comment.Event("edited"), pull.Run(Pass("test")).Event("completed"),
		check.Event("completed"), check.ButtonEvent("recheck"), check.SuiteEvent("completed"), s.repo.StatusEvent(pull.Branch),
		s.repo.PushEvent("main"), pull.Enqueue().Event(), installation.Event("created"),
	} {
		for secret, want := range map[string]int{app.WebhookSecret: 200, "wrong": 401} {
			status, err := event.Deliver(t.Context(), receiver.URL, secret)
			equal(t, err, nil)
			equal(t, status, want)
		}
	}
	edit := decoded[github.IssueCommentEvent](t, comment.Event("edited").Payload)
	equal(t, []string{*edit.Sender.Login, *edit.Comment.User.Login, *edit.Changes.Body.From}, []string{"erin", "dana", "Hello"})
}

func TestPullListShowsEveryChange(t *testing.T) {
	s := newScene(t)
	pull := s.repo.OpenPull(PullSpec{})
	for i, change := range []func(){
		func() { pull.Push("More", nil) }, func() { pull.SetBody("New") }, func() { pull.SetDraft(true) }, func() { pull.SetLabels("a") },
		func() { s.repo.SetRole("contributor", "write") }, func() { pull.Close("dana") }, func() { pull.Reopen("dana") }, func() { pull.Merge("dana") },
	} {
		tag := s.expect(200, "GET ~/pulls?state=all").header.Get("ETag")
		if change(); s.expect(200, "GET ~/pulls?state=all").header.Get("ETag") == tag {
			t.Errorf("change %d does not show", i)
		}
	}
}
