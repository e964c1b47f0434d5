//go:build corpus

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

func TestCheckGivesEveryVectorItsVerdict(t *testing.T) {
	folder := filepath.Join(os.Getenv("AGENTDEX_CORPUS"), "signatures")
	rows := strings.Split(strings.TrimSpace(contentOf(t, filepath.Join(folder, "expected.tsv"))), "\n")[1:]
	if len(rows) != 144 {
		t.Fatalf("found %d vectors, want 144", len(rows))
	}
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		name, want := cells[0], card.Verdict(cells[2])
		t.Run(name, func(t *testing.T) {
			got := execute(t, "", "check", filepath.Join(folder, name, "card.json"), "--json",
				"--host", "agent.example.com", "--jwks", filepath.Join(folder, name, "jwks.json"))
			if report := decoded[wire.Report](got); !report.IsCard || report.Agent.Signature.Status != want {
				t.Errorf("want %s, got %s", want, got.out)
			}
			if want == card.Invalid {
				got.exits(1)
			} else {
				got.exits(0)
			}
		})
	}
}
