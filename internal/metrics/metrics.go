// Package metrics collects what Prometheus scrapes. No label names an agent, a domain or a caller.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/agentdex-project/agentdex/client/wire"
)

// latencyBuckets reach from a search in memory to a long poll.
var latencyBuckets = []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .1, .25, 1, 2.5, 10, 60}

// View is how much a scrape shows.
type View int

// The views.
const (
	// Health is the state of the process and of its database, and counts no agents or requests.
	Health View = iota
	// Public adds the counts of public agents, and of requests without a token.
	Public
	// Full adds the counts of all agents and requests.
	Full
)

// Metrics is safe for concurrent use.
type Metrics struct {
	health       *prometheus.Registry
	public, full *counts
}

// counts are kept once for each view that has them.
type counts struct {
	*prometheus.Registry
	checks  *prometheus.CounterVec
	latency *prometheus.HistogramVec
}

// New returns the metrics of one process.
func New() *Metrics {
	m := &Metrics{health: prometheus.NewRegistry(), public: newCounts(), full: newCounts()}
	m.health.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func newCounts() *counts {
	c := &counts{
		Registry: prometheus.NewRegistry(),
		checks: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "agentdex_crawl_checks_total", Help: "Fetches of known cards by this process, by outcome; not-modified is a 304.",
		}, []string{"outcome"}),
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "agentdex_http_request_duration_seconds", Help: "Time to answer a request.", Buckets: latencyBuckets,
		}, []string{"method", "route", "status"}),
	}
	// A series that starts at zero has a rate from its first event.
	for _, outcome := range []wire.Outcome{wire.OutcomeNotModified, wire.OutcomeUnchanged, wire.OutcomeChanged, wire.OutcomeRefused, wire.OutcomeFailed} {
		c.checks.WithLabelValues(string(outcome))
	}
	c.MustRegister(c.checks, c.latency)
	return c
}

// OnCheck counts one check of an agent's card. It fits registry.Config.OnCheck.
func (m *Metrics) OnCheck(outcome wire.Outcome, private bool) {
	m.full.checks.WithLabelValues(string(outcome)).Inc()
	if !private {
		m.public.checks.WithLabelValues(string(outcome)).Inc()
	}
}

// Request is one answered request. The method and the route must come from a fixed set.
type Request struct {
	Method, Route string
	Status        int
	Took          time.Duration
	// Anonymous is set where it had no token or session, and so cannot have been about a private agent.
	Anonymous bool
}

// OnRequest records one answer.
func (m *Metrics) OnRequest(r Request) {
	status := strconv.Itoa(r.Status)
	m.full.latency.WithLabelValues(r.Method, r.Route, status).Observe(r.Took.Seconds())
	if r.Anonymous {
		m.public.latency.WithLabelValues(r.Method, r.Route, status).Observe(r.Took.Seconds())
	}
}

// Handler answers a scrape.
func (m *Metrics) Handler(view View) http.Handler {
	shown := prometheus.Gatherers{m.health}
	switch view {
	case Public:
		shown = append(shown, m.public)
	case Full:
		shown = append(shown, m.full)
	}
	return promhttp.HandlerFor(shown, promhttp.HandlerOpts{DisableCompression: true})
}
