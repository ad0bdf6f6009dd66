package workflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/script"
)

// File is a workflow in its place in a repository.
type File struct {
	*Workflow
	Path string
}

// Title is the name by which GitHub shows the workflow, and `workflow_run` knows it.
func (f File) Title() string { return cmp.Or(f.Name, f.Path) }

// Files are the workflows of one repository.
type Files []File

// Called returns the workflow that a job calls, if that is one of these.
func (all Files) Called(job Job) (File, bool) {
	path, local := strings.CutPrefix(job.Uses, "./")
	if i := slices.IndexFunc(all, func(f File) bool { return local && f.Path == path }); i >= 0 {
		return all[i], true
	}
	return File{}, false
}

// RunsTests reports whether a job runs tests, itself or in the workflows that it calls.
func (all Files) RunsTests(f File, id string) bool { return all.runsTests(f, id, map[string]bool{}) }

func (all Files) runsTests(f File, id string, visited map[string]bool) bool {
	if f.Jobs[id].RunsTests(id) {
		return true
	}
	called, ok := all.Called(f.Jobs[id])
	if !ok || visited[called.Path] {
		return false
	}
	visited[called.Path] = true
	return slices.ContainsFunc(called.JobIDs(), func(inner string) bool { return all.runsTests(called, inner, visited) })
}

// FailsWithTests reports whether a job goes red when tests fail: it runs them, or sums up jobs that do.
// One that only follows them is skipped instead, whatever it is called.
func (all Files) FailsWithTests(f File, id string) bool {
	job := f.Jobs[id]
	var follows bool
	for earlier := range f.before(id, map[string]bool{}) {
		follows = follows || all.RunsTests(f, earlier)
	}
	if follows && job.doesNoWork() {
		return job.runsAfterFailure()
	}
	return all.RunsTests(f, id)
}

// before adds to a set the ids of the jobs that one needs, however far back.
func (w *Workflow) before(id string, found map[string]bool) map[string]bool {
	for _, need := range w.Jobs[id].Needs {
		if !found[need] {
			found[need] = true
			w.before(need, found)
		}
	}
	return found
}

// doesNoWork is true of a job that has no use for the code, as a summary has none.
func (j Job) doesNoWork() bool {
	return j.Uses == "" && len(j.Steps) > 0 && !slices.ContainsFunc(j.Steps, func(s Step) bool {
		return strings.HasPrefix(s.Uses, "actions/checkout") || strings.HasPrefix(s.Uses, "actions/download-artifact") ||
			slices.ContainsFunc(s.Commands(), script.Command.RunsTests)
	})
}

// runsAfterFailure goes by the functions in its condition, whatever else that asks.
func (j Job) runsAfterFailure() bool {
	condition := strings.ToLower(strings.Join(strings.Fields(j.If.Text), ""))
	return (strings.Contains(condition, "always()") || strings.Contains(condition, "!cancelled()")) &&
		!strings.Contains(condition, "failure()") && !strings.Contains(condition, "success()")
}
