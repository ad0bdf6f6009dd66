package rules

import (
	"strings"
	"testing"
	"time"
)

// on gives the latest run, and its jobs, an event.
func (s *ciStory) on(event string) {
	ci := &s.CI.Value
	run := &ci.Runs[len(ci.Runs)-1]
	run.Event = event
	for i := range ci.Checks {
		if ci.Checks[i].RunID == run.ID {
			ci.Checks[i].Event = event
		}
	}
}

// jobless adds a run of ci.yml that has no job.
func (s *ciStory) jobless(run int64, conclusion Conclusion) {
	s.CI.Value.Runs = append(s.CI.Value.Runs, WorkflowRun{ID: run, Name: "CI", Workflow: "ci.yml", Conclusion: conclusion, Attempt: 1, Started: noon})
}

func TestCancelledRuns(t *testing.T) {
	twin := func(cancelled, other string, conclusion Conclusion) func(*ciStory) {
		return func(s *ciStory) {
			s.job(1, 1, cancelled, Cancelled)
			s.on("push")
			s.job(2, 1, other, conclusion)
		}
	}
	runCIStories(t, checks(), map[string]func(*ciStory){
		"beside a twin that passed:":                       twin("a", "a", Success),
		"beside a twin that failed: author":                twin("a", "a", Failure),
		"beside a twin that runs: wait":                    twin("a", "b", Unfinished),
		"before its matrix was laid out:":                  twin("a", "a (linux)", Success),
		"before its name was filled in:":                   twin("a on ${{ matrix.os }}", "a on linux", Success),
		"beside a twin that skips it: author(blameless)":   twin("a", "a", NotRun),
		"beside a twin of other jobs: author(blameless)":   twin("a", "b", Success),
		"after a run that passed:":                         func(s *ciStory) { s.job(1, 1, "a", Success); s.job(2, 1, "a", Cancelled) },
		"after an attempt that passed:":                    func(s *ciStory) { s.job(1, 1, "a", Success); s.job(1, 2, "a", Cancelled) },
		"after a run that failed: author":                  func(s *ciStory) { s.job(1, 1, "a", Failure); s.job(2, 1, "a", Cancelled) },
		"with no job, after a run that passed:":            func(s *ciStory) { s.job(1, 1, "a", Success); s.jobless(2, Cancelled) },
		"with no job, and alone: author(blameless)":        func(s *ciStory) { s.status("a", Success); s.jobless(1, Cancelled) },
		"beside a namesake in one run: author(blameless)":  func(s *ciStory) { s.job(1, 1, "a", Success); s.job(1, 1, "a", Cancelled) },
		"beside another workflow's job: author(blameless)": func(s *ciStory) { s.job(1, 1, "a", Cancelled); s.status("a", Success) },
		"for a later run that skips it: author(blameless)": func(s *ciStory) {
			s.job(1, 1, "a", Cancelled)
			s.job(2, 1, "a", NotRun)
			s.job(2, 1, "b", Success)
		},
		"with a required job skipped behind it:": func(s *ciStory) {
			s.require("b")
			s.job(1, 1, "b", NotRun)
			twin("a", "a", Success)(s)
			s.job(2, 1, "b", Success)
		},
	})
}

func TestASkippedMatchOfARequiredGlob(t *testing.T) {
	beside := func(glob string, other Conclusion) func(*ciStory) {
		return func(s *ciStory) { s.require(glob); s.job(1, 1, "ci / a", NotRun); s.job(1, 1, "ci / b", other) }
	}
	runCIStories(t, checks(), map[string]func(*ciStory){
		"in a called workflow that ran:":                   beside("ci / *", Success),
		"in a called workflow that did not: author author": beside("ci / *", NotRun),
		"of any other glob: author":                        beside("ci*", Success),
	})
}

