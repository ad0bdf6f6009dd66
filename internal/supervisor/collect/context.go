package collect

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

const (
	olderPulls    = 5
	maxReferences = 50
)

// readIssues looks up what each closing reference in a body points at.
func (co *Collector) readIssues(ctx context.Context, body string, linked []graphql.LinkedIssue) (map[rules.Reference]rules.Fact[rules.Issue], error) {
	references := rules.ClosingReferences(body)
	facts, err := parallel.Each(references[:min(len(references), maxReferences)], parallel.Wide, func(reference rules.Reference) (rules.Fact[rules.Issue], error) {
		for _, issue := range linked {
			if issue.Number == reference.Number && strings.EqualFold(issue.Repo, cmp.Or(reference.Repo, co.repo.FullName())) {
				return rules.Known(rules.Issue{Exists: true, Closed: issue.Closed}), nil
			}
		}
		home, elsewhere := co.repo, reference.Repo != "" && !strings.EqualFold(reference.Repo, co.repo.FullName())
		if elsewhere {
			other, misnamed := co.repo.Repo(reference.Repo)
			if misnamed != nil {
				return rules.Known(rules.Issue{}), nil //nolint:nilerr // No repository has that name, so no issue does.
			}
			home = other
		}
		issue, err := home.Issue(ctx, reference.Number)
		if github.HasStatus(err, http.StatusNotFound, http.StatusGone) || (elsewhere && isLastingRefusal(err)) {
			return rules.Known(rules.Issue{}), nil
		}
		return rules.Known(rules.Issue{Exists: true, IsPull: issue.Pull != nil, Closed: !issue.IsOpen()}), err
	})
	issues := map[rules.Reference]rules.Fact[rules.Issue]{}
	for i, reference := range references {
		issues[reference] = rules.Fact[rules.Issue]{Sight: rules.Unknowable, Why: fmt.Sprintf("The description closes more than %d issues.", maxReferences)}
		if i < len(facts) {
			issues[reference] = facts[i]
		}
	}
	return issues, err
}

// addSidebar takes in the issues that were linked by hand. REST does not tell of them, so without
// GraphQL those that were last seen stand.
func (pull *Pull) addSidebar(last []rules.Reference) {
	if !pull.Extras.Known {
		pull.Facts.Sidebar = last
	}
	for _, issue := range pull.Extras.Sidebar {
		reference := rules.Reference{Number: issue.Number}
		if !strings.EqualFold(issue.Repo, pull.Facts.Repo) {
			reference.Repo = strings.ToLower(issue.Repo)
		}
		pull.Facts.Sidebar = append(pull.Facts.Sidebar, reference)
		pull.Facts.Issues[reference] = rules.Known(rules.Issue{Exists: true, Closed: issue.Closed})
	}
}

// readOlder takes the paths of older pull requests from the index where it can.
func (co *Collector) readOlder(ctx context.Context, pull github.Pull, index *state.Index) (rules.Fact[[]rules.OpenPull], error) {
	if !pull.IsOpen() {
		return rules.Absent[[]rules.OpenPull]("the pull request is closed"), nil
	}
	if !co.someRuleNeeds(rulespec.OlderPulls) {
		return rules.Fact[[]rules.OpenPull]{}, nil
	}
	older, err := co.source.Older(ctx, pull.Number, olderPulls)
	if err != nil {
		return rules.Fact[[]rules.OpenPull]{}, err
	}
	pulls, err := parallel.Each(older, parallel.Wide, func(other Head) (rules.OpenPull, error) {
		if e := index.Pulls[other.Number]; e.Head == other.SHA && len(e.Paths) < state.KeptPaths {
			return rules.OpenPull{Number: other.Number, Paths: e.Paths}, nil
		}
		paths, err := co.source.Paths(ctx, other, pull.Number)
		return rules.OpenPull{Number: other.Number, Paths: paths}, err
	})
	return rules.Known(pulls), err
}

func (co *Collector) closingOf(pull github.Pull) *rules.Closing {
	if pull.IsOpen() {
		return nil
	}
	closing := &rules.Closing{At: pull.ClosedAt, Merged: pull.IsMerged()}
	if !closing.Merged || pull.MergedBy.Login == "" || co.self.ReadOnly {
		return closing
	}
	const canWrite = true // or they could not have merged it
	closing.ByMaintainer = co.policy.IsMaintainer(pull.MergedBy.Login, pull.MergedBy.IsBot(), canWrite)
	return closing
}

func (co *Collector) someRuleNeeds(need rulespec.Needs) bool {
	return slices.ContainsFunc(rules.All(), func(rule rules.Rule) bool {
		return rule.Spec.Needs.Has(need) && co.policy.Rules.Levels[rule.ID] != rules.Off
	})
}
