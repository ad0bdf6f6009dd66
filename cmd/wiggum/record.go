package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/status"
)

func recordCommand() *cobra.Command {
	var (
		flags   stateFlags
		outcome health.Outcome
	)
	cmd := &cobra.Command{
		Use:   "record AGENT success|failure|void",
		Short: "Log how an agent's work turned out, and tick",
		Long: "Adds an outcome to the calibration log, then ticks. Of outcomes with one id only the last counts,\n" +
			"and void takes it back.\n\nExit status: 0 whatever it decides, 2 could not run.",
		Example: "  wiggum record summariser failure --id run-481 --reason 'invented a quote'\n  wiggum record summariser void --id run-481",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) != 2 {
				return errors.New("name an agent and an outcome, as in `wiggum record claude failure`")
			}
			if outcome.Grade, err = ledger.ParseGrade(args[1]); err != nil {
				return err
			}
			if outcome.Grade == health.Void && strings.TrimSpace(outcome.ID) == "" {
				return errors.New("void takes an outcome back; say which with --id")
			}
			home, err := flags.open(cmd)
			if err != nil {
				return err
			}
			outcome.Component, outcome.Time = args[0], home.now
			var recorded status.Recorded
			err = home.amend(cmd, func(book *ledger.Book, policy health.Policy) (_ []health.Transition, err error) {
				recorded, err = status.Record(cmd.Context(), book, policy, outcome)
				return recorded.Changes, err
			})
			if err != nil {
				return err
			}
			return printState(cmd, flags, recorded)
		},
	}
	cmd.Flags().StringVar(&outcome.ID, "id", "", "a `name` for the piece of work, so that it counts only once")
	cmd.Flags().StringVar(&outcome.Reason, "reason", "", "a few `words` for the log")
	flags.add(cmd)
	return cmd
}
