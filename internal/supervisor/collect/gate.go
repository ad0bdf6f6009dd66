package collect

import (
	"context"
	"fmt"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// Gate is where each of the gate's checks has its latest finished result on the default branch.
func Gate(names []string, known map[string]state.GateMemory) Need[map[string]state.GateMemory] {
	return Need[map[string]state.GateMemory]{"the gate", func(ctx context.Context, co *Collector) (map[string]state.GateMemory, error) {
		return co.findGate(ctx, names, known, co.latestCommits)
	}}
}

// GateNow reads the gate afresh.
func (co *Collector) GateNow(ctx context.Context, names []string, known map[string]state.GateMemory) ([]rules.GateCheck, error) {
	found, err := co.findGate(ctx, names, known, co.source.Mainline)
	return GateChecks(names, found), err
}

func (co *Collector) findGate(ctx context.Context, names []string, known map[string]state.GateMemory,
	mainline func(context.Context) ([]github.Commit, error),
) (map[string]state.GateMemory, error) {
	if len(names) == 0 {
		return nil, nil
	}
	commits, err := mainline(ctx)
	if err != nil {
		return nil, err
	}
	branch := &branchChecks{co: co, names: names, known: known}
	results, err := parallel.Each(names, parallel.Wide, func(name string) (state.GateMemory, error) {
		return branch.walk(ctx, name, firstParents(commits))
	})
	found := map[string]state.GateMemory{}
	for i, name := range names {
		found[name] = results[i]
	}
	return found, err
}

// GateChecks words what was found of the gate.
func GateChecks(names []string, found map[string]state.GateMemory) []rules.GateCheck {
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
