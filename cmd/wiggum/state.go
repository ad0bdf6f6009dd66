package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/read/policyfile"
	"github.com/wiggum/wiggum/internal/supervisor"
)

// stateFlags are the flags of the commands that work on the amygdala's state.
type stateFlags struct {
	dir, repo, now string
	asJSON         bool
}

func (f *stateFlags) add(cmd *cobra.Command) {
	f.addFolder(cmd)
	cmd.Flags().StringVar(&f.repo, "repo", "", "the `OWNER/REPO` whose state branch holds it (default: the clone's remote)")
	f.addOutput(cmd)
}

func (f *stateFlags) addFolder(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "dir", "", "a `folder` that holds the state, beside its amygdala.yml")
}

func (f *stateFlags) addOutput(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.now, "now", "", "the `time` to use in place of the clock's, such as 2030-03-01T09:00:00Z")
	jsonFlag(cmd, &f.asJSON)
}

func (f *stateFlags) clock() (time.Time, error) {
	if f.now == "" {
		return time.Now(), nil
	}
	now, err := ledger.ParseTime(f.now)
	if err != nil {
		return now, fmt.Errorf("--now: %w", err)
	}
	return now, nil
}

// stateHome is where the state lives: on GitHub if it has a supervisor, and otherwise in dir.
type stateHome struct {
	store      ledger.Store
	supervisor *supervisor.Supervisor
	repo       *github.Repo
	dir        string
	now        time.Time
}

func (f *stateFlags) open(cmd *cobra.Command) (home stateHome, err error) {
	if home.now, err = f.clock(); err != nil {
		return home, err
	}
	if home.dir, err = f.folder(cmd.Context()); home.dir != "" || err != nil {
		home.store = ledger.Folder(home.dir)
		return home, err
	}
	repo, err := connect(cmd.Context(), f.repo)
	if err != nil {
		return home, err
	}
	options := supervisor.Options{AmendedAt: home.now, Secrets: supervisor.EnvironmentSecrets()}
	home.repo, home.store, home.supervisor = repo, ledger.Branch(repo), supervisor.New(repo, options)
	return home, nil
}

// folder returns the folder that holds the state, or "" if GitHub does.
func (f *stateFlags) folder(ctx context.Context) (string, error) {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	switch {
	case f.dir != "" && f.repo != "":
		return "", errors.New("the state has one home; give --dir or --repo, not both")
	case f.dir != "", f.repo != "":
		return f.dir, nil
	case exists(ledger.StateFile):
		return ".", nil
	case cmp.Or(os.Getenv("GITHUB_REPOSITORY"), remoteRepository(ctx)) != "":
		return "", nil
	case slices.ContainsFunc(policyfile.Paths(), exists):
		return ".", nil
	}
	return "", errors.New("this folder has no amygdala.yml and no remote on GitHub; say where the state is with --dir DIR or --repo OWNER/REPO")
}

func (h stateHome) policy(cmd *cobra.Command) (_ health.Policy, err error) {
	var loaded config.Loaded
	if h.supervisor != nil {
		loaded, err = h.supervisor.Policy(cmd.Context())
	} else {
		loaded, err = config.LoadDir(h.dir, remotePolicies(cmd.Context()))
	}
	printNotes(cmd, loaded.Notes)
	return loaded.Policy, err
}

// amend makes one change to the state. If another writer gets there first, change is called again.
func (h stateHome) amend(cmd *cobra.Command, change func(*ledger.Book, health.Policy) ([]health.Transition, error)) error {
	if h.supervisor != nil {
		report, err := h.supervisor.Amend(cmd.Context(), change)
		printNotes(cmd, report.Warnings)
		return err
	}
	policy, err := h.policy(cmd)
	if err != nil {
		return err
	}
	warnings, err := supervisor.AmendFolder(cmd.Context(), h.store, policy, change, supervisor.EnvironmentSecrets().NotifyURL)
	printNotes(cmd, warnings)
	return err
}

// printState writes a report as JSON or as text.
func printState[T fmt.Stringer](cmd *cobra.Command, flags stateFlags, report T) error {
	if flags.asJSON {
		return printJSON(cmd, report)
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), report)
	return err
}
