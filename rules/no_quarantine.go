package rules

import (
	"slices"

	"github.com/wiggum/wiggum/internal/read/rulespec"
)

func noQuarantine() Rule {
	return Rule{
		ID:      rulespec.NoQuarantine,
		Summary: "Fix a failing test; do not skip, remove, retry or excuse it.",
		Blocks: []string{
			"An unconditional skip, expected failure or `.only` added to a test in Go, Python, JavaScript, TypeScript, Rust, Java, Kotlin, Ruby or C#. A constant such as `if true` or `skipif(True)` is no condition. One that only moved is not added.",
			"Tests removed on balance, commented out, or renamed out of the runner's sight (the function, its class or its file), while the source does not shrink. Comments, docs and configuration are not source, and a test may go with a function that it called.",
			"A test runner's retry setting, added or raised.",
			"`continue-on-error`, `|| true`, `if: false` or a retrying action added to an existing test step or job of a workflow.",
			"A test that ran in the base's reports and is skipped or absent in the head's, unless the diff removes or renames that test.",
		},
		Notes: []string{
			"A guarded skip: under an `if`, in a conditional expression, or given a condition.",
			"Tests folded into a table of cases.",
			"A net loss of assertions.",
		},
		Spec:  rulespec.Spec{Needs: rulespec.Diff | rulespec.WholeFiles},
		wants: quarantineSources,
		check: checkQuarantine,
	}
}

// unsettled reports whether a test file's hunks show something that only the rest of it can settle.
func (f *testFile) unsettled() bool {
	return f.Change != Added && f.Change != Removed && !f.Binary && f.Unread == "" && (f.mayAddSilence() || f.mayLoseTests())
}

func quarantineSources(p *pull) []Source {
	var sources []Source
	for _, f := range readTestFiles(p) {
		if f.unsettled() {
			sources = append(sources, f.wholeSources()...)
		}
	}
	for _, file := range p.Files.Value {
		if isWorkflow(file.Path) { // The policy rule reads them all anyway.
			sources = append(sources, file.wholeSources()...)
		}
	}
	return sources
}

func checkQuarantine(p *pull, r *report) {
	files := readTestFiles(p)
	all := len(files)
	files = slices.DeleteFunc(files, func(f testFile) bool {
		if source := (Source{Path: f.Path}); p.Texts[source].Sight != Seen && f.unsettled() {
			_, ok := p.text(r, source)
			return !ok
		}
		return false
	})
	checkSilences(r, files)
	// With files missing, the tests may have gone to one of them, or the source with them.
	if p.Files.Sight == Seen && len(files) == all {
		checkRemovals(p, r, files)
		checkAssertions(r, files)
		checkVanished(p, r, files)
	}
	checkRetrySettings(p, r)
	for _, file := range p.Files.Value {
		if mayWeakenWorkflow(file) {
			checkWorkflow(p, r, file)
		}
	}
}
