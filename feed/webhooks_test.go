package feed_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/feed"
	"github.com/agentdex-project/agentdex/internal/expect"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func tokenName(caller auth.Caller) string { return strings.TrimPrefix(caller.Subject, "token:") }

func noIdentity(context.Context, string) (auth.Caller, error) { return anonymous, nil }

var oidcAdmin = auth.Caller{Subject: "oidc:ada", Role: auth.Admin}

func TestWebhookPausesWithItsMakerAndLosesNothing(t *testing.T) {
	t.Parallel()
	named := func(r *registrytest.Fixture) auth.Caller { return r.Caller(auth.Admin) }
	configured := func(r *registrytest.Fixture) auth.Caller { return r.Admin }
	byOIDC := func(*registrytest.Fixture) auth.Caller { return oidcAdmin }
	restartWith := func(config registry.Config) func(*registrytest.Fixture, auth.Caller) {
		return func(r *registrytest.Fixture, _ auth.Caller) { r.Process(config) }
	}
	for reason, test := range map[string]struct {
		maker func(*registrytest.Fixture) auth.Caller
		end   func(*registrytest.Fixture, auth.Caller)
	}{
		"token is revoked": {named, func(r *registrytest.Fixture, maker auth.Caller) {
			expect.OK(t, r.RevokeToken(t.Context(), r.Admin, tokenName(maker)))
		}},
		"token has expired": {named, func(r *registrytest.Fixture, maker auth.Caller) {
			r.Exec(`UPDATE tokens SET expires_at = now() WHERE name = $1`, tokenName(maker))
		}},
		"revoked or has expired": {named, func(r *registrytest.Fixture, maker auth.Caller) {
			r.Exec(`UPDATE tokens SET hash = 'another token of the same name' WHERE name = $1`, tokenName(maker))
		}},
		"--admin-token, which has changed":      {configured, restartWith(registry.Config{AdminToken: "another"})},
		"--admin-token, which has been removed": {configured, restartWith(registry.Config{})},
		"--oidc-issuer has been removed":        {byOIDC, restartWith(registry.Config{})},
		"has not adopted it again": {byOIDC, func(r *registrytest.Fixture, _ auth.Caller) {
			r.Exec(`UPDATE webhooks SET expires_at = expires_at - interval '31 days'`)
		}},
	} {
		t.Run(reason, func(t *testing.T) {
			r := start(t, registry.Config{Identify: noIdentity})
			maker, heir := test.maker(r), r.Caller(auth.Admin)
			hook, got := r.Subscribe(maker, wire.WebhookRequest{URL: "https://hooks.test/in", Groups: []string{"finance"}}, 0)
			_, witness := r.Subscribe(heir, wire.WebhookRequest{URL: "https://hooks.test/witness"}, 0)
			expect.Same(t, "maker, paused", []any{hook.CreatedBy, hook.Paused}, []any{maker.Subject, false})

			test.end(r, maker)
			agent := r.PublishNamed("a")[0]
			r.Crawl()
			registrytest.Eventually(t, "another webhook hears", func() bool { return witness.Heard() > 0 })
			if listed := r.Webhook(hook.ID); !listed.Paused || !strings.Contains(listed.PausedReason, reason) || r.Count("webhooks WHERE fence <> 0") != 1 {
				t.Fatalf("it is listed as %+v", listed)
			}

			expect.Fault(t, expect.ErrOf(r.AdoptWebhook(t.Context(), r.Caller(auth.Curator), hook.ID)), fault.Forbidden)
			expect.Fault(t, expect.ErrOf(r.AdoptWebhook(t.Context(), heir, "absent")), fault.NotFound)
			adopted := expect.Must(r.AdoptWebhook(t.Context(), heir, hook.ID))
			expect.Same(t, "maker, paused, secret", []any{adopted.CreatedBy, adopted.Paused, adopted.Secret}, []any{heir.Subject, false, ""})
			expect.Same(t, "events", r.Delivered(got), []string{"agent.added " + agent.ID})
			expect.Same(t, "actions", r.Actions(hook.ID), []string{"webhook.create by " + maker.Subject, "webhook.adopt by " + heir.Subject})
		})
	}
}

