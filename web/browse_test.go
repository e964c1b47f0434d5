package web

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

func (c *catalogue) publish(host, name string, tags ...string) string {
	c.t.Helper()
	return c.Publish(host, simhost.Card(host, name, tags...)).ID
}

func TestHomeLeadsToAnAgentByItsTag(t *testing.T) {
	c := start(t)
	c.visitor().get("/").hasStatus(http.StatusOK).shows("No agents here yet")
	tides := c.publish("tides.example", "Tides", "sea")
	c.publish("ledger.example", "Ledger", "money")
	must(c.Curate(t.Context(), c.Admin, tides, wire.Curation{Featured: new(true)}))

	home := c.visitor().get("/").shows("Featured", "Recently updated 2 agents")
	home.follow("sea").lists("Tides").follow("Tides").hasStatus(http.StatusOK).
		shows("https://tides.example/a2a", "Not signed", "Domain not proven", "1 of 1 recent check").
		follow("tides.example").lists("Tides")
	home.follow("All tags").shows("2 tags").submit("Find", "prefix", "mo").lacks(">sea<").follow("money").lists("Ledger")
}

func TestFiltersAreAddedByFacetsAndRemovedByChips(t *testing.T) {
	c := start(t)
	c.publish("a.example", "Alpha", "c++", "Build Tools")
	c.publish("b.example", "Beta", "c", "build-tools")
	c.publish("c.example", "Gamma", "other")

	both := c.visitor().get("/?sort=name").lists("Alpha", "Beta", "Gamma").follow("Build Tools 2").lists("Alpha", "Beta")
	one := both.follow("c++ 1").lists("Alpha")
	one.follow("Remove Tag c++").lists("Alpha", "Beta")
	one.follow("c++ 1").lists("Alpha", "Beta")
	one.follow("Clear filters").lists("Alpha", "Beta", "Gamma")
	both.submit("Search", "q", "beta").lists("Beta").shows("Remove Tag build-tools")
	c.visitor().get("/?tag=c++").lists("Alpha")
}

func TestSearchNamesTheSkillsThatMatched(t *testing.T) {
	c := start(t)
	id := c.publish("tides.example", "Tides", "harbour")
	skill := must(c.Agent(t.Context(), c.Admin, id)).Skills[0].Name
	c.visitor().get("/?q=harbour").lists("Tides").shows("Matching skills " + skill)
}

func TestPagesCoverEveryAgentOnce(t *testing.T) {
	c := start(t)
	for i := range 5 {
		c.publish(fmt.Sprintf("a%d.example", i), fmt.Sprint("Agent ", i))
	}
	c.visitor().get("/?limit=2").follow("Name").lists("Agent 0", "Agent 1").lacks("First page").
		follow("Next page").lists("Agent 2", "Agent 3").
		follow("Next page").lists("Agent 4").lacks("Next page").
		follow("First page").follow("Recently updated").lists("Agent 4", "Agent 3")
}

func TestAnEmptyResultOffersWiderSearches(t *testing.T) {
	c := start(t)
	c.publish("tides.example", "Tides", "sea")
	empty := c.visitor().get("/?q=tides&signature=verified").lists().shows("No agent matches").lacks("the search words")
	empty.follow("Drop “Signature: Signed” to see 1 agent").lists("Tides")
	empty.follow("sea").lists("Tides")
}

func TestParameters(t *testing.T) {
	c := start(t)
	c.publish("tides.example", "Tides", "sea")
	for _, test := range []struct {
		path   string
		status int
		shows  string
	}{
		{"/?q=&tag=&sort=&limit=", 200, "Tides"},
		{"/?tag=sea&utm_source=mail&fbclid=1", 200, "Tides"},
		{"/?facet=domain", 200, "tides.example 1"},
		{"/?tags=sea", 400, `"tags"`},
		{"/?signature=good", 400, "verified"},
		{"/?limit=101", 400, "from 1 to 100"},
		{"/?sort=age", 400, "relevance"},
		{"/?facet=audience", 400, "audience"},
		{"/?cursor=abc", 400, "cursor"},
		{"/?q=%ff", 400, "UTF-8"},
		{"/domains/TIDES.example", 200, "Tides"},
		{"/domains/other.example", 200, "No agents here yet"},
		{"/domains/a%20b", 404, "no page"},
		{"/agents/nobody", 404, "no agent"},
		{"/nowhere", 404, "no page"},
	} {
		c.visitor().get(test.path).hasStatus(test.status).shows(test.shows)
	}
}
