package app

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/sandbox"
)

// BenchmarkLoad sends 500 webhooks a second for 20 seconds over 200 pull requests to a server in its
// own process. They leave on schedule whatever the server does, and their times count from the schedule.
func BenchmarkLoad(b *testing.B) {
	const rate, total, pulls = 500, 10_000, 200
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = rate
	for b.Loop() {
		s := newScene(b)
		s.hub.LiftQuotas()
		var changes []*change
		var edits []sandbox.Event
		for n := range pulls {
			changes = append(changes, propose(s.shop, n))
			edits = append(edits, changes[n].Event("edited"))
		}
		server := s.spawn(s.config().Database, s.hub.URL)[0]

		waits, lags, began := make([]time.Duration, total), make([]time.Duration, total), time.Now()
		var load sync.WaitGroup
		for i := range total {
			due := began.Add(time.Duration(i) * time.Second / rate)
			time.Sleep(time.Until(due))
			load.Go(func() {
				event := edits[i%pulls]
				if i >= total-pulls { // Each verdict hangs on the very last event of its pull request.
					event = changes[i%pulls].pass()
				}
				lags[i] = time.Since(due)
				server.send(event)
				waits[i] = time.Since(due)
			})
		}
		load.Wait()
		ended := time.Now()
		server.settle()
		b.ReportMetric(time.Since(ended).Seconds(), "drain-s")
		s.expect(changes...)

		slices.Sort(waits)
		slices.Sort(lags)
		b.ReportMetric(lags[total*99/100].Seconds()*1000, "p99-sender-lag-ms") // the part of p99 that is this machine's
		b.ReportMetric(waits[total/2].Seconds()*1000, "p50-ms")
		b.ReportMetric(waits[total*99/100].Seconds()*1000, "p99-ms")
		b.ReportMetric(server.peakMegabytes(), "peak-MB")
		server.kill()
	}
}

func (c child) peakMegabytes() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.pid))
	c.must(err)
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(line, &kibibytes)
	c.must(err)
	return kibibytes * 1024 / 1e6
}
