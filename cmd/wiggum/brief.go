package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/setup"
	"github.com/wiggum/wiggum/internal/status"
)

type briefReport struct {
	Component string        `json:"component,omitempty"`
	Status    health.Status `json:"status,omitempty"`
	Brief     string        `json:"brief"`
}

func briefCommand() *cobra.Command {
	var (
		dir, repo string
		asJSON    bool
	)
	cmd := &cobra.Command{
		Use:   "brief [COMPONENT]",
		Short: "Write the whole contract as a prompt for an agent",
		Long: "Prints a prompt that stands alone: the gate, the lane's state and surface, the seam, the rules in force,\n" +
			"what not to relearn, and how to wait for a verdict. It needs a token only for the lane's state.",
		Example: "  wiggum brief\n  wiggum brief claude > prompt.md",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := openPolicy(cmd, dir, repo)
			if err != nil {
				return err
			}
			briefing := setup.Briefing{Policy: source.policy, Repo: cmp.Or(repo, remoteRepository(cmd.Context()))}
			if len(args) > 0 {
				name, err := status.Find(source.policy, args[0])
				if err != nil {
					return err
				}
				briefing.Component, _ = source.policy.Component(name)
				briefing.State = source.state(cmd.Context())
			}
			prompt, err := briefing.Prompt()
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, briefReport{briefing.Component.Name, briefing.Status(), prompt})
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), prompt)
			return err
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "", "a `folder` that holds amygdala.yml, and perhaps the state")
	cmd.Flags().StringVar(&repo, "repo", "", "the repository, as `OWNER/REPO` (default: this clone's)")
	jsonFlag(cmd, &asJSON)
	return cmd
}
