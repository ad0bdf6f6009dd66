package rules

import (
	"maps"
	"slices"

	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/read/workflow"
)

// testsThatNeverRan names the base's test jobs that should have run on a head whose checks have all passed,
// unless some test did. The base's workflows are read only where no name or report shows one.
func testsThatNeverRan(p *pull, r *report, ci CI, latest []Check) []string {
	ran := func(c Check) bool { return c.Conclusion != NotRun }
	if !needsCI(p) || p.Files.Sight != Seen || p.Conflict || p.Closed != nil || p.Evidence.Value.Passed > 0 ||
		slices.ContainsFunc(latest, func(c Check) bool { return !c.Conclusion.passes() || ran(c) && p.options.isTestJob(c) && !c.isLint() }) {
		return nil
	}
	change := p.change(r)
	texts, _ := change.BaseWorkflows()
	var all workflow.Files
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		all = append(all, workflow.File{Workflow: change.Workflow(texts[path]), Path: path})
	}
	changed := changedPaths(p.Files.Value)
	var due []string
	for _, f := range all {
		sure := sureToRun(p, f)
		started := slices.ContainsFunc(ci.Runs, func(run WorkflowRun) bool { return run.Workflow == f.Path })
		for _, id := range f.JobIDs() {
			if !all.FailsWithTests(f, id) {
				continue
			}
			job := f.Jobs[id]
			// A workflow that the change edits may have other jobs now, and no-quarantine looks at that.
			if slices.ContainsFunc(latest, func(c Check) bool {
				return c.Workflow == f.Path && ran(c) && (changed[f.Path] || glob.MatchName(job.CheckGlob(id), c.Name))
			}) {
				return nil
			}
			name := job.SkippedName(id)
			skipped := slices.ContainsFunc(latest, func(c Check) bool { return c.Workflow == f.Path && c.Name == name })
			if sure[id] && !changed[f.Path] && (!started || skipped) && !p.options.Ignores(name) && !p.options.Ignores(f.Title()) {
				due = appendNew(due, name)
			}
		}
	}
	return due
}

// sureToRun holds the ids of the jobs that a new head of this pull request starts, whatever cannot be known here.
func sureToRun(p *pull, f workflow.File) map[string]bool {
	occasions := []workflow.Occasion{{Event: workflow.PullRequest, Branch: p.Base}, {Event: workflow.PullRequestTarget, Branch: p.Base}}
	// A push is filtered by its own files, which may be any part of the change.
	if onPush := f.On[workflow.Push]; !p.Fork && len(onPush.Paths)+len(onPush.PathsIgnore) == 0 {
		occasions = append(occasions, workflow.Occasion{Event: workflow.Push, Branch: p.Branch})
	}
	const filtered = 300 // GitHub holds no more files against a filter.
	files := p.Files.Value[:min(len(p.Files.Value), filtered)]
	sure := map[string]bool{}
	for _, o := range occasions {
		o.Repo, o.Draft, o.Ready = p.Repo, p.Draft, !p.Draft
		if filter, starts := f.Starts(o); starts && f.Err == nil && slices.ContainsFunc(files, func(file File) bool { return filter.TakesPath(file.Path) }) {
			for id, chance := range f.Chances(o) {
				sure[id] = sure[id] || chance == workflow.Always
			}
		}
	}
	return sure
}
