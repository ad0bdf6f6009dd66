//go:build unix

package loop

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/supervisor/local"
)

const (
	planFile = "IMPLEMENTATION_PLAN.md"
	// answerTest passes once the file answer holds 42.
	answerTest = `test "$(cat answer)" = 42 || { echo "error: wanted 42, got $(cat answer)"; exit 1; }`
)

type files map[string]string

// project is a clone on main, with one commit.
type project struct {
	testing.TB
	dir   string
	clone local.Clone
	notes []string
}

func newProject(t testing.TB, base files) *project {
	p := &project{TB: t, dir: t.TempDir()}
	p.write(files{"answer": "0\n"})
	p.write(base)
	p.git("init", "--quiet", "--initial-branch=main")
	p.commit()
	repo, err := gitrepo.Open(t.Context(), p.dir)
	p.must(err)
	t.Cleanup(func() { _ = repo.Close() }) // The test's context has ended it by now.
	p.clone = local.Clone{Repo: repo}
	return p
}

func TestMain(m *testing.M) {
	if os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull) != nil || os.Setenv("GIT_CONFIG_NOSYSTEM", "1") != nil {
		os.Exit(1)
	}
	m.Run()
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) write(changed files) {
	for name, text := range changed {
		p.must(os.MkdirAll(filepath.Dir(filepath.Join(p.dir, name)), 0o700))
		p.must(os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
	}
}

func (p *project) git(args ...string) {
	p.Helper()
	identity := []string{"-C", p.dir, "-c", "user.name=tester", "-c", "user.email=tester@example.com"}
	if out, err := exec.Command("git", append(identity, args...)...).CombinedOutput(); err != nil {
		p.Fatalf("git %q: %s", args, out)
	}
}

func (p *project) commit() {
	p.git("add", "--all")
	p.git("commit", "--quiet", "--message=Work")
}

func (p *project) stepper(options Options) *Stepper {
	p.Helper()
	options.Dir, options.Note = p.dir, func(note string) { p.notes = append(p.notes, note) }
	stepper, err := New(p.Context(), p.clone, options)
	p.must(err)
	return stepper
}

func (p *project) step(commands health.Loop) Result {
	p.Helper()
	result, err := p.stepper(Options{Loop: commands}).Step(p.Context(), false)
	p.must(err)
	return result
}

// junit is a command that prints a report of ten tests.
func junit(failed int) string {
	var cases strings.Builder
	for n := range 10 {
		fmt.Fprintf(&cases, `<testcase name="t%d">%s</testcase>`, n, map[bool]string{true: "<failure>off by one</failure>"}[n < failed])
	}
	return "echo '<testsuite>" + cases.String() + "</testsuite>'"
}

func expect(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == negated {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
