package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/status"
)

func statusCommand() *cobra.Command {
	var flags stateFlags
	cmd := &cobra.Command{
		Use:   "status [COMPONENT]",
		Short: "Say what needs you, or whether a component's output may be used",
		Long: "Prints two lines when nothing needs you, and otherwise what does. It writes nothing.\n\n" +
			"Exit status, with a component: 0 its output may be used, 3 requalifying, 4 suspended or paused, 2 unknown.",
		Example: "  wiggum status --repo acme/shop\n  wiggum status summariser --dir state && ./publish",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			home, err := flags.open(cmd)
			if err != nil {
				return err
			}
			if len(args) == 0 && home.supervisor != nil {
				return printOverview(cmd, flags, home)
			}
			policy, err := home.policy(cmd)
			if err != nil {
				return err
			}
			book, err := home.store.View(cmd.Context())
			if err != nil {
				return err
			}
			state, err := book.Amygdala(cmd.Context())
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return printState(cmd, flags, status.OfState(policy, state))
			}
			name, err := status.Find(policy, args[0])
			if err != nil {
				return err
			}
			component := status.Of(state, name)
			if err := printState(cmd, flags, component); err != nil {
				return err
			}
			return component.Exit()
		},
	}
	flags.add(cmd)
	return cmd
}

func printOverview(cmd *cobra.Command, flags stateFlags, home stateHome) error {
	overview, err := status.ReadOverview(cmd.Context(), home.repo)
	if err != nil {
		return err
	}
	if err := printState(cmd, flags, status.OfRepository(overview, home.now)); err != nil || overview.State.Unreadable == "" {
		return err
	}
	return errors.New(overview.State.Unreadable)
}
