package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/loop"
	"github.com/wiggum/wiggum/internal/supervisor/local"
)

func stepCommand() *cobra.Command {
	var (
		flags         stepFlags
		reset, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "step",
		Short: "Run the tests on the working tree, and give one round's verdict",
		Long: "Runs the test and lint commands, reads their reports, and holds the working tree, uncommitted and untracked\n" +
			"work included, to the rules. Each call is one iteration of the verdict matrix. It writes only under .git/wiggum/.\n" +
			"What no flag gives comes from `loop` in the base's policy.\n\n" +
			"Exit status: 0 proceed, 1 the author must act, 2 could not run, 3 wait, 4 needs a person.",
		Example: "  wiggum step --test 'go test -json ./...'\n  wiggum step --test 'pytest --junitxml=out/junit.xml' --report 'out/*.xml' --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			defer outlastSignals(cmd)()
			return flags.open(cmd.Context(), cmd, func(stepper *loop.Stepper) error {
				result, err := stepper.Step(cmd.Context(), reset)
				if err != nil {
					return err
				}
				if err := printStep(cmd, result, asJSON); err != nil {
					return err
				}
				return exit.For(result.Next)
			})
		},
	}
	flags.add(cmd, "each command")
	cmd.Flags().BoolVar(&reset, "reset", false, "forget this branch's earlier steps")
	jsonFlag(cmd, &asJSON)
	return cmd
}

// stepFlags are the flags of the commands that take steps.
type stepFlags struct {
	clone   cloneFlags
	options loop.Options
}

func (f *stepFlags) add(cmd *cobra.Command, timed string) {
	f.clone.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.options.Base, "base", "", "the `ref` that the work would merge into (default: the default branch)")
	flags.StringVar(&f.options.Test, "test", "", "the shell `command` that runs the tests")
	flags.StringVar(&f.options.Lint, "lint", "", "the shell `command` that runs the linter")
	flags.StringArrayVar(&f.options.Reports, "report", nil, "the reports that those commands write: a file, folder or `glob`; repeat for more")
	flags.StringVar(&f.options.Plan, "plan", "", "the Markdown `file` whose boxes are the tasks (default: IMPLEMENTATION_PLAN.md)")
	flags.DurationVar(&f.options.Timeout, "timeout", 30*time.Minute, "how long "+timed+" may run; 0 for no limit")
}

func (f *stepFlags) open(ctx context.Context, cmd *cobra.Command, work func(*loop.Stepper) error) error {
	if f.options.Timeout < 0 {
		return errors.New("--timeout is negative; give a time such as 30m, or 0 for no limit")
	}
	options := f.options
	options.Dir, options.Note = f.clone.dir, func(note string) { printNotes(cmd, []string{note}) }
	return f.clone.openFor(ctx, func(clone local.Clone) error {
		stepper, err := loop.New(ctx, clone, options)
		if err != nil {
			return err
		}
		return work(stepper)
	})
}

// outlastSignals keeps wiggum alive until it has ended what it started, which is out of the terminal's reach:
// through a second Ctrl-C, a terminal that closes, and a reader that goes away.
func outlastSignals(cmd *cobra.Command) (restore func()) {
	signals := slices.DeleteFunc([]os.Signal{syscall.SIGHUP, syscall.SIGQUIT}, signal.Ignored) // as under nohup
	ctx, stop := signal.NotifyContext(cmd.Context(), append(signals, os.Interrupt, syscall.SIGTERM)...)
	cmd.SetContext(ctx)
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	return func() {
		signal.Stop(brokenPipes)
		stop()
	}
}

func printStep(cmd *cobra.Command, result loop.Result, asJSON bool) error {
	if err := writeVerdict(cmd, result.Result, result, result.Headline(), asJSON); err != nil || asJSON {
		return err
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), result.Standing())
	return err
}
