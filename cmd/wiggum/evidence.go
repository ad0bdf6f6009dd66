package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/evidence"
)

func evidenceCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "evidence FILE",
		Short: "Show what a test, lint or security report holds",
		Long: "Count what a report holds, as wiggum would. The format is recognised by content, and - is\n" +
			"standard input. Failed tests exit 0; a report that is cut short or unrecognised exits 2.",
		Example: "  wiggum evidence junit.xml\n  go test -json ./... | wiggum evidence - --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, in := "standard input", cmd.InOrStdin()
			if args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer file.Close()
				name, in = args[0], file
			}
			summary, err := evidence.Summarise(name, in)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, summary)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", summary.Format, describeReport(summary))
			return err
		},
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

func describeReport(s evidence.Summary) string {
	switch {
	case s.Proof != nil:
		return fmt.Sprintf("head %.12q, fails on base: %t, passes on head: %t", s.Proof.HeadSHA, s.Proof.FailsOnBase, s.Proof.PassesOnHead)
	case s.HoldsTests():
		return fmt.Sprintf("%d passed, %d failed, %d skipped, %d retried", s.Passed, s.Failed, s.Skipped, s.Retried)
	}
	return fmt.Sprintf("warnings %d, critical %d, high %d", s.Warnings, s.Critical, s.High)
}
