package github

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Modes returns git's mode for each of some paths in a commit or tree. It takes one request, unless the
// tree is past GitHub's cap: then it goes down to the folders that hold them.
func (r *Repo) Modes(ctx context.Context, ref string, paths []string) (map[string]string, error) {
	nested := slices.ContainsFunc(paths, func(path string) bool { return strings.Contains(path, "/") })
	tree, err := answer(r.api().Git.GetTree(ctx, r.owner, r.name, escape(ref), nested))
	descend := tree.GetTruncated() && nested
	if descend {
		tree, err = answer(r.api().Git.GetTree(ctx, r.owner, r.name, escape(ref), false))
	}
	if err != nil {
		return nil, err
	}
	if tree.GetTruncated() {
		return nil, fmt.Errorf("the tree of %s: %w", ref, ErrTooLarge)
	}
	wanted, inFolder := map[string]bool{}, map[string][]string{}
	for _, path := range paths {
		wanted[path] = true
		if folder, rest, ok := strings.Cut(path, "/"); ok && descend {
			inFolder[folder] = append(inFolder[folder], rest)
		}
	}
	modes := map[string]string{}
	for _, entry := range tree.GetEntries() {
		name := entry.GetPath()
		if wanted[name] {
			modes[name] = entry.GetMode()
		}
		if inFolder[name] == nil {
			continue
		}
		inner, err := r.Modes(ctx, entry.GetSHA(), inFolder[name])
		if err != nil {
			return nil, err
		}
		for path, mode := range inner {
			modes[name+"/"+path] = mode
		}
	}
	return modes, nil
}
