package supervisor

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

func TestALogThatGraphQLCutsShortIsNotWrittenBack(t *testing.T) {
	const old = 7800 // just under the megabyte at which the first release rolled it over
	w := newWorld(t, lanes)
	pull := w.clean("")
	w.judge(pull)
	w.repo.Commit(ledger.BranchName, "As the first release left it", sandbox.Files{"calibration_log.jsonl": outcomeLines(old)})
	pull.Merge(sandbox.Maintainer)
	w.sweep()
	if logged := w.outcomes(); len(logged) != old+1 || logged[old-1] != fmt.Sprintf("old-%d success", old-1) {
		t.Errorf("%d outcomes and one more became %d", old, len(logged))
	}
}

// outcomeLines are 128 bytes each, so that a text cut at 512,000 looks whole.
func outcomeLines(count int) string {
	var log strings.Builder
	for n := range count {
		fmt.Fprintf(&log, "%-125s\"}\n", fmt.Sprintf(`{"time": "2026-01-05T09:00:00Z", "component": "claude", "outcome": "success", "id": "old-%d", "reason": "`, n))
	}
	return log.String()
}

// withPast is a repository with so many closed pull requests and outcomes behind it, which a sweep has been over.
func withPast(t testing.TB, closed, outcomes int) *world {
	w := newWorld(t, lanes)
	w.hub.LiftQuotas()
	w.judge(w.clean(""))
	files := sandbox.Files{"calibration_log.jsonl": outcomeLines(outcomes)}
	for n := range closed {
		pull := w.repo.OpenPull(sandbox.PullSpec{Title: "An old one", Author: agent, Files: sandbox.Files{"old.py": fmt.Sprintln("OLD =", n)}})
		pull.Close(agent)
		files[state.EndedRecordFile(pull.Number)] = `{"version": 1}`
	}
	w.repo.Commit(ledger.BranchName, "The past", files)
	w.hub.Advance(30 * 24 * time.Hour)
	w.token = w.repo.ActionsToken()
	w.pulls[0].Merge(sandbox.Maintainer) // Its outcome rolls the log over.
	w.sweep()
	return w
}

// dayToDay is the work that must not grow with the past. Each stages its case, and returns what is to be counted.
var dayToDay = map[string]func(*world) func(){
	"judgement": func(w *world) func() { pull := w.clean(""); return func() { w.blockedBy(w.judge(pull)) } },
	"sweep":     func(w *world) func() { w.sweep(); return w.sweep },
	"merge": func(w *world) func() {
		pull := w.clean("")
		w.judge(pull)
		pull.Merge(sandbox.Maintainer)
		return func() { w.send(pull.Event("closed")) }
	},
}

func TestThePastCostsNothing(t *testing.T) {
	short, long := withPast(t, 1, 1), withPast(t, 120, 12_000)
	for _, stage := range dayToDay {
		work := stage(short)
		short.hub.ResetRequests()
		work()
		long.costs(short.requests(), short.points(), stage(long))
	}
}

func BenchmarkPast(b *testing.B) {
	for _, past := range []struct{ closed, outcomes int }{{1, 1}, {10_000, 200_000}} {
		w := withPast(b, past.closed, past.outcomes)
		for _, name := range []string{"judgement", "sweep", "merge"} {
			b.Run(fmt.Sprint(name, "/", past.closed), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					work := dayToDay[name](w)
					w.hub.ResetRequests()
					b.StartTimer()
					work()
				}
				b.ReportMetric(float64(w.requests()), "requests")
				b.ReportMetric(float64(w.points()), "points")
			})
		}
	}
}
