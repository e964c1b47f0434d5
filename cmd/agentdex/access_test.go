package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/api/clienttest"
	"github.com/agentdex-project/agentdex/auth/oidc/oidctest"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

func TestWrongTokensLockNobodyOutOfAnyProtocol(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "--database-url", pgtest.Database(t), "--admin-token", adminToken, "--no-probe", "--private-registry", "--rate-limit=0.001")
	server := w.serve("--grpc-listen=127.0.0.1:0")
	w.Host("tides.test").SetCard(simhost.Card("tides.test", "Tide Tables", "marine"))
	server.register("tides.test")
	stranger := clienttest.Target{BaseURL: server.URL, Token: "wrong"}
	for _, want := range []int{http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusTooManyRequests} {
		if got := stranger.Get(t, "/v1/agents", "X-Forwarded-For", "203.0.113.9").Status; got != want {
			t.Errorf("a wrong token gets %d, want %d", got, want)
		}
	}

	target := clienttest.Target{BaseURL: server.URL, Token: server.newToken("curator"), Query: "when is high tide", Name: "Tide Tables", Tag: "marine"}
	t.Run("ARD", target.ARD)
	t.Run("MCP", target.MCP)
	t.Run("A2A over each binding", target.A2A)
	if got := strings.Count(server.log.String(), "--trusted-proxy"); got != 1 {
		t.Errorf("the log names --trusted-proxy %d times", got)
	}
}

func TestOIDCRolesComeFromNestedClaimsAndLDAPNames(t *testing.T) {
	t.Parallel()
	const editors = "CN=admin,OU=Groups,DC=acme,DC=test"
	issuer := oidctest.New(t)
	server := serve(t, "--database-url", pgtest.Database(t), "--oidc-issuer", issuer.URL, "--oidc-audience", oidctest.Audience,
		"--oidc-groups-claim=realm_access.roles", "--oidc-role=*=reader,"+editors+"=curator", "--oidc-role=builders=publisher")
	for group, want := range map[string]string{editors: "curator", "builders": "publisher", "CN": "reader"} {
		token := issuer.Token(oidctest.Claims{Subject: "7", Other: map[string]any{"realm_access": map[string][]string{"roles": {group}}}})
		if got := decode[identityFacts](t, server.expect(http.StatusOK, http.MethodGet, "/v1/me", token, "")).Role; got != want {
			t.Errorf("%s gives the role %s, want %s", group, got, want)
		}
	}
}

func TestCallerIsToldThatItsGroupsOverflowed(t *testing.T) {
	t.Parallel()
	issuer := oidctest.New(t)
	server := serve(t, "--database-url", pgtest.Database(t), "--oidc-issuer", issuer.URL, "--oidc-audience", oidctest.Audience, "--oidc-role=editors=curator")
	token := issuer.Token(oidctest.Claims{Subject: "7", Other: map[string]any{
		"_claim_names": map[string]string{"groups": "src1"}, "_claim_sources": map[string]struct{}{"src1": {}},
	}})
	for path, status := range map[string]int{"/v1/reviews": http.StatusForbidden, "/v1/me": http.StatusOK} {
		if answer := string(server.expect(status, http.MethodGet, path, token, "")); !strings.Contains(answer, "too many groups") {
			t.Errorf("%s answers %s", path, answer)
		}
	}
}
