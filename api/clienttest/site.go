package clienttest

import (
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/agentdex-project/agentdex/api"
	"github.com/agentdex-project/agentdex/api/a2a"
	"github.com/agentdex-project/agentdex/api/ard"
	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/api/mcp"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

// Site is how a test wants a registry served.
type Site struct {
	// PublicHost, if set, is a simulated HTTPS host that is a reverse proxy to the registry, and is its public URL.
	PublicHost string
	RateLimit  float64
	Referrals  []string
}

// Serve serves every protocol on loopback until the test ends.
func (site Site) Serve(t testing.TB, f *registrytest.Fixture) Target {
	t.Helper()
	entrance := gate.New(f.Auth, gate.Options{RateLimit: site.RateLimit})
	e := api.New(api.Options{Registry: f.Registry, Gate: entrance})
	server := httptest.NewUnstartedServer(e)
	t.Cleanup(server.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	publicURL, grpcAddress := &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}, listener.Addr().String()
	if site.PublicHost != "" {
		f.Network.SetFallback(httputil.NewSingleHostReverseProxy(publicURL))
		publicURL, grpcAddress = &url.URL{Scheme: "https", Host: site.PublicHost}, site.PublicHost+":8443"
	}

	check(t, ard.Mount(e, ard.Options{Registry: f.Registry, Gate: entrance, PublicURL: publicURL, Referrals: site.Referrals}))
	mcp.Mount(e, mcp.Options{Registry: f.Registry, Gate: entrance, PublicURL: publicURL, Version: "1.0.0"})
	agent, err := a2a.Mount(t.Context(), e, a2a.Options{Registry: f.Registry, Gate: entrance, PublicURL: publicURL, Version: "1.0.0", GRPCAddress: grpcAddress})
	check(t, err)
	grpcServer := agent.GRPCServer()
	go grpcServer.Serve(listener) //nolint:errcheck // it ends with Stop
	t.Cleanup(grpcServer.Stop)
	server.Start()
	return Target{BaseURL: server.URL}
}
