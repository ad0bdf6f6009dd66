package collect

import (
	"slices"
	"testing"

	"github.com/wiggum/wiggum/internal/github"
)

const ci = ".github/workflows/ci.yml"

func finishedRun(id int64, path string, attempt int, conclusion string) github.Run {
	return github.Run{ID: id, SuiteID: id, Path: path, Event: "pull_request", Attempt: attempt, Status: "completed", Conclusion: conclusion}
}

func finishedJob(id int64, name string, attempt int, conclusion string) github.Job {
	return github.Job{ID: id, Name: name, Attempt: attempt, Status: "completed", Conclusion: conclusion}
}

func TestRoundsFromRuns(t *testing.T) {
	for _, c := range []struct {
		name string
		runs []github.Run
		jobs []github.Job // of the first run
		own  ownJobs
		red  []bool
	}{
		{name: "two workflows are one round", runs: []github.Run{finishedRun(1, ci, 1, "success"), finishedRun(2, "lint.yml", 1, "failure")}, red: []bool{true}},
		{name: "a green workflow that runs again is none", runs: []github.Run{finishedRun(1, ci, 1, "success"), finishedRun(2, ci, 1, "success")}, red: []bool{false}},
		{name: "green beside a cancelled one is none", runs: []github.Run{finishedRun(1, ci, 1, "cancelled"), finishedRun(2, "lint.yml", 1, "success")}},
		{
			name: "a rerun is another", runs: []github.Run{finishedRun(1, ci, 2, "success")},
			jobs: []github.Job{finishedJob(1, "test", 1, "failure"), finishedJob(2, "test", 2, "success")}, red: []bool{true, false},
		},
		{
			name: "wiggum's own job makes none red", runs: []github.Run{finishedRun(1, ci, 1, "failure")}, own: ownJobs{{Workflow: ci, Name: "judge"}},
			jobs: []github.Job{finishedJob(1, "test", 1, "success"), finishedJob(2, "judge", 1, "failure")}, red: []bool{false},
		},
	} {
		var red []bool
		for _, round := range (roundCounter{own: c.own}).rounds(c.runs, map[int64][]github.Job{1: c.jobs}) {
			red = append(red, round.Red)
		}
		if !slices.Equal(red, c.red) {
			t.Errorf("%s: the rounds are red %v, want %v", c.name, red, c.red)
		}
	}
}

func TestOnlyAFailedOrRepeatedRunNeedsItsJobs(t *testing.T) {
	for _, c := range []struct {
		attempt    int
		conclusion string
		want       bool
	}{{1, "success", false}, {1, "failure", true}, {2, "success", true}} {
		check := github.CheckRun{Name: "test", Status: "completed", Conclusion: c.conclusion}
		check.Suite.ID = 1
		if got := (Checks{CheckRuns: []github.CheckRun{check}}).needsJobs(finishedRun(1, ci, c.attempt, c.conclusion), nil); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
