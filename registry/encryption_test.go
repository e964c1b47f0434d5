package registry_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

const (
	otherKey    = "another-key-of-at-least-32-characters"
	signingSeed = "the seed of the signing key"
	hookURL     = "https://hooks.test/path-of-the-hook"
)

func (r *rig) logger() *slog.Logger { return slog.New(slog.NewTextHandler(r.log, nil)) }

func (r *rig) withKey(key string) *registry.Registry {
	return r.process(registry.Config{AdminToken: registrytest.AdminToken, CredentialsKey: key})
}

func (r *rig) signingSeed(process *registry.Registry, proposal string) (string, error) {
	seed, err := process.Secrets.SharedSecret(r.t.Context(), "signing", []byte(proposal))
	return string(seed), err
}

// storeInTheClear leaves a webhook and a signing key as a registry without a key does.
func (r *rig) storeInTheClear() (wire.Webhook, *receiver) {
	r.exec(`DELETE FROM settings WHERE name = 'credentials-key'`)
	must(r.signingSeed(r.Registry, signingSeed))
	hook, got := r.subscribe(wire.WebhookRequest{URL: hookURL}, 0)
	same(r.t, "webhooks in the clear", r.count(`webhooks WHERE secret LIKE 'whsec_%'`), 1)
	return hook, got
}

func TestFirstStartWithAKeyEncryptsWhatIsInTheClear(t *testing.T) {
	r := start(t, registry.Config{})
	hook, got := r.storeInTheClear()
	process := r.withKey(registrytest.CredentialsKey)
	for _, secret := range []string{hook.Secret, "path-of-the-hook", signingSeed} {
		r.keptNowhere(secret)
	}
	same(t, "seed, URL", []string{must(r.signingSeed(process, "another")), r.webhook(hook.ID).URL}, []string{signingSeed, hookURL})
	agent := publishMany(r, "a")[0]
	same(t, "events", r.delivered(got), []string{"agent.added " + agent.ID})
}

func TestWrongOrMissingKeyLosesNothing(t *testing.T) {
	t.Parallel()
	for name, key := range map[string]string{"wrong": otherKey, "missing": ""} {
		t.Run(name, func(t *testing.T) {
			r := start(t, registry.Config{})
			must(r.signingSeed(r.Registry, signingSeed))
			hook, got := r.subscribe(wire.WebhookRequest{URL: hookURL}, 0)
			agent := publishMany(r, "a")[0]

			process := r.withKey(key)
			same(t, "the log says what to do", r.log.has("AGENTDEX_OLD_CREDENTIALS_KEY"), true)
			r.fails(errOf(r.signingSeed(process, "another")), fault.Conflict, "AGENTDEX_CREDENTIALS_KEY")
			r.fails(errOf(process.Feed.CreateWebhook(t.Context(), r.Admin, wire.WebhookRequest{URL: hookURL})), fault.Conflict, "AGENTDEX_CREDENTIALS_KEY")
			listed := must(process.Feed.Webhooks(t.Context(), r.Admin))[0]
			same(t, "paused, for the key", []bool{listed.Paused, strings.Contains(listed.PausedReason, "AGENTDEX_CREDENTIALS_KEY")}, []bool{true, true})
			crawlUntil(t, process, "the webhook is tried", func() bool { return r.webhook(hook.ID).LastError != "" })
			same(t, "deliveries", got.heard(), 0)

			same(t, "the seed", must(r.signingSeed(r.withKey(registrytest.CredentialsKey), "another")), signingSeed)
			same(t, "events", r.delivered(got), []string{"agent.added " + agent.ID})
			same(t, "the last error", r.webhook(hook.ID).LastError, "")
		})
	}
}

func TestMistypedKeyDoesNotBecomeTheDatabases(t *testing.T) {
	r := start(t, registry.Config{})
	r.protect(acme, marker, hasKey)
	r.registered(r.Admin, wire.Registration{URL: acme, Credentials: keyHeader})
	r.storeInTheClear()
	r.withKey(otherKey)
	same(t, "the seed", must(r.signingSeed(r.withKey(registrytest.CredentialsKey), "another")), signingSeed)
	r.keptNowhere(signingSeed)
}

func TestOldKeyMovesEverySecretUnderTheNewOne(t *testing.T) {
	r := start(t, registry.Config{})
	r.protect(acme, marker, hasKey)
	agent := r.registered(r.Admin, wire.Registration{URL: acme, Credentials: keyHeader})
	must(r.signingSeed(r.Registry, signingSeed))
	hook, _ := r.subscribe(wire.WebhookRequest{URL: hookURL}, 0)

	r.process(registry.Config{CredentialsKey: otherKey, OldCredentialsKey: registrytest.CredentialsKey})
	next := r.restart(registry.Config{CredentialsKey: otherKey})
	same(t, "seed, URL", []string{must(r.signingSeed(next.Registry, "another")), next.webhook(hook.ID).URL}, []string{signingSeed, hookURL})
	same(t, "the protected card's problems", problems(next.refresh(agent)), nil)
	same(t, "copies of the seed", r.count(`settings WHERE name LIKE '%:signing'`), 1)
}

func TestLostKeyIsLeftBehindOnlyOnRequestAndCanStillTurnUp(t *testing.T) {
	r := start(t, registry.Config{})
	must(r.signingSeed(r.Registry, signingSeed))
	next := r.process(registry.Config{CredentialsKey: otherKey, LostCredentialsKey: true})
	same(t, "the new seed", must(r.signingSeed(next, "another")), "another")
	found := r.process(registry.Config{CredentialsKey: registrytest.CredentialsKey, LostCredentialsKey: true})
	same(t, "the first seed", must(r.signingSeed(found, "a third")), signingSeed)
}

func TestWrongKeyReplacesNoFetchCredentials(t *testing.T) {
	r := start(t, registry.Config{CredentialsKey: strings.Repeat("a", 32)})
	r.ok(r.EncryptSecrets(t.Context()))
	r.Network.Host(acme).SetCard(simhost.Card(acme, "Protected"))
	request := wire.Registration{URL: acme, Credentials: keyHeader}
	agent := r.registered(r.Admin, request)
	mistyped := r.restart(registry.Config{CredentialsKey: strings.Repeat("b", 32)})
	r.fails(errOf(mistyped.Register(t.Context(), mistyped.Admin, request)), fault.Conflict, "credentials key")
	same(t, "under the right key", problems(r.refresh(agent)), nil)
}
