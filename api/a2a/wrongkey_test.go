package a2a_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestCardIsUnsignedWhileTheCredentialsKeyIsWrong(t *testing.T) {
	const keySet = "/.well-known/jwks.json"
	f := registrytest.New(t, registry.Config{})
	before := behindProxy.Serve(t, f).Get(t, keySet).Body

	wrong := behindProxy.Serve(t, f.Replica(registry.Config{CredentialsKey: "another-key-of-at-least-32-characters"}))
	if got := wrong.Get(t, card.WellKnownPath); got.Status != http.StatusOK || strings.Contains(got.Body, `"protected"`) {
		t.Errorf("the card: %+v", got)
	}
	if got := wrong.Get(t, keySet); got.Status != http.StatusServiceUnavailable || !strings.Contains(got.Body, "AGENTDEX_CREDENTIALS_KEY") {
		t.Errorf("the key set: %+v", got)
	}
	if after := behindProxy.Serve(t, f.Replica(registry.Config{})).Get(t, keySet).Body; after != before {
		t.Errorf("the key set changed from %s to %s", before, after)
	}
}
