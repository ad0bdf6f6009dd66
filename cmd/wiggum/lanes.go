package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/lanes"
	"github.com/wiggum/wiggum/internal/render"
)

func lanesCommand() *cobra.Command {
	var (
		session    lanes.Session
		classifier lanes.Classifier
		profiles   string
		asJSON     bool
	)
	cmd := &cobra.Command{
		Use:   "lanes --session NAME",
		Short: "Say what the agent in each window of a tmux session is doing",
		Long: "Reads a tmux session, and gives each window a state such as free, busy, hung or menu-blocked.\n" +
			"It sends no key.\n\nExit status: 0 the session was read, 2 there is no tmux or no such session.",
		Example: "  wiggum lanes --session agents\n  wiggum lanes --session agents --supervisor @0 --service inbox.sh --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if session.Name == "" {
				return errors.New("name the tmux session with --session")
			}
			if classifier.Profiles, err = lanes.Profiles(profiles); err != nil {
				return err
			}
			all, err := session.Read(cmd.Context(), classifier, time.Now())
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, all)
			}
			return printLanes(cmd.OutOrStdout(), all)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&session.Name, "session", "", "the tmux session's exact `name`")
	flags.StringVar(&session.Socket, "socket", "", "the `path` of the tmux server's socket")
	flags.StringVar(&session.Supervisor, "supervisor", "", "the `@id` of the window that hands out work (default: the caller's own, or else window 1)")
	flags.StringArrayVar(&classifier.Services, "service", nil, "the `name` of a script or window that is no agent; may be repeated")
	flags.StringVar(&profiles, "profiles", "", "a `file` of profiles to try before the built-in ones")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func printLanes(out io.Writer, all []lanes.Lane) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WINDOW\tID\tNAME\tCOMMAND\tSTATE\tQUIET")
	counts := map[lanes.State]int{}
	var stuck []string
	for _, lane := range all {
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s\n", lane.Window, lane.WindowID, render.Plain(lane.Name), render.Plain(lane.Command),
			lane.State, time.Duration(lane.IdleSeconds)*time.Second)
		if counts[lane.State]++; lane.State.NeedsPerson() {
			stuck = append(stuck, fmt.Sprintf("%s is %s", lane.WindowID, lane.State))
		}
	}
	var totals []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		totals = append(totals, fmt.Sprint(counts[state], " ", state))
	}
	fmt.Fprintf(table, "\n%s.\n", strings.Join(totals, ", "))
	if len(stuck) > 0 {
		fmt.Fprintf(table, "Needs you: %s.\n", strings.Join(stuck, ", "))
	}
	return table.Flush()
}
