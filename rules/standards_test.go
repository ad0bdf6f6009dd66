package rules

import (
	"fmt"
	"strings"
	"time"
)

// outcomeOf runs one rule as a collector would, given the base's files, and sums up its findings
// as in "block notes/plan.md, note".
func outcomeOf(rule Rule, facts Facts, options Options, base map[string]string) string {
	p := newPull(facts, options, time.Time{})
	if rule.wants != nil {
		p.Texts = map[Source]Fact[string]{}
		for _, source := range rule.wants(p) {
			p.Texts[source] = Known(base[source.Path])
		}
	}
	r := &report{Result: Result{Rule: rule.ID}}
	rule.check(p, r)
	var parts []string
	for _, f := range r.Findings {
		level := string(f.Level)
		if f.Unknown {
			level = "unknown"
		}
		if f.Message == "" || f.Fix == "" {
			level = "unexplained"
		}
		parts = append(parts, strings.TrimSpace(fmt.Sprint(level, " ", f.Path)))
	}
	return strings.Join(parts, ", ")
}

func requiring(rule Rule) Options {
	options := DefaultOptions()
	options.Require = map[string]bool{rule.ID: true}
	return options
}
