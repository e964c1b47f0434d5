package api_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentdex-project/agentdex/api/rest"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
)

const richCard = `{
  "name": "Rich", "description": "Compiles programs.", "version": "2.0.0+b7", "iconUrl": "https://rich.com/icon.png",
  "provider": {"organization": "Rich, Inc.", "url": "https://rich.com"},
  "supportedInterfaces": [{"url": "https://rich.com/a2a", "protocolBinding": "HTTP+JSON", "protocolVersion": "0.3"}],
  "capabilities": {"streaming": true, "pushNotifications": true, "extendedAgentCard": true, "extensions": [{"uri": "https://rich.com/ext,1", "required": true}]},
  "securitySchemes": {"oauth": {"oauth2SecurityScheme": {"flows": {"clientCredentials": {"tokenUrl": "https://rich.com/token", "scopes": {"build": "Build."}}}}}},
  "securityRequirements": [{"schemes": {"oauth": {"list": ["build"]}}}],
  "defaultInputModes": ["application/ld+json"], "defaultOutputModes": ["image/png"],
  "skills": [{"id": "compile", "name": "Compile", "description": "Builds code.", "tags": ["C++", "Build Tools", "shared", "a;b"], "examples": ["Build it"]}]
}`

// twoAgents lists a signed agent at rich.com that differs from the one at plain.com in nearly every filter.
func twoAgents(t *testing.T) *site {
	s, signer := newSite(t), newSigner(t)
	signed, err := signer.Sign([]byte(richCard))
	check(t, err)
	s.Network.Host("rich.com").SetFile("/.well-known/jwks.json", signer.KeySet())
	s.Owner("rich.com")
	s.send("PATCH /v1/agents/"+s.Publish("rich.com", signed).ID, admin, `{"featured":true}`).is(200)
	s.publish("plain.com", "c", "shared")
	return s
}

func domainsIn(a answer) string {
	var domains []string
	for _, agent := range decode[wire.AgentPage](a.is(200)).Agents {
		domains = append(domains, strings.TrimSuffix(agent.Domain, ".com"))
	}
	return strings.Join(domains, " ")
}

func TestEveryFilterThroughPostgresAndTheIndex(t *testing.T) {
	const both, neither = "rich plain", ""
	s, tested := twoAgents(t), map[wire.Key]bool{}
	for query, want := range map[string]string{
		"": both, "limit=&cursor=": both,
		"tag=shared": both, "tag=c": "plain", "tag=c++": "rich", "tag=c%2B%2B": "rich", "tag=build+tools": "rich", "tag=a;b": "rich",
		"tag=c,build-tools": both, "tag=c&tag=build-tools": neither, "tag=shared&skill=main": "plain", "skill=compile": "rich",
		"capability=streaming": "rich", "capability=pushNotifications": "rich", "capability=extendedAgentCard": "rich",
		"inputMode=application/ld+json": "rich", "inputMode=text": "plain", "outputMode=image/png": "rich",
		"binding=HTTP+JSON": "rich", "binding=JSONRPC": "plain", "protocolVersion=0.3.0": "rich", "auth=oauth2": "rich", "auth=none": "plain",
		"extension=https://rich.com/ext,1": "rich", "provider=Rich,+Inc.": "rich", "domain=Plain.com": "plain",
		"signature=verified": "rich", "signature=unsigned": "plain", "version=2.0.0+b7": "rich",
		"domainVerified=true": "rich", "domainVerified=false": "plain", "featured=true": "rich", "featured=false": "plain",
		"health=unknown": both, "health=reachable": neither,
		"tag=shared&health=unknown&featured=true&domainVerified=true&signature=verified&capability=streaming&version=2.0.0+b7": "rich",
		"tag=shared&health=unknown&featured=true&domainVerified=true&signature=verified&capability=streaming&version=9":        neither,
	} {
		key, _, _ := strings.Cut(query, "=")
		tested[wire.Key(key)] = true
		for _, path := range []string{"/v1/agents?", "/v1/search?"} {
			if got := domainsIn(s.get(path + query)); got != want {
				t.Errorf("%s%s gives %q, want %q", path, query, got, want)
			}
		}
	}
	for _, key := range wire.FilterKeys {
		if !tested[key] {
			t.Errorf("the filter %s is not tested", key)
		}
	}
}

func TestSearchPassesOnEachOfItsParameters(t *testing.T) {
	s := twoAgents(t)
	for query, want := range map[string]string{"q=": "rich plain", "q=compiles+programs": "rich", "q=c++": "rich", "sort=name": "plain rich", "sort=updated&limit=1": "plain"} {
		if got := domainsIn(s.get("/v1/search?" + query)); got != want {
			t.Errorf("%s gives %q, want %q", query, got, want)
		}
	}
	result := decode[rest.SearchResult](s.get("/v1/search?facet=tag,auth&facet=binding&facetLimit=1").is(200))
	if diff := cmp.Diff([]wire.FacetValue{{Value: "shared", Label: "shared", Count: 2}}, result.Facets["tag"]); diff != "" || len(result.Facets) != 3 {
		t.Errorf("facets %v:\n%s", result.Facets, diff)
	}
	result = decode[rest.SearchResult](s.get("/v1/search?q=compyle").is(200))
	if hit := result.Agents[0]; hit.Score <= 0 || !slices.Equal(hit.MatchedSkills, []string{"compile"}) || len(result.Corrections) != 1 {
		t.Errorf("a misspelt search gives %+v", result)
	}
	s.get("/v1/tags?prefix=c++").is(200, `"label":"C++"`, `"total":1`)
	s.get("/v1/agents/"+result.Agents[0].ID).is(200, `"clientCredentials"`, `"keyThumbprint"`)
}

func TestCursorsWalkEveryList(t *testing.T) {
	s := newSite(t)
	for i := range 3 {
		s.publish(fmt.Sprintf("listed%d.com", i), fmt.Sprint("tag", i))
		s.Submit(auth.Caller{}, fmt.Sprintf("waiting%d.com", i), []byte(richCard))
	}
	for path, want := range map[string]int{"agents": 3, "search": 3, "tags": 3, "reviews": 3, "worklists/waiting": 3, "audit": 6} {
		pages := map[string]bool{}
		for cursor := ""; len(pages) <= want; {
			page := s.send("GET /v1/"+path+"?limit=1&cursor="+url.QueryEscape(cursor), admin, "").is(200)
			pages[page.body] = true
			if cursor = decode[struct{ NextCursor string }](page).NextCursor; cursor == "" {
				break
			}
		}
		if len(pages) != want {
			t.Errorf("%s has %d pages, want %d", path, len(pages), want)
		}
	}
}
