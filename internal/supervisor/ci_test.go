package supervisor

import (
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

func cancelled(name string) sandbox.Job { return sandbox.Job{Name: name, Conclusion: "cancelled"} }

// cutOff is a cancelled run whose summary job, which always runs, failed for that reason.
func cutOff(summary, event string) sandbox.RunSpec {
	return sandbox.RunSpec{Event: event, Conclusion: "cancelled", Jobs: []sandbox.Job{cancelled("unit"), sandbox.Fail(summary)}}
}

func (w *world) says(result health.Result, next rules.Next, words ...string) {
	w.Helper()
	var said strings.Builder
	for _, finding := range result.Findings {
		said.WriteString(finding.Message + " " + finding.Fix + "\n")
	}
	for _, word := range words {
		if !strings.Contains(said.String(), word) {
			w.Errorf("%q is not in %q", word, said.String())
		}
	}
	if result.Next != next {
		w.Errorf("next is %s, want %s: %s", result.Next, next, said.String())
	}
}

func TestACancelledRunIsNoFailure(t *testing.T) {
	whole := []sandbox.Job{sandbox.Pass("unit"), sandbox.Pass("test")}
	for name, story := range map[string]func(*world, *sandbox.Pull){
		"before a fresh run": func(w *world, pull *sandbox.Pull) {
			pull.RunWorkflow(cutOff("test", "")).Upload("test-results", junit(0, "test_cut"))
			w.says(w.judge(pull), rules.Author, "cancelled")
			pull.Run(whole...)
		},
		"before another attempt": func(_ *world, pull *sandbox.Pull) { pull.RunWorkflow(cutOff("test", "")).Rerun(whole...) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, lanes)
			pull := w.open(sandbox.PullSpec{})
			story(w, pull)
			if result := w.judge(pull); result.Verdict != health.Proceed || result.Metrics.Iterations != 1 {
				t.Errorf("got %+v", result)
			}
		})
	}
}

func TestAMatrixThatFailsFastIsStillRerun(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.open(sandbox.PullSpec{})
	pull.Run(sandbox.Fail("test"), cancelled("unit")).Rerun(sandbox.Pass("test"), sandbox.Pass("unit"))
	w.blockedBy(w.judge(pull), "no-reruns")
}

func TestACancelledRunLeavesTheGateAsItWas(t *testing.T) {
	w := newWorld(t, gated)
	w.smoke(sandbox.Pass("smoke"))
	w.repo.Commit(sandbox.DefaultBranch, "Bump", sandbox.Files{"VERSION": "2"})
	run := w.repo.RunWorkflow(sandbox.DefaultBranch, cutOff("smoke", ""))
	pull := w.clean("")
	w.blockedBy(w.judge(pull))
	run.Rerun(sandbox.Running("smoke"))
	w.blockedBy(w.judge(pull))
	run.Finish(sandbox.Fail("smoke"))
	w.blockedBy(w.judge(pull), "gate")
}

func TestTheGateIsFoundUnderAThousandSuites(t *testing.T) {
	for _, remembered := range []bool{true, false} {
		w := newWorld(t, gated)
		w.smoke(sandbox.Pass("smoke"))
		pull := w.clean("")
		if remembered {
			w.judge(pull)
		}
		for range 1000 {
			w.repo.RunWorkflow(sandbox.DefaultBranch, sandbox.RunSpec{Workflow: "wiggum", Event: "schedule", Jobs: []sandbox.Job{sandbox.Pass("wiggum")}})
		}
		w.blockedBy(w.judge(pull))
	}
}

func TestGitHubsOwnJobsAreNotCIButForCodeQL(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.clean("")
	pull.RunWorkflow(sandbox.Dynamic(sandbox.CopilotReview, sandbox.Fail("Agent")))
	pull.RunWorkflow(sandbox.Dynamic(sandbox.CopilotAgent, sandbox.Running("copilot")))
	w.blockedBy(w.judge(pull))
	pull.RunWorkflow(sandbox.Dynamic(sandbox.CodeQL, sandbox.Fail("Analyze")))
	w.blockedBy(w.judge(pull), "checks")
}

func TestAJobWhoseLogIsLostStillGetsAVerdict(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.open(sandbox.PullSpec{})
	pull.Run(sandbox.Job{Name: "test", Conclusion: "failure", LogLost: true})
	w.judge(pull)
	w.expect(pull, state.Red)
}

func TestReportsAreFoundWhileTheRepositorysListLags(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.open(sandbox.PullSpec{})
	w.hub.Advance(time.Minute)
	pull.Run(sandbox.Pass("test")).Upload("pytest-results-3.12", junit(9, "test_yen")).Unlist()
	w.says(w.judge(pull), rules.Author, "test_yen")
}

func TestARetryCountsOnlyInsideItsArtifact(t *testing.T) {
	passes := `<testsuite name="cart"><testcase name="test_yen"/></testsuite>`
	w := newWorld(t, lanes)
	together, apart := w.open(sandbox.PullSpec{}), w.open(sandbox.PullSpec{})
	together.Run(sandbox.Pass("test")).Upload("tests", sandbox.Files{"1.xml": junit(9, "test_yen")["junit.xml"], "2.xml": passes})
	w.blockedBy(w.judge(together))
	run := apart.Run(sandbox.Pass("test"))
	run.Upload("tests-1", junit(9, "test_yen"))
	run.Upload("tests-2", sandbox.Files{"2.xml": passes})
	w.blockedBy(w.judge(apart), "checks")
}
