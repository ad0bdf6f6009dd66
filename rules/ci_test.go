package rules

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// ciStory builds the CI of a head, in the order in which things happened.
type ciStory struct {
	Facts
	options Options
}

func newCIStory() *ciStory {
	s := &ciStory{options: DefaultOptions()}
	s.HeadSHA, s.TreeSHA = "head", "tree"
	s.Files = Known([]File{{Path: "web/cart.js"}})
	s.CI = Known(CI{HeadSeen: noon})
	s.Evidence = Absent[Evidence]("none")
	s.Texts = map[Source]Fact[string]{{Path: ".github/workflows/", Base: true}: Known("")}
	return s
}

// job adds a result to a run of the workflow ci.yml, which then has that conclusion.
func (s *ciStory) job(run int64, attempt int, name string, conclusion Conclusion) *Check {
	ci := &s.CI.Value
	ci.Runs = append(slices.DeleteFunc(ci.Runs, func(r WorkflowRun) bool { return r.ID == run }),
		WorkflowRun{ID: run, Name: "CI", Workflow: "ci.yml", Conclusion: conclusion})
	check := s.status(name, conclusion)
	check.Workflow, check.RunID, check.Attempt, check.FailedStep = "ci.yml", run, attempt, "Run make"
	return check
}

func (s *ciStory) status(name string, conclusion Conclusion) *Check {
	ci := &s.CI.Value
	ci.Checks = append(ci.Checks, Check{Name: name, SHA: "head", Conclusion: conclusion, Started: noon.Add(-time.Minute)})
	return &ci.Checks[len(ci.Checks)-1]
}

func (s *ciStory) require(name string, paths ...string) {
	s.options.RequiredChecks = append(s.options.RequiredChecks, RequiredCheck{Name: name, Paths: paths})
}

// runCIStories expects of each story the findings that its name ends in, as "note" or who must act.
func runCIStories(t *testing.T, rule Rule, stories map[string]func(*ciStory)) {
	for name, tell := range stories {
		t.Run(name, func(t *testing.T) {
			s := newCIStory()
			tell(s)
			findings := findingsFrom(rule, s.options, s.Facts)
			got := []string{}
			for _, finding := range findings {
				if finding.Level == Note {
					got = append(got, "note")
				} else {
					got = append(got, string(finding.Next)+blame(finding))
				}
			}
			_, want, _ := strings.Cut(name, ":")
			if !slices.Equal(got, strings.Fields(want)) {
				t.Errorf("got %v, want %v: %+v", got, strings.Fields(want), findings)
			}
		})
	}
}

