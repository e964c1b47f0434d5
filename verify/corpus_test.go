//go:build corpus && interop

package verify

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/agentdex-project/agentdex/card"
)

func TestPublishedCardsOnceSignedAreAcceptedHereAndByTheSDKs(t *testing.T) {
	paths := must(filepath.Glob(filepath.Join(os.Getenv("AGENTDEX_CORPUS"), "cards", "real", "*.json")))
	if len(paths) == 0 {
		t.Fatal("no cards: set AGENTDEX_CORPUS to the folder that holds cards/real")
	}
	signer := newSigner("k")
	args := []string{scriptVerifier, writeTemp(t, "jwks", signer.KeySet())}
	for _, path := range paths {
		signed := must(signer.Sign(must(os.ReadFile(path))))
		if got := hostWith(keysOf(signer)).Verify(t.Context(), treeOf(signed)).Signature; got.Status != card.Verified {
			t.Errorf("%s: got %+v", path, got)
		}
		if !goSDKAccepts(t.Context(), signer, signed) {
			t.Errorf("%s: the Go SDK rejects it", path)
		}
		args = append(args, writeTemp(t, filepath.Base(path), signed))
	}
	if output, err := exec.CommandContext(t.Context(), "node", args...).CombinedOutput(); err != nil {
		t.Errorf("node: %v\n%s", err, output)
	}
}
