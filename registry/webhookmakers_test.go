package registry_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/feed"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store"
)

// process starts a registry with exactly these settings on the rig's database, as one that serves the API does.
func (r *rig) process(config registry.Config) *registry.Registry {
	db := must(store.Open(r.t.Context(), r.DatabaseURL))
	r.t.Cleanup(db.Close)
	config.Log, config.NoProbe = r.logger(), true
	process := must(registry.New(db, r.Egress, config))
	r.ok(process.Secrets.EncryptSecrets(r.t.Context()))
	r.ok(process.Feed.RecordSignIns(r.t.Context()))
	return process
}

func (r *rig) webhook(id string) wire.Webhook {
	r.t.Helper()
	for _, hook := range must(r.Webhooks(r.t.Context(), r.Admin)) {
		if hook.ID == id {
			return hook
		}
	}
	r.t.Fatalf("the webhook %s is not listed", id)
	return wire.Webhook{}
}

func (got *receiver) heard() int {
	got.mu.Lock()
	defer got.mu.Unlock()
	return len(got.events)
}

func tokenName(caller auth.Caller) string { return strings.TrimPrefix(caller.Subject, "token:") }

func noIdentity(context.Context, string) (auth.Caller, error) { return anonymous, nil }

var oidcAdmin = auth.Caller{Subject: "oidc:ada", Role: auth.Admin}

func TestWebhookPausesWithItsMakerAndLosesNothing(t *testing.T) {
	t.Parallel()
	named := func(r *rig) auth.Caller { return r.caller(auth.Admin) }
	configured := func(r *rig) auth.Caller { return r.Admin }
	byOIDC := func(*rig) auth.Caller { return oidcAdmin }
	restartWith := func(config registry.Config) func(*rig, auth.Caller) {
		return func(r *rig, _ auth.Caller) { r.process(config) }
	}
	for reason, test := range map[string]struct {
		maker func(*rig) auth.Caller
		end   func(*rig, auth.Caller)
	}{
		"token is revoked": {named, func(r *rig, maker auth.Caller) { r.ok(r.RevokeToken(r.t.Context(), r.Admin, tokenName(maker))) }},
		"token has expired": {named, func(r *rig, maker auth.Caller) {
			r.exec(`UPDATE tokens SET expires_at = now() WHERE name = $1`, tokenName(maker))
		}},
		"revoked or has expired": {named, func(r *rig, maker auth.Caller) {
			r.exec(`UPDATE tokens SET hash = 'another token of the same name' WHERE name = $1`, tokenName(maker))
		}},
		"--admin-token, which has changed":      {configured, restartWith(registry.Config{AdminToken: "another"})},
		"--admin-token, which has been removed": {configured, restartWith(registry.Config{})},
		"--oidc-issuer has been removed":        {byOIDC, restartWith(registry.Config{})},
		"has not adopted it again": {byOIDC, func(r *rig, _ auth.Caller) {
			r.exec(`UPDATE webhooks SET expires_at = expires_at - interval '31 days'`)
		}},
	} {
		t.Run(reason, func(t *testing.T) {
			r := start(t, registry.Config{Identify: noIdentity})
			maker, heir := test.maker(r), r.caller(auth.Admin)
			hook, got := r.subscribeAs(maker, wire.WebhookRequest{URL: "https://hooks.test/in", Groups: []string{"finance"}}, 0)
			_, witness := r.subscribeAs(heir, wire.WebhookRequest{URL: "https://hooks.test/witness"}, 0)
			same(t, "maker, paused", []any{hook.CreatedBy, hook.Paused}, []any{maker.Subject, false})

			test.end(r, maker)
			agent := publishMany(r, "a")[0]
			r.crawl()
			registrytest.Eventually(t, "another webhook hears", func() bool { return witness.heard() > 0 })
			if listed := r.webhook(hook.ID); !listed.Paused || !strings.Contains(listed.PausedReason, reason) || r.count("webhooks WHERE ticket <> 0") != 1 {
				t.Fatalf("it is listed as %+v", listed)
			}

			r.fails(errOf(r.AdoptWebhook(t.Context(), r.caller(auth.Curator), hook.ID)), fault.Forbidden)
			r.fails(errOf(r.AdoptWebhook(t.Context(), heir, "absent")), fault.NotFound)
			adopted := must(r.AdoptWebhook(t.Context(), heir, hook.ID))
			same(t, "maker, paused, secret", []any{adopted.CreatedBy, adopted.Paused, adopted.Secret}, []any{heir.Subject, false, ""})
			same(t, "events", r.delivered(got), []string{"agent.added " + agent.ID})
			same(t, "acts", r.acts(hook.ID), []string{"webhook.create by " + maker.Subject, "webhook.adopt by " + heir.Subject})
		})
	}
}

