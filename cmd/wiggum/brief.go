package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/setup"
	"github.com/wiggum/wiggum/internal/status"
	"github.com/wiggum/wiggum/rules"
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
		Use:   "brief [AGENT]",
		Short: "Write the whole contract as a prompt for an agent",
		Long: "Prints a prompt that stands alone: the gate, the agent's state, surface and open work, the seam, the rules in force,\n" +
			"what not to relearn, and how to wait for a verdict. It needs a token only for the agent's state and work.",
		Example: "  wiggum brief\n  wiggum brief claude > prompt.md",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := writeBrief(cmd, dir, repo, strings.Join(args, ""))
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, report)
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), report.Brief)
			return err
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "", "a `folder` that holds amygdala.yml, and perhaps the state")
	cmd.Flags().StringVar(&repo, "repo", "", "the repository, as `OWNER/REPO` (default: this clone's)")
	jsonFlag(cmd, &asJSON)
	return cmd
}

// writeBrief writes the brief of a component, or with none the brief that fits any agent.
func writeBrief(cmd *cobra.Command, dir, repo, component string) (briefReport, error) {
	source, err := openPolicy(cmd, dir, repo)
	if err != nil {
		return briefReport{}, err
	}
	briefing := setup.Briefing{Policy: source.policy, Repo: cmp.Or(repo, remoteRepository(cmd.Context()))}
	if component != "" {
		if briefing.Component, err = findComponent(source.policy, component); err != nil {
			return briefReport{}, err
		}
		briefing.State = source.state(cmd.Context())
		// Where GitHub is out of reach, the state has said so already.
		if hosted, err := source.connect(); err == nil && briefing.State.Sight == rules.Seen && (dir == "" || repo != "") {
			briefing.Work = status.OpenWork(cmd.Context(), hosted, briefing.Component.Name)
		}
	}
	prompt, err := briefing.Prompt()
	return briefReport{briefing.Component.Name, briefing.Status(), prompt}, err
}

func findComponent(policy health.Policy, name string) (health.Component, error) {
	name, err := status.Find(policy, name)
	component, _ := policy.Component(name)
	return component, err
}
