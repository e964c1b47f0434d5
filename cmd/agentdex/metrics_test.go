package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

// unsteady series differ between any two runs: times, and the requests by which a test waits.
var unsteady = regexp.MustCompile(`_bucket|_sum|index_lag|/readyz|/metrics`)

// scrape returns agentdex's own steady series.
func (i *instance) scrape(token string) map[string]float64 {
	i.t.Helper()
	series := map[string]float64{}
	for line := range strings.Lines(string(i.expect(http.StatusOK, http.MethodGet, "/metrics", token, ""))) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.HasPrefix(name, "agentdex_") && !unsteady.MatchString(name) {
			series[name] = must(strconv.ParseFloat(value, 64))(i.t)
		}
	}
	return series
}

func (i *instance) newToken(role string) string {
	i.t.Helper()
	request := fmt.Sprintf(`{"name":%[1]q,"role":%[1]q}`, role)
	return decode[struct{ Token string }](i.t, i.expect(http.StatusCreated, http.MethodPost, "/v1/tokens", i.token, request)).Token
}

// addAgentsToCount adds one agent that is listed, one that fails and one that waits.
func addAgentsToCount(w *world, server *instance, publisher string, private bool) {
	for name, token := range map[string]string{"listed": adminToken, "failing": adminToken, "waiting": publisher} {
		host := fmt.Sprintf("%s-%t.test", name, private)
		w.Host(host).SetCard(simhost.Card(host, name))
		request := fmt.Sprintf(`{"url":%q,"private":%t}`, host, private)
		agent := decode[agentList](w.t, server.expect(http.StatusCreated, http.MethodPost, "/v1/registrations", token, request)).Agents[0]
		if name == "failing" {
			w.Host(host).SetCard([]byte("<html>"))
		}
		server.expect(http.StatusOK, http.MethodPost, "/v1/agents/"+agent.ID+"/refresh", adminToken, "")
	}
}

func execSQL(t *testing.T, database, sql string) {
	t.Helper()
	conn := must(pgx.Connect(t.Context(), database))(t)
	defer conn.Close(t.Context())
	must(conn.Exec(t.Context(), sql))(t)
}

func TestOnlyCuratorsMetricsTellOfPrivateAgents(t *testing.T) {
	t.Parallel()
	w, database := newWorld(t, "--admin-token", adminToken, "--no-probe"), pgtest.Database(t)
	plain, mixed := w.serve("--roles=api", "--database-url", pgtest.Database(t)), w.serve("--roles=api", "--database-url", database)
	publisher, curator := mixed.newToken("publisher"), mixed.newToken("curator")
	addAgentsToCount(w, plain, plain.newToken("publisher"), false)
	addAgentsToCount(w, mixed, publisher, false)
	addAgentsToCount(w, mixed, publisher, true)
	execSQL(t, database, `UPDATE crawls SET next_at = now() - interval '1 hour' WHERE agent IN (SELECT seq FROM agents WHERE private)`)
	for _, server := range []*instance{plain, mixed} {
		server.expect(http.StatusOK, http.MethodGet, "/v1/agents", "", "")
	}

	const notModified = `agentdex_crawl_checks_total{outcome="not-modified"}`
	public, full := plain.scrape(""), mixed.scrape(curator)
	for _, token := range []string{"", publisher} {
		if diff := cmp.Diff(public, mixed.scrape(token)); diff != "" {
			t.Errorf("private agents show to the token %q:\n%s", token, diff)
		}
	}
	for _, name := range []string{"agentdex_index_agents", "agentdex_review_backlog", "agentdex_failing_agents", `agentdex_crawl_checks_total{outcome="refused"}`} {
		if public[name] == 0 || full[name] != 2*public[name] {
			t.Errorf("%s is %g without the private agents, and %g with them", name, public[name], full[name])
		}
	}
	const registrations = `agentdex_http_request_duration_seconds_count{method="POST",route="/v1/registrations",status="201"}`
	if full["agentdex_crawl_lag_seconds"] < 3600 || full[registrations] != 6 {
		t.Errorf("a curator gets %v", full)
	}

	crawler := w.serve("--roles=crawler", "--database-url", database)
	registrytest.Eventually(t, "only a curator sees the crawler's polls of the private agents", func() bool {
		return crawler.scrape(curator)[notModified] == crawler.scrape("")[notModified]+2
	})
	for _, server := range []*instance{mixed, crawler} {
		server.expect(http.StatusUnauthorized, http.MethodGet, "/metrics", "wrong", "")
	}
}

func TestScrapesSayThatPostgresIsDown(t *testing.T) {
	t.Parallel()
	database := pgtest.Database(t)
	server := serve(t, "--database-url", database, "--admin-token", adminToken, "--roles=api")
	curator, name := server.newToken("curator"), must(pgx.ParseConfig(database))(t).Database
	operator := pgtest.Empty(t)
	execSQL(t, operator, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS false")
	execSQL(t, operator, "SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname = '"+name+"'")

	for token, hasCounts := range map[string]bool{"": true, adminToken: true, curator: false} {
		series := server.scrape(token)
		up, hasUp := series["agentdex_database_up"]
		if _, hasIndex := series["agentdex_index_agents"]; !hasUp || up != 0 || hasIndex != hasCounts {
			t.Errorf("the token %q gets %v", token, series)
		}
	}
}
