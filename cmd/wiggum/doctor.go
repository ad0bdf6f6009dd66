package main

import (
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/setup"
)

func doctorCommand() *cobra.Command {
	var (
		name   string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Ask whether each check can really go red",
		Long: "Examines how wiggum is set up in a repository on GitHub. Each problem comes with its fix, and\n" +
			"what could not be seen is said. It writes nothing.\n\n" +
			"Exit status: 0 all is well, 4 there is a problem, 3 something could not be seen, 2 could not run.",
		Example: "  wiggum doctor\n  wiggum doctor --repo acme/shop --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			repo, err := connect(cmd.Context(), name)
			if err != nil {
				return err
			}
			diagnosis, err := setup.Examine(cmd.Context(), repo, time.Now())
			if err != nil {
				return err
			}
			return printDiagnosis(cmd, diagnosis, asJSON)
		},
	}
	cmd.Flags().StringVar(&name, "repo", "", "the repository, as `OWNER/REPO` (default: this clone's)")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func printDiagnosis(cmd *cobra.Command, diagnosis setup.Diagnosis, asJSON bool) (err error) {
	status, summary := exit.Proceed, "All is well in %s.\n\n"
	switch diagnosis.State {
	case setup.Problem:
		status, summary = exit.Human, "%s needs attention.\n\n"
	case setup.Unseen:
		status, summary = exit.Wait, "Nothing is wrong in %s as far as can be seen, but not all could be.\n\n"
	}
	if asJSON {
		err = printJSON(cmd, diagnosis)
	} else {
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, summary, diagnosis.Repo)
		for _, item := range diagnosis.Items {
			fmt.Fprintf(table, "%s\t%s\t%s\n", item.State, item.Name, render.Plain(item.Message))
			if item.Fix != "" {
				fmt.Fprintf(table, "\t\tFix: %s\n", render.Plain(item.Fix))
			}
		}
		err = table.Flush()
	}
	if err != nil {
		return err
	}
	return status
}
