//go:build unix

package loop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/process"
)

// played is a finished run, with what the agent read in each round.
type played struct {
	Ending
	err    error
	log    string
	inputs []string
}

func (p *project) play(ctx context.Context, job Job, act func(Turn)) (run played) {
	var log strings.Builder
	if job.Log == nil {
		job.Log = &log
	}
	job.Agent = func(_ context.Context, turn Turn) (process.Exit, error) {
		run.inputs = append(run.inputs, turn.Input)
		act(turn)
		return process.Exit{}, nil
	}
	run.Ending, run.err = p.stepper(Options{Loop: health.Loop{Test: answerTest}}).Run(ctx, job)
	run.log = log.String()
	return run
}

func TestASecondResetSkipsTheTaskAndLeavesItForAPerson(t *testing.T) {
	p := newProject(t, files{planFile: "- [x] Old\n- [ ] Hard\n- [ ] Easy\n- [ ] Dropped\n"})
	run := p.play(t.Context(), Job{Max: 20, Brief: "The rules."}, func(turn Turn) {
		fmt.Fprint(turn.Output, "no newline")
		if strings.Contains(turn.Input, "Your task: Easy") {
			p.write(files{"answer": "42\n", planFile: "- [x] Old\n- [ ] Hard\n- [x] Easy\n"})
			p.commit()
		}
	})
	if run.err != nil || len(run.inputs) != 7 || run.Grade != health.Failure || run.Last.Loop.Done {
		t.Fatalf("got %+v", run)
	}
	expect(t, run.inputs[0], "The rules.", "Your task: Hard", "tick its box in `"+planFile, "build mode", "!last verdict")
	expect(t, run.inputs[1], "last verdict: PAUSE", "wanted 42, got 0", "Fix: ", "!fresh approach")
	expect(t, run.inputs[3], "Your task: Hard", "fresh approach")
	expect(t, run.inputs[6], "Your task: Easy", "set aside for a person", "\n- Hard")
	expect(t, run.log, "no newline\nround 6  RESET       tests fail   plan 1/4", "Skipping `Hard`", "after 7 rounds", "only skipped tasks are left",
		"Done:         Easy\n  Skipped:      Hard\n  Off the plan: Dropped\n  Changed:      2 files, with 1 commit since main")
}

func TestWhatIsAskedFollowsTheMode(t *testing.T) {
	p := newProject(t, files{"amygdala.yml": "verdicts: {stagnation_count: 1}\n"})
	run := p.play(t.Context(), Job{Max: 4}, func(turn Turn) {
		expect(t, turn.Input, "in "+string(turn.Mode)+" mode")
		p.write(files{"answer": fmt.Sprintln(turn.Iteration)})
	})
	expect(t, run.inputs[2], "in debug mode", "!in build mode")
	expect(t, run.inputs[3], "in build mode", "Switch back to building")
	expect(t, run.log, "--max is 4")
}

func TestTheBaseAndTheHistoryOutlastWhatTheAgentDoes(t *testing.T) {
	p := newProject(t, nil)
	run := p.play(t.Context(), Job{Max: 5}, func(turn Turn) {
		p.write(files{"answer": fmt.Sprintln(40 + turn.Iteration)})
		p.commit() // On main itself, at first.
		p.git("switch", "--quiet", "--create", fmt.Sprint("try-", turn.Iteration))
		p.must(os.RemoveAll(filepath.Join(p.clone.Repo.OwnDir(), "steps")))
		other := p.play(t.Context(), Job{Max: 1}, func(Turn) { t.Error("a second loop ran") })
		expect(t, fmt.Sprint(other.err), "another loop")
	})
	if run.err != nil || !run.Last.Loop.Done || run.Last.Loop.Iteration != 2 || run.Outcome("bot", time.Now()).ID == "" {
		t.Errorf("got %+v", run)
	}
}

func TestAHoldForAPersonEndsTheLoopAndIsNoFailure(t *testing.T) {
	p := newProject(t, nil)
	run := p.play(t.Context(), Job{Max: 5}, func(Turn) { p.write(files{"answer": "42\n", "amygdala.yml": "rules: {policy: {level: off}}\n"}) })
	if run.err != nil || len(run.inputs) != 1 || run.Grade != "" {
		t.Errorf("got %+v", run)
	}
	expect(t, run.log, "a person is needed", "Uncommitted:  answer, amygdala.yml")
	if len(p.notes) > 0 {
		t.Errorf("got the notes %q", p.notes)
	}
	p.play(t.Context(), Job{Max: 5}, func(Turn) { expect(t, fmt.Sprint(p.notes), "already needs a person", "amygdala.yml", "--base HEAD") })
}

func TestThePromptIsNoPartOfTheWork(t *testing.T) {
	p := newProject(t, files{"answer": "42\n"})
	p.write(files{"PROMPT.md": "\uFEFFAdd tax.\r\nBe brief.\r\n"})
	prompt, err := ReadPrompt(p.dir, "PROMPT.md")
	p.must(err)
	run := p.play(t.Context(), Job{Max: 1, Prompt: prompt}, func(Turn) {})
	if run.Last.Loop.Done || !strings.HasPrefix(run.inputs[0], "Add tax.\nBe brief.\n\n") {
		t.Errorf("got %+v", run)
	}
	for text, cause := range map[string]string{" \n": "is empty", "Caf\xe9 au lait": "UTF-8"} {
		p.write(files{"PROMPT.md": text})
		_, err := ReadPrompt(p.dir, "PROMPT.md")
		expect(t, fmt.Sprint(err), cause)
	}
}

func TestAnInterruptedLoopKeepsTheWorkAndItsLastVerdict(t *testing.T) {
	p := newProject(t, nil)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	run := p.play(ctx, Job{Max: 5}, func(turn Turn) {
		if p.write(files{"answer": fmt.Sprintln(turn.Iteration)}); turn.Iteration == 2 {
			interrupt()
		}
	})
	if !errors.Is(run.err, ErrInterrupted) || run.Last.Loop.Iteration != 1 || run.Grade != "" {
		t.Errorf("got %+v", run)
	}
	expect(t, run.log, "after 1 round", "interrupted", "Uncommitted:  answer")
	result := p.step(health.Loop{Test: answerTest})
	expect(t, result.Reason+result.Standing(), "got 2", "Round 2,")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestALogThatCannotBeWrittenEndsTheLoopAfterItsRound(t *testing.T) {
	run := newProject(t, nil).play(t.Context(), Job{Max: 5, Log: fullDisk{}}, func(turn Turn) {
		if _, err := fmt.Fprintln(turn.Output, "working"); err != nil {
			t.Errorf("the agent was broken off: %v", err)
		}
	})
	if !errors.Is(run.err, syscall.ENOSPC) || len(run.inputs) != 1 || run.Grade != "" {
		t.Errorf("got %+v", run)
	}
}
