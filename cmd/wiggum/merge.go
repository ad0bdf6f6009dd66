package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

func mergeCommand() *cobra.Command {
	var pull pullFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "merge --pr OWNER/REPO#N",
		Short: "Judge a pull request afresh, and merge that exact commit on PROCEED",
		Long: "Merges by the policy's merge.method, then closes the linked issues and logs the outcome.\n" +
			"On any other verdict it merges nothing, and exits by who must act.",
		Example: "  wiggum merge --pr acme/shop#12 --wait 10m",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if pull.name == "" {
				return errors.New("name the pull request with --pr OWNER/REPO#N")
			}
			overseer, number, err := openPull(cmd.Context(), pull.name)
			if err != nil {
				return err
			}
			if pull.wait > 0 {
				if _, err := overseer.Await(cmd.Context(), number, pull.wait); err != nil {
					return err
				}
			}
			judgement, err := overseer.Merge(cmd.Context(), number)
			if err != nil {
				return err
			}
			if judgement.Merged {
				printNotes(cmd, []string{fmt.Sprintf("merged #%d at %.7s", number, judgement.Result.HeadSHA)})
			}
			if judgement.Enqueued {
				printNotes(cmd, []string{fmt.Sprintf("put #%d in the merge queue at %.7s", number, judgement.Result.HeadSHA)})
			}
			return printVerdict(cmd, judgement.Result, asJSON)
		},
	}
	pull.add(cmd)
	jsonFlag(cmd, &asJSON)
	return cmd
}
