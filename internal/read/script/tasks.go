package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Task is commands that are run under one name: a target, a package's script, a job, or a whole file.
type Task struct {
	Name  string
	Calls []Call
}

// Call is a command of a task. Its Line is the file's.
type Call struct {
	Command
	// Tests is whether it runs tests, by its own words or by the name that it runs under.
	Tests bool
}

var (
	testTask  = lazy.Pattern(`(?i)^(\w+[:_-])*(tests?|specs?)([:_-]\w+)*$`)
	choreTask = lazy.Pattern(`(?i)clean|setup|install|deps|build|watch|lint|type|format|prepare|serve|data|fixture|report|update|debug|(^|[:_-])(up|down|db|env|ui)$`)
)

// NamedForTests reports whether the task's name says that it runs tests.
func (t Task) NamedForTests() bool {
	return testTask().MatchString(t.Name) && !choreTask().MatchString(t.Name)
}

// Tasks lists the tasks of a file that this reader reads.
func (read Reader) Tasks(text string) []Task {
	return Tasks(read(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")))
}

// Tasks gathers a file's scripts by the names that they run under.
func Tasks(scripts []Script) []Task {
	var tasks []Task
	for _, s := range scripts {
		if len(tasks) == 0 || tasks[len(tasks)-1].Name != s.task {
			tasks = append(tasks, Task{Name: s.task})
		}
		task := &tasks[len(tasks)-1]
		for _, c := range Commands(s.Text) {
			c.Line, _ = s.Place(c.Line, c.Line)
			c.Excuse, c.Overrun = cmp.Or(c.Excuse, s.excuse), c.Overrun && !s.stopsAtError
			task.Calls = append(task.Calls, Call{c, c.RunsTests()})
		}
	}
	for _, task := range tasks {
		if !task.NamedForTests() || slices.ContainsFunc(task.Calls, func(c Call) bool { return c.Tests }) {
			continue
		}
		// Its last piece of work runs the tests, whatever that is called.
		for i, call := range slices.Backward(task.Calls) {
			if !call.RunsNoTests() {
				task.Calls[i].Tests = true
				break
			}
		}
	}
	return tasks
}
