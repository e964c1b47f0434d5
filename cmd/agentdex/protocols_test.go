package main

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/agentdex-project/agentdex/api/clienttest"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/auth/oidc/oidctest"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

// serveTides starts a registry with one agent, for the official clients to find.
func serveTides(t *testing.T) (*world, clienttest.Target) {
	w := newWorld(t, "--database-url", pgtest.Database(t), "--admin-token", adminToken, "--no-probe", "--rate-limit=0")
	server := w.serve("--grpc-listen=127.0.0.1:0")
	w.Host("tides.example").SetCard(simhost.Card("tides.example", "Tide Tables", "marine"))
	server.register("tides.example")
	return w, clienttest.Target{BaseURL: server.URL, Query: "when is high tide", Name: "Tide Tables", Tag: "marine"}
}

func TestOfficialGoClientsWorkAgainstTheBinary(t *testing.T) {
	t.Parallel()
	w, target := serveTides(t)
	t.Run("ARD", target.ARD)
	t.Run("MCP", target.MCP)
	t.Run("A2A", target.A2A)
	t.Run("the whole way", func(t *testing.T) { target.WholeWay(t, w.Network) })
}

func TestOneRegistryChecksAndRegistersAnother(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "--admin-token", adminToken, "--no-probe")
	inner := w.serve("--database-url", pgtest.Database(t), "--public-url=https://inner.example", "--grpc-listen=127.0.0.1:0")
	w.SetFallback(httputil.NewSingleHostReverseProxy(must(url.Parse(inner.URL))(t)))
	inner.run(append([]string{"check", "--strict", "inner.example"}, w.flags[:4]...)...)
	if agent := w.serve("--database-url", pgtest.Database(t)).register("inner.example"); agent.Name != "agentdex" || agent.Signature.Status != card.Verified {
		t.Errorf("the other registry is listed as %q, %s", agent.Name, agent.Signature.Status)
	}
}

func TestOIDCGroupsBecomeRoles(t *testing.T) {
	t.Parallel()
	issuer := oidctest.New(t)
	server := serve(t, "--database-url", pgtest.Database(t), "--private-registry",
		"--oidc-issuer", issuer.URL, "--oidc-audience=agentdex", "--oidc-role=*=reader", "--oidc-role=reviewers="+auth.Curator.String())
	token := func(audience string, groups ...string) string {
		return issuer.Token(oidctest.Claims{Subject: "someone", Audience: audience, Groups: groups})
	}
	server.expect(http.StatusUnauthorized, http.MethodGet, "/v1/search", "", "")
	server.expect(http.StatusUnauthorized, http.MethodGet, "/v1/search", token("another-service"), "")
	server.expect(http.StatusOK, http.MethodGet, "/v1/search", token("agentdex"), "")
	server.expect(http.StatusForbidden, http.MethodGet, "/v1/reviews", token("agentdex"), "")
	server.expect(http.StatusOK, http.MethodGet, "/v1/reviews", token("agentdex", "reviewers"), "")
}
