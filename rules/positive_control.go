package rules

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/read/source"
)

func positiveControl() Rule {
	return Rule{
		ID:      "positive-control",
		Summary: "Show that new tests fail without the change, with `wiggum prove`.",
		Blocks: []string{
			"A `wiggum prove` report for this head in which the changed tests pass without the change.",
			"With `require`, new tests with no proof for this head.",
			"With `require`, a hunk of source that `wiggum prove --deep` took back without failing a test.",
		},
		Notes: []string{
			"New tests never seen failing, where reports exist.",
			"Tests that no proof can cover: those inside source files, and those of a change with no source.",
			"A proof whose run on the base failed to build.",
			"From `--deep`: hunks that no test needs, hunks that were not tried, and tests of the base that fail on the head's source.",
		},
		Spec: rulespec.Spec{
			Needs:  rulespec.Diff,
			Demand: "New tests need a `wiggum prove` report from CI, which shows that they fail without the change.",
		},
		check: checkPositiveControl,
	}
}

const proveAdvice = "Run `wiggum prove --base BASE --out proof.json -- TEST-COMMAND` on this head, and give wiggum the report: " +
	"in an artifact named `wiggum-proof`, or with `--report`."

func checkPositiveControl(p *pull, r *report) {
	required := p.requires(r.Rule)
	if p.Evidence.Sight == Unavailable && !required {
		r.skip(p.Evidence.Why)
		return
	}
	proofs := p.Evidence.Value.Proofs
	if slices.ContainsFunc(proofs, func(proof Proof) bool { return !proof.FailsOnBase }) {
		r.hit()
		reportVacuousProof(p, r)
		return
	}
	reportProofDetail(p, r, required)
	tests := addedTests(p, r)
	r.Hits += len(tests)
	if len(tests) == 0 || slices.ContainsFunc(proofs, func(proof Proof) bool { return proof.PassesOnHead }) {
		return
	}
	if required {
		demandProof(p, r, tests)
		return
	}
	if p.Evidence.Sight != Seen {
		r.skip("the reports could not be read")
		return
	}
	tests = slices.DeleteFunc(tests, func(t testCase) bool { return seenFailing(p, t) })
	if len(tests) > 0 && (p.Evidence.Value.TestReports > 0 || len(proofs) > 0) {
		r.note(unprovedTests(tests, "never seen failing", proveAdvice))
	}
}

// testCase is a test as the source declares it.
type testCase struct {
	path string
	name string
	line int
}

// addedTests returns the tests that the diff newly declares. One that only moved is not new.
func addedTests(p *pull, r *report) []testCase {
	_, gained := source.TestBalance(p.change(r).TestHunks())
	var tests []testCase
	for _, t := range gained {
		tests = append(tests, testCase{t.File.Path, t.Name, t.Line().New})
	}
	return tests
}

// reportVacuousProof blocks only where the run on the base could have failed.
func reportVacuousProof(p *pull, r *report) {
	var tests []string
	changesSource := false
	for _, file := range p.Files.Value {
		switch paths := p.paths; {
		case !paths.IsTest(file.Path):
			changesSource = changesSource || !paths.IsDoc(file.Path)
		case file.Change != Removed && len(file.Hunks) > 0 && (file.Change != Added || !source.IsInnerModule(file.Path)):
			tests = append(tests, file.Path)
		}
	}
	switch {
	case len(tests) == 0:
		r.note("no test file", Finding{
			Message: "`wiggum prove` passed without the change, but had no changed test file to run there. It cannot prove tests inside source files.",
			Fix:     "To prove the change, put a test of it in a test file of its own.",
		})
	case !changesSource:
		r.note("no source", Finding{
			Path:    tests[0],
			Message: "Only tests change, so `wiggum prove` has no change to take away, and they were not seen failing.",
			Fix:     "Break the code that they cover once, and see that they fail.",
		})
	default:
		r.block(p.HeadSHA, Finding{
			Path:    tests[0],
			Message: "The tests in " + codeList(tests) + " pass without the change, so they do not show that it works.",
			Fix:     "Assert something that is true only with the change, then run `wiggum prove` again.",
		})
	}
}

func demandProof(p *pull, r *report, tests []testCase) {
	separate := slices.DeleteFunc(slices.Clone(tests), func(t testCase) bool { return !p.options.Paths.IsTest(t.path) })
	if len(separate) == 0 {
		r.note(unprovedTests(tests, "inside source files, where `wiggum prove` cannot prove them",
			"To prove the change, put a test of it in a test file of its own."))
		return
	}
	if p.Evidence.Sight != Unavailable {
		if _, seen := see(p, r, p.Evidence); !seen {
			return
		}
	}
	content, finding := unprovedTests(separate, "with no proof for this head", proveAdvice)
	switch {
	case len(p.Evidence.Value.Proofs) > 0:
		finding.Fix = "The command given to `wiggum prove` fails on the head too. Make it pass with only the committed files, and run it again."
	case mayStillReport(p):
		finding.Next, finding.Blameless = Wait, true
		finding.Fix = "Wait for CI, if it runs `wiggum prove`. " + finding.Fix
	}
	r.block(content, finding)
}

// mayStillReport reports whether CI has yet to finish, and so to upload a proof.
func mayStillReport(p *pull) bool {
	ci := p.CI.Value
	notBegun := len(ci.Runs) == 0 && len(ci.Checks) == 0 && !p.options.Checks.AllowNone
	return p.CI.Sight != Unavailable && (notBegun || slices.ContainsFunc(ci.Runs, func(run WorkflowRun) bool {
		return run.Conclusion == Unfinished || run.Conclusion == AwaitingApproval
	}))
}

func unprovedTests(tests []testCase, why, fix string) (content string, finding Finding) {
	var names []string
	for _, t := range tests {
		names = append(names, t.name)
	}
	return strings.Join(names, "\n"), Finding{
		Path: tests[0].path, Line: tests[0].line, Fix: fix,
		Message: "This adds " + count(len(tests), "test") + " " + why + ": " + codeList(names) + ".",
	}
}

// seenFailing reports whether a round of this pull request's CI saw the test fail.
func seenFailing(p *pull, t testCase) bool {
	isIt := func(failed string) bool {
		before, after, found := strings.Cut(failed, t.name)
		return found && (before == "" || strings.ContainsAny(before[len(before)-1:], " .:/")) &&
			(after == "" || strings.ContainsAny(after[:1], "[(/"))
	}
	return slices.ContainsFunc(p.Evidence.Value.FailedTests, func(failed Test) bool { return isIt(failed.Name) }) ||
		slices.ContainsFunc(p.Iterations, func(round Iteration) bool { return slices.ContainsFunc(round.Failing, isIt) })
}
