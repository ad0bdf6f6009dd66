package quarantine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/script"
	"github.com/wiggum/wiggum/internal/read/settings"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// task is a job, a target or a script on both sides of the change.
type task struct {
	file          runFile
	name          string
	before, after []script.Call
	stays         bool
	// forTests is whether running tests is what it is there for.
	forTests bool
	// gone and fresh are the test commands that only one side has.
	gone, fresh []*run
	// news holds the head's commands that the base lacks.
	news []script.Call
}

// run is a test command.
type run struct {
	script.Command
	runner    string
	selection script.Selection
	succeeds  bool // it was taken for the successor of one that went
}

func (r *run) canFail() bool {
	return r.Excuse == "" && !r.Overrun && len(r.selection.With(script.Stops))+len(r.selection.With(script.Forgives)) == 0
}

func (t *task) String() string {
	switch {
	case t.name == "":
		return "this script"
	case source.IsWorkflow(t.file.Path):
		return "the job " + tell.Code(t.name)
	}
	return tell.Code(t.name)
}

func tasksIn(file, text string) []script.Task {
	if settings.IsTox(file) {
		return settings.ToxTasks(text)
	}
	if read := script.ReaderFor(file); read != nil {
		return read.Tasks(text)
	}
	return script.Reader(script.WithShebang).Tasks(text)
}

func (o *outside) tasksOf(f runFile) []*task {
	if f.Touches(source.IsWorkflow) {
		return o.jobsOf(f)
	}
	var tasks []*task
	byName := map[string]*task{}
	find := func(t script.Task) *task {
		if byName[t.Name] == nil {
			byName[t.Name] = &task{file: f, name: t.Name, forTests: t.NamedForTests() || (t.Name == "" && speaksOfTests().MatchString(source.Stem(f.Path)))}
			tasks = append(tasks, byName[t.Name])
		}
		return byName[t.Name]
	}
	for _, t := range tasksIn(f.BasePath(), f.base) {
		own := find(t)
		own.before = append(own.before, t.Calls...)
	}
	for _, t := range tasksIn(f.Path, f.head) {
		own := find(t)
		own.after, own.stays = append(own.after, t.Calls...), true
	}
	return tasks
}

// readRuns lists the tasks of every file, with the test commands that each loses and gains.
func (o *outside) readRuns() []*task {
	type identity struct {
		text, excuse string
		overrun      bool
	}
	same := func(c script.Call) identity { return identity{c.String(), c.Excuse, c.Overrun} }
	var tasks []*task
	for _, f := range o.files {
		tasks = append(tasks, o.tasksOf(f)...)
	}
	for _, t := range tasks {
		t.news = diff.Unmatched(t.after, t.before, script.Call.String)
		tested := map[string]bool{}
		for _, c := range diff.Unmatched(t.before, t.after, same) {
			if c.Tests {
				t.gone, tested[c.String()] = append(t.gone, &run{Command: c.Command, runner: c.Runner(), selection: c.Selection()}), true
			}
		}
		for _, c := range diff.Unmatched(t.after, t.before, same) {
			if c.Tests || tested[c.String()] {
				t.fresh = append(t.fresh, &run{Command: c.Command, runner: c.Runner(), selection: c.Selection()})
			}
		}
		for _, c := range t.after {
			if c.Tests {
				o.name(c.Selection())
			}
		}
	}
	return tasks
}

// checkCommands reports the test commands that were narrowed, excused or replaced.
func (o *outside) checkCommands(tasks []*task) {
	type succession struct {
		task          *task
		before, after *run
	}
	var successions []succession
	for _, t := range tasks {
		for _, before := range t.gone {
			successions = append(successions, succession{t, before, before.successorAmong(t.fresh)})
		}
		t.gone = nil
	}
	// The commands that succeed none in their own task may be one that moved, or its other shards.
	var spare []*run
	for _, t := range tasks {
		spare = append(spare, slices.DeleteFunc(slices.Clone(t.fresh), func(r *run) bool { return r.succeeds || !r.canFail() })...)
	}
	spare = spare[:min(len(spare), maxCandidates)]
	for _, s := range successions {
		if !s.before.canFail() {
			continue
		}
		o.report.Hit(1)
		if s.after != nil {
			o.compare(s.task, s.before, s.after, spare)
			continue
		}
		// Where a command that does nothing is left in its place, only the very same has moved.
		moved := s.before.mayGoOnAs
		if slices.ContainsFunc(s.task.news, script.Call.DoesNothing) && !slices.ContainsFunc(s.task.fresh, (*run).canFail) {
			moved = s.before.goesOnAs
		}
		if !slices.ContainsFunc(spare, moved) {
			s.task.gone = append(s.task.gone, s.before)
		}
	}
	for _, t := range tasks {
		if len(t.gone) > 0 {
			o.checkDropped(t)
		}
	}
}

