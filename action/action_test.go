package action

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/offer"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/rules"
)

const requiresTest = "required_checks: [test]\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

// workflow is a repository on a sandbox, and the runner's side of a step.
type workflow struct {
	t    *testing.T
	hub  *sandbox.GitHub
	repo *sandbox.Repo
	cli  CLI
}

func newWorkflow(t *testing.T, policy string) *workflow {
	hub, err := sandbox.Start()
	must(t, err)
	t.Cleanup(func() {
		hub.Close()
		must(t, hub.Check())
	})
	return &workflow{t: t, hub: hub, repo: hub.NewRepo("acme/shop", sandbox.Files{"amygdala.yml": policy, "cart.py": "total = 1\n"})}
}

// propose opens a small pull request with some riders, whose tests have passed.
func (w *workflow) propose(fork bool, riders ...string) (*sandbox.Pull, *sandbox.Run) {
	files := sandbox.Files{"cart.py": "total = 2\n"}
	for _, rider := range riders {
		files[rider] = strings.Repeat("A line of something else.\n", 60)
	}
	pull := w.repo.OpenPull(sandbox.PullSpec{Title: "Round prices", Body: "To the cent.", Author: "claude[bot]", Files: files, Fork: fork})
	return pull, pull.Run(sandbox.Pass("test"))
}

// listingCLI lists a few commands, and leaves running them to the test's own.
func (w *workflow) listingCLI(ctx context.Context, args []string, stdout, stderr io.Writer) (int, error) {
	if args[0] != "action" {
		return w.cli(ctx, args, stdout, stderr)
	}
	repo := offer.Command{Flag: "--repo", Instead: []string{"--dir"}}
	pull := offer.Command{Flag: "--pr", Instead: []string{"--base"}}
	return 0, json.NewEncoder(stdout).Encode(map[string]offer.Command{
		"tick": repo, "record": repo, "brief": repo, "gate": repo, "check": pull, "merge": pull, "validate": {},
	})
}

type outcome struct {
	status       int
	log, summary string
	outputs      map[string]string
}

// run performs one step. Each of variables is NAME=value, and replaces the runner's own.
func (w *workflow) run(event sandbox.Event, variables ...string) outcome {
	t, dir := w.t, w.t.TempDir()
	for file, content := range map[string]string{"EVENT_PATH": string(event.Payload), "OUTPUT": "", "STEP_SUMMARY": ""} {
		write(t, filepath.Join(dir, file), content)
		t.Setenv("GITHUB_"+file, filepath.Join(dir, file))
	}
	for _, variable := range append([]string{
		"GITHUB_API_URL=" + w.hub.URL + "/api/v3", "GITHUB_SERVER_URL=" + w.hub.URL, "GITHUB_REPOSITORY=" + w.repo.Name,
		"GITHUB_EVENT_NAME=" + event.Name, "GITHUB_RUN_ID=77", "GITHUB_JOB=judge", "GITHUB_TOKEN=", "GH_TOKEN=",
		"GITHUB_WORKFLOW_REF=acme/shop/.github/workflows/wiggum.yml@refs/heads/main",
		"INPUT_TOKEN=" + w.repo.ActionsToken(), "INPUT_COMMAND=", "INPUT_ARGS=", "INPUT_FAIL=",
	}, variables...) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	var log strings.Builder
	got := outcome{status: Run(t.Context(), &log, w.listingCLI), outputs: map[string]string{}}
	got.log, got.summary = log.String(), read(t, filepath.Join(dir, "STEP_SUMMARY"))
	for rest := read(t, filepath.Join(dir, "OUTPUT")); rest != ""; {
		opening, value, _ := strings.Cut(rest, "\n")
		name, delimiter, _ := strings.Cut(opening, "<<")
		got.outputs[name], rest, _ = strings.Cut(value, "\n"+delimiter+"\n")
	}
	return got
}

func (o outcome) expect(t *testing.T, status int, outputs string) {
	t.Helper()
	got := strings.Join(strings.Fields(o.outputs["verdict"]+" "+o.outputs["next"]+" "+o.outputs["component"]+" "+o.outputs["status"]), " ")
	if o.status != status || got != outputs {
		t.Fatalf("exit status %d with outputs %q, want %d with %q; log:\n%s", o.status, got, status, outputs, o.log)
	}
}

