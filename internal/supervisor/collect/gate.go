package collect

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// Gate is where each of the gate's checks has its latest finished result on the default branch,
// by the check's own name.
func Gate(names []string, known map[string]state.GateMemory) Need[map[string]state.GateMemory] {
	return Need[map[string]state.GateMemory]{"the gate", func(ctx context.Context, co *Collector) (map[string]state.GateMemory, error) {
		return co.findGate(ctx, names, known, co.recentCommits)
	}}
}

// GateNow reads the gate as of the source's last Renew.
func (co *Collector) GateNow(ctx context.Context, names []string, known map[string]state.GateMemory) ([]rules.GateCheck, error) {
	found, err := co.findGate(ctx, names, known, co.readRecent)
	return GateChecks(names, found), err
}

func (co *Collector) findGate(ctx context.Context, names []string, known map[string]state.GateMemory,
	mainline func(context.Context) (recentCommits, error),
) (map[string]state.GateMemory, error) {
	if len(names) == 0 {
		return nil, nil
	}
	recent, err := mainline(ctx)
	if err != nil {
		return nil, err
	}
	branch := &branchChecks{co: co, names: names, known: known}
	all := sync.OnceValues(func() ([]github.Commit, error) { return co.source.Mainline(ctx) })
	line := firstParents(recent.commits)
	walk := func(name string) (state.GateMemory, error) {
		found, err := branch.walk(ctx, name, line)
		// More commits matter only to a walk that came to the end of these.
		if err != nil || recent.all || slices.Contains(line, found.SHA) || slices.Contains(line, known[name].Through) {
			return found, err
		}
		commits, err := all()
		if err != nil {
			return found, err
		}
		return branch.walk(ctx, name, firstParents(commits))
	}
	results, err := parallel.Each(names, parallel.Wide, func(name string) (map[string]state.GateMemory, error) {
		if isGlob(name) {
			if found, err := branch.walkGlob(ctx, name, line); len(found) > 0 || err != nil {
				return found, err
			}
		}
		found, err := walk(name)
		return map[string]state.GateMemory{name: found}, err
	})
	found := map[string]state.GateMemory{}
	for _, result := range results {
		for name, memory := range result {
			if memory.State == rules.GateRed {
				memory.Green = known[name].LastGreen()
			}
			found[name] = memory
		}
	}
	return found, err
}

// GateChecks words what was found of the gate. A glob gives way to the checks that it matches.
func GateChecks(patterns []string, found map[string]state.GateMemory) []rules.GateCheck {
	var names []string
	for _, pattern := range patterns {
		matched := matching(pattern, found)
		if len(matched) == 0 {
			matched = []string{pattern}
		}
		for _, name := range matched {
			names = lists.AppendNew(names, name)
		}
	}
	var checks []rules.GateCheck
	for _, name := range names {
		check := rules.GateCheck{Name: name, State: rules.GateUnknown, Detail: "it has no finished result on the default branch"}
		if memory := found[name]; memory.SHA != "" {
			check.State, check.Detail = memory.State, fmt.Sprintf("on %.7s", memory.SHA)
		}
		checks = append(checks, check)
	}
	return checks
}
