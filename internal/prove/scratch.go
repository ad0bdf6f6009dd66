package prove

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// scratch is a temporary folder of repositories that borrow a clone's objects. Unlike linked work
// trees they leave no trace in the clone, however the process ends.
type scratch struct {
	root         string
	prefix       string // where in the repository the command runs
	objects      string
	shallow      string
	objectFormat string
}

func newScratch(ctx context.Context, clone string) (*scratch, error) {
	out, err := exec.CommandContext(ctx, "git", "-C", clone, "rev-parse", "--path-format=absolute",
		"--git-path", "objects", "--git-path", "shallow", "--show-object-format", "--show-prefix").Output()
	if err != nil {
		return nil, fmt.Errorf("finding the clone's objects: %w", err)
	}
	answers := strings.Split(string(out), "\n")
	if len(answers) < 4 || !filepath.IsAbs(answers[0]) {
		return nil, errors.New("prove needs git 2.31 or later; upgrade it")
	}
	root, err := os.MkdirTemp("", "wiggum-prove-")
	return &scratch{root: root, objects: answers[0], shallow: answers[1], objectFormat: answers[2], prefix: answers[3]}, err
}

// headTree checks out the head, and returns where the command runs.
func (s *scratch) headTree(ctx context.Context, c change) (string, error) {
	tree, err := s.checkOut(ctx, "head", c.head)
	return filepath.Join(tree, s.prefix), err
}

// baseTree checks out the base with the head's test files, and returns where the command runs.
func (s *scratch) baseTree(ctx context.Context, c change) (string, error) {
	tree, err := s.checkOut(ctx, "base", c.base)
	if err == nil {
		err = gitOnFiles(ctx, tree, c.removedTests, "rm", "--quiet", "--force")
	}
	if err == nil {
		err = gitOnFiles(ctx, tree, c.writtenTests, "checkout", "--quiet", c.head)
	}
	return filepath.Join(tree, s.prefix), err
}

func (s *scratch) checkOut(ctx context.Context, name, commit string) (string, error) {
	tree := filepath.Join(s.root, name)
	if err := git(ctx, s.root, "", "init", "--quiet", "--template=", "--object-format="+s.objectFormat, name); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(tree, ".git", "objects", "info", "alternates"), []byte(s.objects+"\n"), 0o600); err != nil {
		return "", err
	}
	edge, err := os.ReadFile(s.shallow)
	if err == nil {
		err = os.WriteFile(filepath.Join(tree, ".git", "shallow"), edge, 0o600)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return tree, git(ctx, tree, "", "checkout", "--quiet", "--detach", commit)
}

func (s *scratch) remove() error {
	if os.RemoveAll(s.root) == nil {
		return nil
	}
	// Tests leave read-only folders, such as Go's module cache. What this cannot mend, RemoveAll reports.
	_ = filepath.WalkDir(s.root, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(s.root)
}

func gitOnFiles(ctx context.Context, dir string, files []string, args ...string) error {
	if len(files) == 0 {
		return nil
	}
	return git(ctx, dir, strings.Join(files, "\x00"), append(args, "--pathspec-from-file=-", "--pathspec-file-nul")...)
}

func git(ctx context.Context, dir, input string, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs", "-c", "core.hooksPath=" + os.DevNull}, args...)...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	cmd.Env = withoutRepository(cmd.Environ())
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s in the scratch tree: %s (%w)", args[0], strings.TrimSpace(string(out)), err)
	}
	return nil
}

// withoutRepository drops the variables, set in a git hook, that would lead git back to the user's clone.
func withoutRepository(environment []string) []string {
	return slices.DeleteFunc(environment, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}, name)
	})
}
