// Package metrics collects what Prometheus scrapes. No label names an agent, a domain or a caller.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/agentdex-project/agentdex/card"
)

// latencyBuckets reach from a search in memory to a long poll.
var latencyBuckets = []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .1, .25, 1, 2.5, 10, 60}

// Metrics is safe for concurrent use.
type Metrics struct {
	collectors *prometheus.Registry
	checks     *prometheus.CounterVec
	latency    *prometheus.HistogramVec
}

// New returns the metrics of one process.
func New() *Metrics {
	m := &Metrics{
		collectors: prometheus.NewRegistry(),
		checks: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "agentdex_crawl_checks_total", Help: "Fetches of known cards by this process, by outcome; not-modified is a 304.",
		}, []string{"outcome"}),
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "agentdex_http_request_duration_seconds", Help: "Time to answer a request.", Buckets: latencyBuckets,
		}, []string{"method", "route", "status"}),
	}
	// A series that starts at zero has a rate from its first event.
	for _, outcome := range []card.Outcome{card.OutcomeNotModified, card.OutcomeUnchanged, card.OutcomeChanged, card.OutcomeRefused, card.OutcomeFailed} {
		m.checks.WithLabelValues(string(outcome))
	}
	m.collectors.MustRegister(m.checks, m.latency, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// OnCheck counts one check of a card. It fits registry.Config.OnCheck.
func (m *Metrics) OnCheck(outcome card.Outcome) { m.checks.WithLabelValues(string(outcome)).Inc() }

// OnRequest records one answer. The method and the route must come from a fixed set.
func (m *Metrics) OnRequest(method, route string, status int, took time.Duration) {
	m.latency.WithLabelValues(method, route, strconv.Itoa(status)).Observe(took.Seconds())
}

// Handler answers a scrape.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.collectors, promhttp.HandlerOpts{DisableCompression: true})
}
