package action

import (
	"strings"
	"sync"
	"testing"

	"github.com/wiggum/wiggum/internal/sandbox"
)

// afterPending does something once wiggum has posted a pending status and looks again.
func (w *workflow) afterPending(pull *sandbox.Pull, do func()) {
	var once sync.Once
	w.hub.Before(func(r sandbox.Request) {
		if r.Path == sandbox.GraphQLPath && w.repo.Status(pull.Head(), "wiggum").State == "pending" {
			once.Do(do)
		}
	})
}

func TestTheStepStaysForOtherServicesChecks(t *testing.T) {
	w := newWorkflow(t, requiresTest)
	pull, run := w.propose(false)
	scan := pull.RunWorkflow(sandbox.Dynamic(sandbox.CodeQL, sandbox.Running("Analyze")))
	w.repo.AddStatus(pull.Head(), sandbox.Status{Context: "Vercel", State: "pending"})
	w.afterPending(pull, func() {
		scan.Finish(sandbox.Pass("Analyze"))
		w.repo.AddStatus(pull.Head(), sandbox.Status{Context: "Vercel", State: "success"})
	})
	w.run(run.Event("completed"), "INPUT_WAIT=100ms").expect(t, 0, "PROCEED merge claude ACTIVE")

	w.repo.AddStatus(pull.Head(), sandbox.Status{Context: "Vercel", State: "failure"})
	w.run(w.repo.StatusEvent(pull.Head())).expect(t, 0, "PAUSE author claude ACTIVE")
}

func TestTheStepLeavesWhenTheWaitIsUpOrAnEventWillCome(t *testing.T) {
	w := newWorkflow(t, requiresTest)
	pull, run := w.propose(false)
	w.repo.AddStatus(pull.Head(), sandbox.Status{Context: "Vercel", State: "pending"})
	begun := w.repo.StatusEvent(pull.Head())
	stays := func(event sandbox.Event, wait string) bool {
		got := w.run(event, "INPUT_WAIT="+wait)
		got.expect(t, 0, "PAUSE wait claude ACTIVE")
		return strings.Contains(got.log, "Waiting for")
	}
	if !stays(run.Event("completed"), "50ms") || stays(run.Event("completed"), "0") || stays(begun, "50ms") {
		t.Error("it should stay only with time to, and not for a status that has just begun")
	}
	pull.RunWorkflow(sandbox.RunSpec{Workflow: "Lint", Jobs: []sandbox.Job{sandbox.Running("lint")}})
	if stays(run.Event("completed"), "50ms") {
		t.Error("it stayed for a workflow")
	}
	if got := w.run(run.Event("completed"), "INPUT_WAIT=5"); got.status != 2 || !strings.Contains(got.log, "90s") {
		t.Errorf("a wait with no unit: %d\n%s", got.status, got.log)
	}
}

func TestTheStepStaysForTheGateThatItHasDispatched(t *testing.T) {
	w := newWorkflow(t, requiresTest+"gate: {checks: [test]}\nmerge: {auto: true}\n")
	w.repo.RunDispatches()
	w.repo.Run(sandbox.DefaultBranch, sandbox.Pass("test"))
	_, run := w.propose(false)
	second := w.repo.OpenPull(sandbox.PullSpec{Title: "Add tax", Author: "claude[bot]", Files: sandbox.Files{"tax.py": "RATE = 2\n"}})
	event := second.Run(sandbox.Pass("test")).Event("completed")
	w.run(run.Event("completed"))
	w.afterPending(second, func() { w.repo.Runs()[len(w.repo.Runs())-1].Finish(sandbox.Pass("test")) })
	if got := w.run(event, "INPUT_WAIT=100ms"); second.IsOpen() || !strings.Contains(got.log, "Waiting for the gate") {
		t.Error(got.log)
	}
}

func TestDependabotsEventIsPublishedIfItsTokenCanWrite(t *testing.T) {
	w := newWorkflow(t, requiresTest)
	pull := w.repo.OpenPull(sandbox.PullSpec{Title: "Bump it", Body: "Fixes #404", Author: "dependabot[bot]", Files: sandbox.Files{"VERSION": "2\n"}})
	pull.Run(sandbox.Pass("test"))
	if got := w.run(pull.Event("opened"), "INPUT_TOKEN="+w.repo.ReadOnlyToken()); got.status != 1 || !strings.Contains(got.log, "read-only") {
		t.Errorf("with a read-only token: %d\n%s", got.status, got.log)
	}
	if got := w.run(pull.Event("opened")); got.status != 0 || w.repo.Status(pull.Head(), "wiggum").State != "failure" {
		t.Errorf("with permissions: %d\n%s", got.status, got.log)
	}
}
