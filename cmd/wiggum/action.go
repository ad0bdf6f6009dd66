package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/action"
	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/offer"
)

func actionCommand() *cobra.Command {
	var list bool
	command := &cobra.Command{
		Use:   "action",
		Short: "Run as a step of a GitHub Actions workflow",
		Long: "Handle the event that started the workflow, or run the command in INPUT_COMMAND with INPUT_ARGS.\n" +
			"It reads the runner's variables, INPUT_TOKEN and INPUT_FAIL, and sets the outputs verdict, next,\n" +
			"component, status and json. action.yml calls it for you.",
		Example: "  INPUT_TOKEN=$GITHUB_TOKEN wiggum action\n" +
			"  INPUT_COMMAND=record INPUT_ARGS='summariser failure' wiggum action",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if list {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(offers(cmd.Root()))
			}
			return exit.Status(action.Run(cmd.Context(), cmd.OutOrStdout(), runCommandLine))
		},
	}
	command.Flags().BoolVar(&list, offer.Flag, false, "print the commands that INPUT_COMMAND may name")
	command.Flag(offer.Flag).Hidden = true
	return command
}

func runCommandLine(ctx context.Context, args []string, stdout, stderr io.Writer) (int, error) {
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[exit.Status](err); ok {
		return int(status), nil
	}
	return 0, err
}
