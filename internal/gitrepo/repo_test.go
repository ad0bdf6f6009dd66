package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/internal/patch"
	"github.com/wiggum/wiggum/rules"
)

// tree holds files by path. A content may start with a mode, as in "120000:target".
type tree map[string]string

// history makes a repository with a commit on main for each tree. It writes no work tree, so any
// file name will do on any system.
func history(t *testing.T, config string, trees ...tree) *Repo {
	t.Helper()
	dir := t.TempDir()
	global := filepath.Join(dir, "config")
	if err := os.WriteFile(global, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", global)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	var script strings.Builder
	for i, files := range trees {
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter tester <tester@example.com> 0 +0000\ndata <<END\nStep %d\n\nWhy.\nEND\ndeleteall\n", i)
		for name, content := range files {
			switch mode, rest, _ := strings.Cut(content, ":"); mode {
			case patch.SubmoduleMode:
				fmt.Fprintf(&script, "M %s %s %q\n", mode, strings.Repeat(rest, 40), name)
			case "120000", "100755":
				fmt.Fprintf(&script, "M %s inline %q\ndata %d\n%s\n", mode, name, len(rest), rest)
			default:
				fmt.Fprintf(&script, "M 100644 inline %q\ndata %d\n%s\n", name, len(content), content)
			}
		}
	}
	for _, args := range [][]string{{"init", "--quiet", "--initial-branch=main"}, {"fast-import", "--quiet"}} {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(script.String())
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	repo, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = repo.Close() }) // The test's context has ended it by now.
	return repo
}

// changes sums up the last commit's diff by path.
func changes(t *testing.T, repo *Repo) map[string]string {
	t.Helper()
	files, err := repo.Diff(t.Context(), "main~", "main")
	if err != nil {
		t.Fatal(err)
	}
	summary := map[string]string{}
	for _, f := range files {
		text := []string{"M", "A", "D", "R "}[f.Change] + f.OldPath
		if f.Binary {
			text += fmt.Sprintf(" binary %q", f.Magic)
		}
		if f.Unread != "" {
			text += " unread"
		}
		for _, line := range slices.Concat(f.Hunks...) {
			text += fmt.Sprintf(" %d/%d:%s", line.Old, line.New, line.Text)
		}
		summary[f.Path] = text
	}
	return summary
}

func TestDiffOfEveryKindOfFileWhateverTheSettings(t *testing.T) {
	huge := strings.Repeat("x", rules.MaxFileText+1)
	module := func(digit string) string { return "Subproject commit " + strings.Repeat(digit, 40) }
	before := tree{
		"edit": "a\nb\n\nc\nd\n", "gone": "e\n", "old name": "f\ng\n", "mode": "h\n", "retyped": "i\n", "module": "160000:1",
		"was binary": "\x00", "gone.bin": "\x00\x01",
	}
	after := tree{
		"edit": "a\nb\n\nc\ndiff --git a/x b/x\n", "größe \"1\"\n": "j\r\n", "new\tname": "f\ng\n", "mode": "100755:h\n", "retyped": "120000:edit",
		"module": "160000:2", "empty": "", "was binary": "k\n", "a.out": "\x7fELF\x00", "wide.ps1": "\xFF\xFEl\x00",
		"huge.txt": huge, "huge.bin": "\x00" + huge,
	}
	want := map[string]string{
		"edit": "M 2/2:b 3/3: 4/4:c 5/0:d 0/5:diff --git a/x b/x", "gone": "D 1/0:e", "größe \"1\"\n": "A 0/1:j", "new\tname": "R old name",
		"mode": "M", "retyped": "M 1/0:i 0/1:edit", "module": "M 1/0:" + module("1") + " 0/1:" + module("2"), "empty": "A",
		"was binary": "M 0/1:k", "gone.bin": `D binary ""`, "a.out": `A binary "\x7fELF\x00"`, "wide.ps1": "A 0/1:l",
		"huge.txt": "A unread", "huge.bin": fmt.Sprintf("A binary %q", ("\x00" + huge)[:512]),
	}
	const settings = "[diff]\nexternal = false\nnoprefix = true\nrenames = false\ncontext = 0\nsuppressBlankEmpty = true\nsubmodule = log\n" +
		"ignoreSubmodules = all\norderFile = absent\n[diff \"odd\"]\ntextconv = false\n[color]\nui = always\n[core]\nquotepath = false\nabbrev = 4\n"
	t.Setenv("GIT_DIFF_OPTS", "-u0")
	repo := history(t, settings, before, after)
	for _, attributes := range []string{"", "* -diff", "* diff", "* diff=odd"} {
		if err := os.WriteFile(filepath.Join(repo.dir, ".gitattributes"), []byte(attributes), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := changes(t, repo); !maps.Equal(got, want) {
			t.Errorf("with attributes %q:\ngot  %.80q\nwant %.80q", attributes, got, want)
		}
	}
}

func TestReadFile(t *testing.T) {
	repo := history(t, "", tree{"a b/c": "one", "d\ne": "two", "huge": strings.Repeat("x", rules.MaxFileText+1)})
	for _, c := range []struct {
		path, want string
		err        error
	}{
		{path: "huge", err: ErrTooLarge}, {path: "a b/c", want: "one"}, {path: "d\ne", want: "two"},
		{path: "a b", err: fs.ErrNotExist}, {path: "not here", err: fs.ErrNotExist}, {path: "not\nhere", err: fs.ErrNotExist},
	} {
		if got, err := repo.ReadFile(t.Context(), "main", c.path); string(got) != c.want || !errors.Is(err, c.err) {
			t.Errorf("%q: got %q, %v", c.path, got, err)
		}
	}
}

func TestCommitsComeOldestFirst(t *testing.T) {
	repo := history(t, "[i18n]\nlogOutputEncoding = UTF-16\n[log]\nshowSignature = true\n", tree{}, tree{}, tree{"a": ""})
	head, err := repo.Resolve("main")
	if err != nil {
		t.Fatal(err)
	}
	commits, err := repo.Commits(t.Context(), "main~2", "main")
	if err != nil || len(commits) != 2 || commits[1] != (rules.Commit{SHA: head.SHA, Tree: head.Tree, Message: "Step 2\n\nWhy."}) {
		t.Errorf("got %q, %v", commits, err)
	}
}

func TestADiffThatGitCannotMakeIsAnError(t *testing.T) {
	absent := strings.Repeat("1", 40)
	if files, err := history(t, "", tree{}).Diff(t.Context(), absent, "main"); err == nil || !strings.Contains(err.Error(), absent) {
		t.Errorf("got %v, %v", files, err)
	}
}

func TestDiffTellsLinksAndSubmodules(t *testing.T) {
	repo := history(t, "", tree{"a moved link": "120000:far", "module": "160000:1", "retyped": "x\n"},
		tree{"b moved link": "120000:far", "file": "/etc", "link": "120000:/usr", "module": "160000:2", "retyped": "120000:y"})
	files, err := repo.Diff(t.Context(), "main~", "main")
	got := map[string]rules.FileKind{}
	for _, file := range files {
		got[file.Path] = file.Kind
	}
	want := map[string]rules.FileKind{
		"b moved link": rules.RegularFile, "file": rules.RegularFile, "link": rules.SymbolicLink, "module": rules.Submodule, "retyped": rules.SymbolicLink,
	}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
