// Package prove shows that a change's tests fail without it. It runs the change's code, so nothing
// that holds a token calls it.
package prove

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/evidence"
	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/supervisor/local"
	"github.com/wiggum/wiggum/rules"
)

// Request says what to prove.
type Request struct {
	Dir     string // in a clone; the command runs at the same place in each scratch tree
	Base    string // empty to find it
	Command []string
	Remote  config.Remote
	Log     io.Writer // gets the command's output, and what is being run
}

// Run runs the command twice, each time in a scratch tree of its own: on the merge base with HEAD's
// test files, and on HEAD. It only reads the clone. An error means that nothing was shown either way.
func Run(ctx context.Context, request Request) (evidence.Proof, error) {
	proof, err := run(ctx, request)
	if ctx.Err() != nil {
		return evidence.Proof{}, errors.New("interrupted, so nothing was proved")
	}
	return proof, err
}

func run(ctx context.Context, request Request) (proof evidence.Proof, err error) {
	c, err := readChange(ctx, request)
	if err != nil {
		return proof, err
	}
	s, err := newScratch(ctx, request.Dir)
	if err != nil {
		return proof, err
	}
	defer func() { err = errors.Join(err, s.remove()) }()
	// The program, or the script that it is given, would fail on the base for being absent.
	for _, word := range request.Command[:min(2, len(request.Command))] {
		if slices.Contains(c.newSource, path.Join(s.prefix, word)) {
			return proof, fmt.Errorf("the command cannot start on the base, which lacks %s; "+
				"call the test runner itself, or put that file among the tests", word)
		}
	}

	fmt.Fprintf(request.Log, "wiggum: running on the base, %.12s, with the head's tests\n", c.base)
	dir, err := s.baseTree(ctx, c)
	if err != nil {
		return proof, err
	}
	onBase, err := execute(ctx, dir, request)
	if err != nil {
		return proof, fmt.Errorf("on the base: %w", err)
	}
	fmt.Fprintf(request.Log, "wiggum: running on the head, %.12s\n", c.head)
	if dir, err = s.headTree(ctx, c); err != nil {
		return proof, err
	}
	onHead, err := execute(ctx, dir, request)
	if err != nil {
		return proof, fmt.Errorf("on the head: %w", err)
	}
	// On the base alone, these statuses may well come from a test that calls a new program.
	if onHead == shellCannotExecute || onHead == shellNotFound {
		return proof, fmt.Errorf("the command exits %d on the head, so something that it calls cannot start; %s", onHead, committedOnly)
	}
	return evidence.Proof{
		Version: evidence.ProofVersion, HeadSHA: c.head, BaseSHA: c.base, Command: request.Command,
		Proof: rules.Proof{FailsOnBase: onBase != 0, PassesOnHead: onHead == 0},
		Tests: append(append([]string{}, c.writtenTests...), c.removedTests...), Unproven: append([]string{}, c.inlineTests...),
	}, nil
}

// change is a branch's files, parted into tests and source.
type change struct {
	base, head                 string
	writtenTests, removedTests []string
	newSource                  []string
	inlineTests                []string // source files that gain tests
}

func readChange(ctx context.Context, request Request) (c change, err error) {
	repo, err := gitrepo.Open(ctx, request.Dir)
	if err != nil {
		return c, err
	}
	defer repo.Close()
	head, err := repo.Resolve("HEAD")
	if err != nil {
		return c, err
	}
	var base gitrepo.Ref
	if request.Base == "" {
		base, err = repo.DefaultBase(ctx)
	} else {
		base, err = repo.Resolve(request.Base)
	}
	if err != nil {
		return c, err
	}
	c.head = head.SHA
	if c.base, err = repo.MergeBase(ctx, base, head); err != nil {
		return c, err
	}
	if c.base == c.head {
		return c, fmt.Errorf("HEAD has no commit that %s lacks; commit the change and its tests on a branch", base.Name)
	}
	loaded, err := local.Clone{Repo: repo, Remote: request.Remote}.Policy(ctx, base.SHA)
	if err != nil {
		return c, err
	}
	for _, note := range loaded.Notes {
		fmt.Fprintln(request.Log, "wiggum:", note)
	}
	files, err := repo.Diff(ctx, c.base, c.head)
	for _, file := range files {
		c.add(file, loaded.Policy.Rules.Paths)
	}
	return c, err
}

func (c *change) add(file rules.File, paths rules.Paths) {
	if file.Change == rules.Renamed && paths.IsTest(file.OldPath) {
		c.removedTests = append(c.removedTests, file.OldPath)
	}
	switch isTest := paths.IsTest(file.Path); {
	case isTest && file.Change == rules.Removed:
		c.removedTests = append(c.removedTests, file.Path)
	case isTest:
		c.writtenTests = append(c.writtenTests, file.Path)
	default:
		if file.Change == rules.Added || file.Change == rules.Renamed {
			c.newSource = append(c.newSource, file.Path)
		}
		if gainsTests(file) {
			c.inlineTests = append(c.inlineTests, file.Path)
		}
	}
}

// gainsTests reports whether the change adds to tests that live in a source file.
func gainsTests(file rules.File) bool {
	var markers []string
	switch path.Ext(file.Path) {
	case ".rs":
		markers = []string{"#[test]", "::test]", "::test(", "#[rstest", "#[cfg(test)]", "assert_eq!("}
	case ".py":
		markers = []string{">>> "}
	case ".zig":
		markers = []string{`test "`}
	case ".js", ".ts", ".jsx", ".tsx":
		markers = []string{"import.meta.vitest"}
	}
	return slices.ContainsFunc(slices.Concat(file.Hunks...), func(line rules.Line) bool {
		return line.Old == 0 && slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(line.Text, marker) })
	})
}
