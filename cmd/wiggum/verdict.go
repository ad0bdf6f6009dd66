package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/metrics"
)

func verdictCommand() *cobra.Command {
	var file string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verdict --metrics FILE",
		Short: "Apply the verdict matrix to the metrics of any agent loop",
		Long: "verdict reads a JSON object with any of these keys, and exits by who must act:\n\n  " + strings.Join(metrics.Keys(), "\n  ") +
			"\n\nThe pass rate is a share from 0 to 1, and the rest are counts. Null is absent.\nIt also reads what `wiggum evidence --json` prints.\nThe thresholds are those of the amygdala.yml in the current folder, if there is one.",
		Example: "  echo '{\"test_pass_rate\": 0.82, \"iterations_since_commit\": 18}' | wiggum verdict --metrics -\n" +
			"  wiggum evidence junit.xml --json | wiggum verdict --metrics -",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			input, name := io.NopCloser(cmd.InOrStdin()), "standard input"
			if file != "-" {
				var err error
				if input, err = os.Open(file); err != nil {
					return fmt.Errorf("--metrics: %w", err)
				}
				name = file
			}
			defer input.Close()
			measured, err := metrics.Read(input, func(warning string) { printNotes(cmd, []string{warning}) })
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			loaded, err := config.LoadDir(".", remotePolicies(cmd.Context()))
			if err != nil {
				return err
			}
			result, headline := health.Decide(measured, loaded.Policy.Verdicts), ""
			if result.Verdict == health.Proceed {
				headline = "go on"
			}
			return printHeaded(cmd, result, headline, asJSON)
		},
	}
	cmd.Flags().StringVar(&file, "metrics", "", "a JSON file of metrics, or - for standard input")
	cobra.CheckErr(cmd.MarkFlagRequired("metrics"))
	jsonFlag(cmd, &asJSON)
	return cmd
}
