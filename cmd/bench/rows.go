package main

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"sync"

	"github.com/agentdex-project/agentdex/internal/cursor"
)

// Rows that are not measured against the floor.
const (
	rowFullText = "baseline: Postgres full text, four words"
	rowChanging = "search: four words, 100 changes a second"
	rowARD      = "protocol: ARD search, four words"
)

const everyFacet = "facet=tag,capability,binding,protocolVersion,auth,signature,provider,inputMode,outputMode"

// row is one kind of request. Its target is a share of the floor, or for ARD of /v1/search, or 0 where it has none.
type row struct {
	name   string
	target float64
	draw   func(r *rand.Rand) request
}

// readRows lists every read that a user can make. Its URLs are relative.
func (m *reads) readRows() []row {
	tag := func(r *rand.Rand) string { return url.QueryEscape(m.cards.Tag(r)) }
	words := func(n int) func(*rand.Rand) string {
		return func(r *rand.Rand) string { return url.QueryEscape(m.cards.Words(r, n)) }
	}
	id := func(r *rand.Rand) string { return agentID(r.IntN(m.Agents)) }
	domain := func(r *rand.Rand) string { return m.cards.Host(r.IntN(m.Agents)) }
	text := func(r *rand.Rand) string { return m.cards.Words(r, 4) }
	someCard := func(r *rand.Rand) string { return string(m.cards.Card(r.IntN(m.Agents), 0)) }
	commonest := url.QueryEscape(m.cards.CommonestTag())
	lastPage := sync.OnceValue(func() string { return m.lastPage("/v1/search?tag=" + commonest) })
	return []row{
		{"search: tag", 0.5, get("/v1/search?tag=%s", tag)},
		{"search: four words", 0.25, get("/v1/search?q=%s", words(4))},
		{"search: tag with facet=tag", 0.15, get("/v1/search?facet=tag&tag=%s", tag)},
		{"agents: tag", 0.1, get("/v1/agents?tag=%s", tag)},
		{"agents: one agent", 0.1, get("/v1/agents/%s", id)},
		{"agents: one card", 0.1, get("/v1/agents/%s/card", id)},
		{"page: tag, with facets", 0.04, get("/?tag=%s", tag)},
		{"page: four words, with facets", 0.04, get("/?q=%s", words(4))},

		{"worst: search, commonest tag, every facet", 0, fixed("/v1/search?" + everyFacet + "&tag=" + commonest)},
		{"worst: search, no filter, every facet", 0, fixed("/v1/search?" + everyFacet)},
		{"worst: search, 40 words", 0, get("/v1/search?q=%s", words(40))},
		{"worst: search, last page", 0, func(*rand.Rand) request { return request{url: lastPage()} }},
		{"worst: agents, commonest tag", 0, fixed("/v1/agents?tag=" + commonest)},
		{"worst: agents, last page", 0, fixed("/v1/agents?cursor=" + cursor.Encode("agents?", int64(m.Agents-10)))},
		{"worst: agents, tag and capability", 0, get("/v1/agents?capability=streaming&tag=%s", tag)},
		{"worst: agents, either of two tags", 0, get("/v1/agents?tag=%s,%s", tag, tag)},
		{"worst: agents, two broad filters", 0, fixed("/v1/agents?capability=streaming&binding=JSONRPC")},

		{rowARD, 0.5, post("/ard/search", `{"query":{"text":%q},"pageSize":20}`, text)},
		{"protocol: ARD explore", 0, post("/ard/explore", `{"query":{"text":%q},"resultType":{"facets":[{"field":"tags"}]}}`, text)},
		{"protocol: ARD list", 0, fixed("/ard/agents")},
		{"protocol: ARD well-known catalogue", 0, fixed("/.well-known/ard.json")},
		{"protocol: MCP search_agents", 0, post("/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"search_agents","arguments":{"query":%q}}}`, text)},
		{"protocol: A2A over JSON-RPC", 0, post("/a2a", `{"jsonrpc":"2.0","id":1,"method":"SendMessage","params":{"message":{"messageId":"1","role":"ROLE_USER","parts":[{"text":%q}]}}}`, text)},

		{"route: cards", 0, get("/v1/cards?tag=%s", tag)},
		{"route: tags", 0, fixed("/v1/tags")},
		{"route: versions", 0, get("/v1/agents/%s/versions", id)},
		{"route: status", 0, get("/v1/agents/%s/status", id)},
		{"route: changes", 0, fixed("/v1/changes")},
		{"route: check a card", 0, post("/v1/checks", `{"card":%s}`, someCard)},
		{"route: review queue", 0, asAdmin("/v1/reviews")},
		{"route: failing agents", 0, asAdmin("/v1/worklists/failing")},
		{"route: suspended agents", 0, asAdmin("/v1/worklists/suspended")},
		{"route: gone agents", 0, asAdmin("/v1/worklists/gone")},
		{"route: audit log", 0, asAdmin("/v1/audit")},
		{"route: metrics", 0, fixed("/metrics")},
		{"page: home", 0, fixed("/")},
		{"page: one agent", 0, get("/agents/%s", id)},
		{"page: domain", 0, get("/domains/%s", domain)},
		{"page: tags", 0, fixed("/tags")},
	}
}

func fill(format string, r *rand.Rand, values []func(*rand.Rand) string) string {
	drawn := make([]any, len(values))
	for i, value := range values {
		drawn[i] = value(r)
	}
	return fmt.Sprintf(format, drawn...)
}

func get(path string, values ...func(*rand.Rand) string) func(*rand.Rand) request {
	return func(r *rand.Rand) request { return request{url: fill(path, r, values)} }
}

func post(path, body string, values ...func(*rand.Rand) string) func(*rand.Rand) request {
	return func(r *rand.Rand) request { return request{url: path, body: fill(body, r, values)} }
}

func fixed(path string) func(*rand.Rand) request {
	return func(*rand.Rand) request { return request{url: path} }
}

func asAdmin(path string) func(*rand.Rand) request {
	return func(*rand.Rand) request { return request{url: path, asAdmin: true} }
}
