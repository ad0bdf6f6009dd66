package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNoWorkTree refuses a bare clone, or a folder inside .git.
var ErrNoWorkTree = errors.New("this folder has no working tree; run this in a checkout, or name one with -C")

// undisturbed keeps git from starting a watcher or a hook, and from writing beside the index.
var undisturbed = []string{"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.splitIndex=false"}

// Root returns the top folder of the work tree, or "" if there is none.
func (r *Repo) Root() string { return r.places.root }

// OwnDir returns the folder for what wiggum remembers of this work tree, .git/wiggum. It may not exist yet.
func (r *Repo) OwnDir() string { return filepath.Join(r.places.gitDir, "wiggum") }

// Uncommitted lists the files, and the untracked folders, in which the work tree differs from HEAD.
func (r *Repo) Uncommitted(ctx context.Context) ([]string, error) {
	if r.Root() == "" {
		return nil, nil
	}
	out, err := r.git(ctx, slices.Concat(undisturbed, []string{
		"--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty",
	})...)
	var paths []string
	for record := range strings.SplitSeq(out, "\x00") {
		if len(record) > len("XY ") {
			paths = append(paths, record[len("XY "):])
		}
	}
	return paths, err
}

// Snapshot is the clone with one more tree: the one that `git add --all` would commit. That tree's
// objects are in a temporary folder, so the clone may be read-only.
type Snapshot struct {
	*Repo
	Tree    string
	scratch string
}

// Snapshot takes the work tree as it stands. The caller closes it.
func (r *Repo) Snapshot(ctx context.Context) (*Snapshot, error) {
	if r.Root() == "" {
		return nil, ErrNoWorkTree
	}
	scratch, err := os.MkdirTemp("", "wiggum-tree-")
	if err != nil {
		return nil, fmt.Errorf("reading the working tree: %w", err)
	}
	s := &Snapshot{Repo: &Repo{dir: r.dir, shallow: r.shallow, places: r.places}, scratch: scratch}
	if err := s.take(ctx); err != nil {
		return nil, fmt.Errorf("reading the working tree: %w", errors.Join(err, os.RemoveAll(scratch)))
	}
	return s, nil
}

func (s *Snapshot) take(ctx context.Context) (err error) {
	objects, index := filepath.Join(s.scratch, "objects"), filepath.Join(s.scratch, "index")
	s.env = []string{"GIT_OBJECT_DIRECTORY=" + objects, "GIT_INDEX_FILE=" + index}
	if err := os.MkdirAll(filepath.Join(objects, "info"), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(objects, "info", "alternates"), []byte(filepath.ToSlash(s.places.objects)+"\n"), 0o600); err != nil {
		return err
	}
	if err := copyIndex(s.places.index, index); err != nil {
		return err
	}
	settings := slices.Concat(undisturbed, []string{
		"-c", "core.safecrlf=false", "-c", "core.fsync=none", "-c", "core.compression=1", "-c", "lfs.storage=" + filepath.Join(s.scratch, "lfs"),
	})
	if _, err := s.git(ctx, append(settings, "add", "--all", "--no-ignore-errors", "--no-warn-embedded-repo")...); err != nil {
		return fmt.Errorf("`git add --all` fails here; if it names a file or folder, remove that or list it in .gitignore: %w", err)
	}
	if s.Tree, err = s.git(ctx, append(settings, "write-tree")...); err != nil {
		return err
	}
	return s.start(ctx)
}

// copyIndex keeps the index's time too, by which git knows to reread a file that changed in the same instant.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// Close ends the snapshot's processes and removes its objects.
func (s *Snapshot) Close() error { return errors.Join(s.Repo.Close(), os.RemoveAll(s.scratch)) }
