package secrets_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/expect"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

const (
	acme        = "acme.test"
	otherKey    = "another-key-of-at-least-32-characters"
	signingSeed = "the seed of the signing key"
	hookURL     = "https://hooks.test/path-of-the-hook"
)

var keyHeader = &wire.Credentials{Header: &wire.HeaderCredential{Name: "X-Key", Value: "the-key-to-the-card"}}

func TestMain(m *testing.M) { os.Exit(registrytest.Main(m)) }

// protect registers a card that only keyHeader opens.
func protect(t *testing.T, r *registrytest.Fixture) wire.Agent {
	r.Network.Host(acme).Handle(card.WellKnownPath, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get(keyHeader.Header.Name) != keyHeader.Header.Value {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = w.Write(simhost.Card(acme, "Protected"))
	}))
	return expect.Must(r.Register(t.Context(), r.Admin, wire.Registration{URL: acme, Credentials: keyHeader})).Agents[0]
}

// problems fetches an agent's card again.
func problems(t *testing.T, r *registrytest.Fixture, agent wire.Agent) []card.Finding {
	return expect.Must(r.Refresh(t.Context(), r.Admin, agent.ID)).Crawl.Problem
}

func withKey(r *registrytest.Fixture, key string) *registry.Registry {
	return r.Process(registry.Config{AdminToken: registrytest.AdminToken, CredentialsKey: key})
}

func sharedSeed(t *testing.T, process *registry.Registry, proposal string) (string, error) {
	seed, err := process.Secrets.SharedSecret(t.Context(), "signing", []byte(proposal))
	return string(seed), err
}

// storeInTheClear leaves a webhook and a signing key as a registry without a key does.
func storeInTheClear(t *testing.T, r *registrytest.Fixture) (wire.Webhook, *registrytest.Receiver) {
	r.Exec(`DELETE FROM settings WHERE name = 'credentials-key'`)
	expect.Must(sharedSeed(t, r.Registry, signingSeed))
	hook, got := r.Subscribe(r.Admin, wire.WebhookRequest{URL: hookURL}, 0)
	expect.Same(t, "webhooks in the clear", r.Count(`webhooks WHERE secret LIKE 'whsec_%'`), 1)
	return hook, got
}

func TestFirstStartWithAKeyEncryptsWhatIsInTheClear(t *testing.T) {
	r := registrytest.New(t, registry.Config{NoProbe: true})
	hook, got := storeInTheClear(t, r)
	process := withKey(r, registrytest.CredentialsKey)
	for _, secret := range []string{hook.Secret, "path-of-the-hook", signingSeed} {
		r.KeptNowhere(secret)
	}
	expect.Same(t, "seed, URL", []string{expect.Must(sharedSeed(t, process, "another")), r.Webhook(hook.ID).URL}, []string{signingSeed, hookURL})
	agent := r.PublishNamed("a")[0]
	expect.Same(t, "events", r.Delivered(got), []string{"agent.added " + agent.ID})
}

func TestWrongOrMissingKeyLosesNothing(t *testing.T) {
	t.Parallel()
	for name, key := range map[string]string{"wrong": otherKey, "missing": ""} {
		t.Run(name, func(t *testing.T) {
			r := registrytest.New(t, registry.Config{NoProbe: true})
			expect.Must(sharedSeed(t, r.Registry, signingSeed))
			hook, got := r.Subscribe(r.Admin, wire.WebhookRequest{URL: hookURL}, 0)
			agent := r.PublishNamed("a")[0]

			process := withKey(r, key)
			expect.Same(t, "the log says what to do", r.Logged("AGENTDEX_OLD_CREDENTIALS_KEY"), true)
			expect.Fault(t, expect.ErrOf(sharedSeed(t, process, "another")), fault.Conflict, "AGENTDEX_CREDENTIALS_KEY")
			expect.Fault(t, expect.ErrOf(process.Feed.CreateWebhook(t.Context(), r.Admin, wire.WebhookRequest{URL: hookURL})), fault.Conflict, "AGENTDEX_CREDENTIALS_KEY")
			listed := expect.Must(process.Feed.Webhooks(t.Context(), r.Admin))[0]
			expect.Same(t, "paused, for the key", []bool{listed.Paused, strings.Contains(listed.PausedReason, "AGENTDEX_CREDENTIALS_KEY")}, []bool{true, true})
			registrytest.CrawlUntil(t, process, "the webhook is tried", func() bool { return r.Webhook(hook.ID).LastError != "" })
			expect.Same(t, "deliveries", got.Heard(), 0)

			expect.Same(t, "the seed", expect.Must(sharedSeed(t, withKey(r, registrytest.CredentialsKey), "another")), signingSeed)
			expect.Same(t, "events", r.Delivered(got), []string{"agent.added " + agent.ID})
			expect.Same(t, "the last error", r.Webhook(hook.ID).LastError, "")
		})
	}
}