func TestWebhookOfTheAdminTokenRunsWhileThatTokenDoes(t *testing.T) {
	r := start(t, registry.Config{})
	hook, _ := r.subscribe(wire.WebhookRequest{URL: "https://hooks.test/in"}, 0)
	// This is how the migration leaves a webhook of an earlier release.
	r.exec(`UPDATE webhooks SET maker_key = NULL; DELETE FROM settings WHERE name = 'admin-token'`)
	for _, token := range []string{registrytest.AdminToken, "another", "", registrytest.AdminToken} {
		r.process(registry.Config{AdminToken: token})
		same(t, "paused under "+token, r.webhook(hook.ID).Paused, token != registrytest.AdminToken)
	}
	r.keptNowhere(registrytest.AdminToken)
}

func TestOIDCWebhookExpiresOnlyWhereItHearsMoreThanThePublic(t *testing.T) {
	r := start(t, registry.Config{Identify: noIdentity})
	hook, _ := r.subscribeAs(oidcAdmin, wire.WebhookRequest{URL: "https://hooks.test/in"}, 0)
	same(t, "it expires on a public registry", hook.ExpiresAt != nil, false)
	r.process(registry.Config{Identify: noIdentity, Private: true})
	same(t, "it expires on a private one", r.webhook(hook.ID).ExpiresAt != nil, true)
}

func TestRevocationStopsABatchThatIsUnderWay(t *testing.T) {
	r := start(t, registry.Config{})
	maker := r.caller(auth.Admin)
	must(r.CreateWebhook(t.Context(), maker, wire.WebhookRequest{URL: "https://hooks.test/in"}))
	publishMany(r, "a", "b", "c")
	revoke := sync.OnceValue(func() error { return r.RevokeToken(t.Context(), r.Admin, tokenName(maker)) })
	r.Network.Host("hooks.test").Handle("/in", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { must(0, revoke()) }))
	r.crawl()
	registrytest.Eventually(t, "one is delivered", func() bool { return r.count("webhooks WHERE position > 0") == 1 })
	_, witness := r.subscribe(wire.WebhookRequest{URL: "https://hooks.test/witness"}, 0)
	publishMany(r, "d")
	registrytest.Eventually(t, "a later webhook hears", func() bool { return witness.heard() > 0 })
	same(t, "deliveries", len(r.requests("hooks.test", "/in")), 1)
}

func TestWebhooksURLIsGivenAwayNowhere(t *testing.T) {
	const path, key = "/services/T0/B0/path-of-the-hook", "9f86d081884c7d659a2feaa0c55ad015"
	r := start(t, registry.Config{})
	// The guard refuses this address, and its error names the URL.
	hook := must(r.CreateWebhook(t.Context(), r.Admin, wire.WebhookRequest{URL: "https://" + r.Network.Addr() + path + "?token=" + key}))
	publishMany(r, "a")
	r.crawl()
	registrytest.Eventually(t, "it fails", func() bool { return r.webhook(hook.ID).Failures > 0 })
	for _, secret := range []string{path, key, hook.Secret} {
		r.keptNowhere(secret)
	}
	same(t, "the listed URL", r.webhook(hook.ID).URL, "https://"+r.Network.Addr()+path+"?token=REDACTED")
}

func TestWebhooksHaveALimit(t *testing.T) {
	r := start(t, registry.Config{})
	r.exec(`INSERT INTO webhooks (id, url, filter, position) SELECT n, '', '', 0 FROM generate_series(2, $1::integer) n`, feed.MaxWebhooks)
	request := wire.WebhookRequest{URL: "https://hooks.test/in"}
	last := must(r.CreateWebhook(t.Context(), r.Admin, request))
	r.fails(errOf(r.CreateWebhook(t.Context(), r.Admin, request)), fault.Conflict, fmt.Sprint(feed.MaxWebhooks))
	r.ok(r.DeleteWebhook(t.Context(), r.Admin, last.ID))
	must(r.CreateWebhook(t.Context(), r.Admin, request))
}

func TestEndedTokensMakeRoomAndKeepTheirNames(t *testing.T) {
	r := start(t, registry.Config{})
	create := func(name string) error {
		return errOf(r.CreateToken(t.Context(), r.Admin, wire.TokenRequest{Name: name, Role: "reader"}))
	}
	r.ok(create("first"))
	r.exec(`INSERT INTO tokens (name, hash, role, created_at) SELECT n, int4send(n), 'reader', now() FROM generate_series(2, $1::integer) n`, auth.MaxTokens)
	r.fails(create("next"), fault.Conflict, "revoke one")

	r.ok(r.RevokeToken(t.Context(), r.Admin, "first"))
	r.exec(`UPDATE tokens SET expires_at = now() WHERE name <> 'first'`)
	r.ok(create("next"))
	same(t, "tokens listed, the first among them", []int{len(must(r.Tokens(t.Context(), r.Admin))), r.count(`tokens WHERE name = 'first'`)}, []int{auth.KeptEndedTokens + 1, 0})
	r.fails(create("first"), fault.Conflict, "has existed")
}
