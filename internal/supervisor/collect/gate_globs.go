package collect

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// A glob in the gate stands for each check that it matches, and each is followed by itself: one that a
// path filter kept from running on the latest commit is still as red as it was.

// globCommits is how far back a glob's checks are looked for.
const globCommits = 10

func isGlob(name string) bool { return strings.ContainsAny(name, `*?[{\`) }

// matching lists the checks in a gate's memory that a name or a glob stands for.
func matching(pattern string, memory map[string]state.GateMemory) []string {
	return lists.Keep(slices.Sorted(maps.Keys(memory)), func(name string) bool { return glob.MatchName(pattern, name) })
}

// walkGlob finds the latest finished result of each check that a glob matches. It may find none.
func (b *branchChecks) walkGlob(ctx context.Context, pattern string, line []string) (map[string]state.GateMemory, error) {
	line = line[:min(len(line), globCommits)]
	names, err := b.expand(ctx, pattern, line)
	if err != nil {
		return nil, err
	}
	results, err := parallel.Each(names, parallel.Wide, func(name string) (state.GateMemory, error) { return b.walk(ctx, name, line) })
	if err != nil {
		return nil, err
	}
	found := map[string]state.GateMemory{}
	for i, name := range names {
		retired, err := b.isRetired(ctx, name, results[i], results, line)
		if err != nil {
			return nil, err
		}
		if !retired {
			found[name] = results[i]
		}
	}
	return found, nil
}

// expand lists the matching checks that are remembered, and those on the commits that have not been searched.
func (b *branchChecks) expand(ctx context.Context, pattern string, line []string) ([]string, error) {
	var names []string
	add := func(name string) {
		if glob.MatchName(pattern, name) && name != state.CheckName {
			names = lists.AppendNew(names, name)
		}
	}
	remembered := matching(pattern, b.known)
	depth := 0
	for _, name := range remembered {
		if b.known[name].SHA != "" {
			add(name)
		}
		if through := slices.Index(line, b.known[name].Through); through >= 0 {
			depth = max(depth, through+1)
		} else {
			depth = len(line)
		}
	}
	for i, sha := range line {
		if len(remembered) > 0 && i >= depth || len(remembered) == 0 && i >= nearCommits && len(names) > 0 {
			break
		}
		seen, err := b.namesOn(ctx, sha)
		if err != nil {
			return nil, err
		}
		for _, name := range seen {
			add(name)
		}
	}
	if len(remembered) > 0 {
		return names, nil
	}
	last, err := b.lastRunsToSearch(ctx)
	for i := 0; i < len(last) && err == nil; i++ {
		var runs []github.CheckRun
		runs, err = b.inSuite(ctx, last[i].SuiteID)
		for _, run := range lists.Keep(runs, givesResult) {
			add(run.Name)
		}
	}
	return names, err
}

// givesResult is true of a check run that has a result, or is on its way to one.
func givesResult(run github.CheckRun) bool {
	conclusion := conclusionOf(run.Status, run.Conclusion)
	return tells(conclusion) || conclusion == rules.Unfinished
}

func (b *branchChecks) namesOn(ctx context.Context, sha string) ([]string, error) {
	var runs []github.CheckRun
	var statuses []github.Status
	err := parallel.Together(
		func() (err error) { runs, err = b.onCommit(ctx, sha, ""); return err },
		func() (err error) { statuses, err = b.statusesOn(ctx, sha); return err },
	)
	var names []string
	for _, run := range lists.Keep(runs, givesResult) {
		names = append(names, run.Name)
	}
	for _, status := range statuses {
		names = append(names, status.Context)
	}
	return names, err
}

// isRetired reports whether a check has been renamed or taken out of its matrix, as the newer results
// of the glob's other checks show. For a red one, its own workflow must have finished without it.
func (b *branchChecks) isRetired(ctx context.Context, name string, own state.GateMemory, all []state.GateMemory, line []string) (bool, error) {
	age := slices.Index(line, own.SHA)
	newer := lists.Keep(all, func(other state.GateMemory) bool {
		at := slices.Index(line, other.SHA)
		return at >= 0 && (age < 0 || at < age)
	})
	if own.State != rules.GateRed || own.Suite == 0 || len(newer) == 0 {
		return own.State == rules.GateGreen && age < 0 && len(newer) > 0, nil
	}
	failed, err := b.co.runOfSuite(ctx, own.Suite)
	if err != nil {
		return false, err
	}
	for _, other := range lists.Keep(newer, func(other state.GateMemory) bool { return other.Suite != 0 }) {
		run, err := b.co.runOfSuite(ctx, other.Suite)
		if err != nil {
			return false, err
		}
		if run.Path == failed.Path && run.Conclusion != "" && tells(conclusionOf(run.Status, run.Conclusion)) {
			again, err := b.named(ctx, other.SHA, name)
			return len(again) == 0, err
		}
	}
	return false, nil
}