func TestMistypedKeyDoesNotBecomeTheDatabases(t *testing.T) {
	r := registrytest.New(t, registry.Config{NoProbe: true})
	protect(t, r)
	storeInTheClear(t, r)
	withKey(r, otherKey)
	expect.Same(t, "the seed", expect.Must(sharedSeed(t, withKey(r, registrytest.CredentialsKey), "another")), signingSeed)
	r.KeptNowhere(signingSeed)
}

func TestOldKeyMovesEverySecretUnderTheNewOne(t *testing.T) {
	r := registrytest.New(t, registry.Config{NoProbe: true})
	agent := protect(t, r)
	expect.Must(sharedSeed(t, r.Registry, signingSeed))
	hook, _ := r.Subscribe(r.Admin, wire.WebhookRequest{URL: hookURL}, 0)

	r.Process(registry.Config{CredentialsKey: otherKey, OldCredentialsKey: registrytest.CredentialsKey})
	next := r.Replica(registry.Config{CredentialsKey: otherKey})
	expect.Same(t, "seed, URL", []string{expect.Must(sharedSeed(t, next.Registry, "another")), next.Webhook(hook.ID).URL}, []string{signingSeed, hookURL})
	expect.Same(t, "the protected card's problems", problems(t, next, agent), nil)
	expect.Same(t, "copies of the seed", r.Count(`settings WHERE name LIKE '%:signing'`), 1)
}

func TestLostKeyIsLeftBehindOnlyOnRequestAndCanStillTurnUp(t *testing.T) {
	r := registrytest.New(t, registry.Config{NoProbe: true})
	expect.Must(sharedSeed(t, r.Registry, signingSeed))
	next := r.Process(registry.Config{CredentialsKey: otherKey, LostCredentialsKey: true})
	expect.Same(t, "the new seed", expect.Must(sharedSeed(t, next, "another")), "another")
	found := r.Process(registry.Config{CredentialsKey: registrytest.CredentialsKey, LostCredentialsKey: true})
	expect.Same(t, "the first seed", expect.Must(sharedSeed(t, found, "a third")), signingSeed)
}

func TestWrongKeyReplacesNoFetchCredentials(t *testing.T) {
	r := registrytest.New(t, registry.Config{NoProbe: true, CredentialsKey: strings.Repeat("a", 32)})
	expect.OK(t, r.EncryptSecrets(t.Context()))
	r.Network.Host(acme).SetCard(simhost.Card(acme, "Protected"))
	request := wire.Registration{URL: acme, Credentials: keyHeader}
	agent := expect.Must(r.Register(t.Context(), r.Admin, request)).Agents[0]
	mistyped := r.Replica(registry.Config{CredentialsKey: strings.Repeat("b", 32)})
	expect.Fault(t, expect.ErrOf(mistyped.Register(t.Context(), mistyped.Admin, request)), fault.Conflict, "credentials key")
	expect.Same(t, "under the right key", problems(t, r, agent), nil)
}

func TestCredentialsAreRefusedWithoutAKey(t *testing.T) {
	r := registrytest.New(t, registry.Config{NoProbe: true})
	r.Network.Host(acme)
	request := wire.Registration{URL: acme, Credentials: keyHeader}
	expect.Fault(t, expect.ErrOf(withKey(r, "").Register(t.Context(), r.Admin, request)), fault.Invalid, "AGENTDEX_CREDENTIALS_KEY")
}
