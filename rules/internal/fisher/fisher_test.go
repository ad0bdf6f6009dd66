package fisher

import (
	"math"
	"testing"

	"github.com/wiggum/wiggum/internal/read/prose"
)

func trial(failedBefore, before, failedAfter, after int64) prose.Trial {
	return prose.Trial{Before: prose.Sample{Failures: failedBefore, Runs: before}, After: prose.Sample{Failures: failedAfter, Runs: after}}
}

func TestFisher(t *testing.T) {
	for counts, want := range map[prose.Trial]float64{
		trial(4, 30, 1, 30):   0.3533,
		trial(11, 30, 9, 30):  0.7847,
		trial(5, 30, 0, 30):   0.0522,
		trial(1, 10, 11, 14):  0.0028,
		trial(0, 30, 0, 30):   1,
		trial(30, 30, 30, 30): 1,
		trial(prose.MaxRuns/2, prose.MaxRuns, 0, prose.MaxRuns):           0,
		trial(500_043_827, prose.MaxRuns, prose.MaxRuns/2, prose.MaxRuns): 0.05,
	} {
		if got := P(counts); !(math.Abs(got-want) < 0.0001) {
			t.Errorf("%s: p = %g, want %g", counts, got, want)
		}
	}
}

func TestRunsNeeded(t *testing.T) {
	runs, found := RunsNeeded(trial(4, 30, 1, 30))
	if !found || runs < 60 || runs > 110 {
		t.Errorf("got %d runs, %t", runs, found)
	}
	if runs, found := RunsNeeded(trial(2, 30, 2, 30)); found {
		t.Errorf("equal rates need %d runs", runs)
	}
}
