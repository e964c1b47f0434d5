// Package registrytest runs a real registry for a test: on Postgres, and crawling simulated hosts.
package registrytest

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/feed"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/secrets"
	"github.com/agentdex-project/agentdex/store"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

// AdminToken is the admin token of every Fixture.
const AdminToken = "the-admin-token-of-this-test"

// CredentialsKey is that of a Fixture whose settings name none.
const CredentialsKey = "the-credentials-key-of-this-test"

const patience = 60 * time.Second

// Main is the body of a test package's TestMain: os.Exit(registrytest.Main(m)).
func Main(m *testing.M) int { return pgtest.Main(m, store.Migrate) }

// Fixture is a registry whose search index is ready. It does not poll until Crawl is called.
type Fixture struct {
	*registry.Registry
	*auth.Authenticator
	*feed.Feed
	*secrets.Vault
	Network     *simhost.Network
	Egress      *egress.Client
	DatabaseURL string
	Admin       auth.Caller

	t testing.TB
}

// New starts a registry on a fresh database and a fresh network.
func New(t testing.TB, config registry.Config) *Fixture {
	t.Helper()
	network, err := simhost.Start()
	check(t, err)
	t.Cleanup(network.Close)
	return Start(t, pgtest.Database(t), network, network.EgressOptions(), config)
}

// Replica starts another registry on the same database and network.
func (f *Fixture) Replica(config registry.Config) *Fixture {
	f.t.Helper()
	return Start(f.t, f.DatabaseURL, f.Network, f.Network.EgressOptions(), config)
}

// Start is New for a database, a network and a way out to it of the test's own.
func Start(t testing.TB, databaseURL string, network *simhost.Network, options egress.Options, config registry.Config) *Fixture {
	t.Helper()
	db, err := store.Open(t.Context(), databaseURL)
	check(t, err)
	t.Cleanup(db.Close)
	f := &Fixture{Network: network, Egress: egress.New(options), DatabaseURL: databaseURL, t: t}
	t.Cleanup(f.Egress.Close)
	config.AdminToken, config.Log = AdminToken, cmp.Or(config.Log, slog.New(slog.NewTextHandler(t.Output(), nil)))
	config.CredentialsKey = cmp.Or(config.CredentialsKey, CredentialsKey)
	f.Registry, err = registry.New(db, f.Egress, config)
	check(t, err)
	f.Authenticator, f.Feed, f.Vault = f.Auth, f.Registry.Feed, f.Secrets
	check(t, f.EncryptSecrets(t.Context()))
	f.Admin, err = f.Authenticate(t.Context(), AdminToken)
	check(t, err)
	f.run(f.Follow)
	check(t, f.WaitReady(t.Context()))
	return f
}

// Crawl starts the background work, until the test ends.
func (f *Fixture) Crawl() { f.run(f.Registry.Crawl) }

func (f *Fixture) run(task func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { task(f.t.Context()) })
	f.t.Cleanup(running.Wait)
}

// Publish serves a card on a host and has the admin register it, which lists it.
func (f *Fixture) Publish(host string, body []byte) wire.Agent {
	f.t.Helper()
	return f.Submit(f.Admin, host, body)
}

// Submit serves a card on a host and registers it as a caller.
func (f *Fixture) Submit(caller auth.Caller, host string, body []byte) wire.Agent {
	f.t.Helper()
	f.Network.Host(host).SetCard(body)
	result, err := f.Register(f.t.Context(), caller, wire.Registration{URL: host})
	check(f.t, err)
	return result.Agents[0]
}

// Change serves another card on an agent's host and has the admin refresh it.
func (f *Fixture) Change(agent wire.Agent, body []byte) wire.Agent {
	f.t.Helper()
	f.Network.Host(agent.Domain).SetCard(body)
	agent, err := f.Refresh(f.t.Context(), f.Admin, agent.ID)
	check(f.t, err)
	return agent
}

// Token makes a named token, and returns its secret and its caller.
func (f *Fixture) Token(role auth.Role, groups ...string) (string, auth.Caller) {
	f.t.Helper()
	token, err := f.CreateToken(f.t.Context(), f.Admin, wire.TokenRequest{Name: role.String() + "-" + rand.Text()[:6], Role: role.String(), Groups: groups})
	check(f.t, err)
	return f.signIn(token.Secret)
}

// Owner proves a domain by DNS, and returns the owner's token and caller.
func (f *Fixture) Owner(domain string) (string, auth.Caller) {
	f.t.Helper()
	challenge, err := f.Challenge(f.Admin, domain, "")
	check(f.t, err)
	f.Network.SetTXT(challenge.DNSName, challenge.Value)
	ownership, err := f.Prove(f.t.Context(), f.Admin, domain, challenge.Secret)
	check(f.t, err)
	return f.signIn(ownership.Token)
}

func (f *Fixture) signIn(token string) (string, auth.Caller) {
	f.t.Helper()
	caller, err := f.Authenticate(f.t.Context(), token)
	check(f.t, err)
	return token, caller
}

// Eventually waits until a condition holds, and fails the test, naming what it waited for, where it never does.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
