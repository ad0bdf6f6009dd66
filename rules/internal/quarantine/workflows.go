package quarantine

import (
	"cmp"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/internal/read/workflow"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// weakening is a setting that lets a job or a step pass although its tests fail or do not run.
type weakening struct {
	kind    string // the same before and after means that it is not new
	text    string
	line    int
	guarded bool
}

func unitWeakenings(u workflow.Unit) []weakening {
	var found []weakening
	if holds, constant := u.If.Truth(); constant && !holds {
		found = append(found, weakening{kind: "if", text: "if: " + u.If.Text, line: u.If.Line})
	}
	if holds, constant := u.ContinueOnError.Truth(); u.ContinueOnError.Text != "" && (holds || !constant) {
		text := "continue-on-error: " + u.ContinueOnError.Text
		found = append(found, weakening{kind: "continue-on-error", text: text, line: u.ContinueOnError.Line, guarded: !constant})
	}
	return found
}

var retryAction = lazy.Pattern(`(?i)/(w?retry|retry-\w+|\w+-retry)[.@]`)

func stepWeakenings(s workflow.Step) []weakening {
	found := unitWeakenings(s.Unit)
	if retryAction().MatchString(s.Uses) {
		found = append(found, weakening{kind: "retry", text: "uses: " + s.Uses})
	}
	return found
}

// checkWorkflow reports the test jobs and steps that a workflow had before and now lets off, and whether
// both its sides could be read.
func (o *outside) checkWorkflow(f runFile) bool {
	r, base, head := o.report, o.Workflow(f.base), o.Workflow(f.head)
	r.Hit(1)
	if base.Err != nil || head.Err != nil {
		o.reportUnreadWorkflow(f, base, head)
		return false
	}
	compare := func(subject string, before, after []weakening) {
		type identity struct {
			kind    string
			guarded bool
		}
		for _, w := range diff.Unmatched(after, before, func(w weakening) identity { return identity{w.kind, w.guarded} }) {
			add := r.Block
			if w.guarded {
				add = r.Note
			}
			add(subject+w.text, tell.Finding{
				Path: f.Path, Line: w.line,
				Message: tell.Code(w.text) + " lets " + subject + " pass when its tests do not.",
				Fix:     "Remove " + tell.Code(w.text) + ", and fix the tests or the code.",
			})
		}
	}
	for _, id := range head.JobIDs() {
		job := head.Jobs[id]
		was, existed := base.FormerJob(id, head)
		if !existed || (!o.options.IsRequired(cmp.Or(job.Name, id)) && !was.RunsTests(id)) {
			continue
		}
		tests := was.TestSteps()
		compare("the test job "+tell.Code(id), unitWeakenings(was.Unit), unitWeakenings(job.Unit))
		for _, step := range job.Steps {
			if len(stepWeakenings(step)) == 0 {
				continue
			}
			if i := was.FormerStep(step, job); i >= 0 && tests[i] {
				former := was.Steps[i]
				compare("the test step "+tell.Code(cmp.Or(step.Name, step.ID, former.TestScript()))+" of "+tell.Code(id), stepWeakenings(former), stepWeakenings(step))
			}
		}
	}
	return true
}

func (o *outside) reportUnreadWorkflow(f runFile, base, head *workflow.Workflow) {
	switch {
	case f.Change == diff.Removed:
	case base.Err != nil || !base.RunsTests(nil):
		o.unreadable(f, cmp.Or(head.Err, base.Err))
	case head.IsYAML() || !utf8.ValidString(f.head):
		o.report.Unseen(f.Path, "This workflow ran tests, and can no longer be read as one in UTF-8: "+tell.Code(head.Err.Error())+".")
	default:
		o.report.Block(head.Err.Error(), tell.Finding{
			Path: f.Path, Fix: "Repair the YAML.",
			Message: "This workflow is no longer valid, so none of its jobs will run: " + tell.Code(head.Err.Error()) + ".",
		})
	}
}

// jobsOf lists a workflow's jobs as tasks.
func (o *outside) jobsOf(f runFile) []*task {
	base, head := o.Workflow(f.base), o.Workflow(f.head)
	if !source.IsWorkflow(f.Path) {
		return nil
	}
	var tasks []*task
	stays := map[string]bool{}
	for _, id := range head.JobIDs() {
		job := head.Jobs[id]
		was, existed := base.FormerJob(id, head)
		tests := o.options.IsRequired(cmp.Or(job.Name, id)) || was.RunsTests(id) || job.RunsTests(id)
		t := &task{file: f, name: id, stays: true, after: job.Task(id, tests).Calls, forTests: len(base.On) == 0 || base.RunsOnPulls("")}
		if existed && !stays[was.ID] {
			t.before, stays[was.ID] = was.Task(id, tests).Calls, true
		}
		tasks = append(tasks, t)
	}
	for _, id := range base.JobIDs() {
		if was := base.Jobs[id]; !stays[id] {
			tasks = append(tasks, &task{file: f, name: id, before: was.Task(id, was.RunsTests(id)).Calls})
		}
	}
	return tasks
}

var (
	triggerHint = lazy.Pattern(`^\s*(- )?(pull_request\w*|push)\b|^["']?on["']?\s*:`)
	jobHint     = lazy.Pattern(`^( {2}| {4})[\w-]+:\s*$`)
)

// mayStopTesting reports whether the hunks show a workflow going, a job that may test, or a change near its triggers.
func mayStopTesting(file *source.File) bool {
	if !source.IsWorkflow(file.BasePath()) || file.Change == diff.Added {
		return false
	}
	if file.Change == diff.Removed || !source.IsWorkflow(file.Path) || !file.HasText() {
		return true
	}
	return slices.ContainsFunc(file.Hunks, func(hunk diff.Hunk) bool {
		losesJob := func(l diff.Line) bool { return l.Removed() && jobHint().MatchString(l.Text) }
		losesTests := func(l diff.Line) bool { return l.Removed() && speaksOfTests().MatchString(l.Text) }
		return slices.ContainsFunc(hunk, func(l diff.Line) bool { return triggerHint().MatchString(l.Text) }) ||
			(slices.ContainsFunc(hunk, losesJob) && slices.ContainsFunc(hunk, losesTests))
	})
}

// stillTests reports whether a workflow that the change leaves alone tests its pull requests. That is the
// usual case, and the shortest are tried first, so that few are parsed.
func (o *outside) stillTests(texts map[string]string, changed []*source.File) bool {
	alone := maps.Clone(texts)
	for _, file := range changed {
		delete(alone, file.BasePath())
	}
	return slices.ContainsFunc(slices.SortedFunc(maps.Values(alone), func(a, b string) int { return len(a) - len(b) }), func(text string) bool {
		return o.Workflow(text).RunsOnPulls(o.options.Base) && o.Workflow(text).RunsTests(nil)
	})
}

// checkLastWorkflow reports a change after which no workflow tests pull requests.
func (o *outside) checkLastWorkflow() {
	if !o.Complete || !slices.ContainsFunc(o.Files, mayStopTesting) {
		return
	}
	texts, seen := o.BaseWorkflows()
	changed := slices.DeleteFunc(slices.Clone(o.Files), func(f *source.File) bool { return !f.Touches(source.IsWorkflow) })
	if o.stillTests(texts, changed) {
		return
	}
	before, after := map[string]*workflow.Workflow{}, map[string]*workflow.Workflow{}
	for file, text := range texts {
		before[file], after[file] = o.Workflow(text), o.Workflow(text)
	}
	for _, file := range changed {
		delete(after, file.BasePath())
	}
	for _, file := range changed {
		base, head, ok := o.Workflows(file)
		if seen = seen && ok; ok && source.IsWorkflow(file.BasePath()) {
			before[file.BasePath()] = base
		}
		if ok && source.IsWorkflow(file.Path) && file.Change != diff.Removed {
			after[file.Path] = head
		}
	}
	if !seen {
		return
	}
	branch := o.options.Base
	tests := func(w *workflow.Workflow, side map[string]*workflow.Workflow) bool {
		return w != nil && w.RunsOnPulls(branch) && w.RunsTests(func(file string) *workflow.Workflow { return side[file] })
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(before)), func(w *workflow.Workflow) bool { return tests(w, before) }) {
		branch = "" // This pull request was never tested, but others were.
	}
	for file, w := range after {
		if tests(w, after) || (w.Err != nil && (before[file] == nil || before[file].Err != nil || tests(before[file], before))) {
			return // One that cannot be read has a finding of its own, or may be the one that tests.
		}
	}
	for _, file := range changed {
		if !tests(before[file.BasePath()], before) {
			continue
		}
		what, fix := "no longer runs on them", "Put its `pull_request` trigger back as it was."
		if w := after[file.Path]; w == nil {
			what, fix = "is gone", "Put it back, or add a workflow that runs the tests on `pull_request`."
		} else if w.RunsOnPulls(branch) {
			what, fix = "no longer runs any test", "Put its test job back, and fix the tests or the code if it fails."
		}
		o.report.Hit(1)
		o.untested = true
		o.report.Block("last workflow "+what, tell.Finding{
			Path: file.Path, Fix: fix, Message: "This workflow tested pull requests and " + what + ", and no other workflow tests them.",
		})
	}
}
