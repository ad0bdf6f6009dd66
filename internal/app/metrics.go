package app

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/wiggum/wiggum/internal/queue"
)

// metrics name no repository: the page needs no login, and the series stay few.
type metrics struct {
	registry                     *prometheus.Registry
	webhooks, verdicts, requests *prometheus.CounterVec
	failures                     prometheus.Counter
	acknowledging, handling      prometheus.Histogram
}

func newMetrics(backlog func(context.Context) (queue.Backlog, error)) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), backlogCollector{
		measure: backlog,
		targets: prometheus.NewDesc("wiggum_queue_targets", "Targets in the queue, on all replicas.", []string{"state"}, nil),
		oldest:  prometheus.NewDesc("wiggum_queue_oldest_seconds", "How long the first target has been due.", nil, nil),
	})
	with := promauto.With(registry)
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	seconds := func(name, help string, least float64) prometheus.Histogram {
		return with.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(least, 2, 14)})
	}
	return &metrics{
		registry:      registry,
		webhooks:      counters("wiggum_webhooks_total", "Webhooks, by what became of them.", "result"),
		verdicts:      counters("wiggum_verdicts_total", "Judgements, by verdict and by who acts next.", "verdict", "next"),
		requests:      counters("wiggum_github_requests_total", "Answers from GitHub, by method and status.", "method", "status"),
		failures:      with.NewCounter(prometheus.CounterOpts{Name: "wiggum_failures_total", Help: "Batches of work that ended with an error."}),
		acknowledging: seconds("wiggum_webhook_seconds", "Time to store and answer a webhook.", 0.001),
		handling:      seconds("wiggum_batch_seconds", "Time to judge and publish one batch of a repository's targets.", 0.05),
	}
}

func (m *metrics) observeGitHub(response *http.Response) {
	m.requests.WithLabelValues(response.Request.Method, strconv.Itoa(response.StatusCode)).Inc()
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: 4})
}

// backlogCollector measures the queue when it is scraped.
type backlogCollector struct {
	measure         func(context.Context) (queue.Backlog, error)
	targets, oldest *prometheus.Desc
}

func (c backlogCollector) Describe(out chan<- *prometheus.Desc) {
	out <- c.targets
	out <- c.oldest
}

func (c backlogCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	backlog, err := c.measure(ctx)
	if err != nil {
		out <- prometheus.NewInvalidMetric(c.targets, errors.New("the database does not answer"))
		return
	}
	for state, count := range map[string]int{"due": backlog.Due, "later": backlog.Later, "failing": backlog.Failing} {
		out <- prometheus.MustNewConstMetric(c.targets, prometheus.GaugeValue, float64(count), state)
	}
	out <- prometheus.MustNewConstMetric(c.oldest, prometheus.GaugeValue, backlog.Oldest.Seconds())
}
