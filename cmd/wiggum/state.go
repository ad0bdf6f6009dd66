package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/ledger"
)

// stateFlags are the flags of the commands that work on the amygdala's state.
type stateFlags struct {
	dir, now string
	asJSON   bool
}

func (f *stateFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "dir", "", "a `folder` that holds the state, beside its amygdala.yml")
	cmd.Flags().StringVar(&f.now, "now", "", "the `time` to use in place of the clock's, such as 2030-03-01T09:00:00Z")
	jsonFlag(cmd, &f.asJSON)
}

// stateHome is where the state lives, with the policy that governs it.
type stateHome struct {
	store  ledger.Store
	policy health.Policy
	now    time.Time
}

func (f *stateFlags) open(cmd *cobra.Command) (home stateHome, err error) {
	home.now = time.Now()
	if f.now != "" {
		if home.now, err = ledger.ParseTime(f.now); err != nil {
			return home, fmt.Errorf("--now: %w", err)
		}
	}
	dir := cmp.Or(f.dir, ".")
	loaded, err := config.LoadDir(dir, remotePolicies(cmd.Context()))
	printNotes(cmd, loaded.Notes)
	home.store, home.policy = ledger.Folder(dir), loaded.Policy
	return home, err
}

// printState writes a report as JSON or as text.
func printState[T fmt.Stringer](cmd *cobra.Command, flags stateFlags, report T) error {
	if flags.asJSON {
		return printJSON(cmd, report)
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), report)
	return err
}

// amend makes one change to the state. If another writer gets there first, change is called again.
func (h stateHome) amend(ctx context.Context, change func(*ledger.Book, health.Policy) ([]health.Transition, error)) error {
	return h.store.Update(ctx, func(book *ledger.Book) error {
		_, err := change(book, h.policy)
		return err
	})
}
