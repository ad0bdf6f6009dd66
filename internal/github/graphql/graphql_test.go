package graphql_test

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/sandbox"
)

// scene is one repository in the sandbox, as both APIs show it.
type scene struct {
	*graphql.Repo
	rest  *github.Repo
	hub   *sandbox.GitHub
	repo  *sandbox.Repo
	token string
}

func newScene(t *testing.T, apiPath string) scene {
	hub := must(sandbox.Start())(t)
	t.Cleanup(func() {
		if hub.Close(); hub.Check() != nil {
			t.Error(hub.Check())
		}
	})
	s := scene{hub: hub, repo: hub.NewRepo("acme/app", sandbox.Files{"amygdala.yml": "mode: enforce\n"})}
	s.token = s.repo.ActionsToken()
	client := must(github.New(github.Config{BaseURL: hub.URL + apiPath, Token: s.token, Unpaced: true, Backoff: time.Millisecond}))(t)
	s.rest = must(client.Repo("acme/app"))(t)
	s.Repo = graphql.For(s.rest)
	return s
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf(" got %+v\nwant %+v", got, want)
	}
}

func (s scene) points() (points int) {
	for _, request := range s.hub.Requests() {
		points += request.Points
	}
	return points
}

func TestOneLookCostsOnePointAndTellsWhatRESTDoes(t *testing.T) {
	s, ctx := newScene(t, "/api/v3"), t.Context()
	state := s.repo.Commit("wiggum-state", "State", sandbox.Files{"index.json": "{}", "pulls/3.json": "3"})
	named, linked := s.repo.OpenIssue(sandbox.IssueSpec{}), s.repo.OpenIssue(sandbox.IssueSpec{})
	pull := s.repo.OpenPull(sandbox.PullSpec{Author: "Copilot", Body: "Fixes #1", Labels: []string{"hold"}, Files: sandbox.Files{"a.go": "a"}})
	pull.Link(linked)
	pull.Run(sandbox.Fail("test"))
	pull.Push("Mend", sandbox.Files{"a.go": "b"})
	pull.Run(sandbox.Fail("test"), sandbox.Pass("lint")).Rerun(sandbox.Running("test"))
	s.repo.AddCheck(pull.Head(), sandbox.Check{Name: "scan", Conclusion: "neutral"})
	s.repo.AddStatus(pull.Head(), sandbox.Status{Context: "deploy", State: "pending"})
	pull.Comment("claude[bot]", "Hello").Edit("dana", "Goodbye")
	pull.Review(sandbox.Maintainer, sandbox.ChangesRequested, "No")
	pull.OpenThread("stranger", "a.go", 1, "Why?").Resolve("dana")
	pull.RemoveLabel("claude[bot]", "hold")

	view := must(s.Look(ctx, graphql.Ask{Pull: pull.Number, Records: [2]string{"pulls/3.json", "ended/3.json"}, Files: true, Logs: true}))(t)
	equal(t, s.points(), 1)
	equal(t, s.hub.Writes(), []sandbox.Request{})

	got, header := view.Pull, must(s.rest.Pull(ctx, pull.Number))(t)
	header.MergeCommitSHA = "" // It is only a test commit.
	equal(t, got.Header, header)
	equal(t, got.Commits, graphql.List[github.Commit]{Items: must(s.rest.PullCommits(ctx, header))(t), Whole: true})
	equal(t, got.Reviews, graphql.List[github.Review]{Items: must(s.rest.Reviews(ctx, pull.Number))(t), Whole: true})
	equal(t, got.LabelEvents, graphql.List[github.IssueEvent]{Items: must(s.rest.IssueEvents(ctx, pull.Number))(t), Whole: true})
	comments := must(s.rest.Comments(ctx, pull.Number))(t)
	comments[0].IssueURL = "issues/3"
	equal(t, got.Comments, graphql.List[github.Comment]{Items: comments, Whole: true})
	runs := must(s.rest.RunsOnBranch(ctx, pull.Branch, "", time.Time{}))(t)
	for i := range runs {
		runs[i].HeadRepo = github.Repository{}
	}
	equal(t, got.Runs, graphql.List[github.Run]{Items: runs, Whole: true})
	statuses := must(s.rest.Statuses(ctx, pull.Head()))(t)
	statuses[0].ID = 0
	checks := view.Checks[pull.Head()]
	equal(t, checks.Runs, runs[:1])
	equal(t, checks.CheckRuns, must(s.rest.CheckRuns(ctx, pull.Head(), ""))(t))
	equal(t, checks.Latest, statuses)
	equal(t, must(s.Checks(ctx, pull.Head()))(t), checks)
	equal(t, view.Mainline, graphql.List[github.Commit]{Items: must(s.rest.LatestCommits(ctx))(t), Whole: true})
	equal(t, view.State, must(s.rest.BranchHead(ctx, "wiggum-state"))(t))

	equal(t, got.Writers, map[string]bool{sandbox.Maintainer: true, "stranger": false})
	equal(t, got.Threads.Items, []graphql.Thread{{Path: "a.go", Line: 1, Resolved: true}})
	equal(t, got.Closes, []graphql.LinkedIssue{{Repo: "acme/app", Number: linked.Number}, {Repo: "acme/app", Number: named.Number}})
	equal(t, got.Rollup.Sidebar, got.Closes[:1])
	equal(t, view.Files[graphql.Place{Commit: state, Path: "pulls/3.json"}], graphql.File{Whole: true, Data: []byte("3")})
	equal(t, view.Files[graphql.Place{Commit: state, Path: "calibration_log.jsonl"}], graphql.File{Whole: true, Absent: true})

	swept := must(s.Sweep(ctx, 1))(t)
	equal(t, swept.Items[0].Rollup, got.Rollup)
}

