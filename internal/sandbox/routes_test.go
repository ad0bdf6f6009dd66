package sandbox

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"
)

// visit is one request of the tour, and its answer.
type visit struct {
	scene
	line   string
	route  *route
	params map[string]string
	answer
}

// tour calls every route with success, on a repository that has some of everything.
func tour(t *testing.T) (visits []visit) {
	s := newScene(t)
	repo, app := s.repo, s.hub.NewApp("judge")
	installation := app.Install(repo)
	base := repo.Commit("main", "Add CI", Files{".github/workflows/ci.yml": "name: CI\non: [push, workflow_dispatch]\n"})
	repo.Protect("main", "test")
	repo.AddRuleset("main", "test")
	issue := repo.OpenIssue(IssueSpec{Title: "Bug", Labels: []string{"bug"}})
	comment := issue.Comment("dana", "Seen here too")
	pull := repo.OpenPull(PullSpec{Branch: "fix/it", Labels: []string{"fix"}, Files: Files{"a.txt": Deleted, "c.txt": "one\ntwo\nthree\n4\n", "d e.png": "\x00"}})
	repo.OpenPull(PullSpec{Fork: true, Draft: true}).Run(Running("test"))
	run := pull.Run(Fail("test"))
	run.Rerun(Pass("test"))
	artifact := run.Upload("junit", Files{"junit.xml": "<testsuite/>"})
	check := repo.AddCheck("fix/it", Check{Name: "judge", App: "judge"})
	repo.UseMergeQueue("queued")
	repo.SetBranch("proposal", "fix/it")
	repo.Commit("main", "Move on", Files{"z.txt": "z\n"})
	pull.Review("dana", ChangesRequested, "No").Dismiss(Maintainer)
	pull.OpenThread("dana", "c.txt", 4, "Why?")
	names := strings.NewReplacer(
		"SUITE", fmt.Sprint(run.suite),
		"HEAD", pull.Head(), "BASE", base, "TREE", pull.head.tree.sha, "BLOB", pull.head.tree.at("c.txt").sha,
		"COMMENT", fmt.Sprint(comment.ID), "RUN", fmt.Sprint(run.ID), "JOB", fmt.Sprint(run.current().jobs[0].ID),
		"ARTIFACT", fmt.Sprint(artifact.ID), "CHECK", fmt.Sprint(check.ID), "INSTALLATION", fmt.Sprint(installation.ID),
	)
	call := func(s scene, status int, lines ...string) (last answer) {
		for _, line := range lines {
			line = names.Replace(line)
			request := s.request(line)
			route, params := findRoute(s.hub.routes, request.Method, request.URL.EscapedPath())
			last = s.expect(status, line)
			visits = append(visits, visit{s, line, route, params, last})
		}
		return last
	}

	s = s.as(installation.Token())
	call(s, 201,
		`POST ~/git/blobs {"content":"aGk=","encoding":"base64"}`,
		`POST ~/git/trees {"base_tree":"TREE","tree":[{"path":"x/y","mode":"100644","type":"blob","content":"z"},{"path":"c.txt","mode":"100644","type":"blob","sha":null}]}`,
		`POST ~/git/commits {"message":"State","tree":"TREE","parents":["BASE"]}`,
		`POST ~/git/refs {"ref":"refs/heads/state","sha":"BASE"}`,
		`POST ~/statuses/HEAD {"state":"success","context":"judge","description":"Fine"}`,
		`POST ~/check-runs {"name":"more","head_sha":"HEAD","conclusion":"success","actions":[{"label":"a","description":"b","identifier":"c"}]}`,
		`POST ~/issues {"title":"Tracking","body":"Text","labels":["judge"]}`,
		`POST ~/pulls {"title":"Propose","body":"Text","head":"proposal","base":"main"}`,
		`POST ~/issues/2/comments {"body":"Verdict"}`,
		`POST ~/issues/comments/COMMENT/reactions {"content":"+1"}`)
	call(s, 202, `PUT ~/pulls/5/update-branch {"expected_head_sha":"HEAD"}`)
	call(s, 200,
		`PATCH ~/pulls/5 {"state":"closed"}`, `POST ~/issues/2/labels {"labels":["a/b c"]}`, "DELETE ~/issues/2/labels/a%2Fb%20c",
		"GET ~/pulls/2/reviews", "GET ~/issues/2/events", "GET ~/rules/branches/queued", "GET ~/check-suites/SUITE/check-runs", "GET /orgs/acme/repos",
		`PATCH ~/git/refs/heads/state {"sha":"HEAD","force":false}`,
		`PATCH ~/check-runs/CHECK {"conclusion":"failure","output":{"title":"a","summary":"b","annotations":[{"path":"c.txt","start_line":1,"end_line":1,"annotation_level":"failure","message":"m"}]}}`,
		`PATCH ~/issues/comments/COMMENT {"body":"Edited"}`,
		"GET ~", "GET ~/branches/main", "GET ~/branches/fix/it", "GET ~/rules/branches/main", "GET ~/collaborators/dana/permission",
		"GET ~/contents/docs/b.md?ref=fix/it", "GET ~/contents/docs", "GET ~/git/blobs/BLOB", "GET ~/git/trees/TREE?recursive=1",
		"GET ~/git/commits/HEAD", "GET ~/git/ref/heads/fix/it", "GET ~/commits/fix/it/statuses", "GET ~/commits/HEAD/status",
		"GET ~/commits/HEAD/check-runs?filter=all", "GET ~/check-runs/CHECK", "GET ~/check-runs/CHECK/annotations",
		"GET ~/commits?sha=fix/it", "GET ~/commits/HEAD/pulls", "GET ~/commits/HEAD", "GET ~/compare/main...fix/it",
		"GET ~/pulls?state=all&sort=updated&direction=desc", "GET ~/pulls/2", "GET ~/pulls/3", "GET ~/pulls/2/files", "GET ~/pulls/2/commits",
		"GET ~/issues/comments?since=2026-01-01T00:00:00Z", "GET ~/issues/comments/COMMENT", "GET ~/issues/comments/COMMENT/reactions",
		"GET ~/issues/2/comments", "GET ~/issues?state=all", "GET ~/issues/1", "GET ~/issues/1/events",
		"GET ~/actions/runs", "GET ~/actions/runs/RUN", "GET ~/actions/runs/RUN/jobs?filter=all", "GET ~/actions/runs/RUN/attempts/1",
		"GET ~/actions/runs/RUN/attempts/1/jobs", "GET ~/actions/runs/RUN/artifacts", "GET ~/actions/artifacts?name=junit",
		"GET ~/actions/workflows", "GET ~/actions/workflows/ci.yml/runs", "GET /installation/repositories",
		`PATCH ~/issues/1 {"state":"closed","state_reason":"completed"}`,
		`PUT ~/pulls/2/merge {"sha":"HEAD","merge_method":"squash"}`, "GET ~/pulls/2")
	call(s, 302, "GET ~/actions/jobs/JOB/logs", "GET ~/actions/artifacts/ARTIFACT/zip")
	call(s, 204, `POST ~/actions/workflows/ci.yml/dispatches {"ref":"main"}`, "DELETE ~/issues/comments/COMMENT")
	call(s, 404, "GET ~/pulls/1")
	call(s.as(s.hub.Token(Maintainer)), 200, "GET /rate_limit", "GET /user", "GET ~", "GET ~/branches/main/protection/required_status_checks")
	call(s.asApp(app, time.Minute), 200, "GET /app", "GET /app/installations", "GET ~/installation")
	call(s.asApp(app, time.Minute), 201, "POST /app/installations/INSTALLATION/access_tokens {}")
	for i, form := range []string{"/settings/apps/new", "/organizations/acme/settings/apps/new"} {
		manifest := fmt.Sprintf(`{"name":"New %d","url":"https://example.com","redirect_url":"http://127.0.0.1/back"}`, i)
		back, err := url.Parse(call(s.as(""), 302, "POST "+form+"?state=xyz manifest="+url.QueryEscape(manifest)).header.Get("Location"))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, back.Query().Get("state"), "xyz")
		convert := "POST /app-manifests/" + back.Query().Get("code") + "/conversions"
		call(s.as(""), 201, convert)
		call(s.as(""), 404, convert)
	}
	equal(t, s.hub.Check(), nil)
	return visits
}

func TestEveryRouteAnswers(t *testing.T) {
	visited := map[string]bool{}
	for _, v := range tour(t) {
		visited[v.route.method+v.route.path] = true
	}
	for _, r := range routeTable() {
		if !visited[r.method+r.path] {
			t.Errorf("the tour misses %s %s", r.method, r.path)
		}
	}
}
