package registry_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/feed"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func typesOf(page wire.ChangePage) []wire.ChangeType {
	return each(page.Changes, func(c wire.Change) wire.ChangeType { return c.Type })
}

func TestFeedTellsEachFilterWhatAChangeMeansToIt(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A", "rain"))
	r.Change(agent, simhost.Card(acme, "A", "snow"))
	r.ok(r.Delete(t.Context(), r.Admin, agent.ID, ""))
	for query, want := range map[string][]wire.ChangeType{
		"": {"added", "updated", "removed"}, "tag=rain": {"added", "removed"}, "tag=snow": {"added", "removed"}, "tag=hail": nil,
	} {
		same(t, query, typesOf(must(r.Changes(t.Context(), anonymous, feed.Query{Filter: filterOf(query)}))), want)
	}
	r.fails(errOf(r.Changes(t.Context(), anonymous, feed.Query{Page: registry.Page{Cursor: "forged"}})), fault.Invalid)
	r.fails(errOf(r.Changes(t.Context(), anonymous, feed.Query{Wait: time.Hour})), fault.Invalid)
}

// await reads the feed from its end in the background. The function that it returns waits for the answer.
func (r *rig) await(ctx context.Context, caller auth.Caller, query string) func() (wire.ChangePage, error) {
	latest := must(r.Changes(ctx, caller, feed.Query{Page: registry.Page{Cursor: wire.LatestCursor}})).NextCursor
	var (
		reader sync.WaitGroup
		page   wire.ChangePage
		err    error
	)
	reader.Go(func() {
		page, err = r.Changes(ctx, caller, feed.Query{Filter: filterOf(query), Page: registry.Page{Cursor: latest}, Wait: wire.MaxWait})
	})
	return func() (wire.ChangePage, error) {
		reader.Wait()
		return page, err
	}
}

func TestWaitingReaderWakesForItsOwnFilterOnAnyReplica(t *testing.T) {
	r := start(t, registry.Config{})
	result := r.restart(registry.Config{}).await(t.Context(), anonymous, "tag=snow")
	r.Publish("other.test", simhost.Card("other.test", "Other", "rain"))
	agent := r.Publish(acme, simhost.Card(acme, "A", "snow"))
	same(t, "changes", each(must(result()).Changes, func(c wire.Change) string { return c.AgentID }), []string{agent.ID})

	ctx, cancel := context.WithCancel(t.Context())
	result = r.await(ctx, anonymous, "")
	cancel()
	same(t, "changes after a cancelled wait", typesOf(must(result())), nil)
}

func TestTokenRevokedDuringAWaitReadsNoMore(t *testing.T) {
	r := start(t, registry.Config{Private: true})
	reader := r.caller(auth.Reader)
	result := r.await(t.Context(), reader, "")
	r.ok(r.RevokeToken(t.Context(), r.Admin, strings.TrimPrefix(reader.Subject, "token:")))
	r.Publish(acme, simhost.Card(acme, "A"))
	r.fails(errOf(result()), fault.Unauthenticated)
}

// receiver is a webhook's other end. It notes each attempt that it can verify, as "type agent".
type receiver struct {
	mu          sync.Mutex
	failures    int
	events, ids []string
}

func (r *rig) subscribe(request wire.WebhookRequest, failures int) (wire.Webhook, *receiver) {
	return r.subscribeAs(r.Admin, request, failures)
}

