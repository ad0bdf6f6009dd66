package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/setup"
	"github.com/wiggum/wiggum/rules"
)

// policyAtHand reads the policy in a file or folder or, with neither, that of the current folder or
// else of its work tree. It also returns the folder that the policy speaks for.
func policyAtHand(cmd *cobra.Command, place string) (loaded config.Loaded, dir string, err error) {
	defer func() { printNotes(cmd, loaded.Notes) }()
	remote := remotePolicies(cmd.Context())
	dirs := []string{place}
	if place == "" {
		root, _ := setup.Root(".")
		dirs = []string{".", root}
	} else if info, err := os.Stat(place); err != nil || !info.IsDir() {
		loaded, err = config.LoadFile(place, remote)
		return loaded, ".", err
	}
	for _, dir = range dirs {
		if loaded, err = config.LoadDir(dir, remote); err != nil || loaded.Path != "" {
			return loaded, dir, err
		}
	}
	return loaded, dir, setup.Misnamed(dir)
}

// policySource is a policy with its repository, for the commands that do what they can without GitHub.
type policySource struct {
	policy  health.Policy
	local   health.Policy // the one on this machine, which policy is too unless --repo has its own
	dir     string
	name    string       // OWNER/REPO, if it is known
	repo    *github.Repo // nil if offline is set
	offline error
}

func openPolicy(cmd *cobra.Command, place, repoFlag string) (policySource, error) {
	loaded, dir, err := policyAtHand(cmd, place)
	return policySource{policy: loaded.Policy, local: loaded.Policy, dir: dir, name: repoFlag, offline: errors.New("there is no connection to GitHub")}, err
}

// namedChecks looks checks up on the default branch. Those that cannot be seen are unknown.
func (s policySource) namedChecks(_ context.Context, names []string) []rules.GateCheck {
	err := s.offline
	var items []rules.GateCheck
	for _, name := range names {
		items = append(items, rules.GateCheck{Name: name, State: rules.GateUnknown, Detail: err.Error()})
	}
	return items
}

// state reads the amygdala beside the policy or, if there is none, on the state branch.
func (s policySource) state(ctx context.Context) rules.Fact[health.Amygdala] {
	unknown := func(err error) rules.Fact[health.Amygdala] {
		return rules.Fact[health.Amygdala]{Why: fmt.Sprintf("The state could not be read: %v.", err)}
	}
	store := ledger.Folder(s.dir)
	if _, err := os.Stat(filepath.Join(s.dir, ledger.StateFile)); err != nil {
		if s.offline != nil {
			return unknown(s.offline)
		}
		store = ledger.Branch(s.repo)
	}
	book, err := store.View(ctx)
	if err != nil {
		return unknown(err)
	}
	state, err := book.Amygdala(ctx)
	if err != nil {
		return unknown(err)
	}
	return rules.Known(state)
}
