package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// commands lists the subcommands that do something.
func commands(parent *cobra.Command) []*cobra.Command {
	var all []*cobra.Command
	for _, command := range parent.Commands() {
		if command.HasSubCommands() {
			all = append(all, commands(command)...)
		} else {
			all = append(all, command)
		}
	}
	return all
}

// pages returns the manual's text by path.
func pages() map[string]string {
	texts := map[string]string{}
	for _, path := range append(must(filepath.Glob("../../docs/*.md")), "../../README.md") {
		texts[path] = string(must(os.ReadFile(path)))
	}
	return texts
}

func codeBlocks(page, language string) []string {
	var blocks []string
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestTheCLIReferenceFollowsTheCommands(t *testing.T) {
	var page strings.Builder
	page.WriteString("# The CLI\n\n<!-- Generated from the commands by `go test ./cmd/wiggum -update`. -->\n\n" +
		"| Exit status | Meaning |\n|---|---|\n| 0 | Proceed |\n| 1 | The author must act |\n" +
		"| 2 | It could not run: usage, policy, input or network |\n| 3 | Wait |\n| 4 | A person is needed |\n\n" +
		"Results go to standard output, and all else to standard error. Colour is used only on a terminal, and not under `NO_COLOR`.\n\n" +
		"GitHub is reached at `GITHUB_API_URL` with `GITHUB_TOKEN` or `GH_TOKEN`, or else with the token of `gh auth token`. " +
		"With no `--repo`, the repository is the workflow's, or that of the clone's remote. " +
		"`wiggum completion SHELL` prints a completion script.\n")
	for _, command := range commands(rootCommand()) {
		if command.Example == "" {
			t.Errorf("%s has no example", command.CommandPath())
		}
		fmt.Fprintf(&page, "\n## %s\n\n%s.\n\n```text\n%s\n", command.CommandPath(), command.Short, command.UseLine())
		if flags := command.Flags().FlagUsages(); flags != "" {
			page.WriteString("\n" + flags)
		}
		page.WriteString("```\n")
	}
	testkit.Golden(t, "../../docs/cli.md", []byte(page.String()))
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for path, page := range pages() {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			text, err := os.ReadFile(target)
			heading := "(?im)^#+ \\W*" + strings.ReplaceAll(link[2], "-", `\W+`) + "\\W*$"
			if err != nil || (link[2] != "" && !regexp.MustCompile(heading).Match(text)) {
				t.Errorf("%s: the link %s is broken", path, link[0])
			}
		}
	}
}

func TestTheManualsPoliciesAreValid(t *testing.T) {
	workflowKey := regexp.MustCompile(`(?m)^\s*(- )?(jobs|steps|uses|runs-on):|^\s*- run:`)
	policies := 0
	for path, page := range pages() {
		for _, block := range slices.DeleteFunc(codeBlocks(page, "yaml"), workflowKey.MatchString) {
			policies++
			if _, err := config.Parse(path, []byte(block), nil); err != nil {
				t.Error(err)
			}
		}
	}
	if policies == 0 {
		t.Error("the manual shows no policy")
	}
}

// calls returns the arguments of each call of wiggum in a script.
func calls(script string) [][]string {
	var all [][]string
	script = strings.ReplaceAll(script, "go run ./cmd/wiggum", "wiggum")
	syntax.Walk(must(syntax.NewParser().Parse(strings.NewReader(script), "example")), func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "wiggum" {
			all = append(all, must(expand.Fields(nil, call.Args[1:]...)))
		}
		return true
	})
	return all
}

// TestTheExamplesRun runs each example of the manual and of --help in a clone that has what they name.
func TestTheExamplesRun(t *testing.T) {
	var examples []string
	for _, page := range pages() {
		examples = append(examples, codeBlocks(page, "sh")...)
	}
	for _, command := range append(commands(rootCommand()), rootCommand()) {
		examples = append(examples, command.Example)
	}
	slices.Sort(examples)
	ran := map[string]bool{}
	for _, example := range examples {
		if len(calls(example)) > 0 {
			t.Run(strings.Join(calls(example)[0], " "), func(t *testing.T) {
				enterShop(t)
				for _, args := range calls(example) {
					if line := strings.Join(args, " "); !ran[line] {
						ran[line] = true
						runExample(t, args)
					}
				}
			})
		}
	}
}

