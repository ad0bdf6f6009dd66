package supervisor

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

const (
	agent = "claude[bot]"
	lanes = "required_checks: [test]\ncomponents:\n  claude: {match: {authors: ['claude[bot]']}}\n  codex: {match: {branches: ['codex/**']}}\n"
	gated = lanes + "gate: {checks: [smoke]}\n"
)

var rider = strings.Repeat("One more thought.\n", 60)

// world is a repository in the sandbox with a stopped clock. Each event is handled as by a new
// run of the Action, with nothing cached.
type world struct {
	testing.TB
	hub       *sandbox.GitHub
	repo      *sandbox.Repo
	pulls     []*sandbox.Pull
	options   Options
	token     string
	transport http.RoundTripper
	inbox     *inbox // nil until it listens
}

// newWorld starts at the present, since the client tells a spent limit by the real clock.
func newWorld(t testing.TB, policy string) *world {
	return newWorldAt(t, policy, time.Now().Truncate(time.Second))
}

func newWorldAt(t testing.TB, policy string, start time.Time) *world {
	hub, err := sandbox.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		hub.Close()
		if err := hub.Check(); err != nil {
			t.Error(err)
		}
	})
	hub.SetTime(start)
	repo := hub.NewRepo("acme/shop", sandbox.Files{"amygdala.yml": policy, "cart.py": "total = 0\n"})
	repo.KeepIssuesOpen()
	return &world{TB: t, hub: hub, repo: repo, options: Options{Now: hub.Now}, token: repo.ActionsToken()}
}

// asApp has an App handle the events from now on.
func (w *world) asApp() {
	app := w.hub.NewApp("wiggum")
	w.token, w.options.AppID, w.options.Login = app.Install(w.repo).Token(), app.ID, app.Login
}

func (w *world) supervisor() *Supervisor {
	client, err := github.New(github.Config{BaseURL: w.hub.URL, Token: w.token, Transport: w.transport, Unpaced: true, Backoff: time.Microsecond})
	w.must(err)
	repo, err := client.Repo(w.repo.Name)
	w.must(err)
	return New(repo, w.options)
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) try(heard sandbox.Event) (Report, error) {
	read, err := event.Read(heard.Name, heard.Payload, w.options.AppID)
	w.must(err)
	w.hub.Advance(time.Second)
	defer w.hub.Advance(time.Second)
	return w.supervisor().Handle(w.Context(), read.Targets...)
}

func (w *world) send(event sandbox.Event) Report {
	w.Helper()
	report, err := w.try(event)
	w.must(err)
	return report
}

func (w *world) sweep() { w.Helper(); w.send(w.repo.ScheduleEvent()) }

func (w *world) judge(pull *sandbox.Pull) health.Result {
	w.Helper()
	return w.send(pull.Event("synchronize")).Judged[0].Result
}

func (w *world) say(issue *sandbox.Issue, text string) *sandbox.Comment {
	w.Helper()
	comment := issue.Comment(sandbox.Maintainer, text)
	w.send(comment.Event("created"))
	return comment
}

// open opens an agent's pull request that adds a small file of its own, beside those of the spec.
func (w *world) open(spec sandbox.PullSpec) *sandbox.Pull {
	files := sandbox.Files{fmt.Sprintf("rate%d.py", len(w.pulls)): fmt.Sprintf("RATE = %d\n", len(w.pulls))}
	for path, text := range spec.Files {
		files[path] = text
	}
	spec.Files, spec.Title, spec.Author = files, cmp.Or(spec.Title, "Add a rate"), cmp.Or(spec.Author, agent)
	w.pulls = append(w.pulls, w.repo.OpenPull(spec))
	w.hub.Advance(time.Second)
	return w.pulls[len(w.pulls)-1]
}

// clean and held open a pull request whose CI has passed.
func (w *world) clean(body string) *sandbox.Pull {
	pull := w.open(sandbox.PullSpec{Body: body})
	pull.Run(sandbox.Pass("test"))
	return pull
}

func (w *world) held() *sandbox.Pull {
	pull := w.open(sandbox.PullSpec{Files: sandbox.Files{"notes/plan.md": rider}})
	pull.Run(sandbox.Pass("test"))
	return pull
}

