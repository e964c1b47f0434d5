package clienttest

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

func TestOnlyLookupsByIDNeedPostgres(t *testing.T) {
	f := registrytest.New(t, registry.Config{})
	agent := f.Publish("sky.acme.com", simhost.Card("sky.acme.com", "Storm", "sky"))
	target := Site{}.Serve(t, f)
	config, err := pgx.ParseConfig(f.DatabaseURL)
	check(t, err)
	operator, err := pgx.Connect(t.Context(), pgtest.Empty(t))
	check(t, err)
	defer operator.Close(t.Context())
	_, err = operator.Exec(t.Context(), "ALTER DATABASE "+pgx.Identifier{config.Database}.Sanitize()+" ALLOW_CONNECTIONS false")
	check(t, err)
	_, err = operator.Exec(t.Context(), "SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname = $1", config.Database)
	check(t, err)

	for name, got := range surfaces(t, target, agent) {
		want := "sky"
		if name == "ARD retrieve" || name == "get_agent" {
			want = "database does not answer"
		}
		if !strings.Contains(got.Body, want) {
			t.Errorf("%s: want %q, got %+v", name, want, got)
		}
	}
}
