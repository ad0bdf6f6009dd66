package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/probe"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/rules"
)

type gateFlags struct {
	config, repo       string
	probesOnly, asJSON bool
	timeout            time.Duration
}

type gateReport struct {
	State rules.GateState   `json:"state"`
	Items []rules.GateCheck `json:"items"`
}

func gateCommand() *cobra.Command {
	var flags gateFlags
	cmd := &cobra.Command{
		Use:   "gate",
		Short: "Ask whether the default branch and the probes are green",
		Long: "Looks up each of gate.checks on the default branch, and runs each of gate.probes, with one retry.\n\n" +
			"Exit status: 0 green, 4 red, 3 unknown, 2 could not run.",
		Example: "  wiggum gate && ./start-agent\n  wiggum gate --repo acme/shop --json\n  wiggum gate --probes",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if flags.timeout < 0 {
				return errors.New("--timeout is negative; give a duration such as 30s")
			}
			items, err := flags.look(cmd)
			if err != nil {
				return err
			}
			return printGate(cmd, gateReport{probe.Overall(items), append([]rules.GateCheck{}, items...)}, flags.asJSON)
		},
	}
	cmd.Flags().StringVar(&flags.config, "config", "", "a policy `file` to use in place of the repository's")
	cmd.Flags().StringVar(&flags.repo, "repo", "", "the repository, as `OWNER/REPO` (default: this clone's)")
	cmd.Flags().BoolVar(&flags.probesOnly, "probes", false, "run the probes alone, as the job that stands for them in gate.checks must")
	cmd.Flags().DurationVar(&flags.timeout, "timeout", 0,
		fmt.Sprintf("how long one attempt may take (default %s for a URL, %s for a command)", probe.URLTimeout, probe.CommandTimeout))
	jsonFlag(cmd, &flags.asJSON)
	return cmd
}

func (f gateFlags) look(cmd *cobra.Command) ([]rules.GateCheck, error) {
	source, err := openPolicy(cmd, f.config, f.repo)
	if err != nil {
		return nil, err
	}
	gate := source.policy.Gate
	// A job that asked after its own last result could never turn green again.
	names := slices.DeleteFunc(gate.Checks, func(name string) bool { return f.probesOnly || name == os.Getenv("GITHUB_JOB") })
	items := source.namedChecks(cmd.Context(), names)
	// Naming a repository is no consent to run its commands on this machine.
	gate.Probes = slices.DeleteFunc(slices.Clone(gate.Probes), func(p health.Probe) bool {
		foreign := p.Run != "" && !slices.Contains(source.local.Gate.Probes, p)
		if foreign {
			items = append(items, rules.GateCheck{Name: p.Name, State: rules.GateUnknown,
				Detail: "not run, since only a policy on this machine may give a command; use a clone, or --config"})
		}
		return foreign
	})
	return append(items, probe.Run(cmd.Context(), gate, probe.Options{Dir: source.dir, Timeout: f.timeout, Pause: time.Second})...), nil
}

func printGate(cmd *cobra.Command, report gateReport, asJSON bool) (err error) {
	if len(report.Items) == 0 {
		printNotes(cmd, []string{"The gate names nothing to look at, so it is not green; add `gate.checks` or `gate.probes` to amygdala.yml."})
	}
	if asJSON {
		err = printJSON(cmd, report)
	} else {
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "The gate is %s.\n", report.State)
		for _, item := range report.Items {
			if item.Detail != "" {
				item.Name += ": " + item.Detail
			}
			fmt.Fprintf(table, "  %s\t%s\n", item.State, render.Plain(item.Name))
		}
		err = table.Flush()
	}
	switch {
	case err != nil || report.State == rules.GateGreen:
		return err
	case report.State == rules.GateRed:
		return exit.Human
	}
	return exit.Wait
}