func TestAFileIsWholeOnlyIfEveryByteCame(t *testing.T) {
	s := newScene(t, "")
	files := sandbox.Files{"empty": "", "marked": "\uFEFFa\r\n", "long": strings.Repeat("a", 512_000)}
	spoiled := sandbox.Files{"longer": strings.Repeat("a", 512_001), "latin": "caf\xe9", "binary": "a\x00", "folder/a": ""}
	s.repo.Commit("main", "Add", spoiled)
	tip := s.repo.Commit("main", "Add", files)
	want := map[graphql.Place]graphql.File{{Commit: tip, Path: "absent"}: {Whole: true, Absent: true}, {Commit: strings.Repeat("0", 40), Path: "empty"}: {}}
	for path, text := range files {
		want[graphql.Place{Commit: tip, Path: path}] = graphql.File{Whole: true, Data: []byte(text)}
	}
	for path := range spoiled {
		want[graphql.Place{Commit: tip, Path: strings.TrimSuffix(path, "/a")}] = graphql.File{}
	}
	var places []graphql.Place
	for place := range want {
		places = append(places, place)
	}
	for place, got := range must(s.Files(t.Context(), places))(t) {
		if !reflect.DeepEqual(got, want[place]) {
			t.Errorf("%s: got whole %v, absent %v, %d bytes", place.Path, got.Whole, got.Absent, len(got.Data))
		}
	}
	equal(t, s.points(), 1)
}

