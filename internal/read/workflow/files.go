package workflow

import (
	"cmp"
	"slices"
	"strings"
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
