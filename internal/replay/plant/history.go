package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/patch"
	"github.com/wiggum/wiggum/internal/replay"
	"github.com/wiggum/wiggum/internal/supervisor/local"
	"github.com/wiggum/wiggum/rules"
)

const window = 300

// history is a clone's latest changes that are not empty.
type history struct {
	dir     string
	repo    *gitrepo.Repo
	changes []change
}

// change is a commit against its first parent.
type change struct {
	rules.Facts
	parent string
}

// edit is the new text of some files of a change's head. An empty text deletes the file.
type edit map[string]string

func readHistory(ctx context.Context, dir string) (*history, error) {
	repo, err := gitrepo.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	h := &history{dir: dir, repo: repo}
	past, err := replay.Read(ctx, local.Clone{Repo: repo}, "HEAD", window)
	if err != nil {
		return nil, errors.Join(err, repo.Close())
	}
	for _, commit := range past.Commits {
		facts, err := past.Facts(ctx, commit)
		if err != nil {
			return nil, errors.Join(err, repo.Close())
		}
		if len(facts.Files.Value) > 0 {
			h.changes = append(h.changes, change{facts, commit.Parents[0]})
		}
	}
	return h, nil
}

// list names the files of a commit.
func (h *history) list(ctx context.Context, commit string) ([]string, error) {
	out, err := exec.CommandContext(ctx, "git", "-C", h.dir, "ls-tree", "-r", "-z", "--full-tree", "--name-only", commit).Output()
	if err != nil {
		return nil, fmt.Errorf("listing the files of %s: %w", commit, err)
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"), nil
}

// text is a file as of a commit, or "" for one that is absent or too large to plant in.
func (h *history) text(ctx context.Context, commit, path string) (string, error) {
	data, err := h.repo.ReadFile(ctx, commit, path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, gitrepo.ErrTooLarge) {
		return "", nil
	}
	return string(data), err
}

// factsWith returns what would have been collected of a change, had it also made an edit.
func (h *history) factsWith(ctx context.Context, c change, e edit, options rules.Options) (rules.Facts, error) {
	facts := c.Facts
	files := slices.Clone(facts.Files.Value)
	for path, text := range e {
		i := slices.IndexFunc(files, func(f rules.File) bool { return f.Path == path })
		if i < 0 {
			i, files = len(files), append(files, rules.File{Path: path})
		}
		base, err := h.text(ctx, c.parent, cmp.Or(files[i].OldPath, path))
		if err != nil {
			return facts, err
		}
		if files[i].Hunks = patch.Between([]byte(base), []byte(text)); text == "" {
			files[i].Change = rules.Removed
		}
	}
	slices.SortFunc(files, func(a, b rules.File) int { return cmp.Compare(a.Path, b.Path) })
	facts.Files = rules.Known(files)
	commitOf := map[bool]string{true: c.parent, false: c.HeadSHA}
	listings, sources, err := local.Unfold(rules.Wants(facts, options), func(folder string, base bool) ([]string, error) {
		return h.repo.Folder(commitOf[base], folder)
	})
	if err != nil {
		return facts, err
	}
	facts.Texts = listings
	for _, source := range sources {
		data, err := h.repo.ReadFile(ctx, commitOf[source.Base], source.Path)
		if text, edited := e[source.Path]; edited && !source.Base {
			data, err = []byte(text), nil
		}
		if facts.Texts[source], err = local.TextFact(source.Path, data, err); err != nil {
			return facts, err
		}
	}
	return facts, nil
}
