package supervisor

import (
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/rules"
)

func TestAFailureLapsesOnlyWhenTheCodeChanges(t *testing.T) {
	const path, before = "tax.py", "def tax(n):\n    return n * 2\n"
	for name, c := range map[string]struct {
		after         string
		amend, unseen bool
		want          rules.Next
	}{
		"a comment":             {after: "# Try again.\n" + before, want: rules.Author},
		"a comment, unseen":     {after: "# Try again.\n" + before, unseen: true, want: rules.Author},
		"white space, amended":  {after: strings.Replace(before, " * ", "  *  ", 1) + "\n", amend: true, want: rules.Author},
		"a cure":                {after: strings.Replace(before, "2", "3", 1), want: rules.Merge},
		"a cure, amended":       {after: strings.Replace(before, "2", "3", 1), amend: true, want: rules.Merge},
		"the cure of a doctest": {after: strings.Replace(before, ":\n", ":\n    \"\"\">>> tax(1)\n    2\"\"\"\n", 1), want: rules.Merge},
	} {
		t.Run(name, func(t *testing.T) {
			everyWay(t, lanes, func(w *world) {
				pull := w.open(sandbox.PullSpec{Files: sandbox.Files{path: before}})
				run := pull.Run(sandbox.Fail("test"))
				if !c.unseen {
					w.judge(pull)
					run.Delete()
				}
				if c.amend {
					w.repo.SetBranch("redo", sandbox.DefaultBranch)
					w.repo.Commit("redo", "Add the tax", sandbox.Files{path: c.after, "rate0.py": "RATE = 0\n"})
					w.repo.SetBranch(pull.Branch, "redo")
				} else {
					pull.Push("Try again", sandbox.Files{path: c.after})
				}
				w.asks(pull, rules.Wait, "")
				pull.Run(sandbox.Pass("test"))
				w.asks(pull, c.want, "")
				w.hub.ResetRequests()
				w.asks(pull, c.want, "")
				compares := lists.Keep(w.hub.Requests(), func(r sandbox.Request) bool { return strings.Contains(r.Path, "/compare/") })
				if c.want == rules.Merge && len(compares) > 0 {
					w.Error("the commits were compared again")
				}
			})
		})
	}
}

func TestAStatusThatFailedUnseenOutlastsANewComment(t *testing.T) {
	everyWay(t, lanes, func(w *world) {
		pull := w.open(sandbox.PullSpec{})
		w.repo.AddStatus(pull.Head(), sandbox.Status{Context: "test", State: "failure"})
		w.repo.AddStatus(pull.Push("Try again", sandbox.Files{"rate0.py": "RATE = 0 # again\n"}), sandbox.Status{Context: "test", State: "success"})
		w.asks(pull, rules.Author, "but for comments")
	})
}

func TestNoOtherCheckStandsInForTestsThatNeverRan(t *testing.T) {
	const steps = "{steps: [{run: pytest}]}"
	for name, c := range map[string]struct {
		workflow string
		spec     sandbox.PullSpec
		job      sandbox.Job
		policy   string
		waits    bool
	}{
		"on each pull request": {workflow: "on: pull_request\njobs: {build: " + steps + "}", waits: true},
		"on each push":         {workflow: "on: push\njobs: {build: " + steps + "}", waits: true},
		"skipped as a draft": {
			workflow: "on: pull_request\njobs: {build: {if: '!github.event.pull_request.draft', steps: [{run: pytest}]}}",
			job:      sandbox.Job{Name: "build", Conclusion: "skipped"}, waits: true,
		},
		"beside a required lint": {workflow: "on: push\njobs: {build: " + steps + "}", policy: "required_checks: [lint]\n", waits: true},
		"they ran":               {workflow: "on: pull_request\njobs: {build: " + steps + "}", job: sandbox.Pass("build")},
		"on a fork's push":       {workflow: "on: push\njobs: {build: " + steps + "}", spec: sandbox.PullSpec{Fork: true}},
		"for other paths":        {workflow: "on: {pull_request: {paths: [web/**]}}\njobs: {build: " + steps + "}"},
		"behind a condition":     {workflow: "on: pull_request\njobs: {build: {if: vars.SLOW, steps: [{run: pytest}]}}"},
		"only on main":           {workflow: "on: {push: {branches: main}}\njobs: {build: " + steps + "}"},
		"no tests at all":        {workflow: "on: pull_request\njobs: {build: {steps: [{run: ruff check}]}}"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.policy+"rules: {checks: {settle_seconds: 0}}\n")
			w.repo.Commit(sandbox.DefaultBranch, "Add CI", sandbox.Files{".github/workflows/ci.yml": c.workflow})
			pull := w.open(c.spec)
			pull.RunWorkflow(sandbox.RunSpec{Workflow: "Labels", Jobs: []sandbox.Job{sandbox.Pass("label"), sandbox.Pass("lint")}})
			if c.job.Name != "" {
				pull.Run(c.job)
			}
			if !c.waits {
				w.asks(pull, rules.Merge, "")
				return
			}
			w.asks(pull, rules.Wait, "`build`")
			w.hub.Advance(time.Hour)
			w.sweep()
			w.commented(pull, "30 minutes")
		})
	}
}