// smoke moves the default branch, and runs the gate's check there.
func (w *world) smoke(job sandbox.Job) *sandbox.Run {
	w.hub.Advance(time.Second)
	w.repo.Commit(sandbox.DefaultBranch, "Bump", sandbox.Files{"VERSION": w.repo.Head(sandbox.DefaultBranch)})
	return w.repo.RunWorkflow(sandbox.DefaultBranch, sandbox.RunSpec{Workflow: "Smoke", Jobs: []sandbox.Job{job}})
}

func (w *world) signalOn(sha string) string {
	if w.options.AppID == 0 {
		return w.repo.Status(sha, state.CheckName).State
	}
	if check := w.repo.Check(sha, state.CheckName); check.Name != "" {
		return cmp.Or(check.Conclusion, state.Pending)
	}
	return ""
}

func (w *world) expect(pull *sandbox.Pull, state string) {
	w.Helper()
	if got := w.signalOn(pull.Head()); got != state {
		w.Fatalf("#%d is %q, want %q\n%s", pull.Number, got, state, w.summary())
	}
}

func (w *world) outcomes() []string {
	book, err := ledger.Branch(w.supervisor().repo).View(w.Context())
	w.must(err)
	outcomes, err := book.Outcomes(w.Context())
	w.must(err)
	var lines []string
	for _, outcome := range outcomes {
		lines = append(lines, strings.TrimSpace(outcome.ID+" "+string(outcome.Grade)))
	}
	return lines
}

func (w *world) logged(want ...string) {
	w.Helper()
	if got := w.outcomes(); !slices.Equal(got, want) {
		w.Fatalf("logged %q, want %q", got, want)
	}
}

func ownComments(issue *sandbox.Issue) []string {
	var bodies []string
	for _, comment := range issue.Comments() {
		if state.HasOwnMarker(comment.Body()) {
			bodies = append(bodies, comment.Body())
		}
	}
	return bodies
}

// summary is all that people can see of wiggum's work, for comparing two worlds.
func (w *world) summary() string {
	var out strings.Builder
	talk := func(issue *sandbox.Issue) {
		reactions := 0
		for _, comment := range issue.Comments() {
			reactions += len(comment.Reactions())
		}
		fmt.Fprintf(&out, " open=%v comments=%d reactions=%d\n", issue.IsOpen(), len(ownComments(issue)), reactions)
	}
	for _, pull := range w.pulls {
		if fmt.Fprintf(&out, "pull %d merged=%v", pull.Number, pull.MergeCommit() != ""); pull.IsOpen() {
			fmt.Fprintf(&out, " check=%s", w.signalOn(pull.Head()))
			talk(pull.Issue)
		} else {
			out.WriteString("\n")
		}
	}
	for _, pull := range w.reverts() {
		fmt.Fprintf(&out, "revert %q %q\n", pull.Spec().Title, pull.Spec().Labels)
	}
	if w.inbox != nil {
		for _, pull := range w.pulls {
			fmt.Fprintf(&out, "labels of %d: %q\n", pull.Number, pull.Spec().Labels)
		}
		fmt.Fprintf(&out, "posted=%q dispatched=%d\n", w.inbox.events(), len(w.repo.Dispatches()))
	}
	for _, issue := range w.repo.Issues() {
		fmt.Fprintf(&out, "issue %q", issue.Spec().Title)
		talk(issue)
	}
	state := w.repo.Files(ledger.BranchName)[ledger.StateFile]
	fmt.Fprintf(&out, "suspended=%v outcomes=%q\n", strings.Contains(state, "SUSPENDED"), slices.Sorted(slices.Values(w.outcomes())))
	return out.String()
}

// paid counts the requests since the last reset that GitHub charges for.
func (w *world) paid() int {
	return len(lists.Keep(w.hub.Requests(), func(r sandbox.Request) bool { return r.Status != http.StatusNotModified && !r.Storage }))
}

func junit(passed int, failed ...string) sandbox.Files {
	report := "<testsuite name=\"cart\">"
	for n := range passed {
		report += fmt.Sprintf(`<testcase name="test_%c"/>`, 'a'+n)
	}
	for _, name := range failed {
		report += fmt.Sprintf(`<testcase name=%q><failure/></testcase>`, name)
	}
	return sandbox.Files{"junit.xml": report + "</testsuite>"}
}
