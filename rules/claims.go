package rules

import (
	"strings"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules/internal/claims"
)

func claimsRule() Rule {
	return Rule{
		ID:      "claims",
		Summary: "Describe only what the diff does: its tests, its files, its dependencies and what it deletes.",
		Blocks: []string{
			"\"Docs only\", \"comments only\", \"tests only\" or \"no code changes\", said of the whole change, while source changes by more than comments and white space.",
			"\"Adds tests\" or \"a regression test\", while no test changes. \"Adds 12 tests\", while fewer than half as many tests, table rows and parameters are added.",
			"\"Changes 9 files\" (or touches, updates, modifies), while fewer than half as many change.",
			"\"No new dependencies\", while a manifest gains one.",
			"Ten or more source files deleted, renames aside, while title and body neither name them or their folder nor speak of any removal, move or replacement.",
		},
		Notes: []string{"\"42 tests pass\", while fewer pass in the head's reports."},
		Spec: rulespec.Spec{
			Needs: rulespec.Diff | rulespec.WholeFiles | rulespec.Description,
			Misses: []string{
				"A claim in other words, in a table, or in another language than English. Any claim about behaviour, such as \"fixes the crash\".",
				"A sentence with a condition, a plan or an exception in it. Questions, quotations, unticked boxes and sections on other work claim nothing.",
				"\"Adds tests\" beside any change to a test, an example or a workflow, and a wrong count in a language whose tests cannot be read.",
				"\"Docs only\" beside a change to settings, data, tests or examples, or in one of several commit messages that stand in for a description.",
				"What a dependency bot writes, since that is other projects' release notes.",
			},
		},
		check: checkClaims,
	}
}

func checkClaims(p *pull, r *report) {
	if p.byDependencyBot() {
		r.skip("a dependency bot describes other projects' work")
		return
	}
	commits, evidence := p.Commits.Value, p.Evidence.Value
	claims.Check(p.change(r), p.teller(r), claims.Description{
		Title: p.Title, Body: p.Body,
		InParts: len(commits) > 1 && strings.HasPrefix(p.Body, commits[0].Message) && strings.HasSuffix(p.Body, commits[len(commits)-1].Message),
		Passed:  evidence.Passed, Reported: p.Evidence.Sight == Seen && evidence.TestReports > 0,
	})
}
