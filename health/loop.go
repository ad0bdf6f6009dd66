package health

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

// loop is what the matrix knows of an agent's rounds of work.
type loop struct {
	Metrics
	// stuck is whether the rows about mode switches, the same error and iterations apply.
	stuck bool
	// streak is whether the rows about the pass rate apply too.
	streak bool
	// blameless is whether all that is red is red on the base too.
	blameless bool
	trends    []string
	// step is nil on a pull request.
	step *Step
}

func (j *judgement) measureLoop() loop {
	evidence, iterations := j.facts.Evidence.Value, j.facts.Iterations
	l := loop{Metrics: Metrics{
		LintWarnings:     evidence.Warnings,
		ClippyWarnings:   evidence.ClippyWarnings,
		CriticalFindings: evidence.Critical,
		Iterations:       len(iterations),
		ModeSwitches:     modeSwitches(iterations),
		StagnationCount:  stagnation(iterations),
	}}
	if j.facts.Evidence.Sight == rules.Seen {
		l.TestPassRate = passRate(evidence.Passed, evidence.Failed)
	}
	if j.state.Step != nil {
		return j.measureStep(l.Metrics)
	}
	if len(iterations) == 0 {
		return l
	}
	last := iterations[len(iterations)-1]
	l.IterationsSinceCommit = max(trailing(iterations, func(i rules.Iteration) bool { return i.Tree == j.facts.TreeSHA })-1, 0)
	l.SameErrorCount = trailing(iterations, func(i rules.Iteration) bool { return i.Red && i.Error != "" && i.Error == last.Error })
	l.trends = trends(iterations)

	failures := slices.DeleteFunc(j.blocking(rulespec.Checks), func(f rules.Finding) bool { return f.Next != rules.Author })
	headIsRed := last.Red && strings.HasPrefix(last.Key, j.facts.HeadSHA) && len(failures) > 0
	l.stuck = headIsRed && j.component != "" && !j.facts.Draft
	l.streak = l.stuck && trailing(iterations, func(i rules.Iteration) bool { return i.Red }) > 1
	l.blameless = len(failures) > 0 && !slices.ContainsFunc(failures, func(f rules.Finding) bool { return !f.Blameless })
	return l
}

func passRate(passed, failed int) *float64 {
	if passed+failed == 0 {
		return nil
	}
	return new(float64(passed) / float64(passed+failed))
}

// trailing counts the iterations at the end of which something is true.
func trailing(iterations []rules.Iteration, holds func(rules.Iteration) bool) int {
	n := 0
	for n < len(iterations) && holds(iterations[len(iterations)-1-n]) {
		n++
	}
	return n
}

// stagnation counts the red iterations in a row in which the failures did not shrink.
func stagnation(iterations []rules.Iteration) int {
	failures := func(i rules.Iteration) int { return cmp.Or(i.Failed, i.Jobs) }
	n := 0
	for i := len(iterations) - 1; i > 0 && iterations[i].Red && iterations[i-1].Red && failures(iterations[i]) >= failures(iterations[i-1]); i-- {
		n++
	}
	return n
}

// modeSwitches counts the iterations in which a test that had been fixed broke again, or was fixed again.
func modeSwitches(iterations []rules.Iteration) int {
	switches := 0
	failing, fixedBefore := map[string]bool{}, map[string]bool{}
	for _, iteration := range iterations {
		// A red round that names no test, such as a failed build, says nothing about any; nor does a capped list.
		if iteration.Red && (iteration.Failed == 0 || len(iteration.Failing) < iteration.Failed) {
			continue
		}
		switched := false
		now := map[string]bool{}
		for _, test := range iteration.Failing {
			now[test] = true
			switched = switched || (!failing[test] && fixedBefore[test])
		}
		for test := range failing {
			if !now[test] {
				switched = switched || fixedBefore[test]
				fixedBefore[test] = true
			}
		}
		if failing = now; switched {
			switches++
		}
	}
	return switches
}

// trends lists the patterns that the last three iterations show.
func trends(iterations []rules.Iteration) []string {
	if len(iterations) < 3 {
		return nil
	}
	a, b, c := iterations[len(iterations)-3], iterations[len(iterations)-2], iterations[len(iterations)-1]
	var patterns []string
	first, second, third := passRate(a.Passed, a.Failed), passRate(b.Passed, b.Failed), passRate(c.Passed, c.Failed)
	if first != nil && second != nil && third != nil && *first > *second && *second > *third {
		patterns = append(patterns, patternRegression)
	}
	if a.Examined && a.Warnings < b.Warnings && b.Warnings < c.Warnings {
		patterns = append(patterns, patternWarnings)
	}
	return patterns
}
