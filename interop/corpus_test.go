//go:build corpus && interop

package interop

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/verify"
)

func TestPublishedCardsOnceSignedVerifyInEachSDKOrSignSaysWhyNot(t *testing.T) {
	paths := must(filepath.Glob(filepath.Join(os.Getenv("AGENTDEX_CORPUS"), "cards", "real", "*.json")))
	if len(paths) == 0 {
		t.Fatal("no cards: set AGENTDEX_CORPUS to the folder that holds cards/real")
	}
	signer := newSigner("ES256")
	verifier := verify.Verifier{Trusted: must(verify.ParseKeySet(signer.KeySet()))}
	cards := map[string][]byte{}
	for _, path := range paths {
		signed := must(signer.Sign(must(os.ReadFile(path))))
		if got := verifier.Verify(t.Context(), must(card.Parse(signed)).Tree).Signature; got.Status != card.Verified {
			t.Errorf("%s: got %+v", path, got)
		}
		cards[filepath.Base(path)] = signed
	}
	accepted := map[verify.Client]int{}
	for name, got := range askClients(t, signer, cards) {
		checkCaveats(t, name, signer, cards[name], got)
		for client, answer := range got {
			if answer == "accepted" {
				accepted[client]++
			}
		}
	}
	t.Logf("of %d cards: %v", len(cards), accepted)
}