func TestChecks(t *testing.T) {
	runCIStories(t, checks(), map[string]func(*ciStory){
		"green, neutral and skipped:":         func(s *ciStory) { s.job(1, 1, "a", Success); s.job(1, 1, "b", Neutral); s.job(1, 1, "c", NotRun) },
		"failed: author":                      func(s *ciStory) { s.job(1, 1, "a", Failure) },
		"an unheard-of end: human(blameless)": func(s *ciStory) { s.status("a", "stale") },
		"not collected: wait":                 func(s *ciStory) { s.CI = Fact[CI]{} },
		"running: wait":                       func(s *ciStory) { s.job(1, 1, "a", Unfinished) },
		"required by glob, skipped: author": func(s *ciStory) {
			s.require("ci*")
			s.job(1, 1, "ci / unit", NotRun)
		},
		"required for other paths:":                 func(s *ciStory) { s.require("e2e", "api/**"); s.job(1, 1, "a", Success) },
		"required for these paths: wait":            func(s *ciStory) { s.require("e2e", "web/**"); s.job(1, 1, "a", Success) },
		"absent for half an hour: human(blameless)": func(s *ciStory) { s.require("e2e"); s.CI.Value.HeadSeen = noon.Add(-patience) },
		"absent behind a long job: wait wait": func(s *ciStory) {
			s.require("e2e")
			s.CI.Value.HeadSeen = noon.Add(-time.Hour)
			s.job(1, 1, "build", Unfinished)
		},
		"no check: wait":      func(*ciStory) {},
		"no check, allowed:":  func(s *ciStory) { s.options.Checks.AllowNone = true },
		"no check, for docs:": func(s *ciStory) { s.Files.Value[0].Path = "README.md" },
		"just begun: wait":    func(s *ciStory) { s.job(1, 1, "a", Success).Started = noon.Add(-time.Second) },
		"ignored:": func(s *ciStory) {
			s.options.Checks.Ignore = []string{"preview*"}
			s.job(1, 1, "a", Success)
			s.status("preview/web", Failure)
		},
		"a skip in a later run hides no failure: author": func(s *ciStory) { s.job(1, 1, "a", Failure); s.job(2, 1, "a", NotRun) },
		"two jobs of one name: author":                   func(s *ciStory) { s.job(1, 1, "a", Failure); s.job(1, 1, "a", Success) },
		"a cancelled run that was replaced:":             func(s *ciStory) { s.job(1, 1, "a (${{ os }})", Cancelled); s.job(2, 1, "a (linux)", Success) },
		"a workflow that could not start: author(blameless)": func(s *ciStory) {
			s.status("a", Success)
			s.CI.Value.Runs = []WorkflowRun{{ID: 1, Conclusion: "startup_failure"}}
		},
		"a failed test behind a green job: author": func(s *ciStory) {
			s.job(1, 1, "a", Success)
			s.Evidence = Known(Evidence{TestReports: 1, Failed: 1})
		},
		"required for other paths, of a cut list: wait": func(s *ciStory) {
			s.require("e2e", "api/**")
			s.job(1, 1, "a", Success)
			s.Files.Sight = Unknowable
		},
		"failing on the base too: author(blameless)": func(s *ciStory) { s.job(1, 1, "a", Failure); s.CI.Value.FailingOnBase = []string{"a"} },
		"cancelled: author(blameless)":               func(s *ciStory) { s.job(1, 1, "a", Cancelled) },
		"every failed test fails on the base: author(blameless)": func(s *ciStory) {
			s.job(1, 1, "a", Success)
			s.Evidence = Known(Evidence{TestReports: 1, Failed: 2, Compared: true, FailedOnBase: 2})
		},
		"one of two fails on the base: author": func(s *ciStory) {
			s.job(1, 1, "a", Success)
			s.Evidence = Known(Evidence{TestReports: 1, Failed: 2, Compared: true, FailedOnBase: 1})
		},
		"reports with no test: human": func(s *ciStory) { s.job(1, 1, "a", Success); s.Evidence = Known(Evidence{TestReports: 1}) },
	})
}

func TestNoReruns(t *testing.T) {
	failingIn := func(step string, how Conclusion) func(*ciStory) {
		return func(s *ciStory) { s.job(1, 1, "build", how).FailedStep = step; s.job(1, 2, "build", Success) }
	}
	runCIStories(t, noReruns(), map[string]func(*ciStory){
		"a later attempt: author":           failingIn("Run make", Failure),
		"after a cancellation:":             failingIn("", Cancelled),
		"with no failed step: note":         failingIn("", Failure),
		"in checkout: note":                 failingIn("Run actions/checkout@v4", Failure),
		"in a named set-up step: note":      failingIn("Set up Python 3.12", Failure),
		"in tests of a checkout: author":    failingIn("Checkout tests", Failure),
		"a time-out in set-up: author":      failingIn("Set up job", TimedOut),
		"still failing:":                    func(s *ciStory) { s.job(1, 1, "a", Failure); s.job(1, 2, "a", Failure) },
		"passed first, failed later:":       func(s *ciStory) { s.job(1, 1, "test", Success); s.job(2, 1, "test", Failure) },
		"a fresh run of a test job: author": func(s *ciStory) { s.job(1, 1, "unit_tests", Failure).SHA = "older"; s.job(2, 1, "unit_tests", Success) },
		"a fresh run of another job: note":  func(s *ciStory) { s.job(1, 1, "lint (latest)", Failure); s.job(2, 1, "lint (latest)", Success) },
		"a fresh run, by its step: author":  func(s *ciStory) { s.job(1, 1, "a", Failure).FailedStep = "Run tests"; s.job(2, 1, "a", Success) },
		"a required status: author":         func(s *ciStory) { s.require("ci"); s.status("ci", Failure); s.status("ci", Success) },
		"for another event:":                func(s *ciStory) { s.job(1, 1, "test", Failure).Event = "push"; s.job(2, 1, "test", Success) },
		"set-up and then a real failure: author": func(s *ciStory) {
			s.job(1, 1, "a", Failure).FailedStep = ""
			s.job(1, 2, "a", Failure)
			s.job(1, 3, "a", Success)
		},
		"a retried test: note": func(s *ciStory) { s.Evidence = Known(Evidence{Retried: 1}) },
		"a retried test, strictly: author": func(s *ciStory) {
			s.options.Strict, s.Evidence = true, Known(Evidence{Retried: 1})
		},
	})
}
