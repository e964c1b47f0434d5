package metrics

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/agentdex-project/agentdex/registry"
)

const (
	backlogTimeout = 2 * time.Second
	// backlogLifetime keeps scrapes, which can be anonymous, from loading the database.
	backlogLifetime = 5 * time.Second
)

var (
	databaseUp    = gauge("agentdex_database_up", "Whether the backlog could be read from Postgres.")
	crawlLag      = gauge("agentdex_crawl_lag_seconds", "How long the most overdue poll has waited.")
	reviewBacklog = gauge("agentdex_review_backlog", "New agents and changes that wait for review.")
	failingAgents = gauge("agentdex_failing_agents", "Agents whose latest check gave no good card.")
	indexLag      = gauge("agentdex_index_lag_seconds", "How long ago this process last knew that its search index was current.")
	indexSize     = gauge("agentdex_index_agents", "Agents in this process's search index.")
)

func gauge(name, help string) *prometheus.Desc { return prometheus.NewDesc(name, help, nil, nil) }

// Watch adds gauges that are read from a registry at each scrape. Call it once.
func (m *Metrics) Watch(r *registry.Registry) { m.collectors.MustRegister(&watcher{registry: r}) }

type watcher struct {
	registry *registry.Registry

	mu      sync.Mutex
	readAt  time.Time
	backlog registry.Backlog
	err     error
}

func (w *watcher) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{databaseUp, crawlLag, reviewBacklog, failingAgents, indexLag, indexSize} {
		out <- desc
	}
}

// Collect leaves out what cannot be known just now, since a zero would look healthy.
func (w *watcher) Collect(out chan<- prometheus.Metric) {
	report := func(desc *prometheus.Desc, value float64) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value)
	}
	if index, ok := w.registry.IndexStats(); ok {
		report(indexLag, index.IndexLag.Seconds())
		report(indexSize, float64(index.Indexed))
	}
	backlog, err := w.recentBacklog()
	if err != nil {
		report(databaseUp, 0)
		return
	}
	report(databaseUp, 1)
	report(crawlLag, backlog.CrawlLagSeconds)
	report(reviewBacklog, float64(backlog.Reviews))
	report(failingAgents, float64(backlog.Failing))
}

func (w *watcher) recentBacklog() (registry.Backlog, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.readAt) > backlogLifetime {
		ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
		defer cancel()
		w.backlog, w.err = w.registry.Backlog(ctx)
		w.readAt = time.Now()
	}
	return w.backlog, w.err
}