func TestWaitsEnd(t *testing.T) {
	long := noon.Add(-longestRun)
	runCIStories(t, checks(), map[string]func(*ciStory){
		"unfinished for six hours: human(blameless)": func(s *ciStory) { s.status("a", Unfinished).Started = long },
		"unfinished for less: wait":                  func(s *ciStory) { s.status("a", Unfinished).Started = long.Add(time.Minute) },
		"pending again and again: human(blameless)":  func(s *ciStory) { s.status("a", Unfinished).Started = long; s.status("a", Unfinished) },
		"begun afresh on an old head: wait": func(s *ciStory) {
			s.CI.Value.HeadSeen = long
			s.status("a", Success).Started = long
			s.status("a", Unfinished)
		},
		"queued, with no start: wait":                  func(s *ciStory) { s.status("a", Unfinished).Started = time.Time{} },
		"a run with no job yet: human(blameless)":      func(s *ciStory) { s.status("a", Success); s.jobless(1, Unfinished); s.CI.Value.Runs[0].Started = long },
		"one stuck and one not: human(blameless) wait": func(s *ciStory) { s.status("a", Unfinished).Started = long; s.status("b", Unfinished) },
		"awaiting approval: wait":                      func(s *ciStory) { s.status("a", Success); s.jobless(1, AwaitingApproval) },
		"unapproved for half an hour: human(blameless)": func(s *ciStory) {
			s.status("a", Success)
			s.jobless(1, AwaitingApproval)
			s.CI.Value.HeadSeen = noon.Add(-patience)
		},
	})
}

func TestWhatChecksSays(t *testing.T) {
	yen := Known(Evidence{TestReports: 1, Failed: 1, FailedTests: []Test{{Name: "test_yen", Message: "120 != 102"}}})
	for want, tell := range map[string]func(*ciStory){
		"The check `unit` of the workflow `CI` failed in the step `Run make`. | Read its log (`https://ci.test/1`), mend": func(s *ciStory) {
			s.job(1, 1, "unit", Failure).URL = "https://ci.test/1"
		},
		"The check `test` of the workflow `CI` failed in the step `Run make`. In the reports, `test_yen` failed with `120 != 102`.": func(s *ciStory) {
			s.job(1, 1, "test", Failure)
			s.Evidence = yen
		},
		"1 test failed in the reports: `test_yen` failed with `120 != 102`.": func(s *ciStory) { s.job(1, 1, "lint", Failure); s.Evidence = yen },
		"`a` of the workflow `CI`, on `push`, failed": func(s *ciStory) {
			s.job(1, 1, "a", Failure)
			s.on("push")
			s.job(2, 1, "a", Success)
		},
		"Still running: `Vercel`, `CI`. | Wait for `Vercel`, `a` to finish.": func(s *ciStory) { s.status("Vercel", Unfinished); s.job(1, 1, "a", Unfinished) },
		"`robot` has not finished in six hours":                              func(s *ciStory) { s.status("robot", Unfinished).Started = noon.Add(-48 * time.Hour) },
		"The workflow `CI` could not start":                                  func(s *ciStory) { s.jobless(1, "startup_failure") },
		"Every test in the reports was skipped":                              func(s *ciStory) { s.Evidence = Known(Evidence{TestReports: 1, Skipped: 3}) },
	} {
		s := newCIStory()
		tell(s)
		var said strings.Builder
		for _, f := range findingsFrom(checks(), s.options, s.Facts) {
			said.WriteString(f.Message + " | " + f.Fix + "\n")
		}
		if !strings.Contains(said.String(), want) {
			t.Errorf("%q is not in %q", want, said.String())
		}
	}
}

func TestOnlyGitHubsOwnAddressIsALink(t *testing.T) {
	s := newCIStory()
	s.job(1, 1, "a", Failure).URL = "https://github.test/job/1"
	s.status("b", Failure).URL = "https://elsewhere.test/"
	found := findingsFrom(checks(), s.options, s.Facts)
	if found[0].Link != "https://github.test/job/1" || found[1].Link != "" || !strings.Contains(found[1].Fix, "elsewhere.test") {
		t.Errorf("got %+v", found)
	}
}
