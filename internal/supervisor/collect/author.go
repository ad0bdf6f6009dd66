package collect

import (
	"context"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

// readAuthor finds out whether a maintainer wrote the pull request. That may cost a request, so it waits until a boundary is crossed.
func (co *Collector) readAuthor(ctx context.Context, pull *Pull) (err error) {
	if co.policy.Owner(pull.Facts) != "" {
		return nil
	}
	author := pull.Header.User
	pull.Facts.ByMaintainer, err = IsMaintainer(co.policy, author, func() (bool, error) {
		if !crossesBoundary(pull.Facts, co.policy.Rules) {
			return false, nil
		}
		return co.canWrite(ctx, author.Login)
	})
	if co.self.ReadOnly && isLastingRefusal(err) {
		return nil // GitHub tells only writers who else is one. The findings stand, as for anyone.
	}
	return err
}

func crossesBoundary(facts rules.Facts, options rules.Options) bool {
	levels := map[string]rules.Level{}
	for _, rule := range rules.All() {
		levels[rule.ID] = rules.Off
	}
	levels[rulespec.Boundaries], options.Levels = options.Levels[rulespec.Boundaries], levels
	return slices.ContainsFunc(rules.Run(facts, options, time.Time{}), func(result rules.Result) bool {
		return slices.ContainsFunc(result.Findings, func(f rules.Finding) bool { return f.Level == rules.Block })
	})
}
