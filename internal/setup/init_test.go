package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/read/workflow"
	"github.com/wiggum/wiggum/rules"
)

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tree(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
	}
	return root
}

func contents(t *testing.T, root, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(root, name))
	must(t, err)
	return string(data)
}

// parsed reads the texts as the workflows 0.yml, 1.yml and so on.
func parsed(t *testing.T, texts ...string) workflows {
	t.Helper()
	files := map[string]string{}
	for i, text := range texts {
		files[fmt.Sprintf("%s/%d.yml", workflowsDir, i)] = text
	}
	all, err := localWorkflows(tree(t, files), "acme/shop", "main")
	if must(t, err); len(all.unread) > 0 {
		t.Fatal(all.unread)
	}
	return all
}

func TestWhichJobsAreRequiredAndInTheGate(t *testing.T) {
	const (
		test   = "\njobs: {test: {}}"
		both   = "on: [push, pull_request]\njobs: "
		called = "on: workflow_call\njobs: {unit: {steps: [{run: pytest}]}}"
	)
	for _, c := range []struct{ text, required, gate string }{
		{"on: pull_request" + test, "test", ""},
		{"\uFEFFon: [push, pull_request]" + test, "test", "test"},
		{"# Ren\xe9\non: push" + test, "test", "test"},
		{"on: {push: {branches: ['**', '!main']}, pull_request: }" + test, "test", ""},
		{"on: {push: {tags: v*}, pull_request: {branches: main}}" + test, "test", ""},
		{"on: {push: {branches: [main]}, schedule: [{cron: x}]}" + test, "", "test"},
		{"on: {pull_request: {paths-ignore: ['**.md']}}" + test, "test [** !**.md]", ""},
		{"on: {pull_request: {paths: [api/**]}, push: {branches: main, paths: [api/**]}}" + test, "test [api/**]", "test"},
		{"on: {pull_request: {paths: ['*.jsx?']}}" + test, "", ""},
		{"on: {pull_request: {types: [closed]}}" + test, "", ""},
		{"on: {pull_request: {branches: [release/*]}}" + test, "", ""},
		{both + "{a: {if: x}, b: {needs: a}, c: {needs: c}}", "", ""},
		{both + "{test: {continue-on-error: true}}", "", ""},
		{both + "{a: {name: '${{ matrix.name }}'}}", "", ""},
		{both + "{a: {name: '${{ matrix.py }}', strategy: {matrix: {py: [pypy, '3.10']}}}}", "pypy|3.10", "pypy|3.10"},
		{both + "{a: {if: x}, all: {needs: [a], if: '${{ always() }}'}}", "all", "all"},
		{both + "{a: {name: 'Unit [fast]', strategy: {matrix: {go: [1]}}}}", `Unit \[fast\] (*)`, `Unit \[fast\] (*)`},
		{both + "{ci: {uses: ./.github/workflows/1.yml}}", "ci / *", "ci / *"},
		{both + "{test: {if: github.repository_owner == 'acme'}}", "test", "test"},
		{both + "{changes: {}, test: {needs: changes, if: needs.changes.outputs.go}}", "changes", "changes|test"},
		{"on: {push: {branches: main}}\njobs: {deploy: {steps: [{run: npm test}, {run: ./ship}]}}", "", ""},
	} {
		names := namesOf(parsed(t, c.text, called).jobs())
		var required []string
		for _, check := range names.Required {
			required = append(required, strings.TrimSuffix(fmt.Sprint(check.Name, " ", check.Paths), " []"))
		}
		if strings.Join(required, "|") != c.required || strings.Join(names.Gate, "|") != c.gate {
			t.Errorf("%q gives %q and %q, want %q and %q", c.text, required, names.Gate, c.required, c.gate)
		}
	}
}

