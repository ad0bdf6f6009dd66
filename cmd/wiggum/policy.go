package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/setup"
	"github.com/wiggum/wiggum/internal/supervisor"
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
	return loaded, dir, nil
}

// policySource is a policy with its repository, for the commands that do what they can without GitHub.
type policySource struct {
	policy  health.Policy
	local   health.Policy // the one on this machine, which policy is too unless it came from GitHub
	dir     string
	connect func() (*github.Repo, error)
}

// openPolicy reads the policy at a place or, if none is given, that of the repository which is named,
// or else the one at hand. Either of the last two stands in where the other has no file.
func openPolicy(cmd *cobra.Command, place, repoName string) (policySource, error) {
	local, dir, localErr := policyAtHand(cmd, place)
	source := policySource{local.Policy, local.Policy, dir,
		sync.OnceValues(func() (*github.Repo, error) { return connect(cmd.Context(), repoName) })}
	if place != "" || (repoName == "" && (local.Path != "" || localErr != nil)) {
		return source, localErr
	}
	repo, err := source.connect()
	if err != nil {
		if repoName != "" && local.Path == "" {
			return source, err
		}
		return source, localErr
	}
	hosted, err := supervisor.New(repo, supervisor.Options{}).Policy(cmd.Context())
	if err == nil && hosted.Path == "" {
		return source, localErr
	}
	source.policy = hosted.Policy
	return source, err
}

// namedChecks looks checks up on the default branch. Those that cannot be seen are unknown.
func (s policySource) namedChecks(ctx context.Context, names []string) (items []rules.GateCheck) {
	if len(names) == 0 {
		return nil
	}
	repo, err := s.connect()
	if err == nil {
		items, err = supervisor.New(repo, supervisor.Options{}).Gate(ctx, names)
	}
	if err == nil {
		return items
	}
	items = nil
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
		repo, err := s.connect()
		if err != nil {
			return unknown(err)
		}
		store = ledger.Branch(repo)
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
