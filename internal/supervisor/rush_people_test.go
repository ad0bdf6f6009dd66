package supervisor

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

const (
	agents    = 5
	reviewer  = "erin"
	holdLabel = "do-not-merge"
	shelves   = 4 // libraries
)

var (
	definition = regexp.MustCompile(`def (\w+)`)
	imported   = regexp.MustCompile(`from (\w+) import (\w+)`)
)

func agentLogin(n int) string { return fmt.Sprintf("agent%d[bot]", n) }

func libraries() sandbox.Files {
	files, gap := sandbox.Files{}, strings.Repeat("\n", 10)
	for n := range shelves {
		files[fmt.Sprintf("lib%d.py", n)] = fmt.Sprintf("def price_of_%d():\n    return 1%sLOW = 0%[2]sHIGH = 0\n", n, gap)
	}
	return files
}

// testsPass is the project's CI: each import resolves, no port is taken twice, and there is no bug.
func testsPass(files sandbox.Files) bool {
	ports := map[string]bool{}
	for path, text := range files {
		if strings.HasPrefix(path, "port") && ports[text] || strings.Contains(text, "BUG") {
			return false
		}
		ports[text] = strings.HasPrefix(path, "port")
	}
	return importsResolve(files)
}

func importsResolve(files sandbox.Files) bool {
	for _, text := range files {
		if use := imported.FindStringSubmatch(text); use != nil && !strings.Contains(files[use[1]+".py"], "def "+use[2]+"(") {
			return false
		}
	}
	return true
}

// change is an agent's pull request, with what is true of it.
type change struct {
	*sandbox.Pull
	// work makes the change on any base. extra is a file of its own, for bugs and for what reviews ask.
	work  func(base sandbox.Files) sandbox.Files
	extra string
	edits sandbox.Files
	base  string // the commit that it was last made on

	passed          string // the head on which CI has
	stalled         func() // ends CI that would never end, or never begin
	held, contested bool
	reviewed        string
	wary            bool // the reviewer will object at the last moment
}

// task picks something to do. Some overlap, some conflict, and ports break each other where no diff shows it.
func (r *rush) task(n int) func(sandbox.Files) sandbox.Files {
	lib := fmt.Sprintf("lib%d", r.dice.IntN(shelves))
	path, slot := lib+".py", []string{"LOW", "HIGH"}[r.dice.IntN(2)]
	name := func(base sandbox.Files) string { return definition.FindStringSubmatch(base[path])[1] }
	tune := func(base sandbox.Files) sandbox.Files {
		return sandbox.Files{path: regexp.MustCompile(slot+` = \d+`).ReplaceAllString(base[path], fmt.Sprint(slot, " = ", n+1))}
	}
	use := func(base sandbox.Files) sandbox.Files {
		return sandbox.Files{fmt.Sprintf("use%d.py", n): fmt.Sprintf("from %s import %s\n", lib, name(base))}
	}
	rename := func(base sandbox.Files) sandbox.Files {
		edits, old := sandbox.Files{}, regexp.MustCompile(`\b`+name(base)+`\b`)
		for file, text := range base {
			if old.MatchString(text) {
				edits[file] = old.ReplaceAllString(text, fmt.Sprint("cost_of_", n))
			}
		}
		return edits
	}
	port := func(base sandbox.Files) sandbox.Files {
		text := ""
		for number := 8000; text == "" || slices.Contains(slices.Collect(maps.Values(base)), text); number++ {
			text = fmt.Sprintf("PORT = %d\n", number)
		}
		return sandbox.Files{fmt.Sprintf("port%d.py", n): text}
	}
	tasks := []func(sandbox.Files) sandbox.Files{tune, tune, tune, use, use, rename, port, port}
	return tasks[r.dice.IntN(len(tasks))]
}

func (r *rush) propose(agent int) {
	n := len(r.changes)
	c := &change{work: r.task(n), extra: fmt.Sprintf("extra%d.py", n), base: r.repo.Head(sandbox.DefaultBranch)}
	c.edits = c.work(r.repo.Files(c.base))
	files := maps.Clone(c.edits)
	if r.oneIn(8) {
		files[c.extra] = "BUG = 1\n"
	}
	c.Pull = r.repo.OpenPull(sandbox.PullSpec{Title: fmt.Sprint("Do task ", n), Author: agentLogin(agent), Files: files})
	r.changes = append(r.changes, c)
	r.send(c.Event("opened"))
	r.test(c)
	if c.wary = r.oneIn(3); !c.wary && r.oneIn(3) {
		r.after(r.upTo(10*time.Minute), func() { r.object(c) })
	}
}

func job(passes bool) sandbox.Job {
	if passes {
		return sandbox.Pass("test")
	}
	return sandbox.Fail("test")
}

