package api_test

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/api"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestEveryReadRevalidatesAndAnswersHead(t *testing.T) {
	s := newSite(t)
	id := s.publish("acme.com").ID
	for route, operation := range allOperations() {
		if operation.Responses.Status(304) == nil {
			continue
		}
		line := fill(strings.Replace(route, "{list}", "gone", 1), id)
		first := s.send(line, admin, "").is(200).has("Cache-Control", "private, no-cache").has("Vary", "Authorization")
		etag, length := first.Header.Get("ETag"), strconv.Itoa(len(first.body))
		first.has("Content-Length", length).has("Content-Encoding", "").has("X-Content-Type-Options", "nosniff")
		for _, held := range []string{etag, "W/" + etag, `"other", ` + etag, "*"} {
			s.send(line, admin, "", "If-None-Match", held).is(304).has("ETag", etag).has("Cache-Control", "private, no-cache")
		}
		s.send(line, admin, "", "If-None-Match", `"other"`).is(200)
		s.send(strings.Replace(line, "GET", "HEAD", 1), admin, "").is(200).has("ETag", etag).has("Content-Length", length)
	}
}

func TestETagChangesWithTheAnswer(t *testing.T) {
	s := newSite(t)
	agent := s.publish("acme.com")
	for i, path := range []string{"/v1/search", "/v1/agents", "/v1/agents/" + agent.ID, "/v1/agents/" + agent.ID + "/card"} {
		etag, name := s.get(path).is(200).Header.Get("ETag"), fmt.Sprint("Renamed ", i)
		s.Change(agent, simhost.Card("acme.com", name))
		s.send("GET "+path, anonymous, "", "If-None-Match", etag).is(200, name)
	}
	s.send("GET /v1/agents/nobody", anonymous, "", "If-None-Match", "*").is(404).has("ETag", "")
}

func TestOnlyPublicAnswersMayBeShared(t *testing.T) {
	s := newSite(t)
	s.get("/v1/search").is(200).has("Cache-Control", "public, no-cache").has("Vary", "Authorization")
	owner, _ := s.Owner("acme.com")
	s.send("GET /v1/search", owner, "").is(200).has("Cache-Control", "private, no-cache")
	s.send("POST /v1/tokens", admin, object("name", "ci", "role", "reader")).is(201, `"token":"adx_`).has("Cache-Control", "no-store")
	s.send("POST /v1/proofs", anonymous, object("domain", "acme.com")).is(200).has("Cache-Control", "no-store")

	private := serve(t, registrytest.New(t, registry.Config{Private: true}), api.Options{})
	private.get("/openapi.yaml").is(200).has("Cache-Control", "private, no-cache")
}

func TestCardIsServedByteForByte(t *testing.T) {
	s := newSite(t)
	first := "\ufeff" + strings.Replace(string(simhost.Card("acme.com", "Acme")), "{", "{\r\n\t\"status\": \"<b>\\u0041&\", \"n\": 1.50,", 1)
	agent := s.Publish("acme.com", []byte(first))
	path, hash := "/v1/agents/"+agent.ID+"/card", fmt.Sprintf("%x", sha256.Sum256([]byte(first)))
	got := s.get(path).is(200).has("ETag", `"`+hash+`"`).has("Content-Type", "application/json").has("Content-Security-Policy", "default-src 'none'; sandbox")

	s.Change(agent, simhost.Card("acme.com", "Second"))
	s.get(path).is(200, "Second")
	older := client.Read(s.client().GetCard(t.Context(), agent.ID, &client.GetCardParams{SHA256: &hash}))
	if got.body != first || string(older.Body) != first {
		t.Errorf("the card came back as %q, then as %q, %v", got.body, older.Body, older.Err)
	}
	s.get(path + "?sha256=" + strings.Repeat("0", 64)).is(404)
}

func TestOtherSitesMayMakePublicReadsAlone(t *testing.T) {
	s := newSite(t)
	id := s.publish("acme.com").ID
	for route, rule := range routeRules {
		method, path, _ := strings.Cut(fill(route, id), " ")
		if !strings.HasPrefix(path, "/v1") {
			continue
		}
		preflight := s.send("OPTIONS "+path, anonymous, "", "Origin", "https://other.org", "Access-Control-Request-Method", method)
		answered := s.send(method+" "+path, anonymous, "", "Origin", "https://other.org")
		if method != "GET" || rule.allowed != everyone {
			if answered.has("Access-Control-Allow-Origin", ""); strings.Contains(preflight.Header.Get("Access-Control-Allow-Methods"), method) {
				t.Errorf("the preflight allows %s", route)
			}
			continue
		}
		preflight.is(204).has("Access-Control-Allow-Origin", "*").has("Access-Control-Allow-Headers", "Authorization, Content-Type, If-None-Match, X-Request-Id")
		answered.is(200).has("Access-Control-Allow-Origin", "*").has("Access-Control-Expose-Headers", "ETag, Retry-After, X-Request-Id")
	}
	s.get("/v1/search?limit=0").is(400).has("Access-Control-Allow-Origin", "*")
}
