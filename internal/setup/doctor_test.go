package setup

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/internal/supervisor/event"
)

const soundPolicy = "required_checks: ['unit*']\ngate: {checks: [unit]}\n"

// clinic is a repository that is set up well, until a test spoils it.
type clinic struct {
	*sandbox.Repo
	hub      *sandbox.GitHub
	report   *sandbox.Artifact
	run      *sandbox.Run
	token    string
	workflow string
}

func newClinic(t *testing.T) *clinic {
	hub, err := sandbox.Start()
	must(t, err)
	t.Cleanup(hub.Close)
	const ci = "name: CI\non: [push, pull_request, workflow_dispatch]\njobs: {unit: {steps: [{run: pytest}]}, style: {}}"
	root := tree(t, map[string]string{workflowsDir + "/ci.yml": ci})
	_, err = Init(InitOptions{Root: root, Branch: "main", Action: "acme/wiggum@v1"})
	must(t, err)
	c := &clinic{hub: hub, workflow: contents(t, root, ownWorkflow)}
	c.Repo = hub.NewRepo("acme/shop", sandbox.Files{"amygdala.yml": soundPolicy, workflowsDir + "/ci.yml": ci, ownWorkflow: c.workflow})
	c.token = c.ActionsToken()
	c.Protect("main", "wiggum")
	c.Run("main", sandbox.Pass("unit"))
	_, err = supervisor.New(c.connect(t), supervisor.Options{Login: sandbox.ActionsLogin, Now: hub.Now}).Handle(t.Context(), event.Sweep())
	must(t, err)
	hub.ResetRequests()
	pull := c.OpenPull(sandbox.PullSpec{Title: "Round prices", Author: "claude[bot]", Branch: "claude/round", Files: sandbox.Files{"a.go": "package a\n"}})
	c.run = pull.Run(sandbox.Pass("unit (linux/amd64)"), sandbox.Job{Name: "deploy", Conclusion: "skipped"})
	c.report = c.run.Upload("test-results", sandbox.Files{"unit.tap": "TAP version 13\n1..1\nok 1 rounds\n"})
	c.AddStatus(pull.Head(), sandbox.Status{Context: "wiggum", State: "success"})
	return c
}

func (c *clinic) put(path, text string) { c.Commit("main", "Change "+path, sandbox.Files{path: text}) }

func (c *clinic) connect(t *testing.T) *github.Repo {
	client, err := github.New(github.Config{BaseURL: c.hub.URL, Token: c.token, Unpaced: true, Backoff: time.Microsecond})
	must(t, err)
	repo, err := client.Repo(c.Name)
	must(t, err)
	return repo
}

func (c *clinic) examine(t *testing.T) Diagnosis {
	diagnosis, err := Examine(t.Context(), c.connect(t), c.hub.Now())
	must(t, cmp.Or(err, c.hub.Check()))
	same(t, len(c.hub.Writes()), 0)
	return diagnosis
}

func TestASoundRepository(t *testing.T) {
	for _, item := range newClinic(t).examine(t).Items {
		if item.State != Sound {
			t.Errorf("got %+v", item)
		}
	}
}

