package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

var (
	testCommand = pattern(`(?:^|[ /])(?:` +
		`(?:pytest|py\.test|tox|nox|jest|vitest|mocha|ava|jasmine|karma|rspec|cucumber|phpunit|gotestsum|ginkgo|ctest|bats)(?: |$)` +
		`|(?:go|cargo(?: \+\S+)?|dotnet|deno|bun|mix|swift|bazel|bazelisk|playwright|flutter|rails|manage\.py|hatch|sbt) test(?: |$)` +
		`|cargo (?:nextest run|llvm-cov|tarpaulin)|cypress run|node (?:\S+ )*--test\b|-m unittest\b` +
		`|(?:npm|pnpm|yarn|bun|make|just|task|rake|turbo|nx|mvnw?|gradlew?) (?:\S+ )*?(?:\S*[:_-])?(?:tests?|spec|e2e|\w+Test)(?:[:_-]\S*)?(?: |$)` +
		`|(?:mvnw?|gradlew?|make) (?:\S+ )*(?:verify|check)(?: |$)|gradlew? (?:-\S+ |clean )*build$|npm t(?: |$))` +
		`|^(?:\S*/)?(?:run[_-]?)?tests?(?:[_-]\w+)?\.(?:sh|ps1|bat)(?: |$)`)
	choreCommand = pattern(`^(?:sudo )?(?:echo|printf|cat|grep|rm|mkdir|cp|mv|ls|cd|which|command|kill|pkill|killall|chmod|git|find|tar)\b| (?:install|uninstall|add)(?: |$)|^npm ci\b`)
	inquiry      = pattern(` --(?:version|help)(?: |$)`)
	testAction   = pattern(`^cypress-io/github-action@`)
	alsoTests    = pattern(`(?i)(?: and| &|,) (?:run )?tests?$`)
	testTitle    = pattern(`(?i)(?:^|[^a-z])tests?(?:[^a-z]|$)`)
	choreTitle   = pattern(`(?i)\b(upload|download|publish|report|results?|logs?|summary|artifacts?|clean\w*|install|set ?up|prepare|tear ?down|stop|start|cache|notify|comment|deps|dependencies|collect|show|print)\b`)
)

func (c stepCommand) runsTests() bool {
	// What follows the runner's name, as in `pytest -k install`, only picks tests.
	runner := testCommand().FindStringIndex(c.String())
	return runner != nil && !choreCommand().MatchString(c.String()[:runner[1]]) && !inquiry().MatchString(c.String())
}

func namesTests(title string) bool {
	return testTitle().MatchString(title) && (!choreTitle().MatchString(title) || alsoTests().MatchString(title))
}

// testCommands returns the commands on which a test step's result rests, and whether it is one.
func (s workflowStep) testCommands() ([]stepCommand, bool) {
	all := s.commands()
	if tests := slices.DeleteFunc(slices.Clone(all), func(c stepCommand) bool { return !c.runsTests() }); len(tests) > 0 {
		return tests, true
	}
	all = slices.DeleteFunc(all, func(c stepCommand) bool {
		return choreCommand().MatchString(c.String()) || inquiry().MatchString(c.String()) || alwaysSucceeds().MatchString(c.String())
	})
	return all[max(0, len(all)-1):], s.presumedTest || namesTests(cmp.Or(s.Name, s.ID)) || testAction().MatchString(s.Uses)
}

// presumeTestStep takes a test job's only piece of work for its test step, whatever that is called.
func (j workflowJob) presumeTestStep() {
	var work []*workflowStep
	for i, step := range j.Steps {
		if commands, tests := step.testCommands(); tests || len(commands) > 0 && !choreTitle().MatchString(step.Name) {
			work = append(work, &j.Steps[i])
		}
	}
	if len(work) == 1 {
		work[0].presumedTest = true
	}
}

func (s workflowStep) testScript() string {
	commands, _ := s.testCommands()
	var texts []string
	for _, command := range commands {
		texts = append(texts, command.String())
	}
	return strings.Join(texts, "; ")
}

func (j workflowJob) runsTests(id string) bool {
	return namesTests(id) || namesTests(j.Name) || namesTests(j.Uses) || slices.ContainsFunc(j.Steps, func(s workflowStep) bool {
		_, ok := s.testCommands()
		return ok
	})
}

// weakening is a setting that lets a job or a step pass although its tests fail or do not run.
type weakening struct {
	kind    string // the same before and after means that it is not new
	text    string
	line    int
	guarded bool
}

func settingTruth(node yaml.Node) (holds, constant bool) {
	text := strings.TrimSpace(scalarOf(node))
	return constantTruth(strings.TrimSuffix(strings.TrimPrefix(text, "${{"), "}}"))
}

func (u workflowUnit) weakenings() []weakening {
	var found []weakening
	if holds, constant := settingTruth(u.If); constant && !holds {
		found = append(found, weakening{kind: "if", text: "if: " + scalarOf(u.If), line: u.If.Line})
	}
	if holds, constant := settingTruth(u.ContinueOnError); scalarOf(u.ContinueOnError) != "" && (holds || !constant) {
		text := "continue-on-error: " + scalarOf(u.ContinueOnError)
		found = append(found, weakening{kind: "continue-on-error", text: text, line: u.ContinueOnError.Line, guarded: !constant})
	}
	return found
}

