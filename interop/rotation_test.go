//go:build interop

package interop

import (
	"encoding/json"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestMain(m *testing.M) { os.Exit(registrytest.Main(m)) }

// The SDK's ETag is weak and leaves the signatures out, so it answers 304 though they have changed.
func TestRefreshSeesNewSignaturesBehindThePythonSDKsETag(t *testing.T) {
	t.Parallel()
	keyPath := filepath.Join(t.TempDir(), "key.jwk")
	origin := serve(t, python(t, current, "sdk_agent.py", tempFile(t, cardOf(v1, plain)), keyPath))
	f := registrytest.New(t, registry.Config{NoProbe: true})
	host := f.Network.Host("agent.test")
	host.Handle(card.WellKnownPath, httputil.NewSingleHostReverseProxy(must(url.Parse(origin))))
	host.SetHeader("Cache-Control", "no-cache")

	agent := must(f.Register(t.Context(), f.Admin, wire.Registration{URL: "agent.test"})).Agents[0]
	if agent.Signature.Status != card.Unsigned {
		t.Fatalf("before signing got %+v", agent.Signature)
	}
	for _, step := range []string{"signing", "rotating the key"} {
		signer := newSigner("ES256")
		host.SetFile("/.well-known/jwks.json", signer.KeySet())
		writeFile(t, keyPath, must(json.Marshal(signer.Key)))
		agent = must(f.Refresh(t.Context(), f.Admin, agent.ID))
		if got := agent.Signature; got.Status != card.Verified || got.KeyID != signer.Key.KeyID {
			t.Errorf("after %s got %+v", step, got)
		}
	}
}
