package clienttest

import (
	"os"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestMain(m *testing.M) { os.Exit(registrytest.Main(m)) }

// eachRegistry runs a test on a public registry, and on a private one with a reader's token.
func eachRegistry(t *testing.T, test func(*testing.T, Target, *registrytest.Fixture)) {
	for name, private := range map[string]bool{"public": false, "private": true} {
		t.Run(name, func(t *testing.T) {
			f := registrytest.New(t, registry.Config{Private: private})
			f.Publish("pay.acme.com", simhost.Card("pay.acme.com", "Invoice Clerk", "finance"))
			f.Publish("sky.acme.com", simhost.Card("sky.acme.com", "Storm Watcher", "weather"))
			target := Site{}.Serve(t, f)
			target.Query, target.Name, target.Tag = "is a storm coming", "Storm Watcher", "weather"
			if private {
				target.Token, _ = f.Token(auth.Reader)
			}
			test(t, target, f)
		})
	}
}

func TestOfficialGoClientsWork(t *testing.T) {
	eachRegistry(t, func(t *testing.T, target Target, f *registrytest.Fixture) {
		t.Run("ARD", target.ARD)
		t.Run("MCP", target.MCP)
		t.Run("A2A", target.A2A)
		t.Run("search, take the card and call the agent", func(t *testing.T) { target.WholeWay(t, f.Network) })
	})
}
