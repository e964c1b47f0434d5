//go:build interop

package clienttest

import (
	"testing"

	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestOfficialJavaScriptClientsWork(t *testing.T) {
	eachRegistry(t, func(t *testing.T, target Target, _ *registrytest.Fixture) { target.JavaScript(t, "../../interop") })
}
