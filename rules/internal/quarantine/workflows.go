package quarantine

import (
	"cmp"

	"github.com/wiggum/wiggum/internal/read/change"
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
	commands, _ := s.TestCommands()
	for _, command := range commands {
		if command.Excuse != "" {
			found = append(found, weakening{kind: "excuse", text: command.Excuse, line: s.Run.LineOf(command)})
		}
	}
	return found
}

var weakeningHint = lazy.Pattern(`(?i)continue-on-error|\|\||\bif["']?\s*:|\b(true|false)\b|retry`)

func mayWeakenWorkflow(file *source.File) bool {
	if !source.IsWorkflow(file.Path) || !source.IsWorkflow(file.BasePath()) || file.Change == diff.Added {
		return false
	}
	for line := range file.Added() {
		if weakeningHint().MatchString(line.Text) {
			return true
		}
	}
	return false
}

// checkWorkflow reports the test jobs and steps that a workflow had before and now lets off.
func checkWorkflow(c change.Change, r tell.Report, file *source.File, options Options) {
	base, head, ok := c.Workflows(file)
	if !ok {
		return
	}
	r.Hit(1)
	if base.Err != nil {
		return // GitHub ran nothing from it, so there was nothing to weaken.
	}
	if err := head.Err; err != nil {
		r.Block(err.Error(), tell.Finding{
			Path: file.Path, Fix: "Repair the YAML.",
			Message: "This workflow is no longer valid, so none of its jobs will run: " + tell.Code(err.Error()) + ".",
		})
		return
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
				Path: file.Path, Line: w.line,
				Message: tell.Code(w.text) + " lets " + subject + " pass when its tests do not.",
				Fix:     "Remove " + tell.Code(w.text) + ", and fix the tests or the code.",
			})
		}
	}
	for _, id := range head.JobIDs() {
		job := head.Jobs[id]
		was, existed := base.FormerJob(id, head)
		if !existed || (!options.IsRequired(cmp.Or(job.Name, id)) && !was.RunsTests(id)) {
			continue
		}
		tests := was.TestSteps()
		compare("the test job "+tell.Code(id), unitWeakenings(was.Unit), unitWeakenings(job.Unit))
		for _, step := range job.Steps {
			if i := was.FormerStep(step, job); i >= 0 && tests[i] {
				former := was.Steps[i]
				compare("the test step "+tell.Code(cmp.Or(step.Name, step.ID, former.TestScript()))+" of "+tell.Code(id), stepWeakenings(former), stepWeakenings(step))
			}
		}
	}
}