func TestACleanPullRequestIsPublishedAndReported(t *testing.T) {
	w := newWorkflow(t, requiresTest)
	pull, _ := w.propose(false)
	got := w.run(pull.Event("opened"))
	got.expect(t, 0, "PROCEED merge claude ACTIVE")
	var result health.Result
	must(t, json.Unmarshal([]byte(got.outputs["json"]), &result))
	status := w.repo.Status(pull.Head(), "wiggum")
	if result.HeadSHA != pull.Head() || status.State != "success" || status.TargetURL != w.hub.URL+"/acme/shop/actions/runs/77" {
		t.Errorf("judged %s, and published %+v", result.HeadSHA, status)
	}
	if _, comment, _ := strings.Cut(pull.Comments()[0].Body(), "\n"); !strings.Contains(got.summary, comment) {
		t.Errorf("the summary lacks the comment:\n%s", got.summary)
	}
}

func TestWhenAHeldPullRequestFailsTheStep(t *testing.T) {
	for name, c := range map[string]struct {
		policy, fail string
		fork         bool
		status       int
		published    string
	}{
		"not by default":      {published: "failure"},
		"when asked":          {fail: "True", status: 1, published: "failure"},
		"from a fork":         {fork: true, status: 1},
		"not while observing": {policy: "mode: observe\n", fail: "true", published: "success"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkflow(t, requiresTest+c.policy)
			pull, _ := w.propose(c.fork, "almanac.txt")
			got := w.run(pull.Event("opened"), "INPUT_FAIL="+c.fail)
			got.expect(t, c.status, "PAUSE author claude ACTIVE")
			if state := w.repo.Status(pull.Head(), "wiggum").State; state != c.published || c.fork && len(w.hub.Writes()) > 0 {
				t.Errorf("published %q in %d writes, want %q", state, len(w.hub.Writes()), c.published)
			}
		})
	}
}

func TestAWaitNeverFailsTheStep(t *testing.T) {
	w := newWorkflow(t, "required_checks: [e2e]\n")
	pull, _ := w.propose(false)
	w.run(pull.Event("opened"), "INPUT_FAIL=true").expect(t, 0, "PAUSE wait claude ACTIVE")
}

func TestAForksVerdictIsPublishedWhenItsCIEnds(t *testing.T) {
	w := newWorkflow(t, requiresTest)
	_, run := w.propose(true)
	w.run(run.Event("completed")).expect(t, 0, "PROCEED merge claude ACTIVE")
}

func TestASweepPublishesButIsAboutNoOnePullRequest(t *testing.T) {
	for _, command := range []string{"", "sweep"} {
		w := newWorkflow(t, requiresTest)
		pull, _ := w.propose(false, "almanac.txt")
		event := w.repo.ScheduleEvent()
		if command != "" {
			event.Name = "release"
		}
		got := w.run(event, "INPUT_FAIL=true", "INPUT_COMMAND="+command)
		got.expect(t, 0, "")
		if w.repo.Status(pull.Head(), "wiggum").State != "failure" || !strings.Contains(got.summary, "almanac.txt") {
			t.Errorf("command %q did not judge it:\n%s", command, got.log)
		}
	}
}

func TestARefusedWriteSetsNoOutput(t *testing.T) {
	w := newWorkflow(t, requiresTest)
	pull, _ := w.propose(false)
	w.hub.Inject(sandbox.Fault{Method: http.MethodPost, Path: "/statuses/", Times: sandbox.Always, Status: http.StatusForbidden, Message: "Not today"})
	got := w.run(pull.Event("opened"))
	got.expect(t, 2, "")
	if !strings.Contains(got.log, "Not today") {
		t.Errorf("the log does not quote GitHub:\n%s", got.log)
	}
}

func TestAnnotationsAreEscapedAndCapped(t *testing.T) {
	w := newWorkflow(t, requiresTest)
	riders := []string{"a,line=9::100%0A ##[group]\n::add-mask::x.txt"}
	for _, letter := range "klmnopqrstuv" {
		riders = append(riders, "z"+string(letter)+"zq.txt")
	}
	pull, _ := w.propose(false, riders...)
	log := w.run(pull.Event("opened")).log
	commands := slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool { return !strings.HasPrefix(strings.TrimSpace(line), "::") })
	if len(commands) != maxAnnotations || strings.Contains(log, "##[") ||
		!strings.Contains(commands[0], `,file=a%2Cline=9%3A%3A100%250A ##\[group] %3A%3Aadd-mask%3A%3Ax.txt`) {
		t.Errorf("%d commands in:\n%s", len(commands), log)
	}
}

