package supervisor

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/notify"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

const (
	needsYou = "wiggum:needs-you"
	telling  = lanes + "notify: {mention: [dana, acme/ops]}\n"
)

// inbox is the owner's address.
type inbox struct {
	mu       sync.Mutex
	accepted []notify.Body
	tries    int
	down     atomic.Bool
}

func (w *world) listen() *inbox {
	w.inbox = &inbox{}
	server := httptest.NewServer(w.inbox)
	w.Cleanup(server.Close)
	w.options.Secrets.NotifyURL = server.URL + "/s3cret"
	return w.inbox
}

func (in *inbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	in.mu.Lock()
	defer in.mu.Unlock()
	var body notify.Body
	if in.tries++; json.NewDecoder(r.Body).Decode(&body) != nil || in.down.Load() {
		http.Error(w, r.URL.Path, http.StatusBadGateway)
		return
	}
	in.accepted = append(in.accepted, body)
}

func (in *inbox) posts() []notify.Body {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.accepted)
}

func (in *inbox) events() string {
	var events []string
	for _, post := range in.posts() {
		events = append(events, post.Event)
	}
	return strings.Join(events, " ")
}

// needy opens a pull request that changes the policy.
func (w *world) needy() *sandbox.Pull {
	policy := w.repo.Files(sandbox.DefaultBranch)["amygdala.yml"] + "seam: rounding\n"
	pull := w.open(sandbox.PullSpec{Title: "Tell <!channel> of *seams*", Files: sandbox.Files{"amygdala.yml": policy}})
	pull.Run(sandbox.Pass("test"))
	return pull
}

func (w *world) setPolicy(policy string) {
	w.repo.Commit(sandbox.DefaultBranch, "Change the policy", sandbox.Files{"amygdala.yml": policy})
}

func saying(issue *sandbox.Issue, words string) []*sandbox.Comment {
	return lists.Keep(issue.Comments(), func(c *sandbox.Comment) bool { return strings.Contains(c.Body(), words) })
}

func (w *world) expectTold(pull *sandbox.Pull, labelled bool, times int) {
	w.Helper()
	mentions, posts := len(saying(pull.Issue, "\n@dana @acme/ops\n")), strings.Count(w.inbox.events(), "needs-you")
	if has := slices.Contains(pull.Spec().Labels, needsYou); has != labelled || mentions != times || posts != times {
		w.Fatalf("labelled %v, %d mentions and %d posts; want %v and %d", has, mentions, posts, labelled, times)
	}
}

func (w *world) expectNoSecret(secret string, said ...string) {
	w.Helper()
	for _, text := range slices.AppendSeq(said, maps.Values(w.repo.Files(ledger.BranchName))) {
		if strings.Contains(text, secret) {
			w.Errorf("a secret stands in %s", text)
		}
	}
}

func TestEachNewNeedIsToldOnce(t *testing.T) {
	for _, app := range []bool{false, true} {
		w := newWorld(t, telling)
		if w.listen(); app {
			w.asApp()
		}
		pull := w.needy()
		w.judge(pull)
		w.send(pull.LabelEvent())
		w.sweep()
		w.expectTold(pull, true, 1)
		if post := w.inbox.posts()[0]; post.Repo != "acme/shop" || !strings.HasSuffix(post.URL, "/acme/shop/pull/1") ||
			!strings.Contains(post.Text, "`Tell &lt;!channel&gt; of *seams*`") || !strings.Contains(post.Text, "amygdala.yml") {
			t.Errorf("%+v", post)
		}

		pull.Push("Go on", sandbox.Files{"notes/plan.md": rider}) // The author goes first.
		w.judge(pull)
		w.expectTold(pull, false, 1)
		pull.Push("Drop the plan", sandbox.Files{"notes/plan.md": sandbox.Deleted})
		w.judge(pull)
		w.expectTold(pull, true, 1)

		w.say(pull.Issue, "/wiggum suspend claude it loops")
		w.expectTold(pull, true, 2)
		pull.Push("Raise the rate", sandbox.Files{"rate0.py": "RATE = 7\n"})
		w.judge(pull)
		w.expectTold(pull, true, 2)

		pull.Close(sandbox.Maintainer)
		w.send(pull.Event("closed"))
		w.expectTold(pull, false, 2)
	}
}

