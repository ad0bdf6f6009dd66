package health

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

const (
	patternVeto        = "ReflexVeto"
	patternOscillation = "ModeOscillation"
	patternWarnings    = "AccumulatingWarnings"
	patternRepeating   = "RepeatingError"
	patternNoChanges   = "NoMeaningfulChanges"
	patternRegression  = "TestRegression"
)

// row is one line of the verdict matrix that holds, with the findings that stand for it. It counts
// only while one of those still blocks.
type row struct {
	verdict    Verdict
	confidence float64
	pattern    string
	findings   []rules.Finding
}

// rows returns the lines of the matrix that hold for a loop, in the order in which they decide.
// The reflex veto comes before them all, and any other blocking finding after.
func (l loop) rows(t Thresholds, tree string, alerts []rules.Alert) []row {
	var rows []row
	when := func(holds bool, verdict Verdict, confidence float64, pattern string, next rules.Next, message, fix string) {
		if holds {
			finding := newFinding(rulespec.LoopHealth, message+tree, rules.Finding{Message: message, Fix: fix, Next: next, Blameless: l.blameless})
			rows = append(rows, row{verdict, confidence, pattern, []rules.Finding{finding}})
		}
	}
	rate := math.Inf(1)
	if l.streak && l.TestPassRate != nil {
		rate = *l.TestPassRate
	}
	passing := fmt.Sprintf("Only %s of the tests pass", percent(rate))
	lowForLong := rate < t.PausePassRate && l.Iterations > t.Iterations
	advice := l.advice()

	when(rate < t.AbortPassRate, Abort, 0.95, "", rules.Human, passing+".",
		"Stop. A person should decide whether to go back to the last commit that passed, or to close this.")
	when(l.stuck && l.ModeSwitches >= t.ModeSwitches, Abort, 0.90, patternOscillation, rules.Human,
		fmt.Sprintf(advice.oscillating, l.ModeSwitches), advice.stopOscillating)
	if l.CriticalFindings > 0 {
		rows = append(rows, row{Pause, 0.95, "", criticalFindings(l.CriticalFindings, tree, alerts)})
	}
	when(lowForLong, Pause, 0.85, "", rules.Human, fmt.Sprintf("%s after %d iterations.", passing, l.Iterations),
		"Stop, and write down what was tried. A person should narrow the task or take it over.")
	when(l.LintWarnings > t.LintWarnings, Pause, 0.80, patternWarnings, rules.Author,
		fmt.Sprintf("There are %d lint warnings in the new code.", l.LintWarnings),
		fmt.Sprintf("Run the linter and mend its warnings, without suppressing them, until at most %d are left.", t.LintWarnings))
	when(l.stuck && l.SameErrorCount >= t.SameError, Reset, 0.85, patternRepeating, rules.Author,
		fmt.Sprintf("The same error has come back %d times in a row.", l.SameErrorCount), advice.reset)
	when(l.stuck && l.IterationsSinceCommit >= t.IterationsWithoutCommit, SwitchMode, 0.90, patternNoChanges, rules.Author,
		fmt.Sprintf(advice.unchanged, l.IterationsSinceCommit), advice.switchMode)
	when(l.step != nil && l.StagnationCount >= t.Stagnation, SwitchMode, 0.85, patternNoChanges, rules.Author,
		fmt.Sprintf("%d iterations have gone by with no fewer failures and no task finished.", l.StagnationCount), advice.switchMode)
	when(rate < t.PausePassRate && rate >= t.AbortPassRate && !lowForLong, Pause, 0.70, "", rules.Author, passing+".",
		"Add nothing new until the failing tests pass.")
	return rows
}

// advice holds the words of the rows that mean one thing on a pull request and another in a step.
type advice struct {
	oscillating, unchanged             string // formats of a count
	stopOscillating, reset, switchMode string
}

func (l loop) advice() advice {
	a := advice{
		oscillating:     "Tests that had been fixed broke or were fixed again in %d iterations.",
		unchanged:       "%d iterations have gone by with no change to the code.",
		stopOscillating: "Stop. The tests may contradict each other, so a person should decide which behaviour is right.",
		reset:           "Drop this approach. Start again from the base with a fresh context, and reproduce the error before changing anything.",
		switchMode:      "Switch to debugging: take one failure, reproduce it alone, find its cause, and commit that one fix.",
	}
	if l.step == nil {
		return a
	}
	a.oscillating = "The mode has switched %d times, and neither building nor debugging has finished the work."
	a.unchanged = "%d iterations have gone by with no commit."
	a.stopOscillating = "Stop, and write down what was tried. A person should narrow the task or take it over."
	a.reset = "Drop this approach, and keep the work that passes. Reproduce the error alone before changing anything."
	if l.step.Debugging {
		a.switchMode = "Switch back to building: take the smallest piece of the work that can be finished, and commit it."
	}
	return a
}