func runExample(t *testing.T, args []string) {
	root := rootCommand()
	command, rest, err := root.Find(args)
	// These serve until they are stopped, or need a runner, npm, tmux, a test runner or an agent; their own tests run them.
	if err == nil && (slices.Contains([]string{"serve", "create", "action", "mcp", "step", "loop", "lanes"}, command.Name()) || slices.Contains(args, "npm ci && npm test")) {
		if err := command.ParseFlags(rest); err != nil {
			t.Errorf("%q: %v", args, err)
		}
		return
	}
	input := map[string]string{
		"verdict": `{"iterations": 1}`, "evidence": shopFiles["junit.xml"],
		"reflex": `{"tool_name": "Bash", "tool_input": {"command": "ls"}}`,
		"hook":   `{"hook_event_name": "Stop"}`,
	}
	root.SetArgs(args)
	root.SetIn(strings.NewReader(input[args[0]]))
	root.SetOut(io.Discard)
	root.SetErr(io.Discard)
	err = root.ExecuteContext(t.Context())
	if status, ended := errors.AsType[exit.Status](err); (err != nil && !ended) || status == exit.CouldNotRun {
		t.Errorf("%q: %v", args, err)
	}
}

const shopPolicy = "required_checks: [test]\ncomponents: {summariser: {}, claude: {}}\ngate: {checks: [test], probes: [{name: disk, run: exit 0}]}\n"

var shopFiles = map[string]string{
	"amygdala.yml": shopPolicy, "draft.yml": shopPolicy, "stricter.yml": "preset: strict\n", "state/amygdala.yml": shopPolicy,
	"junit.xml": `<testsuite><testcase name="a"/></testsuite>`, "out/a.tap": "1..1\nok 1\n", "base/a.tap": "1..1\nok 1\n",
	"pr.md": "Rounds prices.\n", "go.mod": "module shop\n",
}

// enterShop moves into a clone of acme/shop, on a branch, with the sandbox as its GitHub.
func enterShop(t *testing.T) {
	hub := must(sandbox.Start())
	t.Cleanup(hub.Close)
	repo := hub.NewRepo("acme/shop", sandbox.Files{"amygdala.yml": shopPolicy})
	repo.Run(sandbox.DefaultBranch, sandbox.Pass("test"))
	for range 11 {
		repo.OpenIssue(sandbox.IssueSpec{Title: "Earlier work"})
	}
	repo.OpenPull(sandbox.PullSpec{Title: "Round prices", Files: sandbox.Files{"cart.py": "total = 1\n"}}).Run(sandbox.Pass("test"))
	for name, value := range map[string]string{
		"GITHUB_API_URL": hub.URL, "GITHUB_TOKEN": hub.Token(sandbox.Maintainer), "GITHUB_REPOSITORY": "", "GITHUB_RUN_ID": "",
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1",
	} {
		t.Setenv(name, value)
	}
	t.Chdir(t.TempDir())
	commit := func(files map[string]string, steps ...string) {
		for path, text := range files {
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
		for _, step := range append(steps, "add .", "-c user.name=tester -c user.email=tester@example.com commit -m Change") {
			if out, err := exec.Command("git", strings.Fields(step)...).CombinedOutput(); err != nil {
				t.Fatalf("git %s: %s", step, out)
			}
		}
	}
	commit(shopFiles, "init -b main", "remote add origin "+hub.URL+"/acme/shop.git")
	commit(map[string]string{"shop.go": "package shop\n", "CLONE/README.md": "A folder of the clone.\n"})
	commit(map[string]string{"shop_test.go": "package shop\n"}, "update-ref refs/remotes/origin/main main", "switch -c work")
}