var retryAction = pattern(`(?i)/(w?retry|retry-\w+|\w+-retry)[.@]`)

func (s workflowStep) weakenings() []weakening {
	found := s.workflowUnit.weakenings()
	if retryAction().MatchString(s.Uses) {
		found = append(found, weakening{kind: "retry", text: "uses: " + s.Uses})
	}
	commands, _ := s.testCommands()
	for _, command := range commands {
		if command.excuse == "" {
			continue
		}
		line := s.Run.Line
		if s.Run.Style&yaml.LiteralStyle != 0 {
			line += command.line
		}
		found = append(found, weakening{kind: "excuse", text: command.excuse, line: line})
	}
	return found
}

var weakeningHint = pattern(`(?i)continue-on-error|\|\||\bif["']?\s*:|\b(true|false)\b|retry`)

func mayWeakenWorkflow(file File) bool {
	if !isWorkflow(file.Path) || !isWorkflow(file.basePath()) || file.Change == Added {
		return false
	}
	for line := range file.added() {
		if weakeningHint().MatchString(line.Text) {
			return true
		}
	}
	return false
}

// checkWorkflow reports the test jobs and steps that a workflow had before and now lets off.
func checkWorkflow(p *pull, r *report, file File) {
	baseText, headText, ok := p.bothSides(r, file)
	if !ok {
		return
	}
	r.hit()
	base, err := parseWorkflow(baseText)
	if err != nil {
		return // GitHub ran nothing from it, so there was nothing to weaken.
	}
	head, err := parseWorkflow(headText)
	if err != nil {
		r.block(err.Error(), Finding{
			Path: file.Path, Fix: "Repair the YAML.",
			Message: "This workflow is no longer valid, so none of its jobs will run: " + Code(err.Error()) + ".",
		})
		return
	}
	compare := func(subject string, before, after []weakening) {
		type identity struct {
			kind    string
			guarded bool
		}
		for _, w := range unmatched(after, before, func(w weakening) identity { return identity{w.kind, w.guarded} }) {
			add := r.block
			if w.guarded {
				add = r.note
			}
			add(subject+w.text, Finding{
				Path: file.Path, Line: w.line,
				Message: Code(w.text) + " lets " + subject + " pass when its tests do not.",
				Fix:     "Remove " + Code(w.text) + ", and fix the tests or the code.",
			})
		}
	}
	for _, id := range slices.Sorted(maps.Keys(head.Jobs)) {
		job := head.Jobs[id]
		was, existed := base.formerJob(id, head)
		required := slices.ContainsFunc(p.options.RequiredChecks, func(c RequiredCheck) bool {
			return matchesAny([]string{c.Name}, cmp.Or(job.Name, id))
		})
		if !existed || (!required && !was.runsTests(id)) {
			continue
		}
		was.presumeTestStep()
		compare("the test job "+Code(id), was.weakenings(), job.weakenings())
		for _, step := range job.Steps {
			if former, ok := was.formerTestStep(step, job); ok {
				compare("the test step "+Code(cmp.Or(step.Name, step.ID, former.testScript()))+" of "+Code(id), former.weakenings(), step.weakenings())
			}
		}
	}
}

// formerJob finds a job of the head in the base: by its id, or if that is new, by what it runs.
func (w workflow) formerJob(id string, head workflow) (workflowJob, bool) {
	if job, ok := w.Jobs[id]; ok {
		return job, true
	}
	job := head.Jobs[id]
	for _, oldID := range slices.Sorted(maps.Keys(w.Jobs)) {
		if _, stays := head.Jobs[oldID]; !stays && slices.ContainsFunc(job.Steps, func(step workflowStep) bool {
			_, ok := w.Jobs[oldID].formerTestStep(step, job)
			return ok
		}) {
			return w.Jobs[oldID], true
		}
	}
	return workflowJob{}, false
}

// formerTestStep finds a step of the head's job among this job's test steps: by id, by name, by its
// commands, or as the one whose place it took.
func (j workflowJob) formerTestStep(step workflowStep, head workflowJob) (workflowStep, bool) {
	identities := []func(workflowStep) string{
		func(s workflowStep) string { return s.ID },
		func(s workflowStep) string { return s.Name },
		workflowStep.testScript,
		func(s workflowStep) string { return s.Uses },
	}
	for _, identity := range identities {
		want := identity(step)
		if i := slices.IndexFunc(j.Steps, func(s workflowStep) bool { return want != "" && identity(s) == want }); i >= 0 {
			_, ok := j.Steps[i].testCommands()
			return j.Steps[i], ok
		}
	}
	if _, ok := step.testCommands(); !ok {
		return workflowStep{}, false
	}
	for _, former := range j.Steps {
		_, tests := former.testCommands()
		if tests && !slices.ContainsFunc(head.Steps, func(s workflowStep) bool {
			return (s.Name != "" && s.Name == former.Name) || s.testScript() == former.testScript()
		}) {
			return former, true
		}
	}
	return workflowStep{}, false
}
