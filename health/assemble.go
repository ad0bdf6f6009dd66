package health

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/rules"
)

const (
	schemaVersion = 1
	maxActions    = 20
)

// assemble applies the matrix to the rules' results, whose levels and waivers are settled.
func assemble(results []rules.Result, l loop, rows []row) Result {
	result := Result{
		Schema: schemaVersion, Verdict: Proceed, Confidence: 0.95, Next: rules.Merge, Metrics: l.Metrics,
		Reason:   "Every rule that applies is met.",
		Patterns: []string{}, RecommendedActions: []string{}, FilesChecked: []string{}, Findings: []rules.Finding{},
		Rules: map[string]Standing{}, Skips: map[string]string{},
	}
	for _, r := range results {
		result.Findings = append(result.Findings, r.Findings...)
		result.Hits += max(r.Hits, len(r.Findings))
		if result.Rules[r.Rule] = standing(r); result.Rules[r.Rule] == Skipped {
			result.Skips[r.Rule] = r.Skipped
		}
	}
	held := blocking(result.Findings)
	slices.SortStableFunc(held, func(a, b rules.Finding) int { return urgency(a.Next) - urgency(b.Next) })
	rows = inForce(rows, held)
	if len(rows) > 0 {
		lead := rows[0].findings[0]
		held = slices.Insert(slices.DeleteFunc(held, func(f rules.Finding) bool { return f.ID == lead.ID }), 0, lead)
	}
	if len(held) > 0 {
		result.Verdict, result.Next, result.Reason = Pause, held[0].Next, reason(held)
	}
	if len(rows) > 0 {
		result.Verdict, result.Confidence = rows[0].verdict, rows[0].confidence
	}
	if result.Verdict == Abort {
		result.Next = rules.Human
	}
	for _, row := range rows {
		result.Patterns = appendNew(result.Patterns, row.pattern)
	}
	for _, pattern := range l.trends {
		result.Patterns = appendNew(result.Patterns, pattern)
	}
	for _, finding := range held {
		if len(result.RecommendedActions) < maxActions {
			result.RecommendedActions = appendNew(result.RecommendedActions, located(finding, finding.Fix))
		}
	}
	result.DiagnosticsSummary = diagnose(result, len(held))
	return result
}

func appendNew(list []string, item string) []string {
	if item == "" || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// urgency orders who acts: the author first, since a person need not look at what will still change.
func urgency(next rules.Next) int {
	return slices.Index([]rules.Next{rules.Author, rules.Human, rules.Wait}, next)
}

func standing(result rules.Result) Standing {
	held := blocking(result.Findings)
	switch {
	case slices.ContainsFunc(held, func(f rules.Finding) bool { return !f.Unknown && f.Next != rules.Wait }):
		return Blocked
	case result.Partial || slices.ContainsFunc(held, func(f rules.Finding) bool { return f.Unknown }):
		return Unseen
	case len(held) > 0:
		return Waiting
	case len(result.Findings) > 0:
		return Noted
	case result.Skipped != "":
		return Skipped
	}
	return Passed
}

func reason(held []rules.Finding) string {
	first := located(held[0], held[0].Message)
	if len(held) == 1 {
		return first
	}
	return fmt.Sprintf("%s (And %d more.)", first, len(held)-1)
}

// located puts a finding's path before a sentence that does not name it.
func located(finding rules.Finding, sentence string) string {
	if path := rules.Code(finding.Path); finding.Path != "" && !strings.Contains(sentence, path) {
		return path + ": " + sentence
	}
	return sentence
}

func diagnose(result Result, held int) string {
	metrics := result.Metrics
	parts := []string{"no test report"}
	if metrics.TestPassRate != nil {
		parts[0] = "pass rate " + percent(*metrics.TestPassRate)
	}
	parts = append(parts,
		fmt.Sprintf("lint warnings %d", metrics.LintWarnings),
		fmt.Sprintf("iterations %d", metrics.Iterations),
		fmt.Sprintf("blocking findings %d", held),
		fmt.Sprintf("other findings %d", len(result.Findings)-held),
	)
	return strings.Join(parts, ", ")
}
