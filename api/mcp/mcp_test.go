package mcp_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/api/clienttest"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestMain(m *testing.M) { os.Exit(registrytest.Main(m)) }

func listTags(id string) string {
	return `{"jsonrpc": "2.0", "id": ` + id + `, "method": "tools/call", "params": {"name": "list_tags", "arguments": {}}}`
}

func TestBadArgumentsGetToolErrorsThatAModelCanActOn(t *testing.T) {
	session := clienttest.Site{}.Serve(t, registrytest.New(t, registry.Config{})).Session(t)
	for _, c := range []struct {
		tool      string
		arguments clienttest.Arguments
		says      string
	}{
		{"search_agents", clienttest.Arguments{"tags": []string{"x"}}, `"tags": the valid ones are tag,`},
		{"search_agents", clienttest.Arguments{"limit": 500}, "from 1 to 20"},
		{"search_agents", clienttest.Arguments{"facets": []string{"audience"}}, "not a facet"},
		{"search_agents", clienttest.Arguments{"query": strings.Repeat("x", 5000)}, "4,096"},
		{"get_agent", clienttest.Arguments{"id": "urn:air:acme.com:none"}, "no agent"},
		{"get_agent", clienttest.Arguments{}, "id"},
		{"list_tags", clienttest.Arguments{"limit": -1}, "from 1 to 100"},
	} {
		if result, text := clienttest.CallTool(t, session, c.tool, c.arguments); !result.IsError || !strings.Contains(text, c.says) {
			t.Errorf("%s: want an error that says %q, got %s", c.tool, c.says, text)
		}
	}
}

func TestOnlyLoopbackAndThePublicNameAreServedOverLoopback(t *testing.T) {
	target := clienttest.Site{PublicHost: "registry.acme.com"}.Serve(t, registrytest.New(t, registry.Config{}))
	for host, want := range map[string]int{
		"": http.StatusOK, "localhost:8080": http.StatusOK, "Registry.acme.com": http.StatusOK, "registry.acme.com:443": http.StatusOK,
		"rebound.test": http.StatusForbidden,
	} {
		if got := target.Post(t, "/mcp", listTags("1"), "Host", host); got.Status != want || got.Header.Get("Mcp-Session-Id") != "" {
			t.Errorf("%q: %+v", host, got)
		}
	}
}

func TestEachCallOfABatchIsCharged(t *testing.T) {
	target := clienttest.Site{RateLimit: 0.001}.Serve(t, registrytest.New(t, registry.Config{}))
	got := target.Post(t, "/mcp", "["+listTags("1")+","+listTags("2")+","+listTags("3")+"]")
	if strings.Count(got.Body, "structuredContent") != 1 || strings.Count(got.Body, "slow down") != 2 {
		t.Errorf("want one result and two refusals: %s", got.Body)
	}
	if got := target.Post(t, "/mcp", listTags("4")); got.Status != http.StatusTooManyRequests || got.Header.Get("Retry-After") == "" {
		t.Errorf("past the limit: %+v", got)
	}
}
