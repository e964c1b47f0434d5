package a2a_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"
	"github.com/a2aproject/a2a-go/v2/a2acrypto"
	"github.com/google/go-cmp/cmp"

	"github.com/agentdex-project/agentdex/api/clienttest"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/crawler/inspect"
	"github.com/agentdex-project/agentdex/crawler/probe"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store/pgtest"
	"github.com/agentdex-project/agentdex/verify"
)

func TestMain(m *testing.M) { os.Exit(registrytest.Main(m)) }

const publicHost = "registry.acme.com"

var behindProxy = clienttest.Site{PublicHost: publicHost}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func warnings(report wire.Report) (codes []string) {
	for _, finding := range report.Findings {
		if finding.Level != card.LevelNote {
			codes = append(codes, finding.Code)
		}
	}
	return codes
}

func TestOwnCardPassesTheLiveCheckWithoutAWarning(t *testing.T) {
	for name, private := range map[string]bool{"public": false, "private": true} {
		t.Run(name, func(t *testing.T) {
			f := registrytest.New(t, registry.Config{Private: private})
			behindProxy.Serve(t, f)
			report := inspect.New(f.Egress).CheckLive(t.Context(), must(card.ParseTarget(publicHost)), verify.KeySet{}, false)
			if got := warnings(report); !report.Listable || got != nil || report.Agent.Signature.Status != card.Verified {
				t.Fatalf("warnings %q, agent %+v", got, report.Agent)
			}
			wantAuth, wantHealth := card.AuthNone, wire.HealthReachable
			if private {
				wantAuth, wantHealth = card.AuthHTTP, wire.HealthProtected
			}
			if diff := cmp.Diff([]card.AuthType{wantAuth}, report.Agent.Auth.Types); diff != "" {
				t.Error(diff)
			}
			for _, endpoint := range report.Agent.Interfaces {
				if endpoint.Binding == card.BindingGRPC {
					continue // the simulated proxy does not carry it
				}
				if got := probe.Endpoint(t.Context(), f.Egress, endpoint, report.Agent.Auth, false); got.Health != wantHealth {
					t.Errorf("%+v: %+v", endpoint, got)
				}
			}
		})
	}
}

func TestOwnCardOnPlainLoopbackIsListable(t *testing.T) {
	target := clienttest.Site{}.Serve(t, registrytest.New(t, registry.Config{}))
	client := egress.New(egress.Options{AllowPrivate: must(egress.ParseAllowlist([]string{"127.0.0.1"}))})
	defer client.Close()
	report := inspect.New(client).CheckLive(t.Context(), must(card.ParseTarget(target.BaseURL)), verify.KeySet{}, true)
	if !report.Listable {
		t.Errorf("%+v", report.Findings)
	}
	for _, code := range warnings(report) {
		if code != "insecure-endpoint" && code != "signature-keys-unreachable" {
			t.Errorf("the warning %s is not about the lack of TLS", code)
		}
	}
}

func TestGoSDKVerifiesOwnCard(t *testing.T) {
	f := registrytest.New(t, registry.Config{})
	behindProxy.Serve(t, f)
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy, transport.TLSClientConfig.RootCAs = http.ProxyURL(f.Network.ProxyURL()), f.Network.Roots()
	defer transport.CloseIdleConnections()
	resolver := agentcard.NewResolver(&http.Client{Transport: transport})
	resolver.Verifier = a2acrypto.NewVerifier(a2acrypto.VerifierConfig{
		KeyResolver: a2acrypto.NewJWKSKeyResolver(resolver.Client, []string{"https://" + publicHost + "/.well-known/jwks.json"}),
	})
	if own, err := resolver.Resolve(t.Context(), "https://"+publicHost); err != nil || len(own.Signatures) == 0 {
		t.Errorf("%+v: %v", own, err)
	}
}

func TestReplicasServeTheSameBytesAndOtherRegistriesAnotherKey(t *testing.T) {
	f := registrytest.New(t, registry.Config{})
	first, second := behindProxy.Serve(t, f), behindProxy.Serve(t, f.Replica(registry.Config{}))
	other := behindProxy.Serve(t, registrytest.New(t, registry.Config{}))
	for _, path := range []string{card.WellKnownPath, card.LegacyPath, "/.well-known/jwks.json"} {
		got := first.Get(t, path, "Origin", "https://app.acme.com")
		if got.Status != http.StatusOK || got.Header.Get("Cache-Control") != "public, max-age=300" || got.Header.Get("Access-Control-Allow-Origin") != "*" {
			t.Errorf("%s: %+v", path, got)
		}
		if got.Body != second.Get(t, path).Body || got.Body == other.Get(t, path).Body || strings.Contains(got.Body, `"d"`) {
			t.Errorf("%s differs between replicas, is the same elsewhere, or holds the private key: %s", path, got.Body)
		}
		if again := second.Get(t, path, "If-None-Match", got.Header.Get("ETag")); again.Status != http.StatusNotModified {
			t.Errorf("%s: another replica answered its ETag with %d", path, again.Status)
		}
	}
}

func TestOneRegistryRegistersAnotherButNotItsAgents(t *testing.T) {
	listed := registrytest.New(t, registry.Config{})
	listed.Publish("sky.weather.com", simhost.Card("sky.weather.com", "Storm Watcher"))
	behindProxy.Serve(t, listed)
	lister := registrytest.Start(t, pgtest.Database(t), listed.Network, listed.Network.EgressOptions(), registry.Config{RequireSignature: true})
	got, err := lister.Register(t.Context(), lister.Admin, wire.Registration{URL: publicHost})
	if err != nil || len(got.Agents) != 1 {
		t.Fatalf("%+v: %v", got, err)
	}
	if agent := got.Agents[0]; agent.Status != wire.Listed || agent.Signature.Status != card.Verified || agent.Skills[0].ID != "find-agents" {
		t.Errorf("%+v", agent)
	}
}
