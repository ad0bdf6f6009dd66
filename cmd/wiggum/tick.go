package main

import (
	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/status"
)

func tickCommand() *cobra.Command {
	var flags stateFlags
	cmd := &cobra.Command{
		Use:   "tick",
		Short: "Suspend, requalify or restore agents by their outcomes",
		Long: "Reads the calibration log and makes at most one change to each agent.\n\n" +
			"Exit status: 0 whatever it decides, 2 could not run.",
		Example: "  wiggum tick --repo acme/shop\n  wiggum tick --dir state --now 2030-03-01T09:00:00Z",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := flags.open(cmd)
			if err != nil {
				return err
			}
			var ticked status.Ticked
			err = home.amend(cmd, func(book *ledger.Book, policy health.Policy) (_ []health.Transition, err error) {
				ticked, err = status.Tick(cmd.Context(), book, policy, home.now)
				return ticked.Changes, err
			})
			if err != nil {
				return err
			}
			return printState(cmd, flags, ticked)
		},
	}
	flags.add(cmd)
	return cmd
}
