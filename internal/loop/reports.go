package loop

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/wiggum/wiggum/internal/evidence"
	"github.com/wiggum/wiggum/rules"
)

// reportGlob is a file, a folder or a glob, with the folder that it is relative to.
type reportGlob struct{ dir, pattern string }

// findReports returns the files that the globs match now.
func findReports(globs []reportGlob) (map[string]fs.FileInfo, error) {
	found := map[string]fs.FileInfo{}
	for _, glob := range globs {
		top, pattern := doublestar.SplitPattern(path.Clean(filepath.ToSlash(glob.pattern)))
		top = within(glob.dir, top)
		if info, err := os.Stat(filepath.Join(top, pattern)); err == nil && info.IsDir() {
			top, pattern = filepath.Join(top, pattern), "**"
		}
		names, err := doublestar.Glob(os.DirFS(top), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		if err != nil {
			return nil, fmt.Errorf("the reports %q: %w", glob.pattern, err)
		}
		for _, name := range names {
			file := filepath.Join(top, name)
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
				found[file] = info
			}
		}
	}
	return found, nil
}

// writtenSince leaves out the reports of earlier rounds, which say nothing of this one.
func writtenSince(before map[string]fs.FileInfo, globs []reportGlob) (written []string, err error) {
	after, err := findReports(globs)
	for file, info := range after {
		if old, ok := before[file]; !ok || !old.ModTime().Equal(info.ModTime()) || old.Size() != info.Size() {
			written = append(written, file)
		}
	}
	slices.Sort(written)
	return written, err
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// diagnosis is what a round's commands showed.
type diagnosis struct {
	evidence rules.Fact[rules.Evidence]
	findings []rules.Finding // the failures that the reports do not explain
	round    rules.Iteration
	failures int // failed tests, or else error lines
}

// cutShort reports whether most of the tests did not run, given how many an earlier round ran.
func (d diagnosis) cutShort(known int) bool {
	failed := d.evidence.Value.FailedTests
	ranAndFailed := slices.ContainsFunc(failed, func(test rules.Test) bool { return !evidence.IsUnloaded(test) })
	return len(failed) > 0 && !ranAndFailed || 2*(d.round.Passed+d.round.Failed) < known
}

// diagnose reads the reports, and lets a command's status speak where they do not.
func diagnose(facts rules.Facts, executions []*execution) (d diagnosis, err error) {
	tally := evidence.NewTally(facts.HeadSHA, facts.Files.Value)
	var found rules.Evidence
	var unread error
	var errorDigests []string
	for i, e := range executions {
		// A file that a later command wrote again is read once, as that left it.
		for _, later := range executions[i+1:] {
			e.wrote = slices.DeleteFunc(e.wrote, func(file string) bool { return slices.Contains(later.wrote, file) })
		}
		before := found
		problem := e.addReports(tally)
		if errors.Is(problem, errNotKept) {
			return d, problem
		}
		found = tally.Evidence()
		testsFailed, linted := found.Failed > before.Failed, found.LintReports > before.LintReports
		// A linter fails for old warnings too, and only those on added lines count.
		if e.exit.OK() || (e.kind == lintKind && linted && problem == nil && e.exit.TimedOut == 0) {
			unread = errors.Join(unread, problem)
			continue
		}
		failure, err := e.failure()
		if err != nil {
			return d, err
		}
		told := slices.ContainsFunc(found.FailedTests, func(t rules.Test) bool { return t.Message != "" })
		if !testsFailed || (!told && failure.lines > 0) || e.exit.TimedOut > 0 {
			d.findings = append(d.findings, failure.Finding)
		}
		if !testsFailed {
			errorDigests = append(errorDigests, failure.digest)
			d.failures += max(failure.lines, 1)
		}
	}
	d.failures += found.Failed
	d.round = rules.Iteration{Red: d.failures > 0, Examined: true, Passed: found.Passed, Failed: found.Failed, Warnings: found.Warnings}
	for _, test := range found.FailedTests {
		d.round.Failing = append(d.round.Failing, test.String())
	}
	if d.round.Red {
		d.round.Error = digest(slices.Concat(errorDigests, d.round.Failing, []string{strconv.Itoa(found.Failed)}))
	}
	d.evidence = asFact(found, unread, d.round.Red)
	return d, nil
}

// asFact keeps a report that could not be read from passing. In a round that is red anyway, the agent
// has work to do, and what broke the run has most often broken the report.
func asFact(found rules.Evidence, unread error, red bool) rules.Fact[rules.Evidence] {
	noTestRan := found.Passed+found.Failed+found.Skipped == 0
	switch {
	case unread != nil && !red:
		return rules.Fact[rules.Evidence]{Value: found, Sight: rules.Unknowable, Why: "A report could not be read: " + rules.Code(unread.Error())}
	case red && noTestRan:
		found.TestReports = 0
	}
	if found.TestReports+found.LintReports+len(found.Proofs) == 0 {
		return rules.Absent[rules.Evidence]("the commands gave no report")
	}
	return rules.Known(found)
}

// addReports adds the files that the command wrote, and its output unless that would count its tests twice.
func (e *execution) addReports(tally *evidence.Tally) (problem error) {
	add := func(name string, r io.Reader) bool {
		err := tally.AddHead(name, r)
		if err != nil && !evidence.IsNoReport(err) {
			problem = errors.Join(problem, err)
		}
		return err == nil
	}
	before := tally.Evidence().TestReports
	tally.BeginArtifact() // A later report may hold the retries of an earlier one.
	for _, name := range e.wrote {
		file, err := os.Open(name)
		if err != nil {
			problem = errors.Join(problem, err)
			continue
		}
		add(name, file)
		problem = errors.Join(problem, file.Close())
	}
	if tally.Evidence().TestReports > before {
		return problem
	}
	name := "the output of the " + e.kind + " command"
	for _, printed := range []*output{&e.stdout, &e.stderr} {
		if printed.lost == nil {
			if printed.size > 0 && add(name, printed.whole()) {
				break
			}
		} else if _, err := evidence.Summarise(name, printed.whole()); !evidence.IsNoReport(err) {
			return errors.Join(problem, fmt.Errorf("%s: %w", name, printed.lost))
		}
	}
	return problem
}
