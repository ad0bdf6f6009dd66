package setup

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/internal/config"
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

func parsed(t *testing.T, text string) workflow {
	t.Helper()
	workflows, notes := readWorkflows([]string{"ci.yml"}, func(string) ([]byte, error) { return []byte(text), nil })
	if len(workflows) != 1 {
		t.Fatal(notes)
	}
	return workflows[0]
}

func TestOnlyJobsThatAlwaysRunAreRequired(t *testing.T) {
	const test = "\njobs: {test: {}}"
	for text, want := range map[string]struct{ required, gate string }{
		"on: pull_request" + test:               {"test", ""},
		"\uFEFFon: [push, pull_request]" + test: {"test", "test"},
		"on: push" + test:                       {"test", "test"},

		"on: {push: {branches: ['**', '!main']}, pull_request: }" + test:       {"test", ""},
		"on: {push: {tags: v*}, pull_request: {branches: main}}" + test:        {"test", ""},
		"on: {push: {branches: [main]}, schedule: [{cron: x}]}" + test:         {},
		"on: {pull_request: {paths-ignore: ['**.md']}}" + test:                 {},
		"on: {pull_request: {types: [closed]}}" + test:                         {},
		"on: {pull_request: {branches: [release/*]}}" + test:                   {},
		"on: pull_request\njobs: {a: {if: x}, b: {needs: a}, c: {needs: c}}":   {},
		"on: pull_request\njobs: {a: {continue-on-error: true}, b: {uses: x}}": {},
		"on: pull_request\njobs: {a: {name: '${{ matrix.name }}'}}":            {},

		"on: pull_request\njobs: {a: {if: x}, all: {needs: [a], if: '${{ always() }}'}}":    {"all", ""},
		"on: push\njobs: {a: {name: 'Unit [fast]', strategy: {matrix: {go: [1]}}}}":         {`Unit \[fast\] (*)`, ""},
		"on: push\njobs: {a: {name: 'on ${{ matrix.os }}', strategy: {matrix: {os: [a]}}}}": {"on *", ""},
	} {
		names := namesOf([]workflow{parsed(t, text)}, "main")
		if strings.Join(names.Required, "|") != want.required || strings.Join(names.Gate, "|") != want.gate {
			t.Errorf("%q gives %+v, want %+v", text, names, want)
		}
	}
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

	own := parsed(t, contents(t, root, ownWorkflow))
	same(t, own.judges(), true)
	same(t, own.On["push"].Branches, oneOrMore{"1.0"})
	same(t, own.On["workflow_run"].Workflows, oneOrMore{`C\+\+: "all" #1`, workflowsDir + "/b.yaml"})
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
