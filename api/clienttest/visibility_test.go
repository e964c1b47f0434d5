package clienttest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"

	"github.com/agentdex-project/agentdex/api/ard"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

// surfaces asks for an agent in every way that could show it.
func surfaces(t *testing.T, target Target, agent wire.Agent) map[string]Answer {
	tool := func(name, arguments string) Answer {
		return target.Post(t, "/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "`+name+`", "arguments": `+arguments+`}}`)
	}
	message := `{"message": {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "simulated"}]}}`
	return map[string]Answer{
		"ARD search":    target.Post(t, "/ard/search", `{"query": {"text": "simulated"}}`),
		"ARD explore":   target.Post(t, "/ard/explore", `{"resultType": {"facets": [{"field": "tags"}, {"field": "publisher"}]}}`),
		"ARD list":      target.Get(t, "/ard/agents"),
		"ARD retrieve":  target.Get(t, "/ard/agents/"+ard.Identifier(agent.Domain, agent.ID)),
		"search_agents": tool("search_agents", `{"facets": ["tag"]}`),
		"get_agent":     tool("get_agent", `{"id": "`+agent.ID+`"}`),
		"list_tags":     tool("list_tags", `{}`),
		"A2A JSON-RPC":  target.Post(t, "/a2a", `{"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": `+message+`}`),
		"A2A HTTP+JSON": target.Post(t, "/a2a/message:send", message),
	}
}

func wantNoManifestToName(t *testing.T, target Target, word string) {
	t.Helper()
	for _, path := range []string{"/.well-known/ard.json", "/.well-known/ai-catalog.json"} {
		if got := target.Get(t, path); got.Status != http.StatusOK || strings.Contains(got.Body, word) {
			t.Errorf("%s: %+v", path, got)
		}
	}
}

func TestPrivateAgentsAreOnNoSurfaceButForTheirGroup(t *testing.T) {
	f := registrytest.New(t, registry.Config{})
	f.Publish("open.acme.com", simhost.Card("open.acme.com", "Open"))
	agent := f.Publish("hush.acme.com", simhost.Card("hush.acme.com", "hush", "hush"))
	_, err := f.Curate(t.Context(), f.Admin, agent.ID, wire.Curation{Groups: &[]string{"staff"}})
	check(t, err)
	member, _ := f.Token(auth.Reader, "staff")
	outsider, _ := f.Token(auth.Reader, "guests")
	target := Site{}.Serve(t, f)
	for token, sees := range map[string]bool{"": false, outsider: false, member: true, registrytest.AdminToken: true} {
		target.Token = token
		for name, got := range surfaces(t, target, agent) {
			if strings.Contains(got.Body, "hush") != sees {
				t.Errorf("%s, for a caller that sees it: %t: %s", name, sees, got.Body)
			}
			if rule := got.Header.Get("Cache-Control"); token != "" && !strings.Contains(rule, "private") && !strings.Contains(rule, "no-store") {
				t.Errorf("%s answers a token with Cache-Control: %s", name, rule)
			}
		}
		target.EachA2AClient(t, func(t *testing.T, client *a2aclient.Client) {
			if text, _ := Ask(t, client, a2a.NewTextPart("simulated")); strings.Contains(text, "hush") != sees {
				t.Errorf("for a caller that sees it: %t: %s", sees, text)
			}
		})
		wantNoManifestToName(t, target, "hush")
	}
}

func TestAgentsThatAwaitReviewAreOnNoSurfaceEvenForCurators(t *testing.T) {
	f := registrytest.New(t, registry.Config{})
	agent := f.Submit(auth.Caller{}, "hush.acme.com", simhost.Card("hush.acme.com", "hush", "hush"))
	target := Site{}.Serve(t, f)
	target.Token = registrytest.AdminToken
	for name, got := range surfaces(t, target, agent) {
		if strings.Contains(got.Body, "hush") || got.Status != http.StatusOK && got.Status != http.StatusNotFound {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestPrivateRegistryAsksForATokenAndItsManifestNamesNoAgent(t *testing.T) {
	f := registrytest.New(t, registry.Config{Private: true})
	agent := f.Publish("hush.acme.com", simhost.Card("hush.acme.com", "hush", "hush"))
	target := Site{}.Serve(t, f)
	for name, got := range surfaces(t, target, agent) {
		if got.Status != http.StatusUnauthorized || got.Header.Get("WWW-Authenticate") != "Bearer" {
			t.Errorf("%s: %+v", name, got)
		}
	}
	for _, target.Token = range []string{"", registrytest.AdminToken} {
		wantNoManifestToName(t, target, ard.AgentType)
	}
}
