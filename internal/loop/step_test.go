//go:build unix

package loop

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/process"
	"github.com/wiggum/wiggum/internal/supervisor/local"
	"github.com/wiggum/wiggum/rules"
)

func TestWhatTheCommandsShow(t *testing.T) {
	const lint = `echo '<checkstyle><file name="answer"><error line="1" severity="warning" message="vague"/></file></checkstyle>'; exit 1`
	const reports = "out/*.xml"
	p := newProject(t, files{"out/.keep": "", "amygdala.yml": "rules: {checks: {level: off}}\n"})
	p.write(files{"answer": "41\n"})
	for name, c := range map[string]struct {
		test, lint string
		next       rules.Next
		says       []string
	}{
		"a status alone":              {"true", "", rules.Merge, []string{"tests pass"}},
		"error lines":                 {"echo chatter; " + answerTest, "", rules.Author, []string{"exited 1: `error: wanted 42, got 41`", "tests fail"}},
		"last words":                  {"echo it is off >&2; exit 3", "", rules.Author, []string{"exited 3: `it is off`"}},
		"output that is a report":     {junit(1) + "; exit 1", "", rules.Author, []string{"`t0`", "tests 9/10", "!exited"}},
		"a failure behind a zero":     {junit(1), "", rules.Author, []string{"`t0`"}},
		"a failure beside a report":   {junit(0) + "; echo coverage failed >&2; exit 1", "", rules.Author, []string{"coverage failed", "tests fail"}},
		"a report printed and saved":  {junit(0) + " | tee out/a.xml", "", rules.Merge, []string{"tests 10/10", "files [answer]"}},
		"a report cut short":          {"echo '<testsuite><testcase>' > out/a.xml", "", rules.Human, []string{"a.xml"}},
		"a run and report that broke": {"echo '<testsuite><testcase>' > out/a.xml; exit 2", "", rules.Author, []string{"exited 2"}},
		"a report of no test":         {"echo '<testsuite/>'", "", rules.Human, []string{"no test"}},
		"a linter with a report":      {"true", lint, rules.Merge, []string{"lint warnings 1"}},
		"a linter with none":          {"true", "exit 1", rules.Author, []string{"The lint command", "tests pass"}},
		"a long report":               {junit(0) + "; yes '' | head -c 3000000", "", rules.Merge, []string{"tests 10/10"}},
	} {
		result, err := p.stepper(Options{Loop: health.Loop{Test: c.test, Lint: c.lint, Reports: []string{reports}}}).Step(t.Context(), true)
		if err != nil || result.Next != c.next {
			t.Errorf("%s: next is %q, want %q: %v, %s", name, result.Next, c.next, err, result.Reason)
			continue
		}
		expect(t, fmt.Sprintln(name, result.Findings, result.Standing(), result.DiagnosticsSummary, "files", result.FilesChecked), c.says...)
		p.must(os.RemoveAll(filepath.Join(p.dir, "out/a.xml")))
	}
}

func TestAnEarlierRoundsReportSaysNothing(t *testing.T) {
	p := newProject(t, files{".gitignore": "out/\n", "out/.keep": ""})
	p.write(files{"answer": "1\n"})
	if result := p.step(health.Loop{Test: junit(1) + " > out/a.xml", Reports: []string{"out"}}); result.Verdict != health.Pause {
		t.Fatalf("a fresh report gives %s", result.Verdict)
	}
	if result := p.step(health.Loop{Test: "true", Reports: []string{"out"}}); result.Metrics.TestPassRate != nil || !result.Loop.Done {
		t.Errorf("a stale one gives %+v", result.Result)
	}
}

// short lowers the thresholds, so that a few steps reach them.
const short = "verdicts: {stagnation_count: 3, iterations_without_commit: 5, mode_switches: 2}\n"

