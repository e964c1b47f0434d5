package feed_test

import (
	"os"
	"slices"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/expect"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

const (
	acme = "acme.test"
	// intranet is on the --allow-private list.
	intranet = "agents.corp.test"
)

var anonymous auth.Caller

func TestMain(m *testing.M) { os.Exit(registrytest.Main(m)) }

func start(t *testing.T, config registry.Config) *registrytest.Fixture {
	t.Helper()
	t.Parallel()
	config.NoProbe = true
	network := expect.Must(simhost.Start())
	t.Cleanup(network.Close)
	options := network.EgressOptions()
	options.AllowPrivate = expect.Must(egress.ParseAllowlist([]string{"*.corp.test"}))
	return registrytest.Start(t, pgtest.Database(t), network, options, config)
}

func register(t *testing.T, r *registrytest.Fixture, request wire.Registration) wire.Agent {
	return expect.Must(r.Register(t.Context(), r.Admin, request)).Agents[0]
}

// requests returns those that a host got for a path.
func requests(r *registrytest.Fixture, host, path string) []simhost.Request {
	return slices.DeleteFunc(r.Network.Host(host).Requests(), func(request simhost.Request) bool { return request.Path != path })
}

func filterOf(query string) search.Filter {
	return expect.Must(search.ParseFilter(expect.Must(search.ParseQuery(query))))
}

func typesOf(page wire.ChangePage) (types []wire.ChangeType) {
	for _, change := range page.Changes {
		types = append(types, change.Type)
	}
	return types
}

func agentsOf(changes []wire.Change) (ids []string) {
	for _, change := range changes {
		ids = append(ids, change.AgentID)
	}
	return ids
}
