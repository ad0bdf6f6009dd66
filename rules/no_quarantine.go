package rules

import (
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/quarantine"
)

func noQuarantine() Rule {
	return Rule{
		ID:      rulespec.NoQuarantine,
		Summary: "Fix a failing test; do not skip, remove, retry or excuse it.",
		Blocks: []string{
			"An unconditional skip, expected failure or `.only` added to a test in Go, Python, JavaScript, TypeScript, Rust, Java, Kotlin, Ruby or C#. A constant such as `if true` or `skipif(True)` is no condition. One that only moved is not added.",
			"Tests removed on balance, commented out, or renamed out of the runner's sight (the function, its class or its file), while the source does not shrink by a line of code for each. Comments, imports, docs and configuration are not code, and a test may go with a function that it called.",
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
		check: checkQuarantine,
	}
}

func checkQuarantine(p *pull, r *report) {
	options := quarantine.Options{IsRequired: p.options.isRequired, Base: p.Base}
	// Evidence that was not seen is the checks rule's to report.
	if evidence := p.Evidence.Value; p.Evidence.Sight == Seen {
		options.VanishedCount = evidence.VanishedCount
		for _, test := range evidence.Vanished {
			options.Vanished = append(options.Vanished, quarantine.Vanished{Reported: source.Reported{Suite: test.Suite, Name: test.Name}, Skipped: test.Skipped})
		}
	}
	quarantine.Check(p.change(r), p.teller(r), options)
}
