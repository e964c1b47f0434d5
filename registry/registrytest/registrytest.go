// Package registrytest runs a real registry for a test: on Postgres, and crawling simulated hosts.
package registrytest

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/feed"
	"github.com/agentdex-project/agentdex/internal/expect"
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

	t        testing.TB
	conn     *pgx.Conn
	log      *logCopy
	crawling sync.Once
}

// New starts a registry on a fresh database and a fresh network.
func New(t testing.TB, config registry.Config) *Fixture {
	t.Helper()
	network, err := simhost.Start()
	expect.OK(t, err)
	t.Cleanup(network.Close)
	return Start(t, pgtest.Database(t), network, network.EgressOptions(), config)
}

// Replica starts another registry on the same database and network.
func (f *Fixture) Replica(config registry.Config) *Fixture {
	f.t.Helper()
	return Start(f.t, f.DatabaseURL, f.Network, f.Network.EgressOptions(), config)
}

// Process starts a registry with exactly these settings on the same database, as one that serves the API does.
func (f *Fixture) Process(config registry.Config) *registry.Registry {
	db := expect.Must(store.Open(f.t.Context(), f.DatabaseURL))
	f.t.Cleanup(db.Close)
	config.Log = f.logger()
	config.NoProbe = true
	process := expect.Must(registry.New(db, f.Egress, config))
	expect.OK(f.t, process.Secrets.EncryptSecrets(f.t.Context()))
	expect.OK(f.t, process.Feed.RecordSignIns(f.t.Context()))
	return process
}

// Start is New for a database, a network and a way out to it of the test's own.
func Start(t testing.TB, databaseURL string, network *simhost.Network, options egress.Options, config registry.Config) *Fixture {
	t.Helper()
	db, err := store.Open(t.Context(), databaseURL)
	expect.OK(t, err)
	t.Cleanup(db.Close)
	f := &Fixture{Network: network, Egress: egress.New(options), DatabaseURL: databaseURL, log: &logCopy{}, t: t}
	t.Cleanup(f.Egress.Close)
	config.AdminToken = AdminToken
	config.Log = cmp.Or(config.Log, f.logger())
	config.CredentialsKey = cmp.Or(config.CredentialsKey, CredentialsKey)
	f.Registry, err = registry.New(db, f.Egress, config)
	expect.OK(t, err)
	f.Authenticator, f.Feed, f.Vault = f.Auth, f.Registry.Feed, f.Secrets
	expect.OK(t, f.EncryptSecrets(t.Context()))
	f.Admin, err = f.Authenticate(t.Context(), AdminToken)
	expect.OK(t, err)
	f.run(f.Follow)
	expect.OK(t, f.WaitReady(t.Context()))
	return f
}

// Crawl starts the background work, until the test ends.
func (f *Fixture) Crawl() { f.crawling.Do(func() { f.run(f.Registry.Crawl) }) }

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

// PublishNamed lists an agent for each name, on the host NAME.test.
func (f *Fixture) PublishNamed(names ...string) (agents []wire.Agent) {
	f.t.Helper()
	for _, name := range names {
		agents = append(agents, f.Publish(name+".test", simhost.Card(name+".test", name)))
	}
	return agents
}

// Submit serves a card on a host and registers it as a caller.
func (f *Fixture) Submit(caller auth.Caller, host string, body []byte) wire.Agent {
	f.t.Helper()
	f.Network.Host(host).SetCard(body)
	result, err := f.Register(f.t.Context(), caller, wire.Registration{URL: host})
	expect.OK(f.t, err)
	return result.Agents[0]
}

// Change serves another card on an agent's host and has the admin refresh it.
func (f *Fixture) Change(agent wire.Agent, body []byte) wire.Agent {
	f.t.Helper()
	f.Network.Host(agent.Domain).SetCard(body)
	agent, err := f.Refresh(f.t.Context(), f.Admin, agent.ID)
	expect.OK(f.t, err)
	return agent
}

// Token makes a named token, and returns its secret and its caller.
func (f *Fixture) Token(role auth.Role, groups ...string) (string, auth.Caller) {
	f.t.Helper()
	token, err := f.CreateToken(f.t.Context(), f.Admin, wire.TokenRequest{Name: role.String() + "-" + rand.Text()[:6], Role: role.String(), Groups: groups})
	expect.OK(f.t, err)
	return f.signIn(token.Secret)
}

// Caller is Token without the secret.
func (f *Fixture) Caller(role auth.Role, groups ...string) auth.Caller {
	f.t.Helper()
	_, caller := f.Token(role, groups...)
	return caller
}

// Owner proves a domain by DNS, and returns the owner's token and caller.
func (f *Fixture) Owner(domain string) (string, auth.Caller) {
	f.t.Helper()
	challenge, err := f.Challenge(f.Admin, domain, "")
	expect.OK(f.t, err)
	f.Network.SetTXT(challenge.DNSName, challenge.Value)
	ownership, err := f.Prove(f.t.Context(), f.Admin, domain, challenge.Secret)
	expect.OK(f.t, err)
	return f.signIn(ownership.Token)
}

func (f *Fixture) signIn(token string) (string, auth.Caller) {
	f.t.Helper()
	caller, err := f.Authenticate(f.t.Context(), token)
	expect.OK(f.t, err)
	return token, caller
}

// CrawlUntil runs a process's background work until a condition holds.
func CrawlUntil(t *testing.T, process *registry.Registry, what string, condition func() bool) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	var crawler sync.WaitGroup
	defer crawler.Wait()
	defer stop()
	crawler.Go(func() { process.Crawl(ctx) })
	Eventually(t, what, condition)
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