func (r *rig) subscribeAs(maker auth.Caller, request wire.WebhookRequest, failures int) (wire.Webhook, *receiver) {
	hook, got := must(r.CreateWebhook(r.t.Context(), maker, request)), &receiver{failures: failures}
	verifier := must(webhooks.NewWebhook(hook.Secret))
	host, path, _ := strings.Cut(strings.TrimPrefix(request.URL, "https://"), "/")
	r.Network.Host(host).Handle("/"+path, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var event struct {
			Type string
			Data wire.Change
		}
		body, _ := io.ReadAll(request.Body)
		if err := verifier.Verify(body, request.Header); err != nil || json.Unmarshal(body, &event) != nil {
			r.t.Errorf("the delivery %s cannot be verified: %v", body, err)
		}
		got.mu.Lock()
		defer got.mu.Unlock()
		got.events, got.ids = append(got.events, event.Type+" "+event.Data.AgentID), append(got.ids, request.Header.Get("Webhook-Id"))
		if got.failures--; got.failures >= 0 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	return hook, got
}

// delivered returns a receiver's events once every webhook has reached the end of the feed.
func (r *rig) delivered(got *receiver) []string {
	r.crawl()
	registrytest.Eventually(r.t, "the webhooks catch up", func() bool { return r.count("webhooks, feed WHERE position < head") == 0 })
	got.mu.Lock()
	defer got.mu.Unlock()
	return slices.Clone(got.events)
}

func TestWebhookGetsSignedChangesInOrderAndARetryKeepsItsID(t *testing.T) {
	r := start(t, registry.Config{})
	r.Publish("before.test", simhost.Card("before.test", "Before", "snow"))
	hook, public := r.subscribe(wire.WebhookRequest{URL: "https://hooks.test/public", Filter: "tag=snow"}, 1)
	_, finance := r.subscribe(wire.WebhookRequest{URL: "https://hooks.corp.test/finance", Filter: "tag=ledger", Groups: []string{"finance"}}, 0)
	agent := r.Publish(acme, simhost.Card(acme, "A", "snow"))
	r.Change(agent, simhost.Card(acme, "B", "snow"))
	r.Change(agent, simhost.Card(acme, "C", "rain"))
	r.Network.Host(intranet).SetCard(simhost.Card(intranet, "Private", "snow", "ledger"))
	private := r.registered(r.Admin, wire.Registration{URL: intranet, Groups: []string{"finance"}})

	r.restart(registry.Config{}).crawl()
	same(t, "public", r.delivered(public), []string{"agent.added " + agent.ID, "agent.added " + agent.ID, "agent.updated " + agent.ID, "agent.removed " + agent.ID})
	same(t, "distinct ids", len(slices.Compact(public.ids)), 3)
	same(t, "finance", r.delivered(finance), []string{"agent.added " + private.ID})
	listed := must(r.Webhooks(t.Context(), r.Admin))[0]
	same(t, "secret, failures", []any{listed.Secret, listed.Failures}, []any{"", 0})
	r.ok(r.DeleteWebhook(t.Context(), r.Admin, hook.ID))
	same(t, "acts", r.acts(hook.ID), []string{"webhook.create by admin-token", "webhook.delete by admin-token"})
}

func TestReadersBehindTheRetentionAreToldToListAgain(t *testing.T) {
	r := start(t, registry.Config{})
	_, got := r.subscribe(wire.WebhookRequest{URL: "https://hooks.test/in"}, 0)
	old := must(r.Changes(t.Context(), anonymous, feed.Query{})).NextCursor
	publishMany(r, "a", "b")
	r.exec(`UPDATE changes SET at = now() - interval '8 days'; UPDATE webhooks SET next_at = now() + interval '1 hour'`)
	r.crawl()
	registrytest.Eventually(t, "the feed is pruned", func() bool { return r.count("changes") == 0 })
	r.fails(errOf(r.Changes(t.Context(), anonymous, feed.Query{Page: registry.Page{Cursor: old}})), fault.Expired, "cursor=latest")
	r.exec(`UPDATE webhooks SET next_at = now()`)
	r.delivered(got)
	agent := publishMany(r, "c")[0]
	same(t, "events", r.delivered(got), []string{"feed.reset ", "agent.added " + agent.ID})
}

func TestWebhookGoesThroughTheGuardAndFollowsNoRedirect(t *testing.T) {
	r := start(t, registry.Config{})
	for _, request := range []wire.WebhookRequest{{URL: "ftp://hooks.test"}, {URL: "https://me:pw@hooks.test"}, {URL: "https://hooks.test", Filter: "colour=red"}} {
		r.fails(errOf(r.CreateWebhook(t.Context(), r.Admin, request)), fault.Invalid)
	}
	r.Network.Host("hooks.test").Handle("/in", http.RedirectHandler("/on", http.StatusTemporaryRedirect))
	r.Network.Host("127.0.0.1").Handle("/in", status(http.StatusOK))
	for _, host := range []string{r.Network.Addr(), "hooks.test"} {
		must(r.CreateWebhook(t.Context(), r.Admin, wire.WebhookRequest{URL: "https://" + host + "/in"}))
	}
	publishMany(r, "a")
	r.crawl()
	registrytest.Eventually(t, "both fail", func() bool { return r.count("webhooks WHERE failures > 0") == 2 })
	hooks := must(r.Webhooks(t.Context(), r.Admin))
	same(t, "causes named", []bool{strings.Contains(hooks[0].LastError, "--allow-private"), strings.Contains(hooks[1].LastError, "307")}, []bool{true, true})
	same(t, "requests", []int{len(r.requests("127.0.0.1", "/in")), len(r.requests("hooks.test", "/on"))}, []int{0, 0})
}

// crawlUntil runs a process's background work until a condition holds.
func crawlUntil(t *testing.T, process *registry.Registry, what string, condition func() bool) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	var crawler sync.WaitGroup
	defer crawler.Wait()
	defer stop()
	crawler.Go(func() { process.Crawl(ctx) })
	registrytest.Eventually(t, what, condition)
}

