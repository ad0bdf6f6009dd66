package health

import (
	"slices"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

// Step makes a judgement one round of an agent's own loop, where every row of the matrix applies.
type Step struct {
	// Counts holds the metrics that count rounds, this one included. The reports give the others.
	Counts Metrics
	// Debugging is whether a switch of mode would lead back to building.
	Debugging bool
	// TasksLeft is whether the plan has an open task.
	TasksLeft bool
	// CutShort is whether most tests did not run, as after a build that broke. Their pass rate then says little.
	CutShort bool
	// Failures says which commands failed in ways that the reports do not explain.
	Failures []rules.Finding
}

// addFailedCommands lets a step's commands stand for the checks of a pull request.
func (j *judgement) addFailedCommands() {
	if j.state.Step == nil {
		return
	}
	checks := j.result(rulespec.Checks)
	checks.Skipped = ""
	for _, failure := range j.state.Step.Failures {
		failure.Next = rules.Author
		checks.Findings = append(checks.Findings, newFinding(rulespec.Checks, failure.Message, failure))
	}
}

// measureStep is measureLoop for a step, which keeps its own counts.
func (j *judgement) measureStep(reported Metrics) loop {
	step := j.state.Step
	l := loop{Metrics: step.Counts, step: step, stuck: true, trends: trends(j.facts.Iterations)}
	l.TestPassRate, l.CriticalFindings = reported.TestPassRate, reported.CriticalFindings
	l.LintWarnings, l.ClippyWarnings = reported.LintWarnings, reported.ClippyWarnings
	// Tests that were just written to fail are no collapse.
	l.streak = !step.CutShort && trailing(j.facts.Iterations, func(i rules.Iteration) bool { return i.Red }) > 1
	blocked := slices.ContainsFunc(j.results, func(r rules.Result) bool { return len(blocking(r.Findings)) > 0 })
	if !blocked && !step.TasksLeft && l.LintWarnings <= j.policy.Verdicts.LintWarnings {
		l.StagnationCount = 0
	}
	return l
}
