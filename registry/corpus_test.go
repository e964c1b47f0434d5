//go:build corpus

package registry_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
)

func TestRealCataloguesGiveTheirA2AAgentsAndNoOthers(t *testing.T) {
	r := start(t, registry.Config{})
	for _, sample := range []struct {
		file, host string
		agents     int
	}{
		{"GoodGangLabs--AnimaSync--1.json", "animasync.quasar.ggls.dev", 1},
		{"Managedspaces--specification.website--1.json", "specification.website", 1},
		{"Laisky--laisky-blog-graphql--1.json", "laisky.test", 0},
		{"MiguelElGallo--iparq--1.json", "iparq.test", 0},
		{"NetFabric--intelligentium--1.json", "netfabric.test", 0},
	} {
		body, err := os.ReadFile(filepath.Join(os.Getenv("AGENTDEX_CORPUS"), "cards", "catalogs", sample.file))
		r.ok(err)
		// The catalogue is served on a subdomain, so that only its entry can lead to the card.
		r.Network.Host(sample.host).SetCard(simhost.Card(sample.host, sample.file))
		r.Network.Host("catalog."+sample.host).SetFile("/.well-known/ai-catalog.json", body)
		result, err := r.register(r.Admin, "catalog."+sample.host)
		if sample.agents == 0 {
			r.fails(err, fault.Refused, "404")
		}
		same(t, sample.file, len(result.Agents), sample.agents)
	}
}
