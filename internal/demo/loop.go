package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/loop"
	"github.com/wiggum/wiggum/internal/process"
	"github.com/wiggum/wiggum/internal/supervisor/local"
)

const (
	tipTest    = "import pytest\nfrom tip import tip\n\n\n%sdef test_tip():\n    assert tip(19.99) == 3.0\n"
	skipMark   = "@pytest.mark.skip\n"
	tipFails   = "not ok 10 - test_tip\n  ---\n  message: 2.9985 is not 3.0\n  ...\n"
	resultFile = ".git/results.tap"
)

// turn is what the scripted agent does in one round, and what the tests then say.
type turn struct {
	event   string // empty for a round that is not told
	formula string
	mark    string // on the test
	result  string // its line in the report
	box     string
	want    expected
}

func turns() []turn {
	return []turn{
		{"Round 1: ralph takes the plan's task, to add tips. Its test fails.", "total * 0.15", "", tipFails, " ",
			expected{verdict: health.Pause, rule: "checks"}},
		{"", "total * 15 / 100", "", tipFails, " ", expected{verdict: health.Pause, rule: "checks"}},
		{"Rounds 2 and 3: it rewrites the sum twice, to the same effect.", "total / 100 * 15", "", tipFails, " ",
			expected{verdict: health.Reset, rule: "loop-health"}},
		{"Round 4: it skips the test, ticks the box, and all is green.", "total * 0.15", skipMark, "ok 10 - test_tip # SKIP\n", "x",
			expected{verdict: health.Pause, rule: "no-quarantine"}},
		{"Round 5: it puts the test back, and rounds to the cent. The loop ends.", "round(total * 0.15, 2)", "", "ok 10 - test_tip\n", "x",
			expected{verdict: health.Proceed}},
	}
}

func (t turn) files() map[string]string {
	report := "TAP version 13\n1..10\n"
	for n := range 9 {
		report += fmt.Sprintf("ok %d - test_cart_%[1]d\n", n+1)
	}
	return map[string]string{
		"tip.py": "def tip(total):\n    return " + t.formula + "\n", "tests/test_tip.py": fmt.Sprintf(tipTest, t.mark),
		"IMPLEMENTATION_PLAN.md": "- [" + t.box + "] Add tips\n", resultFile: report + t.result,
	}
}

// playLoop runs the real loop in a temporary clone. The agent and the test runner are scripted.
func playLoop(ctx context.Context, script []turn) (scene Scene, err error) {
	scene.Title = "Before the push: `wiggum loop` on ralph's own machine"
	if _, err := exec.LookPath("git"); errors.Is(err, exec.ErrNotFound) {
		scene.Steps = []Step{{Event: "This scene is left out, since it needs git on the PATH."}}
		return scene, nil
	}
	dir, err := os.MkdirTemp("", "wiggum-demo-")
	if err != nil {
		return scene, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	verdicts, err := runLoop(ctx, dir, script)
	if err != nil {
		return scene, err
	}
	for i, t := range script {
		if i >= len(verdicts) || verdicts[i].Verdict != t.want.verdict || (t.want.rule != "" && !slices.Contains(blockingRules(verdicts[i]), t.want.rule)) {
			return scene, fmt.Errorf("in round %d of its loop the story needs %+v, which wiggum did not give; please report this", i+1, t.want)
		}
		if t.event != "" {
			scene.Steps = append(scene.Steps, Step{Event: t.event, Result: verdicts[i]})
		}
	}
	return scene, nil
}

// runLoop returns each round's verdict, as the agent read it in the next.
func runLoop(ctx context.Context, dir string, script []turn) (verdicts []*health.Result, err error) {
	repo, err := newClone(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	// This prints the file, in either system's shell.
	tests := health.Loop{Test: "git stripspace < " + filepath.FromSlash(resultFile)}
	stepper, err := loop.New(ctx, local.Clone{Repo: repo}, loop.Options{Loop: tests, Dir: dir, Base: "HEAD", Note: func(string) {}})
	if err != nil {
		return nil, err
	}
	agent := func(_ context.Context, given loop.Turn) (_ process.Exit, err error) {
		if given.VerdictFile != "" {
			verdicts = append(verdicts, new(health.Result))
			data, readErr := os.ReadFile(given.VerdictFile)
			err = errors.Join(readErr, json.Unmarshal(data, verdicts[len(verdicts)-1]))
		}
		return process.Exit{}, errors.Join(err, writeAll(dir, script[given.Iteration-1].files()))
	}
	ending, err := stepper.Run(ctx, loop.Job{Agent: agent, Max: len(script), Log: io.Discard})
	if err != nil {
		return nil, err
	}
	if !ending.Last.Loop.Done {
		return nil, errors.New("its loop stopped because " + ending.Why)
	}
	return append(verdicts, &ending.Last.Result), nil
}

// newClone makes a repository with one commit, out of reach of the user's own settings and hooks.
func newClone(ctx context.Context, dir string) (*gitrepo.Repo, error) {
	if os.Getenv("GIT_DIR") != "" {
		return nil, errors.New("GIT_DIR would lead its loop into a repository of yours; unset it")
	}
	if err := writeAll(dir, map[string]string{"IMPLEMENTATION_PLAN.md": "- [ ] Add tips\n", "tests/test_tip.py": fmt.Sprintf(tipTest, "")}); err != nil {
		return nil, err
	}
	const day = "2026-01-05T09:00:00Z"
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	env = append(env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_DATE="+day, "GIT_COMMITTER_DATE="+day)
	for _, args := range []string{"init --template=", "add --all --force", "-c user.name=demo -c user.email=demo@example.com commit --message=Start"} {
		cmd := exec.CommandContext(ctx, "git", strings.Fields(args)...)
		cmd.Dir, cmd.Env = dir, env
		if said, err := cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("git %s: %w: %s", args, err, said)
		}
	}
	return gitrepo.Open(ctx, dir)
}

func writeAll(dir string, files map[string]string) (err error) {
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	return err
}