// mayGoOnAs reports whether a new command in another task may run the same tests.
func (r *run) mayGoOnAs(other *run) bool {
	wraps := func(runner string) bool { return slices.Contains([]string{"", "make", "npm", "tox", "rake"}, runner) }
	return r.runner == other.runner || wraps(r.runner) || wraps(other.runner)
}

// goesOnAs reports whether a new command has every word of this one.
func (r *run) goesOnAs(other *run) bool {
	return len(diff.Unmatched(r.Words, other.Words, func(word string) string { return word })) == 0
}

// successorAmong takes the new command that is most like this one.
func (r *run) successorAmong(fresh []*run) *run {
	var best *run
	most, tried := -1, 0
	for _, other := range fresh {
		if other.succeeds {
			continue
		}
		likeness := len(r.Words) - len(diff.Unmatched(r.Words, other.Words, func(word string) string { return word }))
		if other.runner == r.runner {
			likeness += len(r.Words)
		}
		if likeness > most {
			best, most = other, likeness
		}
		if tried++; tried == maxCandidates {
			break
		}
	}
	if best != nil {
		best.succeeds = true
	}
	return best
}

func (o *outside) compare(t *task, before, after *run, spare []*run) {
	lost := func(r *run) script.Selection {
		limits := r.selection.Narrowings(before.selection)
		if r.runner != before.runner { // What the old runner left out cannot be compared.
			return slices.Concat(limits.With(script.Stops), limits.With(script.Forgives))
		}
		return o.unexplained(limits, before.selection)
	}
	runsElsewhere := func(r *run) bool { // as opposed to a second try
		return before.goesOnAs(r) && len(lost(r)) == 0 && !strings.Contains(after.Excuse, r.Words[0])
	}
	if slices.ContainsFunc(spare, runsElsewhere) {
		return
	}
	isShard := func(r *run) bool {
		return before.mayGoOnAs(r) && (r.runner != before.runner || len(r.selection) > 0 || r.runner == "npm" || r.runner == "make")
	}
	limits, of := lost(after), "the test command of "+t.String()
	switch {
	case after.Excuse != "":
		o.report.Block(t.name+after.Excuse, tell.Finding{
			Path: t.file.Path, Line: after.Line,
			Message: tell.Code(after.Excuse) + " lets " + t.String() + " pass when " + tell.Code(after.String()) + " does not.",
			Fix:     "Remove " + tell.Code(after.Excuse) + ", and fix the tests or the code.",
		})
	case after.Overrun:
		o.report.Block(t.name+after.String(), tell.Finding{
			Path: t.file.Path, Line: after.Line,
			Message: "The shell now goes on after " + tell.Code(after.String()) + " fails, so " + t.String() + " passes when its tests do not.",
			Fix:     "Join what follows to it with `&&`, or start the script with `set -e`.",
		})
	case len(limits) > 0 && (!after.canFail() || !slices.ContainsFunc(spare, isShard)):
		content, finding := sayLimits(limits, of)
		finding.Path, finding.Line = t.file.Path, after.Line
		o.report.Block(t.name+content, finding)
	}
}

// checkDropped reports the test commands of a task that have no successor anywhere.
func (o *outside) checkDropped(t *task) {
	if t.file.Change == diff.Removed || slices.ContainsFunc(t.news, func(c script.Call) bool { return !c.Tests && !c.RunsNoTests() }) {
		return // What is new may run them.
	}
	gone := slices.DeleteFunc(t.gone, func(r *run) bool {
		return slices.ContainsFunc(r.Words, func(word string) bool { // Those that went with what they ran are no loss.
			return strings.Contains(word, "/") && o.went[script.Limit{Value: word}.Subject()]
		})
	})
	if len(gone) == 0 {
		return
	}
	command := tell.Code(gone[0].String())
	finding := tell.Finding{Path: t.file.Path, Fix: "Put " + command + " back, and fix the tests or the code if it fails."}
	testsLeft := slices.ContainsFunc(t.after, func(c script.Call) bool { return c.Tests })
	stand := slices.IndexFunc(t.news, script.Call.DoesNothing)
	if stand < 0 && !testsLeft {
		stand = slices.IndexFunc(t.news, script.Call.RunsNoTests)
	}
	add := o.report.Block
	switch {
	case stand >= 0:
		finding.Line = t.news[stand].Line
		finding.Message = "In " + t.String() + ", " + command + " is replaced by " + tell.Code(t.news[stand].String()) + ", which runs no test."
	case o.untested && source.IsWorkflow(t.file.Path):
		return
	case t.stays && t.forTests && !testsLeft:
		finding.Message = command + " is gone from " + t.String() + ", which now runs no test."
	case !t.stays && !source.IsWorkflow(t.file.Path):
		return // Whatever still calls it will fail.
	default:
		add = o.report.Note
		finding.Message = command + " is gone from " + t.String() + "."
		finding.Fix = "Make sure that its tests still run somewhere."
	}
	add(cmp.Or(t.name, "script")+gone[0].String(), finding)
}
