package workflow

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/script"
)

var choreAction = lazy.Pattern(`(?i)^actions/|setup|cache|upload|install|toolchain`)

// Task lists all that a job runs. Where it is known to run tests, so does its only piece of work.
// An action that may do anything is the command `uses ACTION`.
func (j Job) Task(id string, knownToTest bool) script.Task {
	task := script.Task{Name: id}
	uses := func(action string) {
		if action, _, _ = strings.Cut(action, "@"); action != "" && !choreAction().MatchString(action) {
			task.Calls = append(task.Calls, script.Call{Command: script.Command{Words: []string{"uses", action}}})
		}
	}
	uses(j.Uses)
	testSteps := j.TestSteps()
	for i, step := range j.Steps {
		uses(step.Uses)
		tests, isTestStep := step.TestCommands()
		for _, c := range step.Commands() {
			isTest := isTestStep && c.RunsTests() || (knownToTest && testSteps[i] && !c.RunsNoTests() && tests[0].Line == c.Line && tests[0].String() == c.String())
			c.Line, c.Overrun = step.Run.LineOf(c), false // A step's shell is started with -e.
			task.Calls = append(task.Calls, script.Call{Command: c, Tests: isTest})
		}
	}
	return task
}

// RunsOnPulls reports whether a push to a pull request starts the workflow. With no base branch, any will do.
func (w *Workflow) RunsOnPulls(base string) bool {
	const anyBranch = "some/branch"
	for event, f := range w.On {
		switch {
		case slices.Contains(f.PathsIgnore, "**"):
		case event == "push" && (f.TakesBranch(anyBranch) || f.TakesBranch("branch")):
			return true
		case event != "pull_request" && event != "pull_request_target":
		case (len(f.Types) == 0 || slices.Contains(f.Types, "synchronize") || slices.Contains(f.Types, "opened")) && (base == "" || f.TakesBranch(base)):
			return true
		}
	}
	return false
}

// RunsTests reports whether a job of the workflow does, or of one that it calls. others finds a workflow
// of the same repository by its path, or returns nil.
func (w *Workflow) RunsTests(others func(path string) *Workflow) bool {
	for id, job := range w.Jobs {
		if job.RunsTests(id) {
			return true
		}
		if path, local := strings.CutPrefix(job.Uses, "./"); local && others != nil && others(path) != nil && others(path).RunsTests(nil) {
			return true
		}
	}
	return false
}

// IsYAML reports whether the file could be read as YAML, be it a valid workflow or not.
func (w *Workflow) IsYAML() bool { return w.root != nil }
