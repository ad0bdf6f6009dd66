// Package gitrepo reads commits, diffs and files from a local clone. It uses git's plumbing alone and
// never the work tree, so that settings and attributes change nothing that it reports.
package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Repo is a clone, which may be bare, shallow or a linked work tree. It is safe for concurrent use.
type Repo struct {
	dir     string
	bare    bool
	shallow bool
	objects objects
	differs batches
}

// Open opens the clone that holds dir. The caller closes it.
func Open(ctx context.Context, dir string) (*Repo, error) {
	r := &Repo{dir: dir}
	out, err := r.git(ctx, "rev-parse", "--is-bare-repository", "--is-shallow-repository")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not on the PATH; install it")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read a git repository at %q; run this in a clone, or name one with -C: %w", dir, err)
	}
	r.bare, r.shallow = strings.HasPrefix(out, "true"), strings.HasSuffix(out, "true")
	if r.objects.batch, err = startBatch(r.command(ctx, "cat-file", "--batch")); err != nil {
		return nil, err
	}
	r.differs.start = func() (*batch, error) { return startBatch(r.command(ctx, diffTree...)) }
	return r, nil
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
