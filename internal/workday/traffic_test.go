package workday

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/sandbox"
)

// A meter says how much of one of GitHub's limits a request uses.
type meter func(sandbox.Request) int

func counting(counts func(sandbox.Request) bool) meter {
	return func(r sandbox.Request) int {
		if counts(r) && !r.Storage && r.Status != http.StatusNotModified && r.Status != http.StatusForbidden {
			return 1
		}
		return 0
	}
}

var (
	requests = counting(func(r sandbox.Request) bool { return r.Path != sandbox.GraphQLPath && r.Path != "/rate_limit" })
	// writes takes every write for content, which GitHub limits and does not define.
	writes  = counting(func(r sandbox.Request) bool { return r.Write })
	commits = counting(func(r sandbox.Request) bool {
		return r.Operation == "Save" || (r.Write && strings.Contains(r.Path, "/git/refs"))
	})
)

func points(r sandbox.Request) int { return r.Points }

// peak is the most in any window of some length, wherever it starts.
func (d *day) peak(used meter, window time.Duration) int {
	log := d.hub.Requests()
	most, sum, first := 0, 0, 0
	for _, request := range log {
		for sum += used(request); request.Time.Sub(log[first].Time) >= window; first++ {
			sum -= used(log[first])
		}
		most = max(most, sum)
	}
	return most
}

// each is the whole day's use, sweeps and the gate included, for one pull request.
func (d *day) each(used meter) float64 { return float64(d.peak(used, 24*time.Hour)) / float64(d.pulls) }

func (d *day) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for unit, figure := range map[string]int{
		"events": d.events, "runner-minutes": d.minutes, "merged": d.merged(), "open": d.mostOpen, "requests/hour": d.peak(requests, time.Hour), "points/hour": d.peak(points, time.Hour),
		"writes/hour": d.peak(writes, time.Hour), "writes/min": d.peak(writes, time.Minute), "commits/min": d.peak(commits, time.Minute),
	} {
		b.ReportMetric(float64(figure), unit)
	}
	b.ReportMetric(d.each(requests), "requests/pull")
	b.ReportMetric(d.each(points), "points/pull")
	if d.limited {
		b.ReportMetric(float64(d.refused), "refused-runs")
		b.ReportMetric(float64(d.late), "late-verdicts")
		b.ReportMetric(float64(d.staleGreens), "stale-greens")
	}
	b.Log(d.bill())
}

// bill says on one line what was asked for, most often first.
func (d *day) bill() string {
	particular := regexp.MustCompile(`/repos/acme/shop|/[^/]*[0-9]+[^/]*`)
	times := map[string]int{}
	for _, r := range d.hub.Requests() {
		if used := requests(r) + points(r); used > 0 {
			times[cmp.Or(r.Operation, r.Method+" "+particular.ReplaceAllString(r.Path, ""))] += used
		}
	}
	var items []string
	for _, kind := range slices.SortedFunc(maps.Keys(times), func(a, b string) int { return cmp.Or(times[b]-times[a], cmp.Compare(a, b)) }) {
		items = append(items, fmt.Sprint(times[kind], " ", kind))
	}
	return strings.Join(items, ", ")
}

func (d *day) merged() (count int) {
	for _, c := range d.changes {
		if c.MergeCommit() != "" {
			count++
		}
	}
	return count
}
