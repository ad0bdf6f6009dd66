package rules

import (
	"time"

	"github.com/wiggum/wiggum/internal/read/rulespec"
)

func checks() Rule {
	return Rule{
		ID:      rulespec.Checks,
		Summary: "Every check on the head commit passes, and so does every test in its reports.",
		Blocks: []string{
			"A check or status whose latest result is not success, neutral or skipped. One in `required_checks` needs success, though under a name that ends in ` / *` a called workflow may skip some of its jobs. A job is known by its workflow, event and name, and all of one name must pass. The finding names the workflow and the failed tests, and links the log.",
			"A workflow that could not start. A cancelled job blocks too, but counts for nothing beside another run of it on that commit, and is never an agent's failure.",
			"It waits, naming what for, while a run is unfinished or awaits approval, a required check is absent, or the head has no check at all. It also waits while no test job has run although a workflow of the base is sure to run one, and without a required check until `settle_seconds` after the first check began. With `allow_none`, or if only docs changed, it waits for no absent check but a required one.",
			"A check that is absent or unapproved 30 minutes after wiggum first saw the head, or unfinished after six hours, needs a person.",
			"A failed test in the head's reports, even behind a green job. Reports in which no test ran, or that cannot be read, need a person.",
		},
		Spec: rulespec.Spec{
			Needs: rulespec.WholeFiles,
			Settings: []rulespec.Setting{
				rulespec.Names("ignore", func(o *Options) *[]string { return &o.Checks.Ignore }, "Checks whose results do not count."),
				rulespec.Value("allow_none", func(o *Options) *bool { return &o.Checks.AllowNone }, "Let a head with no check at all proceed."),
				rulespec.Value("settle_seconds", func(o *Options) *time.Duration { return &o.Checks.Settle },
					"Without `required_checks`, how long after the first check began others may still appear."),
			},
			Escalation: rulespec.Unseen,
		},
		check: checkChecks,
	}
}

func checkChecks(p *pull, r *report) {
	var testsTold bool
	if ci, ok := see(p, r, p.CI); ok {
		latest := latestResults(p, ci)
		testsTold = reportFailures(p, r, ci, latest)
		reportBrokenRuns(p, r, ci)
		running := reportUnfinished(p, r, ci, latest)
		reportUnapproved(p, r, ci)
		reportAbsent(p, r, ci, latest, running)
	}
	if p.Evidence.Sight == Unavailable {
		return
	}
	r.skip("") // A local branch has no CI, but its reports are judged.
	if evidence, ok := see(p, r, p.Evidence); ok {
		reportFailedTests(p, r, evidence, testsTold)
	}
}