func TestTheMatrixOverManySteps(t *testing.T) {
	always := func(test string) func(*project, int) string { return func(*project, int) string { return test } }
	for name, c := range map[string]struct {
		plan  string
		round func(p *project, n int) (test string)
		want  string
	}{
		"the same error, counted afresh":     {"", always(answerTest), "PAUSE PAUSE RESET SWITCH_MODE PAUSE RESET SWITCH_MODE ABORT"},
		"a silent failure":                   {"", always("false"), "PAUSE PAUSE RESET"},
		"an idle agent with a task":          {"- [ ] One\n", always("true"), "PROCEED PROCEED PROCEED SWITCH_MODE PROCEED PROCEED SWITCH_MODE ABORT"},
		"an idle agent with nothing to do":   {"", always("true"), "PROCEED PROCEED PROCEED PROCEED PROCEED SWITCH_MODE PROCEED"},
		"a collapse, after one red round":    {"", func(_ *project, n int) string { return junit(8 + n) }, "PAUSE ABORT"},
		"a suite in which all fail":          {"", always(junit(10)), "PAUSE ABORT"},
		"a build that stays broken":          {"", always(`echo '{"Action":"fail","Package":"shop"}'; false`), "PAUSE PAUSE RESET"},
		"a module that is yet to be written": {"", always(`echo '<testsuite><testcase name="tests.test_tax"><error message="collection failure"/></testcase></testsuite>'`), "PAUSE PAUSE"},
		"a script that does not load":        {"", always(`printf 'TAP version 13\nnot ok 1 - test/tax.test.js\n1..1\n'`), "PAUSE PAUSE"},
		"a run that stops at its first failure": {"", func(_ *project, n int) string {
			return []string{junit(1), `echo '<testsuite><testcase name="t1"><failure/></testcase></testsuite>'`, junit(8)}[n]
		}, "PAUSE PAUSE ABORT"},
		"failures that shrink":    {"", func(_ *project, n int) string { return junit(4 - n) }, "PAUSE PAUSE PAUSE PAUSE PROCEED"},
		"errors that only change": {"", func(_ *project, n int) string { return fmt.Sprint("echo error in part ", n, "; false") }, "PAUSE PAUSE PAUSE SWITCH_MODE"},
		"boxes ticked and committed": {"", func(p *project, n int) string {
			p.write(files{planFile: strings.Repeat("- [x] One\n", n) + "- [ ] More\n"})
			p.commit()
			return "true"
		}, strings.Repeat("PROCEED ", 7)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"amygdala.yml": short, planFile: c.plan})
			p.git("switch", "--quiet", "--create", "work")
			p.write(files{"answer": "1\n"})
			var got []string
			mode := Build
			for n := range strings.Fields(c.want) {
				result := p.step(health.Loop{Test: c.round(p, n)})
				got = append(got, string(result.Verdict))
				if (result.Loop.Mode != mode) != (result.Verdict == health.SwitchMode) || result.Loop.Iteration != n+1 {
					t.Errorf("after %q the loop stands at %+v", got, result.Loop)
				}
				mode = result.Loop.Mode
			}
			if !slices.Equal(got, strings.Fields(c.want)) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestANewTestThatFailedInAnEarlierRoundWasSeenFailing(t *testing.T) {
	p := newProject(t, nil)
	p.write(files{"tests/test_tax.py": "def test_tax():\n    assert tax(1) == 2\n"})
	report := func(result string) health.Loop {
		return health.Loop{Test: `echo '<testsuite><testcase name="test_tax">` + result + `</testcase></testsuite>'`}
	}
	if got := p.step(report("")).Rules["positive-control"]; got != health.Noted {
		t.Errorf("a test that never failed: %s", got)
	}
	p.step(report("<failure/>"))
	for range recentRounds + 1 {
		if got := p.step(report("")).Rules["positive-control"]; got != health.Passed {
			t.Errorf("a test that did: %s", got)
		}
	}
}

func TestAnEmptyDiffIsNeverDone(t *testing.T) {
	p := newProject(t, nil)
	if result := p.step(health.Loop{Test: "true"}); result.Loop.Done {
		t.Errorf("got %+v", result)
	}
	expect(t, fmt.Sprint(p.notes), "main is the base itself")
}

func TestEachBranchHasItsOwnHistory(t *testing.T) {
	p := newProject(t, nil)
	for i, want := range []int{1, 1, 2} {
		p.git("switch", "--quiet", "--force-create", []string{"a/b", "A-B"}[i%2])
		if got := p.step(health.Loop{Test: "true"}).Loop.Iteration; got != want {
			t.Errorf("step %d is iteration %d, want %d", i, got, want)
		}
	}
	p.must(os.WriteFile(historyPath(p.clone.Repo.OwnDir(), "a/b"), []byte("{"), 0o600))
	stepper := p.stepper(Options{Loop: health.Loop{Test: "true"}})
	_, err := stepper.Step(t.Context(), false)
	expect(t, fmt.Sprint(err), "--reset")
	_, err = stepper.Step(t.Context(), true)
	p.must(err)
}

func TestStepsAtOnceTakeTurns(t *testing.T) {
	p := newProject(t, nil)
	rounds := make([]int, 3)
	var steps sync.WaitGroup
	for i := range rounds {
		stepper := p.stepper(Options{Loop: health.Loop{Test: "mkdir .git/busy && sleep 0.05 && rmdir .git/busy"}})
		stepper.options.Note = func(string) {}
		steps.Go(func() {
			result, err := stepper.Step(t.Context(), false)
			if rounds[i] = result.Loop.Iteration; err != nil || !result.testsPassed {
				t.Errorf("got %v, %s", err, result.Reason)
			}
		})
	}
	steps.Wait()
	if slices.Sort(rounds); !slices.Equal(rounds, []int{1, 2, 3}) {
		t.Errorf("got the iterations %v", rounds)
	}
}

func TestACommandThatHangs(t *testing.T) {
	p := newProject(t, nil)
	p.write(files{"answer": "1\n"})
	hangs := health.Loop{Test: "sleep 600"}
	ctx, interrupt := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer interrupt()
	if _, err := p.stepper(Options{Loop: hangs}).Step(ctx, false); !errors.Is(err, ErrInterrupted) {
		t.Errorf("an interrupted step gives %v", err)
	}
	result, err := p.stepper(Options{Loop: hangs, Timeout: 10 * time.Millisecond}).Step(t.Context(), false)
	p.must(err)
	expect(t, fmt.Sprintln(result.Verdict, result.Reason, result.Standing()), "PAUSE", "timed out after 10ms", "Round 1,")
}

func TestOutputIsBoundedAndALostReportIsNotAPass(t *testing.T) {
	for name, prepare := range map[string]func(*output){
		"past the limit":   func(o *output) { o.size = maxOutput },
		"with no room for": func(*output) { t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent")) },
	} {
		e := &execution{command: command{kind: testKind}}
		prepare(&e.stdout)
		line := []byte(`{"Action":"output","Package":"p","Output":"` + strings.Repeat("x", 1000) + `"}` + "\n")
		for range 4 {
			_, err := e.stdout.Write(bytes.Repeat(line, 1100))
			if err != nil || len(e.stdout.end) > 2*keptInMemory || e.stdout.spool != nil {
				t.Fatalf("%s: it holds %d bytes: %v", name, len(e.stdout.end), err)
			}
		}
		if !bytes.HasPrefix(e.stdout.lastLines(), line) {
			t.Errorf("%s: what is kept does not start at a line", name)
		}
		// The one is for a person to look at, and the other is no verdict on the work at all.
		found, err := diagnose(rules.Facts{}, []*execution{e})
		if tooLong := name == "past the limit"; tooLong != (found.evidence.Sight == rules.Unknowable) || tooLong == errors.Is(err, os.ErrNotExist) {
			t.Errorf("%s: got %+v, %v", name, found.evidence, err)
		}
	}
}

// BenchmarkStepBesideCheck reports what a step costs, less its commands, as a multiple of a check of the same work.
// Each opens the clone anew, as the program does.
func BenchmarkStepBesideCheck(b *testing.B) {
	source := func(n int, value string) files {
		all := files{}
		for i := range n {
			all[fmt.Sprintf("part%d/file%d.go", i%20, i)] = fmt.Sprintf("package part\n\nconst V%d = %s\n", i, value) + strings.Repeat("// A line.\n", 100)
		}
		return all
	}
	p := newProject(b, source(1000, "1"))
	p.git("switch", "--quiet", "--create", "work")
	p.write(source(5, "2"))
	p.commit()
	p.write(files{planFile: "- [ ] One\n"})
	p.write(source(2, "3"))
	time.Sleep(time.Second) // Git rereads files that are as new as the index.
	p.git("status", "--short")
	timed := func(work func(local.Clone) error) time.Duration {
		began := time.Now()
		repo, err := gitrepo.Open(b.Context(), p.dir)
		p.must(err)
		p.must(errors.Join(work(local.Clone{Repo: repo}), repo.Close()))
		return time.Since(began)
	}
	var checks, steps time.Duration
	for b.Loop() {
		checks += timed(func(clone local.Clone) error {
			_, _, err := clone.Check(b.Context(), local.Branch{Head: "HEAD"}, time.Now())
			return err
		})
		steps += timed(func(clone local.Clone) error {
			p.clone = clone
			_, err := p.stepper(Options{Loop: health.Loop{Test: ":"}}).Step(b.Context(), false)
			return err
		})
		began := time.Now()
		p.must(process.Shell(":").Run())
		steps -= time.Since(began)
	}
	b.ReportMetric(checks.Seconds()*1000/float64(b.N), "ms/check")
	b.ReportMetric(float64(steps)/float64(checks), "checks/step")
}
