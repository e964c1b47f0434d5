package registry_test

import (
	"net/http"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
)

// serveBehindWeakETag answers 304 whatever the card's signatures are.
func (r *rig) serveBehindWeakETag(body []byte) {
	r.Network.Host(acme).Handle(card.WellKnownPath, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("ETag", `W/"content"`)
		if request.Header.Get("If-None-Match") != "" {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		_, _ = w.Write(body)
	}))
}

func TestSignaturesBehindAWeakETagAreSeen(t *testing.T) {
	r := start(t, registry.Config{})
	r.serveBehindWeakETag(simhost.Card(acme, "A"))
	agent := r.registered(r.Admin, wire.Registration{URL: acme})

	r.serveBehindWeakETag(signed(r.newSigner(acme), "A"))
	polls := 0
	for ; r.now(agent).Signature.Status != card.Verified && polls < 20; polls++ {
		r.poll()
	}
	same(t, "polls until a card that was signed later is verified", polls, 10)

	for _, notice := range []func(){func() { r.work("key_sets") }, func() { r.exec(`UPDATE crawls SET settled_revision = 0`); r.poll() }} {
		signer := r.newSigner(acme)
		r.serveBehindWeakETag(signed(signer, "A"))
		// Another card of the host tells this process of the new keys.
		must(r.Check(t.Context(), anonymous, registry.CheckRequest{URL: acme}))
		notice()
		rotated := r.now(agent).Signature
		same(t, "verdict and key after a rotation", []any{rotated.Status, rotated.KeyID}, []any{card.Verified, signer.Key.KeyID})
	}
	same(t, "changes that took the mark away", r.count(`changes WHERE 'signature:unverifiable' = ANY (terms_after)`), 0)
}
