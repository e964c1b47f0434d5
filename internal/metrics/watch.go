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
func (m *Metrics) Watch(r *registry.Registry) {
	backlogs := &backlogCache{registry: r}
	m.health.MustRegister(watcher{r, backlogs, Health})
	m.public.MustRegister(watcher{r, backlogs, Public})
	m.full.MustRegister(watcher{r, backlogs, Full})
}

// watcher collects the gauges that belong to one view.
type watcher struct {
	registry *registry.Registry
	backlogs *backlogCache
	view     View
}

// Describe names nothing, which lets the gauges come and go.
func (watcher) Describe(chan<- *prometheus.Desc) {}

// Collect leaves out what cannot be known just now, since a zero would look healthy.
func (w watcher) Collect(out chan<- prometheus.Metric) {
	report := func(desc *prometheus.Desc, value float64) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value)
	}
	index, hasIndex := w.registry.IndexStats()
	backlogs, err := w.backlogs.recent()
	if w.view == Health {
		if hasIndex {
			// A fraction of a second would tell when the last change came, a private one too.
			report(indexLag, index.IndexLag.Truncate(time.Second).Seconds())
		}
		if err != nil {
			report(databaseUp, 0)
		} else {
			report(databaseUp, 1)
		}
		return
	}
	indexed, backlog := index.Public, backlogs.public
	if w.view == Full {
		indexed, backlog = index.Indexed, backlogs.full
	}
	if hasIndex {
		report(indexSize, float64(indexed))
	}
	if err == nil {
		report(crawlLag, backlog.CrawlLagSeconds)
		report(reviewBacklog, float64(backlog.Reviews))
		report(failingAgents, float64(backlog.Failing))
	}
}

type backlogs struct{ public, full registry.Backlog }

type backlogCache struct {
	registry *registry.Registry

	mu     sync.Mutex
	readAt time.Time
	last   backlogs
	err    error
}

func (c *backlogCache) recent() (backlogs, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) > backlogLifetime {
		ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
		defer cancel()
		if c.last.public, c.err = c.registry.PublicBacklog(ctx); c.err == nil {
			c.last.full, c.err = c.registry.Backlog(ctx)
		}
		c.readAt = time.Now()
	}
	return c.last, c.err
}
