package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/wiggum/wiggum/internal/replay"
	"github.com/wiggum/wiggum/internal/supervisor/local"
)

func replayCommand() *cobra.Command {
	var (
		clone      cloneFlags
		head, page string
		last       int
		asJSON     bool
	)
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Show what wiggum would have held of the work already merged",
		Long: "Judges each of the latest commits on a branch as one pull request against its first parent, with its\n" +
			"message as title and description. It needs no token, changes nothing, and exits 0 whatever it finds.",
		Example: "  wiggum replay\n  wiggum replay --last 300 --html replay.html\n  wiggum replay --config stricter.yml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if last < 1 {
				return fmt.Errorf("--last is %d; give a number of commits from 1 up", last)
			}
			// Little of a change outlives its judgement, so the default would collect garbage all the time.
			debug.SetGCPercent(400)
			return clone.open(cmd, func(clone local.Clone) error {
				history, err := replay.Read(cmd.Context(), clone, head, last)
				if err != nil {
					return err
				}
				printNotes(cmd, history.Notes)
				report, err := history.Judge(cmd.Context(), time.Now(), replayProgress())
				if err != nil {
					return err
				}
				if err := saveReplayPage(report, page); err != nil {
					return fmt.Errorf("--html: %w", err)
				}
				if asJSON {
					return printJSON(cmd, report)
				}
				return report.WriteText(cmd.OutOrStdout(), useColour())
			})
		},
	}
	clone.add(cmd)
	cmd.Flags().IntVar(&last, "last", 100, "the `number` of commits to replay")
	cmd.Flags().StringVar(&head, "head", "HEAD", "the `ref` whose history to replay")
	cmd.Flags().StringVar(&page, "html", "", "also write a self-contained page to this `file`")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func replayProgress() func(done, total int) {
	if os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(os.Stderr.Fd())) {
		return func(int, int) {}
	}
	return replay.ProgressBar(os.Stderr)
}

func saveReplayPage(report replay.Report, file string) error {
	if file == "" {
		return nil
	}
	page, err := report.Page()
	if err != nil {
		return err
	}
	return os.WriteFile(file, page, 0o644)
}
