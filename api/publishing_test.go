package api_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/api/rest"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

func (s *site) register(token, address string) answer {
	s.t.Helper()
	return s.send("POST /v1/registrations", token, object("url", address))
}

func TestAnonymousRegistrationWaitsForApproval(t *testing.T) {
	s := newSite(t)
	s.Network.Host("acme.com").SetCard(simhost.Card("acme.com", "Acme", "tides"))
	agent := decode[wire.Registered](s.register(anonymous, "acme.com").is(201, `"status":"pending"`)).Agents[0]
	path := "/v1/agents/" + agent.ID
	s.get(path).is(404)
	s.get(path+"/status").is(200, `"pending"`)
	s.send("POST "+path+"/approve", admin, object("sha256", strings.Repeat("0", 64))).is(409)
	s.send("POST "+path+"/approve", admin, object("sha256", agent.SHA256, "reason", "looks fine")).is(200, `"listed"`)
	s.get("/v1/search?tag=tides").is(200, agent.ID)
	s.send("DELETE "+path+"?reason=asked+for", admin, "").is(204)
	s.send("GET /v1/audit?subject="+agent.ID, admin, "").is(200, "looks fine", "asked for")
	s.send("GET /v1/audit?subject=other", admin, "").is(200).lacks(agent.ID)
}

func TestRegisteringAgainRefreshesTheSameAgent(t *testing.T) {
	s := newSite(t)
	id := s.publish("acme.com", "old").ID
	s.Network.Host("acme.com").SetCard(simhost.Card("acme.com", "Renamed", "new"))
	for _, spelling := range []string{"acme.com", " Acme.com. ", "https://acme.com/"} {
		s.register(anonymous, spelling).is(200, id, `"domain":"acme.com"`)
	}
	s.get("/v1/agents?domain=acme.com&tag=new").is(200, "Renamed", `"total":1`)
	s.get("/v1/search?tag=old").is(200, `"total":0`)
}

func TestRefusalHasItsCauseAndFindings(t *testing.T) {
	s := newSite(t)
	s.Network.Host("shop.com").SetCard([]byte(`{"products":[]}`))
	s.Network.Host("local.com").SetCard(simhost.Card("localhost:8000", "Local"))
	for _, host := range []string{"shop.com", "local.com", "absent.com"} {
		if _, found := card.FirstError(decode[rest.Problem](s.register(admin, host).is(422, host)).Findings); !found {
			t.Errorf("the refusal of %s has no error among its findings", host)
		}
	}
}

func TestFailedRefreshShowsUntilItIsFixed(t *testing.T) {
	s := newSite(t)
	refresh, host := "POST /v1/agents/"+s.publish("acme.com").ID+"/refresh", s.Network.Host("acme.com")
	host.SetCard([]byte("<html>"))
	s.send(refresh, anonymous, "").is(200, `"failures":1`, `"problem"`)
	s.send(refresh, anonymous, "").is(429, "once a minute").has("Retry-After", "60")
	host.SetCard(simhost.Card("acme.com", "Fixed"))
	s.send(refresh, admin, "").is(200, "Fixed", `"failures":0`).lacks(`"problem"`)
}

func TestPastedCardReachesTheCheckerUntouched(t *testing.T) {
	s := newSite(t)
	pretty := strings.Replace(string(simhost.Card("acme.com", "Acme")), "{", `{ "n" : 1.50, "s": "\u0041<",`, 1)
	doubled := strings.Replace(pretty, "{", `{"name": "Other",`, 1)
	for _, c := range []struct {
		file, body string
		listable   bool
	}{
		{pretty, `{"card": ` + pretty + ` }`, true},
		{"\ufeff" + pretty + "\n", object("card", "\ufeff"+pretty+"\n"), true},
		{doubled, `{"card":` + doubled + `}`, false},
	} {
		report := decode[wire.Report](s.send("POST /v1/checks", anonymous, c.body).is(200, `"id":""`, `"status":""`))
		if report.Listable != c.listable || report.Agent.SHA256 != fmt.Sprintf("%x", sha256.Sum256([]byte(c.file))) {
			t.Errorf("%s gives %+v", c.body, report)
		}
	}
	for _, body := range []string{`{"card":{}}`, `{"card":""}`, `{"card":"<html>"}`, `{"url":"absent.com"}`} {
		s.send("POST /v1/checks", anonymous, body).is(200, `"agent":null`, `"isCard":false`, `"level":"error"`)
	}
	s.send("GET /v1/reviews", admin, "").is(200, `"total":0`)
}