func TestEveryWayOfFailingIsAnErrorAndGraphQLIsThenLeftAlone(t *testing.T) {
	for name, c := range map[string]struct {
		stage func(scene)
		says  string
	}{
		"absent":    {func(s scene) { s.hub.SetGraphQL(sandbox.GraphQLAbsent) }, "404"},
		"older":     {func(s scene) { s.hub.SetGraphQL(sandbox.GraphQLOlder) }, "runAttempt"},
		"spent":     {func(s scene) { s.hub.SetPoints(s.token, 0, time.Hour) }, "rate limit is spent"},
		"time-out":  {func(s scene) { s.hub.FailQuery(sandbox.QueryFault{}) }, "timeout"},
		"partial":   {func(s scene) { s.hub.FailQuery(sandbox.QueryFault{Field: "Commit.file"}) }, "timeout"},
		"forbidden": {func(s scene) { s.hub.FailQuery(sandbox.QueryFault{Field: "Commit.status", Type: "FORBIDDEN"}) }, "FORBIDDEN"},
		"gateway":   {func(s scene) { s.hub.Inject(sandbox.Fault{Status: http.StatusBadGateway, Times: 4}) }, "502"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "")
			c.stage(s)
			if _, err := s.Look(t.Context(), graphql.Ask{Files: true}); err == nil || !strings.Contains(err.Error(), c.says) {
				t.Fatalf("got %v, want %q", err, c.says)
			}
			s.hub.SetGraphQL(sandbox.GraphQLServed)
			s.hub.ResetRequests()
			if _, err := s.Sweep(t.Context(), 100); !errors.Is(err, graphql.ErrUnavailable) || len(s.hub.Requests()) > 0 {
				t.Errorf("the next query gave %v, after %d requests", err, len(s.hub.Requests()))
			}
		})
	}
}

func TestOnlyAFileMayBeNotFound(t *testing.T) {
	s := newScene(t, "")
	s.hub.FailQuery(sandbox.QueryFault{Field: "Repository.ref", Type: "NOT_FOUND"})
	if _, err := s.Look(t.Context(), graphql.Ask{}); !graphql.HasType(err, "NOT_FOUND") {
		t.Errorf("a state branch that could not be resolved gave %v", err)
	}
}

func TestASweepReadsEveryPage(t *testing.T) {
	s := newScene(t, "")
	for range 50 {
		s.repo.OpenPull(sandbox.PullSpec{})
	}
	open := must(s.Sweep(t.Context(), 100))(t)
	equal(t, []int{len(open.Items), open.Items[0].Header.Number, s.points()}, []int{50, 50, 4})
}

func TestACommitSwapsTheHeadExactly(t *testing.T) {
	s := newScene(t, "")
	parent := s.repo.Commit("state", "Start", sandbox.Files{"old": "1"})
	change := graphql.Change{Headline: "Move", Body: "Why", Files: map[string][]byte{"a/new": []byte("\xff"), "empty": {}, "old": nil}}
	commit := must(s.Commit(t.Context(), "state", parent, change))(t)
	equal(t, s.repo.Log("state")[0], sandbox.Commit{SHA: commit.SHA, Message: "Move\n\nWhy", Author: sandbox.ActionsLogin, Signed: true})
	equal(t, s.repo.Files("state"), sandbox.Files{"a/new": "\xff", "empty": ""})
	if _, err := s.Commit(t.Context(), "state", parent, change); !graphql.HasType(err, "STALE_DATA") || s.Failure() != nil {
		t.Errorf("a second commit on the same parent gave %v, and left GraphQL with %v", err, s.Failure())
	}
}

func TestEnqueue(t *testing.T) {
	s := newScene(t, "")
	pull := s.repo.OpenPull(sandbox.PullSpec{Files: sandbox.Files{"a": "a"}})
	judged := pull.Head()
	equal(t, s.Enqueue(t.Context(), pull.Number, judged), graphql.ErrNoQueue)

	s.repo.UseMergeQueue("main")
	pull.Push("More", nil)
	if err := s.Enqueue(t.Context(), pull.Number, judged); !graphql.HasType(err, "UNPROCESSABLE") {
		t.Errorf("a head that has moved gave %v", err)
	}
	s.hub.Inject(sandbox.Fault{Operation: "Enqueue", Status: http.StatusBadGateway, Applied: true})
	for attempt := range 2 {
		if err := s.Enqueue(t.Context(), pull.Number, pull.Head()); err != nil || !slices.Equal(s.repo.Queue("main"), []*sandbox.Pull{pull}) {
			t.Error(fmt.Sprint("attempt ", attempt), err, s.repo.Queue("main"))
		}
	}
}
