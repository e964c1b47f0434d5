//go:build interop

package snippet

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/agentdex-project/agentdex/card"
)

// gRPC and client certificates need packages that interop does not install.
func TestJavaScriptSnippetsReachARealAgent(t *testing.T) {
	for _, s := range scenarios {
		if s.endpoint.Binding == card.BindingGRPC || s.schemes[0].Type == card.AuthMTLS {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			folder := t.TempDir()
			if err := os.Symlink(must(filepath.Abs("../../interop/node_modules")), filepath.Join(folder, "node_modules")); err != nil {
				t.Fatal(err)
			}
			s.run(t, "javascript", filepath.Join(folder, "call.mjs"), "node")
		})
	}
}
