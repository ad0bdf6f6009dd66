package rules

import "testing"

func TestAFailureOutlastsANewComment(t *testing.T) {
	reworded := func(job, step string, rerun bool) func(*ciStory) {
		return func(s *ciStory) {
			s.require("ci")
			failure := s.job(1, 1, job, Failure)
			failure.SHA, failure.FailedStep, failure.Reworded, failure.PassedOnRerun = "older", step, true, rerun
			s.job(2, 1, job, Success)
		}
	}
	runCIStories(t, noReruns(), map[string]func(*ciStory){
		"a test job: author":                     reworded("test", "Run make", false),
		"another job: note":                      reworded("build", "Run make", false),
		"another job that was rerun: author":     reworded("build", "Run make", true),
		"a lint job that was rerun:":             reworded("golangci-lint", "Run make", true),
		"a docs job:":                            reworded("test (docs)", "Run make", false),
		"a format step of a test job:":           reworded("test", "Run gofmt -l .", false),
		"a type check of a required job:":        reworded("ci", "Type check", false),
		"the test step of a lint job: author":    reworded("lint-and-test", "Run tests", false),
		"a runner's step of a mixed job: author": reworded("lint-and-test", "Run pytest", false),
		"a step with a format option: author":    reworded("test", "Run gotestsum --format pkgname", false),
		"a job in docker: author":                reworded("docker-test", "Run make", false),
		"a rerun whose run was deleted: author":  func(s *ciStory) { s.job(1, 1, "build", Failure).PassedOnRerun = true },
	})
}
