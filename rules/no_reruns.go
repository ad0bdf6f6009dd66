package rules

import (
	"fmt"
	"slices"
	"strings"
)

func noReruns() Rule {
	return Rule{
		ID:      "no-reruns",
		Summary: "A failed check is fixed, never rerun until it passes.",
		Blocks: []string{
			"A job that failed or timed out, and then passed in a later attempt.",
			"A test job that failed, and then passed in a fresh run or status on the same tree: after reopening, an empty commit or an amended message. A test job is one in `required_checks`, or with the word \"test\" or \"tests\" in its name or its failed step's.",
			"A failure is remembered though its run is deleted, and lapses when the tree changes by more than comments and white space. Any change will do for a lint, format, type or docs job, which is told by its name or its failed step's, and in a file whose comments hold tests.",
			"An attempt that was cancelled or awaited approval is no failure, whatever its jobs say, and a job in another workflow or for another event is another job.",
		},
		Notes: []string{
			"Any other job that passed in a fresh run.",
			"A job that failed with no failed step, or in set-up (checkout, `setup-*`, cache), unless it timed out.",
			"A test that passed on a retry inside one run, or in a later report of one artifact that holds only tests that had failed. The strict preset blocks it.",
		},
		check: checkReruns,
	}
}

func checkReruns(p *pull, r *report) {
	if p.CI.Sight == Unavailable {
		r.skip(p.CI.Why)
	} else if ci, ok := see(p, r, p.CI); ok {
		reportSecondChances(p, r, ci)
	}
	if evidence := p.Evidence.Value; evidence.Retried > 0 {
		names := testNames(evidence.RetriedTests)
		finding := Finding{
			Message: fmt.Sprintf("%s passed only on a retry: %s.", count(evidence.Retried, "test"), codeList(names)),
			Fix:     "Find out why the first try failed, and mend that.",
		}
		if p.options.Strict {
			r.block(strings.Join(names, "\n"), finding)
		} else {
			r.note(strings.Join(names, "\n"), finding)
		}
	}
}

// reportSecondChances gives one finding for each check that failed and then passed: a blocking one
// if any of its failures calls for that.
func reportSecondChances(p *pull, r *report, ci CI) {
	blocked := map[string]bool{}
	var excused []Finding
	var excusedKeys []string
	for i, failure := range ci.Checks {
		if !failure.Conclusion.Failed() || blocked[failure.key()] || ignored(p, ci, failure) || (failure.Reworded && failure.isLint()) {
			continue
		}
		r.hit()
		passed, inLaterAttempt := failure.PassedOnRerun, failure.PassedOnRerun
		for _, later := range ci.Checks[i+1:] {
			if later.key() == failure.key() && later.Conclusion == Success && !later.isSiblingOf(failure) {
				passed = true
				inLaterAttempt = inLaterAttempt || (later.RunID != 0 && later.RunID == failure.RunID)
			}
		}
		if !passed {
			continue
		}
		finding, blocks := secondChance(p, failure, inLaterAttempt)
		if blocks {
			blocked[failure.key()] = true
			r.block(failure.key()+p.TreeSHA, finding)
		} else if !slices.Contains(excusedKeys, failure.key()) {
			excused, excusedKeys = append(excused, finding), append(excusedKeys, failure.key())
		}
	}
	for i, key := range excusedKeys {
		if !blocked[key] {
			r.note(key+p.TreeSHA, excused[i])
		}
	}
}

func secondChance(p *pull, failure Check, inLaterAttempt bool) (finding Finding, blocks bool) {
	name, how := fullName(p.CI.Value, failure), "in a fresh run"
	if inLaterAttempt {
		how = "in a later attempt"
	}
	same := "the same code"
	if failure.Reworded {
		same += ", but for comments and white space"
	}
	switch {
	case failure.failedBeforeTheWork():
		return Finding{
			Message: fmt.Sprintf("The job %s failed in set-up, and then passed %s.", name, how),
			Fix:     "Nothing, unless it keeps happening.",
			Flaked:  failure.Name,
		}, false
	case !inLaterAttempt && !p.options.isTestJob(failure):
		return Finding{
			Message: fmt.Sprintf("The check %s failed, and then passed %s on %s.", name, how, same),
			Fix:     "Nothing, if it checks the title, the labels or anything else outside the code.",
		}, false
	}
	return Finding{
		Message: fmt.Sprintf("The check %s failed, and then passed %s on %s.", name, how, same),
		Fix:     at("Read the log of the failure", failure.URL) + ", mend its cause, and push that change. Another rerun, an empty commit or a new comment does not clear this.",
		Link:    failure.link(),
		Flaked:  failure.Name,
	}, true
}
