package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/read/source"
)

// reportFailures reports the checks that did not pass, and whether one of them tells what the failed tests said.
func reportFailures(p *pull, r *report, ci CI, latest []Check) (testsTold bool) {
	for _, check := range latest {
		r.hit()
		required := p.options.isRequired(check.Name) && !calledWorkflowPassed(p, check, latest)
		if check.Conclusion == Unfinished || check.Conclusion == Success || (check.Conclusion.passes() && !required) {
			continue
		}
		name := fullName(ci, check)
		finding := unprovenCheck(name, check)
		if check.Conclusion.Failed() {
			finding = failedCheck(name, check, slices.Contains(ci.FailingOnBase, check.Name))
			if evidence := p.Evidence.Value; !testsTold && len(evidence.FailedTests) > 0 && p.options.isTestJob(check) && !check.isLint() {
				finding.Message += " In the reports, " + whatFailed(evidence) + "."
				testsTold = true
			}
		}
		// A job that was skipped behind another leaves the blame, if there is any, to that one.
		if check.Conclusion == NotRun && slices.ContainsFunc(latest, func(c Check) bool { return c.RunID == check.RunID && !c.Conclusion.passes() }) {
			finding.Blameless = true
		}
		r.block(check.key()+string(check.Conclusion)+p.TreeSHA, finding)
	}
	return testsTold
}

// calledWorkflowPassed reports whether a check is required only as a part of a called workflow, by a name
// like "test / *", and another part succeeded. Such a workflow often has jobs for other occasions.
func calledWorkflowPassed(p *pull, check Check, latest []Check) bool {
	return !slices.ContainsFunc(p.options.RequiredChecks, func(required RequiredCheck) bool {
		succeeded := func(c Check) bool { return c.Conclusion == Success && glob.MatchName(required.Name, c.Name) }
		return glob.MatchName(required.Name, check.Name) && (!strings.HasSuffix(required.Name, " / *") || !slices.ContainsFunc(latest, succeeded))
	})
}

// fullName quotes a check's name with a job's workflow, and with its event if it ran for several.
func fullName(ci CI, check Check) string {
	if check.RunID == 0 {
		return Code(check.Name)
	}
	run := ci.runOf(check)
	if run.ID == 0 { // It ran on an earlier commit, or was deleted.
		if i := slices.IndexFunc(ci.Runs, func(r WorkflowRun) bool { return r.Workflow == check.Workflow }); i >= 0 {
			run = ci.Runs[i]
		}
	}
	name := Code(check.Name) + " of the workflow " + Code(cmp.Or(run.Name, check.Workflow))
	if slices.ContainsFunc(ci.Runs, func(r WorkflowRun) bool { return r.Workflow == check.Workflow && r.Event != check.Event }) {
		name += ", on " + Code(check.Event) + ","
	}
	return name
}

// at quotes an address after the words that it is the address of.
func at(words, url string) string {
	if url == "" {
		return words
	}
	return words + " (" + Code(url) + ")"
}

// link is the address of a check's log, unless it is a status's, which any writer may choose.
func (c Check) link() string {
	if c.Workflow == "" {
		return ""
	}
	return c.URL
}

func failedCheck(name string, check Check, failsOnBase bool) Finding {
	how := "failed"
	if check.Conclusion == TimedOut {
		how = "timed out"
	}
	if check.FailedStep != "" {
		how += " in the step " + Code(check.FailedStep)
	}
	if failsOnBase {
		return Finding{
			Message: fmt.Sprintf("The check %s %s, and it fails on the base branch too.", name, how),
			Fix:     at("Read its log", check.URL) + ". Repair the base branch, or wait for its repair, and then merge the base into this branch.",
			Link:    check.link(), Blameless: true,
		}
	}
	return Finding{
		Message: fmt.Sprintf("The check %s %s.", name, how),
		Fix:     at("Read its log", check.URL) + ", mend the cause, and push. Do not rerun it.",
		Link:    check.link(),
	}
}

