package supervisor

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

// gateMemory is where a gate check was last found, which spares walking the same commits again.
type gateMemory struct {
	State rules.GateState `json:"state"`
	SHA   string          `json:"sha,omitempty"` // the commit that has its latest finished result
	Suite int64           `json:"suite,omitempty"`
	// Through is the oldest commit that may still gain a result.
	Through string `json:"through"`
}

// Gate returns the latest finished result of each named check on the default branch.
func (s *Supervisor) Gate(ctx context.Context, names []string) ([]rules.GateCheck, error) {
	book, err := s.store.View(ctx)
	if err != nil {
		return nil, err
	}
	ix, err := readIndex(ctx, book)
	if err != nil {
		return nil, err
	}
	return s.gateNow(ctx, names, ix)
}

func (s *Supervisor) gateNow(ctx context.Context, names []string, ix *index) ([]rules.GateCheck, error) {
	if len(names) == 0 {
		return nil, nil
	}
	commits, err := s.repo.LatestCommits(ctx)
	if err != nil {
		return nil, err
	}
	found, err := s.findGate(ctx, names, commits, ix.Gate)
	return gateChecks(names, found), err
}

func (d *draft) readGate(ctx context.Context) error {
	names := d.policy.Policy.Gate.Checks
	if len(names) == 0 {
		return nil
	}
	commits, err := d.mainline()
	if err != nil {
		return err
	}
	found, err := d.findGate(ctx, names, commits, d.index.Gate)
	if err != nil {
		return err
	}
	d.gate, d.gateFound = rules.Known(gateChecks(names, found)), found
	// A new colour is always committed, so that a run which is still judging by the old one must start again.
	if d.has(kindSweep) || !maps.EqualFunc(found, d.index.Gate, func(a, b gateMemory) bool { return a.State == b.State }) {
		d.index.Gate = found
	} else {
		d.upkeep = append(d.upkeep, func() { d.index.Gate = found })
	}
	return nil
}

func gateChecks(names []string, found map[string]gateMemory) []rules.GateCheck {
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

func (s *Supervisor) findGate(ctx context.Context, names []string, commits []github.Commit, known map[string]gateMemory) (map[string]gateMemory, error) {
	branch := &branchChecks{Supervisor: s, names: names}
	results, err := each(names, wide, func(name string) (gateMemory, error) {
		return branch.walk(ctx, name, firstParents(commits), known[name])
	})
	found := map[string]gateMemory{}
	for i, name := range names {
		found[name] = results[i]
	}
	return found, err
}

// dispatchGate starts the workflows that last reported the gate's checks.
func (d *draft) dispatchGate(ctx context.Context, branch string) error {
	var runs memo[string, []github.Run]
	for _, name := range d.policy.Policy.Gate.Checks {
		found := d.gateFound[name]
		if found.Suite == 0 {
			continue // It is a status, or has never run.
		}
		candidates, err := runs.get(found.SHA, func() ([]github.Run, error) { return d.repo.RunsOnCommit(ctx, found.SHA, "") })
		if err != nil {
			return err
		}
		i := slices.IndexFunc(candidates, func(run github.Run) bool { return run.SuiteID == found.Suite })
		if i < 0 || d.dispatched[candidates[i].WorkflowID] {
			continue
		}
		switch err := d.repo.Dispatch(ctx, candidates[i].WorkflowID, branch); {
		case github.HasStatus(err, http.StatusUnprocessableEntity, http.StatusForbidden):
			// Trying again will not help, and the issues must still be closed.
			d.problems = append(d.problems, fmt.Errorf("the gate will not see this merge: give %s a workflow_dispatch trigger, "+
				"and wiggum's workflow the permission `actions: write`: %w", candidates[i].Path, err))
		case err != nil:
			return err
		}
		d.dispatched[candidates[i].WorkflowID] = true
	}
	return nil
}
