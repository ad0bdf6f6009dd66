package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/demo"
)

func demoCommand() *cobra.Command {
	var out string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch wiggum judge an agent, with no token and no network",
		Long: "Runs the real App against a stand-in for GitHub on loopback, and plays a short story: a clean\n" +
			"merge, each verdict, a suspension and the way back. Then it runs the real loop on a scripted\n" +
			"agent that gets stuck and tries a skip. It leaves nothing behind.",
		Example: "  wiggum demo\n  wiggum demo --out tour",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if out == "" && cmd.Flags().Changed("out") {
				return errors.New("--out: name a new or empty folder")
			}
			story, err := demo.Play(cmd.Context(), out)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(cmd, story)
			}
			return story.Print(cmd.OutOrStdout(), useColour())
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "keep the comments and the state branch in this new or empty `folder`")
	jsonFlag(cmd, &asJSON)
	return cmd
}
