// Package setup gets a repository started and keeps it honest: init, brief and doctor.
package setup

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/wiggum/wiggum/internal/gitrepo"
)

// Root returns the top of the clone that holds dir, or dir and false if there is none.
func Root(dir string) (string, bool) {
	for up := dir; ; up = filepath.Join(up, "..") {
		if _, err := os.Stat(filepath.Join(up, ".git")); err == nil {
			return up, true
		}
		if absolute, err := filepath.Abs(up); err != nil || absolute == filepath.Dir(absolute) {
			return dir, false
		}
	}
}

// DefaultBranch returns the branch that pull requests go to or, in a clone that does not tell, the current one.
func DefaultBranch(ctx context.Context, root string) (string, error) {
	repo, err := gitrepo.Open(ctx, root)
	if err != nil {
		return "", err
	}
	defer repo.Close()
	if base, err := repo.DefaultBase(ctx); err == nil {
		return repo.Branch(ctx, base)
	}
	current, err := exec.CommandContext(ctx, "git", "-C", root, "symbolic-ref", "--short", "HEAD").Output()
	if err != nil {
		return "", fmt.Errorf("cannot tell which branch is the default one; switch to it (%w)", err)
	}
	return strings.TrimSpace(string(current)), nil
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, filepath.FromSlash(name)))
	return err == nil
}