func TestEachFaultIsFoundAlone(t *testing.T) {
	policy := func(text string) func(*clinic) { return func(c *clinic) { c.put("amygdala.yml", text) } }
	workflow := func(before, after string) func(*clinic) {
		return func(c *clinic) { c.put(ownWorkflow, strings.Replace(c.workflow, before, after, 1)) }
	}
	for _, c := range []struct {
		name  string
		state Condition
		words string
		spoil func(*clinic)
	}{
		{"policy", Problem, "never goes red", policy("mode: observe")},
		{"policy", Problem, "amygdala.yml:1", policy("mood: enforce")},
		{"policy", Noted, "`reflex`", policy("rules: {reflex: {level: off}}")},
		{"policy", Noted, "no `match`", policy("components: {claude: {notify: false}}")},
		{"checks", Problem, "nearest name seen is `deploy`", policy("required_checks: [delpoy]")},
		{"checks", Problem, "only ever skipped", policy("required_checks: [deploy]")},
		{"checks", Unseen, "may not have touched", policy("required_checks: [{name: e2e, paths: [web/]}]")},
		{"gate", Problem, "`units` has no result", policy("gate: {checks: [units]}")},
		{"gate", Noted, "red now", func(c *clinic) { c.put("a.txt", "a"); c.Run("main", sandbox.Fail("unit")) }},
		{"gate", Problem, "Add `unit` under `gate.checks`", func(c *clinic) {
			c.put("amygdala.yml", "gate: {checks: [style]}")
			c.Run("main", sandbox.Pass("style"))
		}},
		{"events", Noted, "`pull_request_review`", workflow("  pull_request_review:", "  fork:")},
		{"events", Noted, "`status`", workflow("  status:", "  fork:")},
		{"events", Noted, "`actions: write`", workflow("actions: write", "actions: read")},
		{"events", Noted, "Cloud agent", func(c *clinic) { c.OpenPull(sandbox.PullSpec{Title: "Tidy", Author: "Copilot"}) }},
		{"events", Problem, "`merge_group`", func(c *clinic) { workflow("  merge_group:", "  fork:")(c); c.UseMergeQueue("main") }},
		{"events", Noted, "`workflows: write`", func(c *clinic) {
			c.Commit("main", "Use the App", sandbox.Files{ownWorkflow: sandbox.Deleted})
			app := c.hub.NewApp("wiggum")
			c.token = app.Install(c.Repo).Token()
			_, err := c.connect(t).CreateCheckRun(t.Context(), github.CheckReport{
				Name: "wiggum", HeadSHA: c.Head("claude/round"), Status: "in_progress", Output: github.CheckOutput{Title: "Waiting", Summary: "For CI."},
			})
			must(t, err)
			c.hub.ResetRequests()
		}},
		{"merging", Problem, "`Deploy` will not run", func(c *clinic) {
			c.put("amygdala.yml", soundPolicy+"merge: {auto: true}")
			c.put(workflowsDir+"/ship.yml", "name: Deploy\non: {push: {branches: main}}\njobs: {ship: {}}")
		}},
		{"merging", Problem, "`workflow_dispatch` trigger", func(c *clinic) {
			c.put("amygdala.yml", soundPolicy+"merge: {auto: true}")
			c.put(workflowsDir+"/ci.yml", "name: CI\non: push\njobs: {unit: {steps: [{run: pytest}]}}")
		}},
		{"merging", Problem, "stalls the queue", func(c *clinic) { c.put("amygdala.yml", soundPolicy+"merge: {auto: true}"); c.UseMergeQueue("main") }},
		{"merging", Problem, "`merge.update`", policy(soundPolicy + "merge: {auto: true, update: true}")},
		{"merging", Sound, "can start each", policy(soundPolicy + "merge: {auto: true}")},
		{"required", Noted, "free plan", func(c *clinic) {
			c.Protect("main")
			c.hub.Inject(sandbox.Fault{Path: "/rules/branches", Times: sandbox.Always, Status: http.StatusForbidden, Message: "Upgrade to GitHub Pro to enable this feature."})
		}},
		{"verdicts", Noted, "when `CI` ends", workflow("workflows: [CI]", "workflows: [Old]")},
		{"verdicts", Problem, "no `wiggum` check", func(c *clinic) {
			for range pullsSampled {
				c.OpenPull(sandbox.PullSpec{Title: "More"}).Run(sandbox.Pass("unit"))
			}
		}},
		{"required", Problem, "not required", func(c *clinic) { c.Protect("main", "unit") }},
		{"required", Sound, "is required", func(c *clinic) { c.Protect("main", "unit"); c.AddRuleset("main", "wiggum") }},
		{"required", Unseen, "502", func(c *clinic) {
			c.hub.Inject(sandbox.Fault{Path: "/branches/main", Times: sandbox.Always, Status: http.StatusBadGateway})
		}},
		{"state", Problem, "Add `contents: write`", workflow("contents: write", "contents: read")},
		{"state", Problem, "`statuses: write`", workflow("    runs-on:", "    permissions: read-all\n    runs-on:")},
		{"state", Problem, "This token cannot write", func(c *clinic) { c.token = c.hub.Token("visitor") }},
		{"state", Problem, "branch rule", func(c *clinic) { c.AddRuleset(ledger.BranchName, "unit") }},
		{"state", Problem, "cannot be read", func(c *clinic) { c.Commit(ledger.BranchName, "Edit", sandbox.Files{ledger.StateFile: "{"}) }},
		{"reports", Problem, "other names, such as `test-results`", policy("evidence: {artifacts: [junit]}")},
		{"reports", Problem, "No reports arrive", func(c *clinic) { c.report.Expire() }},
		{"reports", Problem, "No report that wiggum can read", func(c *clinic) { c.run.Upload("test-results", sandbox.Files{"a.png": "\x00"}) }},
		{"reports", Problem, "cannot be read", func(c *clinic) { c.run.Upload("junit", sandbox.Files{"a.xml": "<testsuite><testcase"}) }},
		{"sweep", Problem, "5 hours ago", func(c *clinic) { c.hub.SetTime(c.hub.Now().Add(5 * time.Hour)); c.token = c.ActionsToken() }},
		{"sweep", Problem, "No sweep", func(c *clinic) { c.SetBranch(ledger.BranchName, "main") }},
		{"maintainers", Problem, "has no write access", policy("maintainers: [visitor]")},
		{"maintainers", Problem, "also an author of `bot`", policy("maintainers: [maintainer]\ncomponents: {bot: {match: {authors: [MAINTAINER]}}}")},
		{"maintainers", Problem, "#2 of `codex` was opened as the maintainer", func(c *clinic) {
			c.OpenPull(sandbox.PullSpec{Title: "Tidy", Author: sandbox.Maintainer, Branch: "codex/tidy"})
		}},
		{"maintainers", Sound, "No agent", func(c *clinic) {
			c.put("amygdala.yml", "components: {all: {match: {authors: ['*']}}}")
			c.OpenPull(sandbox.PullSpec{Title: "Tidy", Author: sandbox.Maintainer})
		}},
		{"maintainers", Sound, "No agent shares", func(c *clinic) {
			c.OpenPull(sandbox.PullSpec{Title: "Tidy", Author: sandbox.Maintainer, Branch: "codex/tidy", Fork: true})
		}},
	} {
		t.Run(c.name+" "+c.words, func(t *testing.T) {
			clinic := newClinic(t)
			c.spoil(clinic)
			diagnosis := clinic.examine(t)
			if c.state != Noted {
				same(t, diagnosis.State, c.state)
			}
			wanted := func(item Observation) bool {
				return item.Name == c.name && item.State == c.state && strings.Contains(item.Message+item.Fix, c.words)
			}
			stray := func(item Observation) bool { return item.State == Problem && (!wanted(item) || item.Fix == "") }
			if !slices.ContainsFunc(diagnosis.Items, wanted) || slices.ContainsFunc(diagnosis.Items, stray) {
				t.Errorf("got %+v", diagnosis.Items)
			}
		})
	}
}

func TestANewRepositoryIsNotCalledSound(t *testing.T) {
	c := newClinic(t)
	c.Repo = c.hub.NewRepo("acme/new", c.Files("main"))
	c.token = c.ActionsToken()
	for _, item := range c.examine(t).Items {
		if slices.Contains([]string{"checks", "verdicts", "state"}, item.Name) && item.State != Unseen {
			t.Errorf("got %+v", item)
		}
	}
}
