package metrics_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/metrics"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store"
)

func TestMain(m *testing.M) { os.Exit(registrytest.Main(m)) }

func scrape(t *testing.T, m *metrics.Metrics, want ...string) string {
	t.Helper()
	recorder := httptest.NewRecorder()
	m.Handler(metrics.Public).ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	for _, line := range want {
		if !strings.Contains(recorder.Body.String(), "\n"+line) {
			t.Errorf("the scrape lacks %q:\n%s", line, recorder.Body)
		}
	}
	return recorder.Body.String()
}

func TestScrapeCountsChecksAndBacklogAndNamesNoAgent(t *testing.T) {
	m := metrics.New()
	f := registrytest.New(t, registry.Config{OnCheck: m.OnCheck})
	m.Watch(f.Registry)
	agent := f.Publish("marker.com", simhost.Card("marker.com", "Marker"))
	if _, err := f.Refresh(t.Context(), f.Admin, agent.ID); err != nil {
		t.Fatal(err)
	}
	f.Change(agent, []byte("<html>"))
	f.Submit(auth.Caller{}, "new.com", simhost.Card("new.com", "New"))

	text := scrape(t, m, `agentdex_crawl_checks_total{outcome="not-modified"} 0`, `agentdex_crawl_checks_total{outcome="unchanged"} 1`,
		"agentdex_review_backlog 1", "agentdex_failing_agents 1", "agentdex_index_agents 1", "agentdex_database_up 1",
		"agentdex_crawl_lag_seconds 0", "agentdex_index_lag_seconds ", "go_goroutines ")
	if strings.Contains(text, "marker") || strings.Contains(text, agent.ID) {
		t.Errorf("the scrape names an agent:\n%s", text)
	}
}

func TestScrapeWorksWithoutTheDatabase(t *testing.T) {
	f := registrytest.New(t, registry.Config{})
	db, err := store.Open(t.Context(), f.DatabaseURL)
	if err != nil {
		t.Fatal(err)
	}
	cutOff, err := registry.New(db, f.Egress, registry.Config{})
	db.Close()
	if err != nil {
		t.Fatal(err)
	}
	m := metrics.New()
	m.Watch(cutOff)
	if text := scrape(t, m, "agentdex_database_up 0", "go_goroutines "); strings.Contains(text, "agentdex_review_backlog") || strings.Contains(text, "agentdex_index_agents") {
		t.Errorf("the scrape reports what cannot be known:\n%s", text)
	}
}