// unprovenCheck words the finding for a check that neither failed nor showed what it had to.
func unprovenCheck(name string, check Check) Finding {
	switch {
	case check.Conclusion.passes():
		return Finding{
			Message: fmt.Sprintf("The required check %s ended as %s, so it proved nothing.", name, Code(string(check.Conclusion))),
			Fix:     "Make it run to success on this commit: look at its `if:` condition and at the jobs that it needs.",
		}
	case check.Conclusion == Cancelled:
		return Finding{
			Message: fmt.Sprintf("The check %s was cancelled.", name),
			Fix:     at("Run it again", check.URL) + ". An attempt after a cancelled one does not count as a rerun.",
			Link:    check.link(), Blameless: true,
		}
	}
	return Finding{
		Message: fmt.Sprintf("The check %s ended as %s.", name, Code(string(check.Conclusion))),
		Fix:     at("Open the check", check.URL) + " and do what it asks.",
		Link:    check.link(), Next: Human, Blameless: true,
	}
}

// reportBrokenRuns reports the runs that went wrong with no job to say why, as one whose file has a syntax error does.
func reportBrokenRuns(p *pull, r *report, ci CI) {
	for _, run := range ci.Runs {
		if run.Conclusion.passes() || run.Conclusion == Unfinished || run.Conclusion == AwaitingApproval || ci.superseded(run) || p.options.Ignores(run.Name) {
			continue
		}
		jobs := slices.DeleteFunc(slices.Clone(ci.Checks), func(c Check) bool { return c.RunID != run.ID })
		if slices.ContainsFunc(jobs, func(c Check) bool { return !c.Conclusion.passes() }) {
			continue
		}
		finding := Finding{
			Message: fmt.Sprintf("The workflow %s ended as %s before its jobs could tell why.", Code(run.Name), Code(string(run.Conclusion))),
			Fix:     at("Open the run of "+Code(run.Workflow), run.URL) + ", mend what it reports, and push.",
			Link:    run.URL,
		}
		switch {
		case run.Conclusion == Cancelled:
			triedBefore := slices.ContainsFunc(jobs, func(c Check) bool { return c.Attempt < run.Attempt })
			if triedBefore || ci.hasTwin(run, func(c Conclusion) bool { return c.isResult() || c == Unfinished }) {
				continue
			}
			finding.Fix, finding.Blameless = at("Run it again", run.URL)+".", true
		case len(jobs) == 0:
			finding.Message = fmt.Sprintf("The workflow %s could not start.", Code(run.Name))
			finding.Blameless = p.Files.Sight == Seen && !slices.ContainsFunc(p.Files.Value, func(f File) bool {
				return source.IsWorkflow(f.Path) || source.IsWorkflow(f.basePath())
			})
		}
		r.block(run.Workflow+run.Event+p.TreeSHA, finding)
	}
}

// reportFailedTests leaves out what the tests said if a failed check's finding has told it.
func reportFailedTests(p *pull, r *report, evidence Evidence, told bool) {
	switch {
	case evidence.TestReports == 0 || evidence.Passed+evidence.Failed > 0:
	case evidence.Skipped > 0:
		r.unseen(gap{sight: Unknowable, head: p.HeadSHA, why: "Every test in the reports was skipped, so nothing shows that any passes."})
	default:
		r.unseen(gap{sight: Unknowable, head: p.HeadSHA, why: "The test reports hold no test at all, so nothing shows that the tests ran."})
	}
	if evidence.Failed == 0 {
		return
	}
	names := testNames(evidence.FailedTests)
	list := cmp.Or(codeList(names), "they give no name")
	if !told && slices.ContainsFunc(evidence.FailedTests, func(t Test) bool { return t.Message != "" }) {
		list = whatFailed(evidence)
	}
	shared := evidence.FailedOnBase >= evidence.Failed
	finding := Finding{
		Message:   fmt.Sprintf("%s failed in the reports: %s.", count(evidence.Failed, "test"), list),
		Fix:       "Make each pass, and push. Do not skip or rerun them.",
		Blameless: shared || (!evidence.Compared && onlyBaseFailures(p)),
	}
	if shared {
		finding.Message += " The same is true on the base branch."
	}
	r.block(strings.Join(names, "\n")+p.TreeSHA, finding)
}

// whatFailed gives the first failed tests with what each said, as many as leave a finding short enough to be shown whole.
func whatFailed(evidence Evidence) string {
	const most, room = 5, 1100
	var told []string
	used := 0
	for _, test := range evidence.FailedTests[:min(len(evidence.FailedTests), most)] {
		text := Code(test.String()) + " failed"
		if test.Message != "" {
			text += " with " + Code(test.Message)
		}
		if used += len(text); used > room {
			break
		}
		told = append(told, text)
	}
	if more := evidence.Failed - len(told); more > 0 {
		told = append(told, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(told, "; ")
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
