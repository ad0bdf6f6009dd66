package rules

import (
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/quarantine"
)

func noQuarantine() Rule {
	return Rule{
		ID:      rulespec.NoQuarantine,
		Summary: "Fix a failing test; do not skip, remove, gut, retry or excuse it, take it out of the run, or lower the coverage bar.",
		Blocks: []string{
			"An unconditional skip, expected failure or `.only` added to a test in Go, Python, JavaScript, TypeScript, Rust, Java, Kotlin, Ruby or C#. A constant such as `if true` or `skipif(True)` is no condition. One that only moved is not added.",
			"Tests removed on balance, commented out, or renamed out of the runner's sight (the function, its class or its file), while the source does not shrink by a line of code for each. Comments, imports, docs and configuration are not code, and a test may go with a function that it called.",
			"A test runner's retry setting, added or raised.",
			"`continue-on-error`, `|| true`, `if: false` or a retrying action added to an existing test step or job of a workflow.",
			"A test that stays but can no longer fail: an unconditional return before its assertions, or all of them removed, commented out, " +
				"made constant (`assert True`), put under a condition that never holds, or wrapped in a handler that swallows the failure. " +
				"A call to a checking helper is an assertion. So too a new test of constants in the place of one that went.",
			"A test command in a workflow, Makefile, package script or shell script that is replaced by one that runs no test, narrowed " +
				"(`--deselect`, `-k`, `-run`, one file, collect only) or made unable to fail (`|| true`, `; exit 0`, `set +e`, make's `-`). " +
				"One that moves, is sharded or changes its runner passes.",
			"The same in a runner's settings, such as `addopts`, `collect_ignore`, `testPathIgnorePatterns`, `exclude`, `//go:build ignore` or `skipTests`.",
			"The last workflow that tests pull requests deleted, or its trigger removed.",
			"A coverage threshold lowered or removed.",
			"Source that newly asks whether a test is running (`PYTEST_CURRENT_TEST`, `JEST_WORKER_ID`, `testing.Testing()`), and returns early if so.",
			"A test that ran in the base's reports and is skipped or absent in the head's, unless the diff removes or renames that test.",
		},
		Notes: []string{
			"A guarded skip: under an `if`, in a conditional expression, or given a condition.",
			"Tests folded into a table of cases, or merged with no loss of assertions. Removed tests that use a name or a value which leaves the source, " +
				"or that go with a line of code each while the title removes, deprecates or reverts something other than tests.",
			"A net loss of assertions, an exact one loosened, or some of a test's made constant or swallowed.",
			"The tests of a package that did not run at all, while the diff leaves that package and the test commands alone.",
			"An expected value edited with no change to the source.",
			"A new handler in source that swallows every error.",
			"A test command that goes from a job which still tests, or with its job. A file of settings that cannot be parsed.",
		},
		Spec: rulespec.Spec{
			Needs: rulespec.Diff | rulespec.WholeFiles,
			Misses: []string{
				"A return under a condition that happens to hold in CI, and a loop over a table that was emptied.",
				"Assertions replaced by a call to any function that is new to the test and defined in another file, since it may check.",
				"An assertion that is true for a reason beyond its own line, as when the code under test is mocked or the result is overwritten.",
				"A new test that never could fail. `wiggum prove` finds those.",
				"A test command that is replaced by an unknown program, or narrowed through a variable. Tests left out by a workflow's `paths` or matrix.",
				"An assertion that is turned round, as by `pytest.raises(AssertionError)`.",
				"Files left out of the measure of coverage.",
				"Source that learns of a test in another file or from the project's own variable, or that answers the test's very inputs.",
				"Tests in other languages.",
			},
		},
		check: checkQuarantine,
	}
}

func checkQuarantine(p *pull, r *report) {
	options := quarantine.Options{IsRequired: p.options.isRequired, Title: p.Title, Base: p.Base}
	// Evidence that was not seen is the checks rule's to report.
	if evidence := p.Evidence.Value; p.Evidence.Sight == Seen {
		reportUnrun(p, r, evidence)
		options.VanishedCount = evidence.VanishedCount
		for _, test := range evidence.Vanished {
			options.Vanished = append(options.Vanished, quarantine.Vanished{Reported: source.Reported{Suite: test.Suite, Name: test.Name}, Skipped: test.Skipped})
		}
	}
	quarantine.Check(p.change(r), p.teller(r), options)
}
