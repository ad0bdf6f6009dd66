package collect

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/internal/textfile"
	"github.com/wiggum/wiggum/rules"
)

const (
	// maxReworded bounds the earlier commits that are compared with the head, and maxRewordedFiles the files of each.
	maxReworded      = 5
	maxRewordedFiles = 30
)

// readReworded finds the failed commits that differ from the head by comments and white space alone, and adds
// their results. It asks only once what failed has passed, and not again of a commit that differs by more.
func (co *Collector) readReworded(ctx context.Context, pull *Pull, runs ciRuns, record *state.Record) error {
	ci := &pull.Facts.CI.Value
	failed := failedThenPassed(pull.Facts, runs.earlier, record, co.policy.Rules)
	pull.Lapsed = slices.Clone(record.Lapsed)
	ci.SameCode = map[string]bool{}
	same := true
	for i, sha := range slices.Backward(failed) {
		// What came before a real change has lapsed too.
		if same = same && len(failed)-i <= maxReworded && !slices.Contains(pull.Lapsed, sha); same {
			var err error
			if same, err = co.sameCode(ctx, sha, pull.Facts.HeadSHA); err != nil {
				return err
			}
		}
		if ci.SameCode[sha] = same; !same {
			pull.Lapsed = lists.AppendNew(pull.Lapsed, sha)
			continue
		}
		on, err := co.source.Checks(ctx, sha, Wanted{Runs: true, CheckRuns: true, Statuses: true})
		if err != nil {
			return err
		}
		checks, err := co.readResults(ctx, sha, on, runs.own)
		if err != nil {
			return err
		}
		for i := range checks {
			checks[i].Reworded = true
		}
		ci.Checks = append(checks, ci.Checks...)
	}
	return nil
}

// failedThenPassed lists the commits of other trees on which something may have failed that passes now, oldest first.
func failedThenPassed(facts rules.Facts, earlier []github.Run, record *state.Record, options rules.Options) []string {
	checks := facts.CI.Value.Checks
	passes := func(is func(rules.Check) bool) bool {
		return slices.ContainsFunc(checks, func(c rules.Check) bool { return c.Conclusion == rules.Success && is(c) })
	}
	var commits []string
	// No list of runs tells of another service's failures, so any earlier commit may have had one.
	if passes(func(c rules.Check) bool { return c.RunID == 0 && mayTest(c.Name, options) }) {
		for _, commit := range lists.Keep(facts.Commits.Value, func(c rules.Commit) bool { return c.Tree != facts.TreeSHA }) {
			commits = append(commits, commit.SHA)
		}
	}
	for _, failure := range record.Failures {
		if (failure.Reworded || record.Tree != facts.TreeSHA) && passes(func(c rules.Check) bool { return c.Name == failure.Name }) {
			commits = lists.AppendNew(commits, failure.SHA)
		}
	}
	for _, run := range earlier {
		green := slices.ContainsFunc(facts.CI.Value.Runs, func(r rules.WorkflowRun) bool { return r.Workflow == run.Path && r.Conclusion == rules.Success })
		if green && run.HeadCommit.Tree != facts.TreeSHA && (rules.Conclusion(run.Conclusion).Failed() || run.Attempt > 1) {
			commits = append(lists.Keep(commits, func(sha string) bool { return sha != run.HeadSHA }), run.HeadSHA)
		}
	}
	return lists.Keep(commits, func(sha string) bool { return sha != facts.HeadSHA })
}

// sameCode reports whether two commits have the same files, which differ by comments and white space alone.
func (co *Collector) sameCode(ctx context.Context, old, head string) (bool, error) {
	paths, err := co.modifiedBetween(ctx, old, head)
	if len(paths) == 0 || len(paths) > maxRewordedFiles {
		return false, err
	}
	var places []graphql.Place
	for _, path := range paths {
		places = append(places, graphql.Place{Commit: old, Path: path}, graphql.Place{Commit: head, Path: path})
	}
	co.source.WillRead(ctx, places)
	for pair := range slices.Chunk(places, 2) {
		var texts [2]string
		for i, place := range pair {
			data, err := co.source.File(ctx, place.Commit, place.Path, rules.MaxFileText)
			if err != nil {
				return false, unlessAbsentOrHuge(err)
			}
			texts[i] = string(textfile.Decode(data))
		}
		// With the same text, it is the file's mode that has changed.
		if texts[0] == texts[1] || source.HasDocTests(texts[1]) || !source.SameCode(pair[0].Path, texts[0], texts[1]) {
			return false, nil
		}
	}
	return true, nil
}

// modifiedBetween lists the files in which two commits differ, or none if that cannot be all that they do.
func (co *Collector) modifiedBetween(ctx context.Context, old, head string) ([]string, error) {
	ahead, err := co.repo.Compare(ctx, old, head)
	var behind github.Comparison
	if err == nil && ahead.Behind > 0 { // The old one was pushed over.
		behind, err = co.repo.Compare(ctx, head, old)
	}
	if github.HasStatus(err, http.StatusNotFound, http.StatusUnprocessableEntity) || ahead.Cut || behind.Cut {
		return nil, nil
	}
	changes := map[string][]github.ChangedFile{}
	for _, file := range slices.Concat(ahead.Files, behind.Files) {
		changes[file.Path] = append(changes[file.Path], file)
	}
	maps.DeleteFunc(changes, func(_ string, sides []github.ChangedFile) bool {
		return len(sides) == 2 && sides[0].SHA == sides[1].SHA && sides[0].Status == sides[1].Status
	})
	for _, sides := range changes {
		if len(sides) == 1 && sides[0].Status != "modified" {
			return nil, err
		}
	}
	return slices.Sorted(maps.Keys(changes)), err
}

func unlessAbsentOrHuge(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, github.ErrTooLarge) {
		return nil
	}
	return err
}

func mayTest(check string, options rules.Options) bool {
	return strings.Contains(strings.ToLower(check), "test") ||
		slices.ContainsFunc(options.RequiredChecks, func(required rules.RequiredCheck) bool { return glob.MatchName(required.Name, check) })
}