func TestPastedCardIsVerifiedWithAPastedKeySet(t *testing.T) {
	s, signer := newSite(t), newSigner(t)
	signed, err := signer.Sign(simhost.Card("acme.com", "Acme"))
	check(t, err)
	for _, body := range []string{
		fmt.Sprintf(`{"card":%s,"host":"acme.com","jwks":%s}`, signed, signer.KeySet()),
		object("card", string(signed), "host", "acme.com", "jwks", string(signer.KeySet())),
	} {
		s.send("POST /v1/checks", anonymous, body).is(200, `"status":"verified"`)
	}
}

func TestOwnerMovesAnAgentWithTheTokensOfBothDomains(t *testing.T) {
	s := newSite(t)
	from, _ := s.Owner("old.com")
	id := s.publish("old.com").ID
	s.Network.Host("new.com").SetCard(simhost.Card("new.com", "Moved"))

	challenge := decode[wire.Challenge](s.send("POST /v1/proofs", anonymous, object("domain", "new.com")).is(200))
	claim := object("domain", "new.com", "secret", challenge.Secret)
	s.Network.SetTXT(challenge.DNSName, "something-else")
	s.send("POST /v1/proofs/verify", anonymous, claim).is(422, challenge.DNSName, challenge.Value, "something-else").lacks(challenge.Secret)
	s.Network.SetTXT(challenge.DNSName, challenge.Value)
	to := decode[wire.Ownership](s.send("POST /v1/proofs/verify", anonymous, claim).is(200)).Token
	s.send("GET /v1/me", to, "").is(200, `"domain":"new.com"`, `"role":"anonymous"`)

	move, body := "POST /v1/agents/"+id+"/move", object("url", "new.com")
	s.send(move, from, body).is(403, "new.com")
	s.send(move, from, body, "Target-Authorization", "Bearer adx_wrong").is(401, "Target-Authorization")
	s.send(move, from, body, "Target-Authorization", to).is(401, "Target-Authorization").lacks(to)
	s.send(move, from, body, "Target-Authorization", "Bearer "+to).is(200, id, `"domain":"new.com"`)
	s.send("POST /v1/agents/"+id+"/delist", to, object("reason", "retired")).is(200, `"delisted"`)
}

// registerProtected lists a private agent whose card needs a key.
func (s *site) registerProtected(host, name, key string) wire.Agent {
	s.t.Helper()
	s.Network.Host(host).Handle("/card.json", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != key {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = w.Write(simhost.Card(host, name, name))
	}))
	body := fmt.Sprintf(`{"url":"https://%s/card.json","groups":["ops"],"credentials":{"header":{"name":"X-Key","value":%q}}}`, host, key)
	return decode[wire.Registered](s.send("POST /v1/registrations", admin, body).is(201, `"private":true`).lacks(key)).Agents[0]
}

func TestPrivateAgentIsOnNoPublicRead(t *testing.T) {
	s := newSite(t)
	id := s.registerProtected("marker.com", "marker", "hunter2").ID
	member, _ := s.Token(auth.Reader, "ops")
	s.send("GET /v1/search?q=marker", member, "").is(200, id)
	for route := range routeRules {
		if strings.HasPrefix(route, "GET") {
			s.send(fill(route, id), anonymous, "").lacks("marker", id)
			s.send(fill(route, id), admin, "").lacks("hunter2")
		}
	}
	s.get("/v1/search?facet=tag,domain").is(200, `"total":0`).lacks("marker")
}

func TestGeneratedClientManagesATokenWithAnOddName(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"ci/deploy 100%", "a%2Fb", "ünï+code"} {
		request := wire.TokenRequest{Name: name, Role: "publisher", Groups: []string{"ops"}, ExpiresAt: new(time.Now().Add(time.Hour))}
		var created wire.NewToken
		check(t, client.Read(s.client().CreateToken(t.Context(), request)).Decode(&created))
		me := decode[rest.Identity](s.send("GET /v1/me", created.Secret, "").is(200))
		if me.Subject != "token:"+name || me.Role != "publisher" || !slices.Equal(me.Groups, []string{"ops"}) || me.ExpiresAt == nil {
			t.Errorf("the token is %+v", me)
		}
		check(t, client.Read(s.client().RevokeToken(t.Context(), name)).Err)
		s.send("GET /v1/me", created.Secret, "").is(401)
	}
}

// client calls as the admin.
func (s *site) client() *client.Client {
	server, err := url.Parse(s.url)
	check(s.t, err)
	return client.Connection{Server: server, Token: admin}.Client()
}
