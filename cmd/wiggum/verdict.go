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
			"\n\nThe pass rate is a share from 0 to 1, and the rest are counts. Null is absent.\nThe thresholds are those of the amygdala.yml in the current folder, if there is one.",
		Example: "  echo '{\"test_pass_rate\": 0.82, \"iterations_since_commit\": 18}' | wiggum verdict --metrics -",
		Args:    cobra.NoArgs,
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
			measured, err := metrics.Read(input)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			loaded, err := config.LoadDir(".", remotePolicies(cmd.Context()))
			if err != nil {
				return err
			}
			return printVerdict(cmd, health.Decide(measured, loaded.Policy.Verdicts), asJSON)
		},
	}
	cmd.Flags().StringVar(&file, "metrics", "", "a JSON file of metrics, or - for standard input")
	cobra.CheckErr(cmd.MarkFlagRequired("metrics"))
	jsonFlag(cmd, &asJSON)
	return cmd
}
