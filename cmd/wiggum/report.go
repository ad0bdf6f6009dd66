package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/status"
)

const (
	reportDays  = 30
	longestDays = 366
)

func reportCommand() *cobra.Command {
	var (
		flags  surveyFlags
		survey status.Survey
	)
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Say what wiggum has been worth",
		Long: "Counts what merged unread, what was held and what came of that, from the state branch. It names a rule\n" +
			"that is mostly waived, and says when enforcing, and then merging unread, is earned.",
		Example: "  wiggum report --repo acme/shop\n  wiggum report --org acme --days 7 --html week.html",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if survey.Days < 1 || survey.Days > longestDays {
				return fmt.Errorf("--days is %d; give a number from 1 to %d", survey.Days, longestDays)
			}
			all, err := flags.survey(cmd, &survey)
			// Totals that lack a repository would pass for the whole.
			if err = cmp.Or(err, status.OfSeveral(all).Err()); err != nil {
				return err
			}
			return cmp.Or(printState(cmd, flags.stateFlags, survey.Worth(all)), flags.savePage(survey, all))
		},
	}
	cmd.Flags().IntVar(&survey.Days, "days", reportDays, "the `number` of days to look back")
	flags.add(cmd)
	return cmd
}
