package collect

import (
	"context"
	"slices"

	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/rules"
)

// failingOnBase names the checks that fail on the head and on the base that it was tested with.
func (co *Collector) failingOnBase(ctx context.Context, pull *Pull, checks []rules.Check) ([]string, error) {
	latest := map[string]rules.Check{}
	for _, check := range checks {
		latest[check.Name] = check
	}
	var names []string
	for _, check := range checks {
		if latest[check.Name] == check && check.Conclusion.Failed() {
			names = append(names, check.Name)
		}
	}
	base := &branchChecks{co: co, names: names}
	red, err := parallel.Each(names, parallel.Wide, func(name string) (string, error) {
		for _, sha := range lists.AppendNew([]string{pull.Header.Base.SHA}, pull.mergeBase) {
			result, err := base.read(ctx, sha, name)
			if err == nil && result.state == "" && result.open { // What came before it must tell.
				result, err = co.before(ctx, base, sha, name)
			}
			if err != nil || result.state == rules.GateRed {
				return name, err
			}
		}
		return "", nil
	})
	return lists.Keep(red, func(name string) bool { return name != "" }), err
}

// before returns a check's latest finished result on the few commits of the default branch before one.
func (co *Collector) before(ctx context.Context, base *branchChecks, sha, name string) (result branchResult, err error) {
	commits, err := co.latestCommits(ctx)
	line := firstParents(commits)
	at := slices.Index(line, sha)
	for i := at + 1; at >= 0 && i < min(len(line), at+1+nearCommits) && result.state == "" && err == nil; i++ {
		result, err = base.read(ctx, line[i], name)
	}
	return result, err
}
