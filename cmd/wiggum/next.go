package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/status"
)

func nextCommand() *cobra.Command {
	var flags stateFlags
	cmd := &cobra.Command{
		Use:   "next [AGENT]",
		Short: "Tell an agent the one thing to do now",
		Long: "Names the first of these that applies: stop (the system is paused), repair (the gate is red), fix (the\n" +
			"agent's oldest pull request that waits on it, with its findings), wait, or start. It writes nothing.\n\n" +
			"Exit status: 0 start, 1 fix or repair, 2 could not run, 3 wait, 4 stop.",
		Example: "  wiggum next claude --repo acme/shop\n  wiggum next --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			advice, err := nextAdvice(cmd.Context(), flags.repo, strings.Join(args, ""))
			if err != nil {
				return err
			}
			if err := printState(cmd, flags, advice); err != nil {
				return err
			}
			return advice.Exit()
		},
	}
	cmd.Flags().StringVar(&flags.repo, "repo", "", "the repository, as `OWNER/REPO` (default: this clone's)")
	jsonFlag(cmd, &flags.asJSON)
	return cmd
}

func nextAdvice(ctx context.Context, repoName, component string) (status.Advice, error) {
	repo, err := connect(ctx, repoName)
	if err != nil {
		return status.Advice{}, err
	}
	return status.Next(ctx, repo, component)
}