func TestOnlyAJobThatGoesRedWithTheTestsCountsAsOne(t *testing.T) {
	all := parsed(t, `on: push
jobs:
  unit: {steps: [{run: pytest}]}
  style: {steps: [{run: ruff check}]}
  all-green: {needs: [unit], if: always(), steps: [{run: ./sum}]}
  test-passed: {needs: [unit], if: "!cancelled() && !failure()", steps: [{run: echo ok}]}
  e2e-tests: {needs: [unit], steps: [{uses: actions/checkout@v4}, {run: ./e2e}]}
`)
	for name, want := range map[string]bool{"unit": true, "style": false, "all-green": true, "test-passed": false, "e2e-tests": true, "buildkite": true} {
		if all.mayTest(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestInitSaysWhatAMergeByItsWorkflowWouldNotStart(t *testing.T) {
	root := tree(t, map[string]string{
		workflowsDir + "/ci.yml":          "on: {pull_request: {paths-ignore: [docs/**]}, push: {branches: main}}\njobs: {test: {}}",
		workflowsDir + "/ship.yml":        "name: Deploy\non: {push: {branches: main}}\njobs: {ship: {}}",
		".github/copilot-instructions.md": "Be brief.",
	})
	done, err := Init(InitOptions{Root: root, Branch: "main", Action: "acme/wiggum@v1"})
	must(t, err)
	for _, words := range []string{"`Deploy` will not run", "`workflow_dispatch` trigger to `.github/workflows/ci.yml`", "Copilot"} {
		if !strings.Contains(strings.Join(done.Notes, " "), words) {
			t.Errorf("%q is not in %q", words, done.Notes)
		}
	}
	loaded, err := config.LoadDir(root, nil)
	must(t, err)
	same(t, loaded.Policy.Rules.RequiredChecks, []rules.RequiredCheck{{Name: "test", Paths: []string{"**", "!docs/**"}}})
}

func TestOddNamesSurviveTheFilesThatInitWrites(t *testing.T) {
	root := tree(t, map[string]string{
		workflowsDir + "/a.yml":  "name: 'C++: \"all\" #1'\non: [push, pull_request]\njobs: {a: {name: 'null'}, b: {name: 'lint, format: #2'}}",
		workflowsDir + "/b.yaml": "on: merge_group\njobs: {queue: {}}",
		workflowsDir + "/c.yml":  "name: release\non: {push: {tags: [v*]}}",
		workflowsDir + "/d.yml":  "on: [",
	})
	done, err := Init(InitOptions{Root: root, Branch: "1.0", Repo: "octocat/shop", Action: "acme/tools/judge@v1"})
	must(t, err)
	same(t, done.Written, []string{"amygdala.yml", ownWorkflow})
	if notes := strings.Join(done.Notes, " "); !strings.Contains(notes, "d.yml is left out") || !strings.Contains(notes, "720 runner minutes") {
		t.Errorf("got the notes %q", notes)
	}

	loaded, err := config.LoadDir(root, nil)
	must(t, err)
	same(t, loaded.Policy.Observe, true)
	same(t, loaded.Policy.Maintainers, []string{"octocat"})
	same(t, loaded.Policy.Rules.RequiredChecks, []rules.RequiredCheck{{Name: "null"}, {Name: "lint, format: #2"}})

	own, found := parsed(t, contents(t, root, ownWorkflow)).own()
	same(t, found, true)
	same(t, own.On["push"].Branches, workflow.Words{"1.0"})
	same(t, own.On["workflow_run"].Workflows, workflow.Words{`C\+\+: "all" #1`, workflowsDir + "/b.yaml"})
	var c chart
	examinePermissions(&c, own)
	same(t, c.items, nil)
}

func TestInitKeepsWhatIsThere(t *testing.T) {
	const agents = "# Notes\r\n\r\nBe brief."
	root := tree(t, map[string]string{
		".github/amygdala.yml":          "mode: enforce",
		workflowsDir + "/judge.yml":     "on: pull_request\njobs: {a: {steps: [{uses: acme/wiggum@v1}]}}",
		workflowsDir + "/ci.yml":        "name: ci\non: pull_request\njobs: {a: {steps: [{uses: acme/wiggum@v1, with: {command: record}}]}}",
		"docs/PULL_REQUEST_TEMPLATE.md": "Why?",
		"AGENTS.md":                     agents,
	})
	options := InitOptions{Root: root, Branch: "main", Action: "acme/wiggum@v2", Template: true, Agents: true}
	done, err := Init(options)
	must(t, err)
	same(t, done.Written, []string{"AGENTS.md"})
	if !strings.Contains(done.Notes[0], "Add `ci` under `workflow_run`") {
		t.Errorf("got the notes %q", done.Notes)
	}
	if text := contents(t, root, "AGENTS.md"); !strings.HasPrefix(text, agents+"\r\n\r\n## Pull requests\r\n") {
		t.Errorf("AGENTS.md is now %q", text)
	}
	done, err = Init(options)
	must(t, err)
	same(t, done.Written, []string{})
}

func TestInitRefusesWhatIsNoAction(t *testing.T) {
	for _, action := range []string{"OWNER/wiggum@v1", "acme/wiggum", "wiggum@v1", "https://example.com/a/b@v1", "a/b@v1\n      - run: x"} {
		root := t.TempDir()
		if _, err := Init(InitOptions{Root: root, Action: action}); err == nil || exists(root, "amygdala.yml") {
			t.Errorf("%q gave the error %v, or left a file", action, err)
		}
	}
}
