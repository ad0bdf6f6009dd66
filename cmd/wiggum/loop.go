package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/loop"
	"github.com/wiggum/wiggum/internal/setup"
	"github.com/wiggum/wiggum/internal/status"
	"github.com/wiggum/wiggum/rules"
)

// loopFlags are the flags of `wiggum loop`.
type loopFlags struct {
	stepFlags
	state  stateFlags
	prompt string
	max    int
}

func loopCommand() *cobra.Command {
	var f loopFlags
	cmd := &cobra.Command{
		Use:   "loop [flags] -- AGENT [ARGUMENT...]",
		Short: "Run an agent round after round, until its work is done",
		Long: "Runs the agent, then a step, until the tests pass, the rules are met and the plan has no open task. The agent\n" +
			"reads the prompt, the brief, its task and the last verdict on standard input. No work is ever discarded.\n" +
			"Its output and a line a round go to standard error, and the last verdict to standard output.\n\n" +
			"Exit status: 0 done, 2 could not run or was interrupted, 4 needs a person (ABORT, a skipped task, or --max).",
		Example: "  wiggum loop --test 'go test -json ./...' --prompt PROMPT.md -- claude -p\n" +
			"  wiggum loop --max 20 --component codex --repo acme/shop -- codex exec -",
		RunE: func(cmd *cobra.Command, agent []string) error {
			defer outlastSignals(cmd)()
			return f.run(cmd, agent)
		},
	}
	f.add(cmd, "the agent and each command")
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&f.prompt, "prompt", "", "a `file` that tells the agent what to do")
	flags.IntVar(&f.max, "max", 50, "the most `rounds` to run")
	flags.StringVar(&f.options.Component, "component", "", "the `name` that the agent has in the policy")
	flags.StringVar(&f.state.dir, "dir", "", "the `folder` with that agent's state, to respect a pause and record the outcome")
	flags.StringVar(&f.state.repo, "repo", "", "the `OWNER/REPO` whose state branch holds it, in place of --dir")
	flags.Bool("reset", false, "")
	cobra.CheckErr(flags.MarkHidden("reset")) // It is one of step's flags, and what a loop always does.
	jsonFlag(cmd, &f.state.asJSON)
	return cmd
}

func (f *loopFlags) run(cmd *cobra.Command, agent []string) (err error) {
	keepsRecord := f.state.dir != "" || f.state.repo != ""
	switch {
	case len(agent) == 0:
		return errors.New("name the agent after --, as in `wiggum loop --prompt PROMPT.md -- claude -p`")
	case f.max < 1:
		return errors.New("--max must be 1 or more")
	case keepsRecord && f.options.Component == "":
		return errors.New("--dir and --repo hold an agent's state; say whose with --component")
	}
	job := loop.Job{Agent: loop.Program(agent, f.clone.dir, f.options.Timeout), Max: f.max, Log: cmd.ErrOrStderr(), Colour: colourOn(os.Stderr)}
	job.Width, _, _ = term.GetSize(int(os.Stderr.Fd())) // It is zero for a file.
	if f.prompt != "" {
		if job.Prompt, err = loop.ReadPrompt(f.clone.dir, f.prompt); err != nil {
			return fmt.Errorf("--prompt: %w", err)
		}
	}
	var home stateHome
	briefing := setup.Briefing{InLoop: true}
	if keepsRecord {
		if home, briefing, err = f.lane(cmd); err != nil {
			return err
		}
	}
	return f.open(cmd.Context(), cmd, func(stepper *loop.Stepper) (err error) {
		if briefing.Policy = stepper.Policy(); f.options.Component != "" && !keepsRecord {
			if briefing.Component, err = findComponent(briefing.Policy, f.options.Component); err != nil {
				return err
			}
		}
		if job.Brief, err = briefing.Prompt(); err != nil {
			return err
		}
		ending, err := stepper.Run(cmd.Context(), job)
		if ending.Last != nil {
			err = errors.Join(err, printStep(cmd, *ending.Last, f.state.asJSON))
		}
		if keepsRecord && ending.Grade != "" {
			err = errors.Join(err, recordEnding(cmd, home, ending.Outcome(briefing.Component.Name, time.Now())))
		}
		if err != nil || ending.Last.Loop.Done {
			return err
		}
		return exit.Human
	})
}

// lane reads where the component stands, and refuses to start during a pause. A suspended one works on, as a trial.
func (f *loopFlags) lane(cmd *cobra.Command) (home stateHome, briefing setup.Briefing, err error) {
	if home, err = f.state.open(cmd); err != nil {
		return home, briefing, err
	}
	policy, err := home.policy(cmd)
	if err != nil {
		return home, briefing, err
	}
	component, err := findComponent(policy, f.options.Component)
	if err != nil {
		return home, briefing, err
	}
	state, err := readAmygdala(cmd.Context(), home.store)
	if err != nil {
		return home, briefing, err
	}
	if state.System == health.SystemPaused {
		printNotes(cmd, []string{status.Of(state, component.Name).String() + " The loop starts once a maintainer lifts the pause with `wiggum unpause`."})
		return home, briefing, exit.Human
	}
	return home, setup.Briefing{InLoop: true, Repo: f.state.repo, Component: component, State: rules.Known(state)}, nil
}

func readAmygdala(ctx context.Context, store ledger.Store) (health.Amygdala, error) {
	book, err := store.View(ctx)
	if err != nil {
		return health.Amygdala{}, err
	}
	return book.Amygdala(ctx)
}

func recordEnding(cmd *cobra.Command, home stateHome, outcome health.Outcome) error {
	var recorded status.Recorded
	err := home.amend(cmd, func(book *ledger.Book, policy health.Policy) (_ []health.Transition, err error) {
		recorded, err = status.Record(cmd.Context(), book, policy, outcome)
		return recorded.Changes, err
	})
	if err != nil {
		return fmt.Errorf("the %s could not be recorded: %w", outcome.Grade, err)
	}
	_, err = fmt.Fprintln(cmd.ErrOrStderr(), recorded)
	return err
}
