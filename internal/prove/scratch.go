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

// scratch is a temporary folder for a repository that borrows a clone's objects. Unlike a linked work
// tree it leaves no trace in the clone, however the process ends.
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

// tree is a commit with some of its files changed.
type tree struct {
	commit  string
	without []string
	with    []string // files as they are in from
	from    string
	// rewritten, unless empty, is a file that gets text.
	rewritten string
	text      string
}

// build checks a tree out afresh, since what one run compiled must not answer for the next. It is
// always in the same folder, by which build tools key their caches. It returns where the command runs.
func (s *scratch) build(ctx context.Context, t tree) (string, error) {
	top := filepath.Join(s.root, "tree")
	err := removeAll(top)
	if err == nil {
		err = s.checkOut(ctx, top, t.commit)
	}
	if err == nil {
		err = gitOnFiles(ctx, top, t.without, "rm", "--quiet", "--force")
	}
	if err == nil {
		err = gitOnFiles(ctx, top, t.with, "checkout", "--quiet", t.from)
	}
	if err == nil && t.rewritten != "" {
		err = rewrite(ctx, top, t.rewritten, t.text)
	}
	dir := filepath.Join(top, s.prefix)
	if err == nil {
		err = os.MkdirAll(dir, 0o700) // Git drops a folder with its last file.
	}
	return dir, err
}

// rewrite has git write a file, which keeps its mode, converts its line endings and follows no link.
func rewrite(ctx context.Context, top, file, text string) error {
	entry, err := git(ctx, top, "", "ls-files", "--stage", "--", file)
	if err != nil {
		return err
	}
	mode, _, _ := strings.Cut(entry, " ")
	blob, err := git(ctx, top, text, "hash-object", "-w", "--stdin")
	if err == nil {
		_, err = git(ctx, top, "", "update-index", "--cacheinfo", mode, blob, file)
	}
	if err == nil {
		err = gitOnFiles(ctx, top, []string{file}, "checkout", "--quiet")
	}
	return err
}

func (s *scratch) checkOut(ctx context.Context, top, commit string) error {
	if _, err := git(ctx, s.root, "", "init", "--quiet", "--template=", "--object-format="+s.objectFormat, top); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(top, ".git", "objects", "info", "alternates"), []byte(s.objects+"\n"), 0o600); err != nil {
		return err
	}
	edge, err := os.ReadFile(s.shallow)
	if err == nil {
		err = os.WriteFile(filepath.Join(top, ".git", "shallow"), edge, 0o600)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_, err = git(ctx, top, "", "checkout", "--quiet", "--detach", commit)
	return err
}

func (s *scratch) remove() error { return removeAll(s.root) }

func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	// Tests leave read-only folders, such as Go's module cache. What this cannot mend, RemoveAll reports.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

func gitOnFiles(ctx context.Context, dir string, files []string, args ...string) error {
	if len(files) == 0 {
		return nil
	}
	_, err := git(ctx, dir, strings.Join(files, "\x00"), append(args, "--pathspec-from-file=-", "--pathspec-file-nul")...)
	return err
}

func git(ctx context.Context, dir, input string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs", "-c", "core.hooksPath=" + os.DevNull}, args...)...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	cmd.Env = withoutRepository(cmd.Environ())
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s in the scratch tree: %s (%w)", args[0], strings.TrimSpace(complaint.String()), err)
	}
	return strings.TrimSpace(string(out)), nil
}

// withoutRepository drops the variables, set in a git hook, that would lead git back to the user's clone.
func withoutRepository(environment []string) []string {
	return slices.DeleteFunc(environment, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}, name)
	})
}
