package local

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/rules"
)

// Change is a commit, or the working tree as it stood at one moment, against a base.
type Change struct {
	Head   gitrepo.Ref
	Branch string // empty when Head is on none

	clone     Clone
	base      Base
	mergeBase string
	snapshot  *gitrepo.Snapshot // nil for a commit
}

func (c Clone) locate(ctx context.Context, base Base, head string) (_ *Change, err error) {
	change := &Change{clone: c, base: base}
	if change.Head, err = c.Repo.Resolve(head); err != nil {
		return nil, err
	}
	if change.Branch, err = c.Repo.Branch(ctx, change.Head); err != nil {
		return nil, err
	}
	change.mergeBase, err = c.Repo.MergeBase(ctx, base.Ref, change.Head)
	return change, err
}

// Work takes the working tree as it stands, uncommitted and untracked files included. The caller closes it.
func (c Clone) Work(ctx context.Context, base Base) (*Change, error) {
	var change *Change
	var locating errgroup.Group
	locating.Go(func() (err error) {
		change, err = c.locate(ctx, base, "HEAD")
		return err
	})
	snapshot, err := c.Repo.Snapshot(ctx)
	unlocated := locating.Wait()
	if err != nil {
		return nil, err
	}
	if unlocated != nil {
		return nil, errors.Join(unlocated, snapshot.Close())
	}
	change.snapshot, change.clone.Repo = snapshot, snapshot.Repo
	return change, nil
}

// Close lets go of what was kept of the working tree.
func (c *Change) Close() error {
	if c.snapshot == nil {
		return nil
	}
	return c.snapshot.Close()
}

// CheckWork judges the working tree by the rules that a step applies, and runs no command.
// FilesChecked is empty when it does not differ from the base.
func (c Clone) CheckWork(ctx context.Context, base Base, now time.Time) (health.Result, error) {
	work, err := c.Work(ctx, base)
	if err != nil {
		return health.Result{}, err
	}
	defer work.Close()
	facts, policy, err := work.InProgress(ctx, nil)
	if err != nil {
		return health.Result{}, err
	}
	result, _ := health.Judge(facts, policy, health.State{}, now)
	return result, nil
}

// InProgress returns the facts of work that has no pull request yet, and the policy to hold it to.
// The files in aside, such as reports, are no part of the work unless they are committed.
func (c *Change) InProgress(ctx context.Context, aside []string) (rules.Facts, health.Policy, error) {
	facts, err := c.facts(ctx, c.inClone(aside), func(facts *rules.Facts) { facts.InProgress = true })
	return facts, c.base.Policy, err
}

func (c *Change) facts(ctx context.Context, aside map[string]bool, describe func(*rules.Facts)) (rules.Facts, error) {
	facts := rules.Facts{Branch: c.Branch, Base: c.base.Name, DefaultBranch: c.base.Name, HeadSHA: c.Head.SHA, TreeSHA: c.Head.Tree}
	if c.snapshot != nil {
		facts.TreeSHA = c.snapshot.Tree
	}
	isAside := func(file rules.File) bool {
		if file.Change != rules.Added || !aside[file.Path] {
			return false
		}
		_, err := c.clone.Repo.ReadFile(ctx, c.Head.SHA, file.Path)
		return errors.Is(err, fs.ErrNotExist)
	}
	facts, err := c.clone.collect(ctx, c.mergeBase, facts, c.base.Policy.Rules, func(facts *rules.Facts) {
		facts.Files.Value = slices.DeleteFunc(facts.Files.Value, isAside)
		describe(facts)
	})
	if err == nil && !health.RepairsPolicy(facts) {
		err = c.base.broken
	}
	return facts, err
}

// inClone gives the paths by which git knows some files. One that is absent or elsewhere matches none.
func (c *Change) inClone(files []string) map[string]bool {
	paths := map[string]bool{}
	for _, file := range files {
		if resolved, err := gitrepo.RealPath(file); err == nil {
			if path, err := filepath.Rel(c.clone.Repo.Root(), resolved); err == nil {
				paths[filepath.ToSlash(path)] = true
			}
		}
	}
	return paths
}
