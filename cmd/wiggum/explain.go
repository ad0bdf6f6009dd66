package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/explain"
)

func explainCommand() *cobra.Command {
	var flags stateFlags
	cmd := &cobra.Command{
		Use:     "explain RULE",
		Short:   "Print what a rule asks, blocks and notes",
		Long:    "Prints the page of a rule, named outright or by the id of one of its findings.",
		Example: "  wiggum explain no-quarantine\n  wiggum explain file-list-3fa2c1",
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return explain.Names(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one rule: %s", strings.Join(explain.Names(), ", "))
			}
			page, err := explain.Rule(args[0])
			if err != nil {
				return err
			}
			return printState(cmd, flags, page)
		},
	}
	jsonFlag(cmd, &flags.asJSON)
	return cmd
}