// percent rounds down, so that a rate under a threshold never reads as the threshold.
func percent(rate float64) string {
	return strconv.FormatFloat(math.Floor(rate*1000+1e-9)/10, 'f', -1, 64) + "%"
}

func criticalFindings(count int, tree string, alerts []rules.Alert) []rules.Finding {
	var findings []rules.Finding
	for _, alert := range alerts {
		if alert.Critical {
			findings = append(findings, alertFinding(alert, findings))
		}
	}
	if unlisted := count - len(findings); unlisted > 0 {
		findings = append(findings, newFinding(rulespec.LoopHealth, "critical"+tree, rules.Finding{
			Message: fmt.Sprintf("The security scan has critical findings: %d.", unlisted),
			Fix:     "Stop. A person must confirm that each is mended or harmless.", Next: rules.Human,
		}))
	}
	return findings
}

// alertFinding turns a security alert into a finding whose id differs from those before it.
func alertFinding(alert rules.Alert, before []rules.Finding) rules.Finding {
	finding := rules.Finding{
		Path: alert.Path, Line: alert.Line, Level: rules.Note, Next: rules.Author,
		Message: fmt.Sprintf("High security finding %s: %s", rules.Code(alert.Rule), rules.Code(alert.Message)),
		Fix:     "Mend it, or say in the description why it is harmless.",
	}
	if alert.Critical {
		finding.Level, finding.Next = rules.Block, rules.Human
		finding.Message = fmt.Sprintf("Critical security finding %s: %s", rules.Code(alert.Rule), rules.Code(alert.Message))
		finding.Fix = "Mend it, or have a maintainer confirm that it is harmless and waive it."
	}
	alike := 0
	for _, earlier := range before {
		if earlier.Path == finding.Path && earlier.Message == finding.Message {
			alike++
		}
	}
	return newFinding(rulespec.LoopHealth, finding.Message+strconv.Itoa(alike), finding)
}

// result gives the loop-health rule's findings: those of the rows that hold, and the notes.
func (l loop) result(t Thresholds, facts rules.Facts) (rules.Result, []row) {
	alerts := facts.Evidence.Value.Security
	rows := l.rows(t, facts.TreeSHA, alerts)
	result := rules.Result{Rule: rulespec.LoopHealth, Hits: l.LintWarnings + len(alerts)}
	for _, row := range rows {
		result.Findings = append(result.Findings, row.findings...)
	}
	for _, alert := range alerts {
		if !alert.Critical {
			result.Findings = append(result.Findings, alertFinding(alert, result.Findings))
		}
	}
	if l.LintWarnings > 0 && l.LintWarnings >= t.NotedWarnings && l.LintWarnings <= t.LintWarnings {
		result.Findings = append(result.Findings, newFinding(rulespec.LoopHealth, "warnings", rules.Finding{
			Level: rules.Note, Next: rules.Author,
			Message: fmt.Sprintf("There are %d lint warnings in the new code.", l.LintWarnings),
			Fix:     fmt.Sprintf("Mend them now; more than %d would block.", t.LintWarnings),
		}))
	}
	if l.step == nil && facts.CI.Sight == rules.Unavailable && facts.Evidence.Sight == rules.Unavailable {
		result.Skipped = "there is no CI history and no report to judge"
	}
	return result, rows
}

// Decide applies the verdict matrix alone to the metrics of any agent loop.
func Decide(metrics Metrics, thresholds Thresholds) Result {
	l := loop{Metrics: metrics, stuck: true, streak: true}
	result, rows := l.result(thresholds, rules.Facts{})
	return assemble([]rules.Result{result}, l, rows)
}

// inForce returns the rows that decide, first one first: the veto, and those that are not waived.
func inForce(rows []row, findings []rules.Finding) []row {
	vetoes := slices.DeleteFunc(slices.Clone(findings), func(f rules.Finding) bool { return !isVeto(f) })
	var kept []row
	for _, r := range slices.Concat([]row{{Abort, 0.95, patternVeto, vetoes}}, rows) {
		r.findings = slices.DeleteFunc(slices.Clone(r.findings), func(own rules.Finding) bool {
			return !slices.ContainsFunc(findings, func(f rules.Finding) bool { return f.ID == own.ID && f.Level == rules.Block })
		})
		if len(r.findings) > 0 {
			kept = append(kept, r)
		}
	}
	return kept
}
