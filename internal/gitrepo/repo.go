// Package gitrepo reads commits, diffs and files from a local clone, and writes nothing there. It reads
// with git's plumbing alone, so that settings and attributes change nothing that it reports of a commit.
package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Repo is a clone, which may be bare, shallow or a linked work tree. It is safe for concurrent use.
type Repo struct {
	dir     string
	bare    bool
	shallow bool
	places  places
	env     []string // added to git's environment
	objects objects
	differs batches
}

// places says where the parts of a clone are, by absolute paths.
type places struct {
	gitDir, objects, index string
	root                   string // empty with no work tree
}

// Open opens the clone that holds dir. The caller closes it.
func Open(ctx context.Context, dir string) (*Repo, error) {
	r := &Repo{dir: dir}
	out, err := r.git(ctx, "rev-parse", "--is-bare-repository", "--is-shallow-repository", "--is-inside-work-tree",
		"--absolute-git-dir", "--git-path", "objects", "--git-path", "index", "--show-cdup")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not on the PATH; install it")
	}
	if err == nil {
		err = r.describe(strings.Split(out, "\n"))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read a git repository at %q; run this in a clone, or name one with -C: %w", dir, err)
	}
	return r, r.start(ctx)
}

// describe takes in the answers to Open's questions.
func (r *Repo) describe(answers []string) error {
	if len(answers) < 6 {
		return fmt.Errorf("git described it as %q", answers)
	}
	here, err := RealPath(r.dir)
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(here, path)
	}
	r.bare, r.shallow = answers[0] == "true", answers[1] == "true"
	r.places = places{gitDir: absolute(answers[3]), objects: absolute(answers[4]), index: absolute(answers[5])}
	if answers[2] == "true" {
		r.places.root = absolute(answers[len(answers)-1])
	}
	return err
}

// RealPath makes a path absolute and follows its links, as git does.
func RealPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func (r *Repo) start(ctx context.Context) (err error) {
	r.objects.batch, err = startBatch(r.command(ctx, "cat-file", "--batch"))
	r.differs.start = func() (*batch, error) { return startBatch(r.command(ctx, diffTree...)) }
	return err
}

// Close ends the processes that read objects and diffs.
func (r *Repo) Close() error { return errors.Join(r.objects.close(), r.differs.close()) }

// Shallow reports whether the clone lacks part of its history.
func (r *Repo) Shallow() bool { return r.shallow }

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	global := []string{"-C", r.dir, "--no-replace-objects", "-c", "core.bigFileThreshold=" + bigFile}
	cmd := exec.CommandContext(ctx, "git", append(global, args...)...)
	// GIT_DIFF_OPTS would override the number of context lines.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_DIFF_OPTS=") })
	cmd.Env = append(cmd.Env, r.env...)
	cmd.Stderr = &bytes.Buffer{}
	return cmd
}

// git runs a command, and returns its output without the last line ending.
func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	cmd := r.command(ctx, args...)
	out, err := cmd.Output()
	return strings.TrimSuffix(string(out), "\n"), explain(cmd, err)
}

// explain adds what a finished command said to its error.
func explain(cmd *exec.Cmd, err error) error {
	if err == nil {
		return nil
	}
	if said := strings.TrimSpace(fmt.Sprint(cmd.Stderr)); said != "" {
		return fmt.Errorf("git: %s (%w)", strings.TrimPrefix(said, "fatal: "), err)
	}
	return fmt.Errorf("git: %w", err)
}

// answeredNo reports whether git ended with status 1, by which it says that there is no such thing.
func answeredNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}