func TestCIThatAwaitsApprovalNeedsAPerson(t *testing.T) {
	w := newWorld(t, telling)
	w.listen()
	pull := w.open(sandbox.PullSpec{})
	run := pull.RunWorkflow(sandbox.RunSpec{Conclusion: "action_required"})
	w.sweep()
	w.sweep()
	w.expectTold(pull, true, 1)
	run.Rerun(sandbox.Pass("test"))
	w.send(run.Event("completed"))
	w.expectTold(pull, false, 1)
}

func TestNobodyIsCalledWhileObserving(t *testing.T) {
	w := newWorld(t, telling+"mode: observe\n")
	w.listen()
	pull := w.needy()
	w.judge(pull)
	w.expectTold(pull, false, 0)
}

func TestTheLabelFollowsThePolicy(t *testing.T) {
	w := newWorld(t, lanes)
	// One that changed the policy would come to conflict with it.
	pull := w.open(sandbox.PullSpec{Files: sandbox.Files{".github/workflows/judge.yml": "on: push\njobs:\n  judge:\n    steps: [{uses: acme/wiggum@v1}]\n"}})
	pull.Run(sandbox.Pass("test"))
	pull.SetLabels("tax")
	w.judge(pull)
	for _, step := range [][2]string{{"ask/me?", "tax ask/me?"}, {"", "tax"}} {
		w.setPolicy(fmt.Sprintf("%snotify: {label: %q}\n", lanes, step[0]))
		if w.sweep(); strings.Join(pull.Spec().Labels, " ") != step[1] {
			t.Errorf("with %q the labels are %q", step[0], pull.Spec().Labels)
		}
	}
}

func TestASuspensionListsItsFailuresAndWhatLiftsIt(t *testing.T) {
	w := newWorld(t, telling)
	in := w.listen()
	for range 3 {
		pull := w.held()
		w.judge(pull)
		pull.Close(agent)
		w.send(pull.Event("closed"))
	}
	tracking := w.repo.Issues()[0]
	w.say(tracking, "/wiggum suspend codex it loops")
	w.say(tracking, "/wiggum resume codex")
	if w.sweep(); in.events() != "suspended suspended paused" || len(saying(tracking, "@dana")) != 3 {
		t.Fatalf("posted %q, and said %q", in.events(), ownComments(tracking))
	}
	post, comment := in.posts()[0], ownComments(tracking)[0]
	for _, words := range []string{"1 failed: `closed", "2 failed", "3 failed", "2 consecutive successes", "/wiggum resume claude"} {
		if !strings.Contains(post.Text, words) || !strings.Contains(comment, words) {
			t.Errorf("%q is not in both\n%s\n%s", words, post.Text, comment)
		}
	}
	if !strings.Contains(post.Text, "/acme/shop/pull/2 ") || !strings.Contains(comment, "- #2 ") || !strings.HasSuffix(post.URL, "/issues/4") {
		t.Errorf("a link is missing:\n%+v\n%s", post, comment)
	}
}

func TestAFailedNoticeChangesNoVerdictAndIsSentLater(t *testing.T) {
	w := newWorld(t, telling)
	in, pull := w.listen(), w.needy()
	in.down.Store(true)
	report := w.send(pull.Event("opened"))
	if w.expect(pull, "failure"); report.Judged[0].Result.Next != rules.Human || len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], "502") {
		t.Fatalf("%+v", report)
	}
	w.expectNoSecret("s3cret", report.Warnings...)
	for range 7 {
		w.sweep()
	}
	if in.down.Store(false); in.tries != 5 {
		t.Errorf("%d tries within a minute", in.tries)
	}
	w.hub.Advance(time.Hour)
	w.sweep()
	w.hub.Advance(time.Hour)
	w.sweep()
	w.expectTold(pull, true, 1)
}

