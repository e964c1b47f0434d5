package api_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

// Who may make a request. The owner has proved the domain that it is about.
const (
	everyone       = "anonymous owner reader publisher curator admin"
	anyToken       = "owner reader publisher curator admin"
	readers        = "reader publisher curator admin"
	publishers     = "publisher curator admin"
	ownerOrCurator = "owner curator admin"
	curators       = "curator admin"
	admins         = "admin"
)

// scene is a fresh domain with a listed agent, for one request to act on.
type scene struct {
	*site
	agent wire.Agent
	// id fills the route's parameter where that is not the agent's id, and body is sent.
	id, body string
}

type routeRule struct {
	status int
	// onPrivate is who may call it on a private registry, where that differs.
	allowed, onPrivate string
	prepare            func(*scene)
}

func withBody(body string) func(*scene) { return func(s *scene) { s.body = body } }

func aboutDomain(field string) func(*scene) {
	return func(s *scene) { s.body = object(field, s.agent.Domain) }
}

func riskyChange(s *scene) {
	changed := s.Change(s.agent, simhost.Card("elsewhere.net", "Moved"))
	s.body = object("sha256", changed.Waiting.SHA256, "reason", "seen")
}

var routeRules = map[string]routeRule{
	"GET /healthz":                          {200, everyone, "", nil},
	"GET /readyz":                           {200, everyone, "", nil},
	"GET /openapi.yaml":                     {200, everyone, "", nil},
	"GET /metrics":                          {200, everyone, readers, nil},
	"GET /v1/me":                            {200, everyone, anyToken, nil},
	"GET /v1/agents":                        {200, everyone, readers, nil},
	"GET /v1/cards":                         {200, everyone, readers, nil},
	"GET /v1/search":                        {200, everyone, readers, nil},
	"GET /v1/tags":                          {200, everyone, readers, nil},
	"GET /v1/changes":                       {200, everyone, readers, nil},
	"GET /v1/agents/{id}":                   {200, everyone, anyToken, nil},
	"GET /v1/agents/{id}/card":              {200, everyone, anyToken, nil},
	"GET /v1/agents/{id}/versions":          {200, everyone, anyToken, riskyChange},
	"GET /v1/agents/{id}/versions/{number}": {200, everyone, anyToken, nil},
	"GET /v1/agents/{id}/status":            {200, everyone, anyToken, riskyChange},
	"POST /v1/agents/{id}/refresh":          {200, everyone, anyToken, nil},
	"POST /v1/registrations":                {200, everyone, "owner " + publishers, aboutDomain("url")},
	"POST /v1/checks":                       {200, everyone, readers, aboutDomain("url")},
	"POST /v1/proofs":                       {200, everyone, publishers, aboutDomain("domain")},
	"POST /v1/proofs/verify": {200, everyone, publishers, func(s *scene) {
		challenge, err := s.Challenge(s.Admin, s.agent.Domain, "")
		check(s.t, err)
		s.Network.SetTXT(challenge.DNSName, challenge.Value)
		s.body = object("domain", challenge.Domain, "secret", challenge.Secret)
	}},
	"POST /v1/agents/{id}/delist":  {200, "owner", "", nil},
	"POST /v1/agents/{id}/relist":  {200, "owner", "", nil},
	"POST /v1/agents/{id}/approve": {200, ownerOrCurator, "", riskyChange},
	"POST /v1/agents/{id}/move": {200, ownerOrCurator, "", func(s *scene) {
		s.Network.Host(s.agent.Domain).SetFile("/new.json", simhost.Card(s.agent.Domain, "New"))
		s.body = object("url", "https://"+s.agent.Domain+"/new.json")
	}},
	"POST /v1/agents/{id}/reject":  {200, curators, "", riskyChange},
	"POST /v1/agents/{id}/suspend": {200, curators, "", withBody(`{"reason":"spam"}`)},
	"POST /v1/agents/{id}/restore": {200, curators, "", func(s *scene) { s.send("POST /v1/agents/"+s.id+"/suspend", admin, `{"reason":"spam"}`).is(200) }},
	"PATCH /v1/agents/{id}":        {200, curators, "", withBody(`{"featured":true,"curatorTags":["pick"],"curatorNote":"Good.","groups":["ops"]}`)},
	"DELETE /v1/agents/{id}":       {204, curators, "", nil},
	"GET /v1/reviews":              {200, curators, "", riskyChange},
	"GET /v1/worklists/{list}":     {200, curators, "", func(s *scene) { s.id = "waiting" }},
	"GET /v1/audit":                {200, curators, "", nil},
	"GET /v1/blocks":               {200, curators, "", block},
	"PUT /v1/blocks/{domain}":      {204, curators, "", block},
	"DELETE /v1/blocks/{domain}":   {204, curators, "", block},
	"GET /v1/trusted-keys":         {200, curators, "", trust},

	"PUT /v1/trusted-keys/{domain}":    {200, admins, "", trust},
	"DELETE /v1/trusted-keys/{domain}": {204, admins, "", trust},
	"GET /v1/tokens":                   {200, admins, "", nil},
	"POST /v1/tokens":                  {201, admins, "", func(s *scene) { s.body = object("name", s.id, "role", "reader") }},
	"DELETE /v1/tokens/{name}":         {204, admins, "", func(s *scene) { s.send("POST /v1/tokens", admin, object("name", s.id, "role", "reader")).is(201) }},
	"GET /v1/webhooks":                 {200, admins, "", subscribe},
	"POST /v1/webhooks":                {201, admins, "", subscribe},
	"POST /v1/webhooks/{id}/adopt":     {200, admins, "", subscribe},
	"DELETE /v1/webhooks/{id}":         {204, admins, "", subscribe},
}