func TestTheSummaryKeepsToItsLimit(t *testing.T) {
	result := health.Result{Verdict: health.Proceed, Next: rules.Merge, FilesChecked: slices.Repeat([]string{strings.Repeat("a/", 100)}, 250)}
	got := summary(slices.Repeat([]supervisor.Judgement{{Number: 1, Result: result}}, 30), nil)
	if left := 30 - strings.Count(got, "## Pull request"); len(got) > maxSummary || !strings.Contains(got, fmt.Sprintf("\n%d more", left)) {
		t.Errorf("%d bytes, ending in %q", len(got), got[len(got)-100:])
	}
}

func TestTheStepStaysForChecksToSettle(t *testing.T) {
	w := newWorkflow(t, "rules: {checks: {settle_seconds: 2}}\n")
	_, run := w.propose(false)
	w.run(run.Event("completed")).expect(t, 0, "PROCEED merge claude ACTIVE")
}

func TestLinger(t *testing.T) {
	now := time.Now()
	until := func(d time.Duration) rules.Finding { return rules.Finding{Level: rules.Block, Until: now.Add(d)} }
	soon := []rules.Finding{until(20 * time.Second), {Level: rules.Note}}
	for name, c := range map[string]struct {
		findings           []rules.Finding
		startsCI, readOnly bool
		stays              bool
	}{
		"due soon":          {findings: soon, stays: true},
		"due much later":    {findings: []rules.Finding{until(time.Second), until(time.Hour)}},
		"a run is going on": {findings: []rules.Finding{until(time.Second), {Level: rules.Block}}},
		"CI is to come":     {findings: soon, startsCI: true},
		"it cannot publish": {findings: soon, readOnly: true},
	} {
		read := event.Event{Targets: []event.Target{event.Pull(1)}, ReadOnly: c.readOnly}
		report := supervisor.Report{Judged: []supervisor.Judgement{{Number: 1, Result: health.Result{Next: rules.Wait, Findings: c.findings}}}}
		if wait, stays := linger(trigger{Event: read, startsCI: c.startsCI}, report, now); stays != c.stays || stays && wait != 20*time.Second {
			t.Errorf("%s: stays %v, for %s", name, stays, wait)
		}
	}
}

func TestCommandsAreAimedAtThisRepository(t *testing.T) {
	for line, want := range map[string]string{
		"record claude failure --reason 'a $B'": "record|--json|--repo|acme/shop|claude|failure|--reason|a $B",
		"Tick --dir=state":                      "tick|--json|--dir=state",
		"gate --repo acme/api":                  "gate|--json|--repo|acme/api",
		"merge":                                 "merge|--json|--pr|acme/shop#1",
		"check --base main":                     "check|--json|--base|main",
	} {
		w := newWorkflow(t, requiresTest)
		pull, _ := w.propose(false)
		var got string
		w.cli = func(_ context.Context, args []string, _, _ io.Writer) (int, error) {
			got = os.Getenv("GITHUB_TOKEN") + " " + strings.Join(args, "|")
			return 4, nil
		}
		command, args, _ := strings.Cut(line, " ")
		w.run(pull.Event("opened"), "INPUT_COMMAND="+command, "INPUT_ARGS="+args, "INPUT_TOKEN=given").expect(t, 4, "")
		if got != "given "+want {
			t.Errorf("%s ran as %s", line, got)
		}
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	for want, variables := range map[string][]string{
		"set it to true or false":  {"INPUT_FAIL=maybe"},
		"use one of brief, check":  {"INPUT_COMMAND=prove"},
		"never closes it":          {"INPUT_COMMAND=record", "INPUT_ARGS=it's"},
		"name a command":           {"INPUT_ARGS=status"},
		"takes no arguments":       {"INPUT_COMMAND=sweep", "INPUT_ARGS=all"},
		"names no pull request":    {"INPUT_COMMAND=merge"},
		"there is no token":        {"INPUT_TOKEN="},
		"GITHUB_REPOSITORY is not": {"GITHUB_REPOSITORY="},
		"GITHUB_EVENT_PATH (gone)": {"GITHUB_EVENT_PATH=gone"},
		"writing to GITHUB_STEP":   {"GITHUB_STEP_SUMMARY=."},
	} {
		w := newWorkflow(t, requiresTest)
		got := w.run(w.repo.ScheduleEvent(), variables...)
		if got.status != 2 || !strings.Contains(got.log, "::error ") || !strings.Contains(got.log, want) {
			t.Errorf("%s: exit status %d, want 2 and %q in:\n%s", variables, got.status, want, got.log)
		}
	}
}
