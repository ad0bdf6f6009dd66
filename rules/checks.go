package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/read/rulespec"
)

// patience is how long a check may stay absent before a person is asked.
const patience = 30 * time.Minute

func checks() Rule {
	return Rule{
		ID:      rulespec.Checks,
		Summary: "Every check on the head commit passes, and so does every test in its reports.",
		Blocks: []string{
			"A check or status whose latest result is not success, neutral or skipped. One in `required_checks` needs success. Jobs of one name in several workflows must all pass.",
			"It waits while a run is unfinished or awaits approval, a required check is absent, or the head has no check at all (unless `allow_none` is set or only docs changed). Without `required_checks` it also waits until `settle_seconds` after the first check began.",
			"A check that is still absent 30 minutes after wiggum first saw the head needs a person.",
			"A failed test in the head's reports, even behind a green job. Reports that hold no test, or that cannot be read, need a person.",
		},
		Spec: rulespec.Spec{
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
	if ci, ok := see(p, r, p.CI); ok {
		latest := latestResults(p, ci)
		reportFailures(p, r, ci, latest)
		running := reportUnfinished(p, r, ci, latest)
		reportAbsent(p, r, ci, latest, running)
	}
	if p.Evidence.Sight == Unavailable {
		return
	}
	r.skip("") // A local branch has no CI, but its reports are judged.
	if evidence, ok := see(p, r, p.Evidence); ok {
		reportFailedTests(p, r, evidence)
	}
}

// latestResults returns the result that counts for each check on the head.
func latestResults(p *pull, ci CI) []Check {
	var latest []Check
	position := map[string]int{}
	for _, check := range ci.Checks {
		if check.SHA != p.HeadSHA || ignored(p, ci, check) || (check.Conclusion == Cancelled && superseded(ci, check.RunID)) {
			continue
		}
		i, seen := position[check.key()]
		switch {
		case !seen:
			position[check.key()] = len(latest)
			latest = append(latest, check)
		case check.isSiblingOf(latest[i]):
			if latest[i].Conclusion.passes() && check.Conclusion != NotRun {
				latest[i] = check
			}
		case check.Conclusion != NotRun || check.RunID == latest[i].RunID:
			// A later run that leaves a job out, as one started by a label may, says nothing about it.
			latest[i] = check
		}
	}
	return latest
}

func ignored(p *pull, ci CI, check Check) bool {
	return p.options.Ignores(check.Name) || (!p.options.isRequired(check.Name) &&
		slices.ContainsFunc(ci.Runs, func(run WorkflowRun) bool { return run.ID == check.RunID && p.options.Ignores(run.Name) }))
}

// superseded reports whether the same workflow ran again for the same event.
func superseded(ci CI, runID int64) bool {
	i := slices.IndexFunc(ci.Runs, func(run WorkflowRun) bool { return run.ID == runID })
	return i >= 0 && slices.ContainsFunc(ci.Runs[i+1:], func(later WorkflowRun) bool {
		return later.Workflow == ci.Runs[i].Workflow && later.Event == ci.Runs[i].Event && later.Conclusion != NotRun
	})
}

func (c Conclusion) passes() bool { return c == Success || c == Neutral || c == NotRun }

func reportFailures(p *pull, r *report, ci CI, latest []Check) {
	for _, check := range latest {
		r.hit()
		required := p.options.isRequired(check.Name)
		if check.Conclusion == Unfinished || check.Conclusion == Success || (check.Conclusion.passes() && !required) {
			continue
		}
		finding := failedCheck(check, slices.Contains(ci.FailingOnBase, check.Name))
		// A job that was skipped behind another leaves the blame, if there is any, to that one.
		if check.Conclusion == NotRun && slices.ContainsFunc(latest, func(c Check) bool { return c.RunID == check.RunID && !c.Conclusion.passes() }) {
			finding.Blameless = true
		}
		r.block(check.key()+string(check.Conclusion)+p.TreeSHA, finding)
	}
	// A workflow file with a syntax error fails without a single job.
	for _, run := range ci.Runs {
		explained := slices.ContainsFunc(ci.Checks, func(c Check) bool { return c.RunID == run.ID && !c.Conclusion.passes() })
		if explained || run.Conclusion.passes() || run.Conclusion == Unfinished || run.Conclusion == AwaitingApproval ||
			superseded(ci, run.ID) || p.options.Ignores(run.Name) {
			continue
		}
		r.block(run.Workflow+run.Event+p.TreeSHA, Finding{
			Message:   fmt.Sprintf("The workflow %s ended as %s before its jobs could tell why.", Code(run.Name), Code(string(run.Conclusion))),
			Fix:       fmt.Sprintf("Open the run of %s, mend what it reports, and push.", Code(run.Workflow)),
			Blameless: run.Conclusion == Cancelled,
		})
	}
}

func failedCheck(check Check, failsOnBase bool) Finding {
	name := Code(check.Name)
	switch {
	case check.Conclusion.Failed():
		how := "failed"
		if check.Conclusion == TimedOut {
			how = "timed out"
		}
		if check.FailedStep != "" {
			how += " in the step " + Code(check.FailedStep)
		}
		if failsOnBase {
			return Finding{
				Message:   fmt.Sprintf("The check %s %s, and it fails on the base branch too.", name, how),
				Fix:       "Repair the base branch, or wait for its repair, and then merge the base into this branch.",
				Blameless: true,
			}
		}
		return Finding{
			Message: fmt.Sprintf("The check %s %s.", name, how),
			Fix:     "Read its log, mend the cause, and push. Do not rerun it.",
		}
	case check.Conclusion.passes():
		return Finding{
			Message: fmt.Sprintf("The required check %s ended as %s, so it proved nothing.", name, Code(string(check.Conclusion))),
			Fix:     "Make it run to success on this commit: look at its `if:` condition and at the jobs that it needs.",
		}
	case check.Conclusion == Cancelled:
		return Finding{
			Message:   fmt.Sprintf("The check %s was cancelled.", name),
			Fix:       "Run it again. An attempt after a cancelled one does not count as a rerun.",
			Blameless: true,
		}
	}
	return Finding{
		Message:   fmt.Sprintf("The check %s ended as %s.", name, Code(string(check.Conclusion))),
		Fix:       "Open the check and do what it asks.",
		Next:      Human,
		Blameless: true,
	}
}

// reportUnfinished waits for what is under way, and reports whether anything is running.
func reportUnfinished(p *pull, r *report, ci CI, latest []Check) bool {
	var running, unapproved []string
	for _, check := range latest {
		if check.Conclusion == Unfinished {
			running = append(running, check.Name)
		}
	}
	for _, run := range ci.Runs {
		hasUnfinishedJob := slices.ContainsFunc(ci.Checks, func(c Check) bool { return c.RunID == run.ID && c.Conclusion == Unfinished })
		switch {
		case p.options.Ignores(run.Name):
		case run.Conclusion == AwaitingApproval && !superseded(ci, run.ID):
			unapproved = append(unapproved, run.Name)
		case run.Conclusion == Unfinished && !hasUnfinishedJob:
			running = append(running, run.Name)
		}
	}
	if len(running) > 0 {
		// The names are left out, or each job that finishes would cost a write.
		r.block("running"+p.HeadSHA, waitFor("CI is still running.", "Wait for it to finish."))
	}
	if len(unapproved) > 0 {
		r.block("approval"+p.HeadSHA, waitFor(codeList(unapproved)+" cannot start without approval.",
			"Someone with write access must approve the workflow run."))
	}
	return len(running) > 0
}

func waitFor(message, fix string) Finding {
	return Finding{Message: message, Fix: fix, Next: Wait, Blameless: true}
}

func reportAbsent(p *pull, r *report, ci CI, latest []Check, running bool) {
	absent := func(content, message, cure string) {
		finding := waitFor(message, "Wait for it to start.")
		if deadline := ci.HeadSeen.Add(patience); p.now.Before(deadline) {
			finding.Until = deadline
		} else if !running { // A job that needs others appears only once they finish.
			finding.Message += " It has had 30 minutes."
			finding.Fix, finding.Next = cure, Human
		}
		r.block(content+p.HeadSHA, finding)
	}
	required := requiredHere(p)
	for _, name := range required {
		if !slices.ContainsFunc(latest, func(c Check) bool { return matchesName(name, c.Name) }) {
			absent("absent "+name, fmt.Sprintf("The required check %s has not reported.", Code(name)),
				"Start its workflow, resolve any merge conflict that keeps it from starting, or correct its name under `required_checks`.")
		}
	}
	switch {
	case len(required) > 0 || running:
	case len(latest) > 0:
		first := latest[0].Started
		for _, check := range ci.Checks {
			if check.SHA == p.HeadSHA && check.Started.Before(first) {
				first = check.Started
			}
		}
		if settled := first.Add(p.options.Checks.Settle); p.options.Checks.Settle > 0 && p.now.Before(settled) {
			finding := waitFor("The first check began only just now, and more may follow.", "Wait a moment, or name the checks under `required_checks`.")
			finding.Until = settled
			r.block("settle"+p.HeadSHA, finding)
		}
	case !p.options.Checks.AllowNone && (p.Files.Sight != Seen || !p.options.Paths.DocsOnly(p.Files.Value)):
		absent("none", "No check has reported on this commit.",
			"Start CI, or set `rules.checks.allow_none` if this repository has none.")
	}
}

// requiredHere returns the names of the required checks that this change calls for.
func requiredHere(p *pull) []string {
	var names []string
	for _, required := range p.options.RequiredChecks {
		touched := slices.ContainsFunc(p.Files.Value, func(f File) bool {
			return matchesAny(required.Paths, f.Path) || matchesAny(required.Paths, f.basePath())
		})
		if len(required.Paths) == 0 || touched || p.Files.Sight != Seen {
			names = append(names, required.Name)
		}
	}
	return names
}

func reportFailedTests(p *pull, r *report, evidence Evidence) {
	if evidence.TestReports > 0 && evidence.Passed+evidence.Failed+evidence.Skipped == 0 {
		r.unseen(gap{sight: Unknowable, head: p.HeadSHA, why: "The test reports hold no test at all, so nothing shows that the tests ran."})
	}
	if evidence.Failed == 0 {
		return
	}
	names := testNames(evidence.FailedTests)
	shared := evidence.FailedOnBase >= evidence.Failed
	finding := Finding{
		Message:   fmt.Sprintf("%s failed in the reports: %s.", count(evidence.Failed, "test"), cmp.Or(codeList(names), "they give no name")),
		Fix:       "Make each pass, and push. Do not skip or rerun them.",
		Blameless: shared || (!evidence.Compared && onlyBaseFailures(p)),
	}
	if shared {
		finding.Message += " The same is true on the base branch."
	}
	r.block(strings.Join(names, "\n")+p.TreeSHA, finding)
}

// onlyBaseFailures reports whether checks failed, and every one of them fails on the base too.
func onlyBaseFailures(p *pull) bool {
	ci := p.CI.Value
	return len(ci.FailingOnBase) > 0 && !slices.ContainsFunc(latestResults(p, ci), func(c Check) bool {
		return c.Conclusion.Failed() && !slices.Contains(ci.FailingOnBase, c.Name)
	})
}

func testNames(tests []Test) []string {
	var names []string
	for _, test := range tests {
		names = append(names, test.String())
	}
	return names
}