func block(s *scene) {
	s.id, s.body = "bad."+s.agent.Domain, `{"reason":"spam"}`
	s.send("PUT /v1/blocks/"+s.id, admin, s.body).is(204)
}

func trust(s *scene) {
	s.id, s.body = s.agent.Domain, fmt.Sprintf(`{"keySet":%s,"required":false}`, newSigner(s.t).KeySet())
	s.send("PUT /v1/trusted-keys/"+s.id, admin, s.body).is(200)
}

func subscribe(s *scene) {
	s.body = object("url", "https://"+s.agent.Domain+"/hook", "filter", "tag=a")
	s.id = decode[wire.Webhook](s.send("POST /v1/webhooks", admin, s.body).is(201)).ID
}

// fill puts a value in place of a route's parameter.
func fill(route, value string) string {
	before, rest, found := strings.Cut(route, "{")
	if !found {
		return route
	}
	_, after, _ := strings.Cut(rest, "}")
	return before + value + strings.Replace(after, "{number}", "1", 1)
}

func TestEveryRouteHasARuleAndADescription(t *testing.T) {
	served := map[string]bool{}
	for _, route := range newSite(t).router.Routes() {
		if route.Method == echo.RouteNotFound || route.Method == http.MethodOptions {
			continue
		}
		segments := strings.Split(route.Path, "/")
		for i, segment := range segments {
			if name, ok := strings.CutPrefix(segment, ":"); ok {
				segments[i] = "{" + name + "}"
			}
		}
		line := route.Method + " " + strings.Join(segments, "/")
		if served[line] = true; routeRules[line].status == 0 || allOperations()[line] == nil {
			t.Errorf("%s is served, and is missing from routeRules or openapi.yaml", line)
		}
	}
	for line, operation := range allOperations() {
		if !served[line] {
			t.Errorf("%s is in openapi.yaml, and is not served", line)
		}
		if open := routeRules[line].allowed == everyone; open != (operation.Security != nil) {
			t.Errorf("%s: openapi.yaml is wrong about whether it needs a token", line)
		}
	}
}

func TestEveryRouteAsEveryRole(t *testing.T) {
	for name, private := range map[string]bool{"public": false, "private": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serve(t, registrytest.New(t, registry.Config{Private: private}), api.Options{})
			tokens := map[string]string{}
			for role := auth.Reader; role <= auth.Admin; role++ {
				tokens[role.String()], _ = s.Token(role)
			}
			domains := 0
			for route, rule := range routeRules {
				if private {
					rule.allowed = cmp.Or(rule.onPrivate, rule.allowed)
				}
				for role := range strings.FieldsSeq(everyone) {
					t.Run(route+" as "+role, func(t *testing.T) {
						domains++
						tryRoute(s.in(t), fmt.Sprintf("site%d.com", domains), route, rule, role, tokens[role])
					})
				}
			}
		})
	}
}

func tryRoute(s *site, domain, route string, rule routeRule, role, token string) {
	if role == "owner" {
		token, _ = s.Owner(domain)
	}
	agent := s.publish(domain)
	at := &scene{site: s, agent: agent, id: agent.ID}
	if rule.prepare != nil {
		rule.prepare(at)
	}
	got := s.send(fill(route, at.id), token, at.body)
	switch {
	case slices.Contains(strings.Fields(rule.allowed), role):
		got.is(rule.status)
	case role == "anonymous":
		got.is(401).has("WWW-Authenticate", "Bearer")
	default:
		got.is(403)
	}
}

func TestEmptyListsAreArrays(t *testing.T) {
	s := newSite(t)
	for path, field := range map[string]string{
		"agents": "agents", "search": "agents", "tags": "tags", "changes": "changes", "reviews": "reviews", "worklists/gone": "agents",
		"blocks": "blocks", "trusted-keys": "trustedKeys", "tokens": "tokens", "webhooks": "webhooks", "audit": "entries",
	} {
		s.send("GET /v1/"+path, admin, "").is(200, `"`+field+`":[]`)
	}
}

func TestBadTokenIsRefusedEvenWhereNoneIsNeeded(t *testing.T) {
	s := newSite(t)
	s.send("GET /v1/search", "adx_wrong", "").is(401, "unknown, expired or revoked").lacks("adx_wrong")
	s.send("GET /v1/search", anonymous, "", "Authorization", "Basic YTpi").is(401, "Bearer")
	s.get("/v1/me?access_token="+admin).is(400, "access_token").lacks(admin)
	s.send("GET /healthz", "adx_wrong", "").is(200)
}
