package selfcheck

import (
	"fmt"
	"testing"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/testkit"
	"github.com/wiggum/wiggum/rules"
)

const referenceIntro = `<!-- Generated from the rules' declarations by: go test ./internal/selfcheck -run RuleReference -update -->

# Rules

A finding either blocks the pull request or is a note. What a rule needed and could not see is ` + "`unknown`" + `,
which never passes. The [policy](policy.md) can lower a rule to notes or switch it off, and a maintainer
can waive a finding for as long as its content stays the same.
[Silenced tests](silenced-tests.md) lists the frameworks that ` + "`no-quarantine`" + ` knows.

| Rule | What it asks |
|---|---|
`

func TestRuleReference(t *testing.T) {
	all := append(rules.All(), health.OwnRules()...)
	page := []byte(referenceIntro)
	for _, rule := range all {
		if rule.Summary == "" || len(rule.Blocks)+len(rule.Notes) == 0 {
			t.Errorf("%s is undocumented: give it a Summary, and Blocks or Notes", rule.ID)
		}
		page = fmt.Appendf(page, "| [`%s`](#%[1]s) | %s |\n", rule.ID, rule.Summary)
	}
	list := func(heading string, items []string) {
		if len(items) > 0 {
			page = fmt.Appendf(page, "\n%s\n\n", heading)
		}
		for _, item := range items {
			page = fmt.Appendf(page, "- %s\n", item)
		}
	}
	for _, rule := range all {
		page = fmt.Appendf(page, "\n## %s\n", rule.ID)
		list("Blocks:", rule.Blocks)
		list("Notes:", rule.Notes)
		list("Known to get through:", rule.Spec.Misses)
	}
	testkit.Golden(t, "../../docs/rules.md", page)
}