func TestWebhookOfTheAdminTokenRunsWhileThatTokenDoes(t *testing.T) {
	r := start(t, registry.Config{})
	hook, _ := r.Subscribe(r.Admin, wire.WebhookRequest{URL: "https://hooks.test/in"}, 0)
	// This is how the migration leaves a webhook of an earlier release.
	r.Exec(`UPDATE webhooks SET maker_key = NULL; DELETE FROM settings WHERE name = 'admin-token'`)
	for _, token := range []string{registrytest.AdminToken, "another", "", registrytest.AdminToken} {
		r.Process(registry.Config{AdminToken: token})
		expect.Same(t, "paused under "+token, r.Webhook(hook.ID).Paused, token != registrytest.AdminToken)
	}
	r.KeptNowhere(registrytest.AdminToken)
}

func TestOIDCWebhookExpiresOnlyWhereItHearsMoreThanThePublic(t *testing.T) {
	r := start(t, registry.Config{Identify: noIdentity})
	hook, _ := r.Subscribe(oidcAdmin, wire.WebhookRequest{URL: "https://hooks.test/in"}, 0)
	expect.Same(t, "it expires on a public registry", hook.ExpiresAt != nil, false)
	r.Process(registry.Config{Identify: noIdentity, Private: true})
	expect.Same(t, "it expires on a private one", r.Webhook(hook.ID).ExpiresAt != nil, true)
}

func TestRevocationStopsABatchThatIsUnderWay(t *testing.T) {
	r := start(t, registry.Config{})
	maker := r.Caller(auth.Admin)
	expect.Must(r.CreateWebhook(t.Context(), maker, wire.WebhookRequest{URL: "https://hooks.test/in"}))
	r.PublishNamed("a", "b", "c")
	revoke := sync.OnceValue(func() error { return r.RevokeToken(t.Context(), r.Admin, tokenName(maker)) })
	r.Network.Host("hooks.test").Handle("/in", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { expect.Must(0, revoke()) }))
	r.Crawl()
	registrytest.Eventually(t, "one is delivered", func() bool { return r.Count("webhooks WHERE position > 0") == 1 })
	_, witness := r.Subscribe(r.Admin, wire.WebhookRequest{URL: "https://hooks.test/witness"}, 0)
	r.PublishNamed("d")
	registrytest.Eventually(t, "a later webhook hears", func() bool { return witness.Heard() > 0 })
	expect.Same(t, "deliveries", len(requests(r, "hooks.test", "/in")), 1)
}

func TestWebhooksURLIsGivenAwayNowhere(t *testing.T) {
	const path, key = "/services/T0/B0/path-of-the-hook", "9f86d081884c7d659a2feaa0c55ad015"
	r := start(t, registry.Config{})
	// The guard refuses this address, and its error names the URL.
	hook := expect.Must(r.CreateWebhook(t.Context(), r.Admin, wire.WebhookRequest{URL: "https://" + r.Network.Addr() + path + "?token=" + key}))
	r.PublishNamed("a")
	r.Crawl()
	registrytest.Eventually(t, "it fails", func() bool { return r.Webhook(hook.ID).Failures > 0 })
	for _, secret := range []string{path, key, hook.Secret} {
		r.KeptNowhere(secret)
	}
	expect.Same(t, "the listed URL", r.Webhook(hook.ID).URL, "https://"+r.Network.Addr()+path+"?token=REDACTED")
}