func (r *rush) test(c *change) {
	head := c.Head()
	finish := func(run *sandbox.Run) {
		passes := testsPass(r.repo.Files(head))
		if run.Finish(job(passes)); passes && head == c.Head() {
			c.passed = head
		}
		r.send(run.Event("completed"))
	}
	if c.stalled = nil; r.oneIn(30) {
		r.tally["CI that never began"]++
		c.stalled = func() { finish(c.Run(sandbox.Running("test"))) }
		return
	}
	run := c.Run(sandbox.Running("test"))
	if r.oneIn(30) {
		r.tally["CI that never ended"]++
		c.stalled = func() { finish(run) }
		return
	}
	r.after(time.Minute+r.upTo(5*time.Minute), func() { finish(run) })
}

// object has the reviewer put a hold on a pull request, or request changes.
func (r *rush) object(c *change) {
	switch {
	case !c.IsOpen():
	case r.oneIn(2):
		r.tally["holds"]++
		c.held = true
		c.AddLabel(reviewer, holdLabel)
		r.send(c.LabelEvent())
		r.after(r.upTo(time.Hour), func() {
			c.held = false
			c.RemoveLabel(reviewer, holdLabel)
			r.send(c.LabelEvent())
		})
	default:
		r.tally["requests for changes"]++
		c.contested, c.reviewed = true, c.Head()
		r.send(c.Review(reviewer, sandbox.ChangesRequested, "Not like this").Event("submitted"))
	}
}

// lookAround has everyone do what wiggum has asked of them, and nothing else.
func (r *rush) lookAround() {
	for _, c := range r.changes {
		if !c.IsOpen() {
			continue
		}
		said := strings.Join(ownComments(c.Issue), "\n")
		switch {
		case slices.Contains(c.Spec().Labels, "wiggum:needs-you"):
			r.decide(c)
		case strings.Contains(said, `"next": "author"`) && strings.Contains(said, c.Head()):
			r.cure(c)
		}
	}
	for _, revert := range r.reverts() {
		switch {
		case !revert.IsOpen():
		case len(r.repo.CheckRuns(revert.Head(), "test")) == 0:
			r.tally["reverts"]++
			r.send(revert.Run(job(testsPass(r.repo.Files(revert.Head())))).Event("completed"))
		case r.signalOn(revert.Head()) == state.Green:
			r.send(revert.Comment(sandbox.Maintainer, "/wiggum merge").Event("created"))
		}
	}
}

func (r *rush) decide(c *change) {
	if stalled := c.stalled; stalled != nil {
		c.stalled = nil
		stalled()
	}
	if c.contested {
		c.contested = false
		r.send(c.Review(reviewer, sandbox.Approved, "").Event("submitted"))
	}
}

func (r *rush) cure(c *change) {
	tip := r.repo.Head(sandbox.DefaultBranch)
	switch {
	case strings.Contains(r.repo.Files(c.Head())[c.extra], "BUG") || (c.contested && c.reviewed == c.Head()):
		c.Push("Mend it", sandbox.Files{c.extra: fmt.Sprintf("DRAFT = %q\n", c.Head())})
	case c.base != tip:
		if r.tally["merges of the base"]++; c.HasConflicts() {
			r.tally["conflicts"]++
		}
		base := r.repo.Files(tip)
		resolved := c.work(base)
		edits := maps.Clone(resolved)
		for path := range c.edits {
			resolved[path] = cmp.Or(resolved[path], base[path], sandbox.Deleted)
		}
		c.MergeBase(resolved)
		c.base, c.edits = tip, edits
	default:
		return
	}
	r.send(c.Event("synchronize"))
	r.test(c)
}

// mainlineCI is the gate's run on one commit of the default branch.
type mainlineCI struct {
	sha    string
	passed bool
}

// followMainline does what GitHub does after a merge. The App's starts CI and is heard of. The Action's
// starts nothing, and nobody hears the end of a run that it has dispatched.
func (r *rush) followMainline() {
	tip := r.repo.Head(sandbox.DefaultBranch)
	if r.install != nil && tip != r.mainline.sha {
		r.send(r.repo.PushEvent(sandbox.DefaultBranch))
		r.testMainline(r.repo.Run(sandbox.DefaultBranch, sandbox.Running("test")), tip)
	}
	for _, dispatch := range r.repo.Dispatches()[r.dispatched:] {
		r.dispatched++
		r.testMainline(dispatch.Run, dispatch.SHA)
	}
}

func (r *rush) testMainline(run *sandbox.Run, sha string) {
	if r.mainline.sha != sha {
		r.mainline = &mainlineCI{sha: sha}
	}
	ci := r.mainline
	r.after(time.Minute+r.upTo(2*time.Minute), func() {
		ci.passed = testsPass(r.repo.Files(sha))
		if run.Finish(job(ci.passed)); r.install != nil {
			r.send(run.Event("completed"))
		}
	})
}
