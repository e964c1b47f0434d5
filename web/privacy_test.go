package web

import (
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

// everyAddress is each of the catalogue's GET routes, filled in for one agent.
func (c *catalogue) everyAddress(id string) []string {
	addresses := []string{"/?q=secrt", "/?signature=invalid", "/?facet=domain,provider,skill"}
	fill := strings.NewReplacer(":id", id, ":domain", "vault.example", ":list", "failing")
	for _, route := range c.router.Routes() {
		if route.Method == http.MethodGet && !strings.HasPrefix(route.Path, "/v1/") && route.Path != "/openapi.yaml" && route.Path != "/metrics" {
			addresses = append(addresses, fill.Replace(route.Path))
		}
	}
	return addresses
}

func TestAPrivateAgentIsOnNoPageForOutsiders(t *testing.T) {
	c := start(t)
	c.publish("tides.example", "Tides")
	c.Network.Host("vault.example").SetCard(simhost.Card("vault.example", "Zebrafish secret", "zebrafish"))
	id := must(c.Register(t.Context(), c.Admin, wire.Registration{URL: "vault.example", Groups: []string{"staff"}})).Agents[0].ID
	must(c.Curate(t.Context(), c.Admin, id, wire.Curation{Featured: new(true)}))
	memberToken, _ := c.Token(auth.Reader, "staff")
	outsiderToken, _ := c.Token(auth.Reader, "guests")
	member, bearer := c.signedIn(memberToken), c.visitor()
	bearer.header.Set("Authorization", "Bearer "+memberToken)

	const absent = "aaaaaaaaaaaaaaaaaaaa"
	seen := 0
	for _, address := range c.everyAddress(id) {
		for _, outsider := range []*visitor{c.visitor(), c.signedIn(outsiderToken)} {
			got := outsider.get(address).lacks("ebrafish", "vault.example/.well-known")
			if !strings.Contains(address, id) {
				got.lacks(id)
			} else if want := outsider.get(strings.Replace(address, id, absent, 1)); strings.ReplaceAll(got.body, id, absent) != want.body {
				t.Errorf("%s differs from the page of an absent agent", address)
			}
		}
		for _, insider := range []*visitor{member, bearer} {
			if got := insider.get(address); strings.Contains(got.body, "ebrafish") {
				seen++
				if got.Header.Get("Cache-Control") != "private, no-store" || got.Header.Get("Vary") != "Cookie, Authorization" {
					t.Errorf("%s could be cached: %v", address, got.Header)
				}
			}
		}
	}
	if seen < 14 {
		t.Errorf("members saw the agent on only %d pages", seen)
	}
	member.get("/sitemap-agents.xml").lacks(id)
	member.get(agentURL(id) + "/badge.svg").shows("not listed")
}

func TestAPrivateRegistryShowsNothingBeforeSigningIn(t *testing.T) {
	c := startOn(t, registrytest.New(t, registry.Config{Private: true}))
	id := c.publish("vault.example", "Zebrafish secret", "zebrafish")
	for _, address := range c.everyAddress(id) {
		if got := c.visitor().get(address).lacks("ebrafish"); !strings.Contains(address, id) {
			got.lacks(id)
		}
	}
	c.visitor().get("/robots.txt").shows("Disallow: /").lacks("Sitemap")
	token, _ := c.Token(auth.Reader)
	c.visitor().get("/").hasStatus(http.StatusUnauthorized).shows("This registry is private").
		submit("Sign in", "token", token).lists("Zebrafish secret").follow("Zebrafish").hasStatus(http.StatusOK).lacks("badge.svg")
}

func TestBrowsingWorksWhileTheDatabaseIsDown(t *testing.T) {
	c := start(t)
	id := c.publish("tides.example", "Tides", "sea")
	visitors := []*visitor{c.visitor(), c.signedIn(registrytest.AdminToken)}
	name, other := must(pgx.ParseConfig(c.DatabaseURL)).Database, must(pgx.Connect(t.Context(), pgtest.Empty(t)))
	defer other.Close(t.Context())
	must(other.Exec(t.Context(), "ALTER DATABASE "+pgx.Identifier{name}.Sanitize()+" ALLOW_CONNECTIONS false"))
	must(other.Exec(t.Context(), "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = $1", name))
	for _, v := range visitors {
		for _, path := range []string{"/", "/?tag=sea", "/tags", "/domains/tides.example", feedPath + "?tag=sea"} {
			v.get(path).hasStatus(http.StatusOK).shows("sea")
		}
		v.get(agentURL(id)).hasStatus(http.StatusServiceUnavailable).shows("try again")
	}
}