func TestPublicCursorsDoNotMoveForPrivateAgents(t *testing.T) {
	r := start(t, registry.Config{})
	r.Publish("open.test", simhost.Card("open.test", "Open"))
	from := func(cursor string, wait time.Duration) wire.ChangePage {
		return must(r.Changes(t.Context(), anonymous, feed.Query{Page: registry.Page{Cursor: cursor}, Wait: wait}))
	}
	cursor := from(wire.LatestCursor, 0).NextCursor
	var waited wire.ChangePage
	var waiter sync.WaitGroup
	waiter.Go(func() { waited = from(cursor, 2*time.Second) })
	r.Network.Host(intranet).SetCard(simhost.Card(intranet, "Private"))
	r.registered(r.Admin, wire.Registration{URL: intranet, Groups: []string{"finance"}})
	waiter.Wait()
	for _, page := range []wire.ChangePage{waited, from(cursor, 0), from(wire.LatestCursor, 0), from("", 0)} {
		same(t, "cursor, more", []any{page.NextCursor, page.More}, []any{cursor, false})
	}

	r.exec(`UPDATE changes SET at = now() - interval '8 days'`)
	crawlUntil(t, r.Registry, "the feed is pruned", func() bool { return r.count("changes") == 0 })
	r.Publish(acme, simhost.Card(acme, "A"))
	same(t, "changes after the hidden one is pruned", typesOf(from(cursor, 0)), []wire.ChangeType{wire.Added})
}

func TestHiddenAgentsEarlierEntriesAreHiddenToo(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	r.Change(agent, simhost.Card(acme, "B"))
	must(r.Curate(t.Context(), r.Admin, agent.ID, wire.Curation{Groups: &[]string{"finance"}}))
	for group, want := range map[string][]wire.ChangeType{"sales": {"removed"}, "finance": {"added", "updated", "updated"}} {
		same(t, group, typesOf(must(r.Changes(t.Context(), r.caller(auth.Reader, group), feed.Query{}))), want)
	}
	same(t, "the public", typesOf(must(r.Changes(t.Context(), anonymous, feed.Query{}))), []wire.ChangeType{"removed"})
}

func TestWaitGivesNothingOnceTheIssuerHasWithdrawnItsKey(t *testing.T) {
	var withdrawn atomic.Bool
	r := start(t, registry.Config{Identify: func(context.Context, string) (auth.Caller, error) {
		if withdrawn.Load() {
			return auth.Caller{}, fault.Errorf(fault.Unauthenticated, "unknown key")
		}
		return auth.Caller{Subject: "oidc:curator", Role: auth.Curator}, nil
	}})
	caller := must(r.Authenticate(t.Context(), "a.b.c"))
	withdrawn.Store(true)
	r.Publish(acme, simhost.Card(acme, "A"))
	r.fails(errOf(r.Changes(t.Context(), caller, feed.Query{Wait: time.Second})), fault.Unauthenticated)
}
