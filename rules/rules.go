// Package rules holds the merge standards: a pull request's facts go in, and findings come out.
// It does no I/O and reads no clock.
package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/read/rulespec"
)

// Rule is one merge standard with its documentation, from which the reference is generated.
type Rule struct {
	ID      string
	Summary string   // one sentence that tells an author what to do
	Blocks  []string // what it blocks, in Markdown
	Notes   []string // what it only notes

	// Spec is for wiggum's own packages, and may change.
	Spec rulespec.Spec

	check func(*pull, *report)
}

// All returns the rules in the order in which they are reported.
func All() []Rule {
	return []Rule{
		fileList(),
		triageRatio(),
		noReruns(),
		noQuarantine(),
		linkedIssue(),
		checks(),
		reflexRule(),
		claimsRule(),
		leftoversRule(),
		boundariesRule(),
		reviews(),
		policy(),
		statistics(),
		positiveControl(),
		suppressions(),
		parkedWork(),
		serialBranches(),
	}
}

// Result is what one rule found.
type Result struct {
	Rule     string
	Findings []Finding
	// Skipped says why the rule did not apply.
	Skipped string
	// Partial is whether it saw only part of the diff. One finding, of one rule, stands for that gap.
	Partial bool
	// Hits counts the candidates that it examined, most of which are no findings.
	Hits int
}

// Wants lists the whole files that the rules need beside the diff. A collector calls it once the
// other facts are in, and puts the answers in Facts.Texts.
func Wants(facts Facts, options Options) []Source {
	facts.Texts = nil
	p := newPull(facts, options, time.Time{})
	// Running a rule is the one sure way to learn what it will ask.
	for _, rule := range All() {
		if rule.Spec.Needs.Has(rulespec.WholeFiles) && rule.whySkipped(p) == "" {
			rule.check(p, &report{Result: Result{Rule: rule.ID}})
		}
	}
	listed := map[Source]bool{}
	return slices.DeleteFunc(p.asked, func(source Source) bool {
		again := listed[source]
		listed[source] = true
		return again
	})
}

// Run holds the facts to every rule, and returns a result for each, in the order of All.
func Run(facts Facts, options Options, now time.Time) []Result {
	p := newPull(facts, options, now)
	gaps := diffGaps(p)
	partial := len(gaps) > 0
	var results []Result
	for _, rule := range All() {
		r := &report{Result: Result{Rule: rule.ID}}
		level := options.Levels[rule.ID]
		if why := rule.whySkipped(p); why != "" {
			r.skip(why)
			results = append(results, r.Result)
			continue
		}
		rule.check(p, r)
		r.Partial = rule.Spec.Needs.Has(rulespec.Diff) && partial
		// The first rule that can block carries the gaps, so that one waiver covers each.
		if r.Partial && level != Note {
			for _, gap := range gaps {
				r.unseen(gap)
			}
			gaps = nil
		}
		if level == Note {
			for i := range r.Findings {
				r.Findings[i].Level = Note
			}
		}
		slices.SortStableFunc(r.Findings, func(a, b Finding) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
		})
		results = append(results, r.Result)
	}
	return results
}

func (r Rule) whySkipped(p *pull) string {
	switch {
	case p.options.Levels[r.ID] == Off:
		return "it is off in the policy"
	case p.InProgress && r.Spec.Needs.Has(rulespec.Description):
		return "the work has no description yet"
	}
	return ""
}