func TestANoticeOfANeedThatIsMetIsDropped(t *testing.T) {
	w := newWorld(t, lanes)
	in, pull := w.listen(), w.needy()
	in.down.Store(true)
	w.judge(pull)
	in.down.Store(false)
	if w.say(pull.Issue, "/wiggum waive policy it is wanted"); in.events() != "" {
		t.Errorf("posted %q", in.events())
	}
}

func TestARunWithNoAddressLeavesItsNoticeToOneWithIt(t *testing.T) {
	w := newWorld(t, lanes)
	in := w.listen()
	w.sweep()
	laptop := w.supervisor()
	laptop.options.Secrets = Secrets{}
	_, err := laptop.Amend(t.Context(), func(book *ledger.Book, policy health.Policy) ([]health.Transition, error) {
		return book.Override(t.Context(), policy, health.Override{To: health.SystemPaused}, w.hub.Now())
	})
	w.must(err)
	if w.sweep(); in.events() != "paused" {
		t.Errorf("posted %q", in.events())
	}
}

func TestRacingRunsPostANoticeOnce(t *testing.T) {
	w := newWorld(t, telling)
	w.listen()
	pull := w.needy()
	// The second run does all of its work between the first's commit and its notice.
	var raced atomic.Bool
	w.hub.Before(func(r sandbox.Request) {
		if strings.HasSuffix(r.Path, "/labels") && raced.CompareAndSwap(false, true) {
			if _, err := w.supervisor().Handle(t.Context(), event.Pull(pull.Number)); err != nil {
				t.Error(err)
			}
		}
	})
	if w.judge(pull); !raced.Load() {
		t.Fatal("no race")
	}
	w.expectTold(pull, true, 1)
}

func TestANoticeOutlivesTheRunThatClaimedIt(t *testing.T) {
	w := newWorld(t, telling)
	w.listen()
	pull := w.needy()
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	w.hub.Before(func(r sandbox.Request) {
		if strings.HasSuffix(r.Path, "/labels") {
			kill()
		}
	})
	if _, err := w.supervisor().Handle(ctx, event.Pull(pull.Number)); err == nil || w.inbox.events() != "" {
		t.Fatalf("the run lived: %v", err)
	}
	w.hub.Advance(11 * time.Minute)
	w.sweep()
	w.expectTold(pull, true, 1)
}

func TestAPauseIsOneNeedHoweverManyItHolds(t *testing.T) {
	w := newWorld(t, telling)
	in := w.listen()
	first, second := w.clean(""), w.clean("")
	w.sweep()
	w.say(first.Issue, "/wiggum pause a release is going out")
	w.expectTold(first, true, 0)
	w.expectTold(second, true, 0)
	w.say(first.Issue, "/wiggum unpause")
	if w.expectTold(second, false, 0); in.events() != "paused" {
		t.Errorf("posted %q", in.events())
	}
}

func TestAFolderPostsItsNoticesToo(t *testing.T) {
	w := newWorld(t, lanes)
	in, dir := w.listen(), t.TempDir()
	policy := health.Policy{PauseThreshold: 0.5, Components: []health.Component{{Name: "ocr", Notify: true}, {Name: "chat"}}}
	amend := func(change state.Amendment) []string {
		warnings, err := AmendFolder(t.Context(), ledger.Folder(dir), policy, change, w.options.Secrets.NotifyURL)
		w.must(err)
		return warnings
	}
	in.down.Store(true)
	warnings := amend(func(book *ledger.Book, policy health.Policy) ([]health.Transition, error) {
		return book.Override(t.Context(), policy, health.Override{Component: "ocr", To: health.Suspended, Reason: "it guesses", By: "dana"}, time.Now())
	})
	if len(warnings) != 1 || !strings.Contains(warnings[0], "502") || strings.Contains(warnings[0], "s3cret") {
		t.Fatalf("warned %q", warnings)
	}
	in.down.Store(false)
	for range 2 {
		amend(func(*ledger.Book, health.Policy) ([]health.Transition, error) { return nil, nil })
	}
	if in.events() != "suspended" || !strings.HasPrefix(in.posts()[0].Text, "`ocr` went from ACTIVE to SUSPENDED") {
		t.Errorf("posted %+v", in.posts())
	}
}
