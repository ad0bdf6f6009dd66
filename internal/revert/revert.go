// Package revert works out the change that takes a merged pull request back, through GitHub's API alone.
// It also tells which merges a change has taken back.
package revert

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

const (
	// maxMerged bounds the files that have changed again since, at four requests each.
	maxMerged = 30
	maxFile   = 10 << 20
)

// Impossible says why a person must make the revert. Backticks are its only markup.
type Impossible string

func (i Impossible) Error() string { return string(i) }

// Change takes a merge back on the tip of a branch.
type Change struct {
	onto     github.Commit
	restored map[string]github.TreeFile // by path; the zero value removes
	merged   map[string][]byte          // the new text of those that have changed again since
}

// versions are the trees before a merge, after it, and now.
type versions struct{ before, after, now tree }

type tree struct {
	commit string
	files  map[string]github.TreeFile
}

// Plan works out the revert of a merged pull request on the branch that it was merged into. It writes nothing.
func Plan(ctx context.Context, repo *github.Repo, pull github.Pull) (Change, error) {
	tip, err := repo.BranchHead(ctx, pull.Base.Ref)
	if err != nil {
		return Change{}, err
	}
	if tip.SHA == "" {
		return Change{}, Impossible("The branch " + rules.Code(pull.Base.Ref) + ", which it was merged into, is gone.")
	}
	before, err := Before(ctx, repo, pull)
	if err != nil {
		return Change{}, err
	}
	v := versions{tree{commit: before}, tree{commit: pull.MergeCommitSHA}, tree{commit: tip.SHA}}
	var reads errgroup.Group
	for _, t := range []*tree{&v.before, &v.after, &v.now} {
		reads.Go(func() (err error) { t.files, err = repo.Tree(ctx, t.commit); return err })
	}
	if err := reads.Wait(); errors.Is(err, github.ErrTooLarge) {
		return Change{}, Impossible("The repository has more files than GitHub lists.")
	} else if err != nil {
		return Change{}, err
	}
	change := Change{onto: tip, restored: map[string]github.TreeFile{}, merged: map[string][]byte{}}
	for _, file := range v.changed() {
		if err := change.takeBack(ctx, repo, v, file); err != nil {
			return Change{}, err
		}
	}
	if len(change.restored) == 0 {
		return Change{}, Impossible("Nothing of it is left to take back.")
	}
	return change, change.checkFolders(v.now)
}

// changed lists the paths that the merge changed.
func (v versions) changed() []string {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(v.before.files)), maps.Keys(v.after.files))
	paths = slices.DeleteFunc(paths, func(file string) bool { return v.before.files[file] == v.after.files[file] })
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (c Change) takeBack(ctx context.Context, repo *github.Repo, v versions, file string) error {
	before, after, now := v.before.files[file], v.after.files[file], v.now.files[file]
	isPlain := func(f github.TreeFile) bool { return strings.HasPrefix(f.Mode, "100") }
	switch {
	case now == before:
		return nil
	case now == after:
		c.restored[file] = before
		return nil
	case !isPlain(before) || !isPlain(after) || !isPlain(now):
		return conflict(file)
	case len(c.merged) == maxMerged:
		return Impossible("Too many of its files have changed again since.")
	}
	var texts []string
	for _, t := range []tree{v.before, v.after, v.now} {
		text, err := repo.File(ctx, t.commit, file, maxFile)
		if errors.Is(err, github.ErrTooLarge) {
			return conflict(file)
		} else if err != nil {
			return err
		}
		texts = append(texts, string(text))
	}
	text, clean := mergeLines(texts[1], texts[0], texts[2])
	if !clean {
		return conflict(file)
	}
	restored := now
	if before.Mode != after.Mode {
		restored.Mode = before.Mode
	}
	if text != texts[2] || restored != now {
		c.restored[file], c.merged[file] = restored, []byte(text)
	}
	return nil
}

// checkFolders finds a name that would be both a file and a folder, where GitHub would silently keep one.
func (c Change) checkFolders(now tree) error {
	result := maps.Clone(now.files)
	maps.Copy(result, c.restored)
	maps.DeleteFunc(result, func(_ string, file github.TreeFile) bool { return file.SHA == "" })
	for _, file := range slices.Sorted(maps.Keys(result)) {
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			if _, isFile := result[folder]; isFile {
				return conflict(folder)
			}
		}
	}
	return nil
}

func conflict(file string) error {
	return Impossible("It would conflict in " + rules.Code(file) + ", which has changed since.")
}

// Paths lists the files that the revert changes.
func (c Change) Paths() []string { return slices.Sorted(maps.Keys(c.restored)) }

// Commit makes the revert's commit. No branch moves.
func (c Change) Commit(ctx context.Context, repo *github.Repo, message string) (string, error) {
	files := maps.Clone(c.restored)
	for file, text := range c.merged {
		blob, err := repo.CreateBlob(ctx, text)
		if err != nil {
			return "", err
		}
		files[file] = github.TreeFile{Mode: files[file].Mode, SHA: blob}
	}
	commit, err := repo.CommitTree(ctx, c.onto, message, files)
	return commit.SHA, err
}
