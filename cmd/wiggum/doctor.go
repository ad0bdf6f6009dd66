package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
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
			"what could not be seen is said. With no token it reads only the clone's files. It writes nothing.\n\n" +
			"Exit status: 0 all is well, 4 there is a problem, 3 something could not be seen, 2 could not run.",
		Example: "  wiggum doctor\n  wiggum doctor --repo acme/shop --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			diagnosis, err := examine(cmd.Context(), name)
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

// examine makes do with the clone's files where GitHub cannot be asked about that same repository.
func examine(ctx context.Context, name string) (setup.Diagnosis, error) {
	repo, unreachable := connect(ctx, name)
	if unreachable == nil {
		return setup.Examine(ctx, repo, time.Now())
	}
	root, inClone := setup.Root(".")
	own := remoteRepository(ctx)
	isUnset := errors.Is(unreachable, errNoToken) || errors.Is(unreachable, errNoRemote)
	if !isUnset || !inClone || name != "" && !strings.EqualFold(name, own) {
		return setup.Diagnosis{}, unreachable
	}
	branch, err := setup.DefaultBranch(ctx, root)
	if err != nil {
		return setup.Diagnosis{}, err
	}
	return setup.ExamineClone(setup.Clone{Root: root, Branch: branch, Repo: own, Unreachable: unreachable})
}

func printDiagnosis(cmd *cobra.Command, diagnosis setup.Diagnosis, asJSON bool) (err error) {
	status, summary := exit.Proceed, "All is well in %s.\n\n"
	switch diagnosis.State {
	case setup.Problem:
		status, summary = exit.Human, "Something needs attention in %s.\n\n"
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
