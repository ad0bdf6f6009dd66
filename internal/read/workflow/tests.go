package workflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/script"
)

var (
	testAction = lazy.Pattern(`^cypress-io/github-action@`)
	alsoTests  = lazy.Pattern(`(?i)(?: and| &|,) (?:run )?tests?$`)
	testTitle  = lazy.Pattern(`(?i)(?:^|[^a-z])tests?(?:[^a-z]|$)`)
	choreTitle = lazy.Pattern(`(?i)\b(upload|download|publish|report|results?|logs?|summary|artifacts?|clean\w*|install|set ?up|prepare|tear ?down|stop|start|cache|notify|comment|deps|dependencies|collect|show|print)\b`)
)

func namesTests(title string) bool {
	return testTitle().MatchString(title) && (!choreTitle().MatchString(title) || alsoTests().MatchString(title))
}

// TestCommands returns the commands on which a test step's result rests, and whether it is one.
func (s Step) TestCommands() ([]script.Command, bool) { return s.tests() }

func (s Step) findTestCommands() ([]script.Command, bool) {
	if tests := slices.DeleteFunc(slices.Clone(s.Commands()), func(c script.Command) bool { return !c.RunsTests() }); len(tests) > 0 {
		return tests, true
	}
	work := slices.DeleteFunc(slices.Clone(s.Commands()), script.Command.IsChore)
	return work[max(0, len(work)-1):], namesTests(cmp.Or(s.Name, s.ID)) || testAction().MatchString(s.Uses)
}

// IsTest reports whether the step runs tests, by its commands, its name or its action.
func (s Step) IsTest() bool {
	_, ok := s.TestCommands()
	return ok
}

// TestScript is the step's test commands on one line.
func (s Step) TestScript() string {
	commands, _ := s.TestCommands()
	var texts []string
	for _, command := range commands {
		texts = append(texts, command.String())
	}
	return strings.Join(texts, "; ")
}

// RunsTests reports whether the job of this id runs tests, by its names or its steps.
func (j Job) RunsTests(id string) bool {
	return namesTests(id) || namesTests(j.Name) || namesTests(j.Uses) || slices.ContainsFunc(j.Steps, Step.IsTest)
}

// TestSteps says of each step of a test job whether it runs the tests. The job's only piece of work does,
// whatever that is called.
func (j Job) TestSteps() []bool {
	tests := make([]bool, len(j.Steps))
	var work []int
	for i, step := range j.Steps {
		var commands []script.Command
		if commands, tests[i] = step.TestCommands(); tests[i] || len(commands) > 0 && !choreTitle().MatchString(step.Name) {
			work = append(work, i)
		}
	}
	if len(work) == 1 {
		tests[work[0]] = true
	}
	return tests
}

// FormerJob finds a job of the head in the base: by its id, or if that is new, by what it runs.
func (w *Workflow) FormerJob(id string, head *Workflow) (Job, bool) {
	if job, ok := w.Jobs[id]; ok {
		return job, true
	}
	job := head.Jobs[id]
	for _, oldID := range w.JobIDs() {
		was := w.Jobs[oldID]
		if _, stays := head.Jobs[oldID]; !stays && slices.ContainsFunc(job.Steps, func(step Step) bool {
			i := was.FormerStep(step, job)
			return i >= 0 && was.Steps[i].IsTest()
		}) {
			return was, true
		}
	}
	return Job{}, false
}

// FormerStep finds a step of the head's job among this job's: by id, by name, by its commands, or as the
// test step whose place it took. It returns its index, or -1.
func (j Job) FormerStep(step Step, head Job) int {
	identities := []func(Step) string{
		func(s Step) string { return s.ID },
		func(s Step) string { return s.Name },
		Step.TestScript,
		func(s Step) string { return s.Uses },
	}
	for _, identity := range identities {
		want := identity(step)
		if i := slices.IndexFunc(j.Steps, func(s Step) bool { return want != "" && identity(s) == want }); i >= 0 {
			return i
		}
	}
	if !step.IsTest() {
		return -1
	}
	for i, tests := range j.TestSteps() {
		if former := j.Steps[i]; tests && !slices.ContainsFunc(head.Steps, func(s Step) bool {
			return (s.Name != "" && s.Name == former.Name) || s.TestScript() == former.TestScript()
		}) {
			return i
		}
	}
	return -1
}