func TestWebhooksHaveALimit(t *testing.T) {
	r := start(t, registry.Config{})
	r.Exec(`INSERT INTO webhooks (id, url, filter, position) SELECT n, '', '', 0 FROM generate_series(2, $1::integer) n`, feed.MaxWebhooks)
	request := wire.WebhookRequest{URL: "https://hooks.test/in"}
	last := expect.Must(r.CreateWebhook(t.Context(), r.Admin, request))
	expect.Fault(t, expect.ErrOf(r.CreateWebhook(t.Context(), r.Admin, request)), fault.Conflict, fmt.Sprint(feed.MaxWebhooks))
	expect.OK(t, r.DeleteWebhook(t.Context(), r.Admin, last.ID))
	expect.Must(r.CreateWebhook(t.Context(), r.Admin, request))
}

func TestWebhookGetsSignedChangesInOrderAndARetryKeepsItsID(t *testing.T) {
	r := start(t, registry.Config{})
	r.Publish("before.test", simhost.Card("before.test", "Before", "snow"))
	hook, public := r.Subscribe(r.Admin, wire.WebhookRequest{URL: "https://hooks.test/public", Filter: "tag=snow"}, 1)
	_, finance := r.Subscribe(r.Admin, wire.WebhookRequest{URL: "https://hooks.corp.test/finance", Filter: "tag=ledger", Groups: []string{"finance"}}, 0)
	agent := r.Publish(acme, simhost.Card(acme, "A", "snow"))
	r.Change(agent, simhost.Card(acme, "B", "snow"))
	r.Change(agent, simhost.Card(acme, "C", "rain"))
	r.Network.Host(intranet).SetCard(simhost.Card(intranet, "Private", "snow", "ledger"))
	private := register(t, r, wire.Registration{URL: intranet, Groups: []string{"finance"}})

	r.Replica(registry.Config{NoProbe: true}).Crawl()
	expect.Same(t, "public", r.Delivered(public), []string{"agent.added " + agent.ID, "agent.added " + agent.ID, "agent.updated " + agent.ID, "agent.removed " + agent.ID})
	expect.Same(t, "distinct ids", len(slices.Compact(public.IDs())), 3)
	expect.Same(t, "finance", r.Delivered(finance), []string{"agent.added " + private.ID})
	listed := expect.Must(r.Webhooks(t.Context(), r.Admin))[0]
	expect.Same(t, "secret, failures", []any{listed.Secret, listed.Failures}, []any{"", 0})
	expect.OK(t, r.DeleteWebhook(t.Context(), r.Admin, hook.ID))
	expect.Same(t, "actions", r.Actions(hook.ID), []string{"webhook.create by admin-token", "webhook.delete by admin-token"})
}

func TestWebhookGoesThroughTheGuardAndFollowsNoRedirect(t *testing.T) {
	r := start(t, registry.Config{})
	for _, request := range []wire.WebhookRequest{{URL: "ftp://hooks.test"}, {URL: "https://me:pw@hooks.test"}, {URL: "https://hooks.test", Filter: "colour=red"}} {
		expect.Fault(t, expect.ErrOf(r.CreateWebhook(t.Context(), r.Admin, request)), fault.Invalid)
	}
	r.Network.Host("hooks.test").Handle("/in", http.RedirectHandler("/on", http.StatusTemporaryRedirect))
	r.Network.Host("127.0.0.1").Handle("/in", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for _, host := range []string{r.Network.Addr(), "hooks.test"} {
		expect.Must(r.CreateWebhook(t.Context(), r.Admin, wire.WebhookRequest{URL: "https://" + host + "/in"}))
	}
	r.PublishNamed("a")
	r.Crawl()
	registrytest.Eventually(t, "both fail", func() bool { return r.Count("webhooks WHERE failures > 0") == 2 })
	hooks := expect.Must(r.Webhooks(t.Context(), r.Admin))
	expect.Same(t, "causes named", []bool{strings.Contains(hooks[0].LastError, "--allow-private"), strings.Contains(hooks[1].LastError, "307")}, []bool{true, true})
	expect.Same(t, "requests", []int{len(requests(r, "127.0.0.1", "/in")), len(requests(r, "hooks.test", "/on"))}, []int{0, 0})
}
