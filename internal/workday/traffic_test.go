package workday

import (
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/sandbox"
)

func isPaid(r sandbox.Request) bool {
	return !r.Storage && r.Status != http.StatusNotModified && r.Status != http.StatusForbidden
}

func isWrite(r sandbox.Request) bool { return r.Write && isPaid(r) }

// isContent takes content to be what notifies people. GitHub does not define it.
func isContent(r sandbox.Request) bool {
	return isWrite(r) && r.Method == http.MethodPost && slices.Contains([]string{"comments", "issues", "reactions"}, path.Base(r.Path))
}

func isStateCommit(r sandbox.Request) bool {
	return isWrite(r) && strings.Contains(r.Path, "/git/refs")
}

func (d *day) report(b *testing.B) {
	requests := d.hub.Requests()
	// peak is the most in any window of some length, wherever it starts.
	peak := func(counts func(sandbox.Request) bool, window time.Duration) float64 {
		counted := slices.DeleteFunc(slices.Clone(requests), func(r sandbox.Request) bool { return !counts(r) })
		most, first := 0, 0
		for last, request := range counted {
			for request.Time.Sub(counted[first].Time) >= window {
				first++
			}
			most = max(most, last-first+1)
		}
		return float64(most)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(d.events), "events")
	b.ReportMetric(float64(d.mostOpen), "open")
	b.ReportMetric(peak(isPaid, 24*time.Hour), "paid/day")
	b.ReportMetric(peak(isPaid, time.Hour), "paid/hour")
	b.ReportMetric(peak(isWrite, time.Hour), "writes/hour")
	b.ReportMetric(peak(isWrite, time.Minute), "writes/min")
	b.ReportMetric(peak(isContent, time.Hour), "content/hour")
	b.ReportMetric(peak(isStateCommit, time.Minute), "commits/min")
	if d.limited {
		b.ReportMetric(float64(d.refused), "refused-runs")
		b.ReportMetric(float64(d.late), "late-verdicts")
		b.ReportMetric(float64(d.staleGreens), "stale-greens")
	}
}
