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

func TestJavaScriptSDKAcceptsSignedCardsAndNotEditedOnes(t *testing.T) {
	for _, alg := range generatedAlgorithms {
		dir := t.TempDir()
		write := func(name string, data []byte) string {
			path := filepath.Join(dir, name)
			if err := os.WriteFile(path, data, 0o600); err != nil {
				t.Fatal(err)
			}
			return path
		}
		signer := Signer{Key: must(GenerateKey(alg)), KeySetURL: testKeyURL}
		args := []string{"../interop/verify-card.mjs", write("jwks", signer.KeySet())}
		var want []string
		for name, body := range sampleCards {
			signed := must(signer.Sign([]byte(body)))
			honest, edited := write(name, signed), write(name+"-edited", bytes.Replace(signed, []byte(`"Tid`), []byte(`"Rid`), 1))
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
