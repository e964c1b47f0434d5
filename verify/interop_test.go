//go:build interop

package verify

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const scriptVerifier = "../interop/verify-card.mjs"

func writeTemp(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestJavaScriptSDKAcceptsSignedCardsAndNotEditedOnes(t *testing.T) {
	for _, alg := range generatedAlgorithms {
		signer := Signer{Key: must(GenerateKey(alg)), KeySetURL: testKeyURL}
		args := []string{scriptVerifier, writeTemp(t, "jwks", signer.KeySet())}
		var want []string
		for name, body := range sampleCards {
			signed := must(signer.Sign([]byte(body)))
			honest, edited := writeTemp(t, name, signed), writeTemp(t, name+"-edited", bytes.Replace(signed, []byte(`"Tid`), []byte(`"Rid`), 1))
			args = append(args, honest, edited)
			want = append(want, "accepted "+honest+"\n", "rejected "+edited+":")
		}
		output, err := exec.CommandContext(t.Context(), "node", args...).CombinedOutput()
		for _, line := range want {
			if !strings.Contains(string(output), line) {
				t.Fatalf("%s: want %q; has `npm ci` been run in interop/? node: %v\n%s", alg, line, err, output)
			}
		}
	}
}
