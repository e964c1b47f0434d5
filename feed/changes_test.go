package feed_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/feed"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/expect"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestFeedTellsEachFilterWhatAChangeMeansToIt(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A", "rain"))
	r.Change(agent, simhost.Card(acme, "A", "snow"))
	expect.OK(t, r.Delete(t.Context(), r.Admin, agent.ID, ""))
	for query, want := range map[string][]wire.ChangeType{
		"": {"added", "updated", "removed"}, "tag=rain": {"added", "removed"}, "tag=snow": {"added", "removed"}, "tag=hail": nil,
	} {
		expect.Same(t, query, typesOf(expect.Must(r.Changes(t.Context(), anonymous, feed.Query{Filter: filterOf(query)}))), want)
	}
	expect.Fault(t, expect.ErrOf(r.Changes(t.Context(), anonymous, feed.Query{Page: cursor.Page{Cursor: "forged"}})), fault.Invalid)
	expect.Fault(t, expect.ErrOf(r.Changes(t.Context(), anonymous, feed.Query{Wait: time.Hour})), fault.Invalid)
}

// await reads the feed from its end in the background. The function that it returns waits for the answer.
func await(ctx context.Context, r *registrytest.Fixture, caller auth.Caller, query string) func() (wire.ChangePage, error) {
	latest := expect.Must(r.Changes(ctx, caller, feed.Query{Page: cursor.Page{Cursor: wire.LatestCursor}})).NextCursor
	var (
		reader sync.WaitGroup
		page   wire.ChangePage
		err    error
	)
	reader.Go(func() {
		page, err = r.Changes(ctx, caller, feed.Query{Filter: filterOf(query), Page: cursor.Page{Cursor: latest}, Wait: wire.MaxWait})
	})
	return func() (wire.ChangePage, error) {
		reader.Wait()
		return page, err
	}
}

func TestWaitingReaderWakesForItsOwnFilterOnAnyReplica(t *testing.T) {
	r := start(t, registry.Config{})
	result := await(t.Context(), r.Replica(registry.Config{}), anonymous, "tag=snow")
	r.Publish("other.test", simhost.Card("other.test", "Other", "rain"))
	agent := r.Publish(acme, simhost.Card(acme, "A", "snow"))
	expect.Same(t, "changes", agentsOf(expect.Must(result()).Changes), []string{agent.ID})

	ctx, cancel := context.WithCancel(t.Context())
	result = await(ctx, r, anonymous, "")
	cancel()
	expect.Same(t, "changes after a cancelled wait", typesOf(expect.Must(result())), nil)
}

func TestTokenRevokedDuringAWaitReadsNoMore(t *testing.T) {
	r := start(t, registry.Config{Private: true})
	reader := r.Caller(auth.Reader)
	result := await(t.Context(), r, reader, "")
	expect.OK(t, r.RevokeToken(t.Context(), r.Admin, strings.TrimPrefix(reader.Subject, "token:")))
	r.Publish(acme, simhost.Card(acme, "A"))
	expect.Fault(t, expect.ErrOf(result()), fault.Unauthenticated)
}

func TestReadersBehindTheRetentionAreToldToListAgain(t *testing.T) {
	r := start(t, registry.Config{})
	_, got := r.Subscribe(r.Admin, wire.WebhookRequest{URL: "https://hooks.test/in"}, 0)
	old := expect.Must(r.Changes(t.Context(), anonymous, feed.Query{})).NextCursor
	r.PublishNamed("a", "b")
	r.Exec(`UPDATE changes SET at = now() - interval '8 days'; UPDATE webhooks SET next_at = now() + interval '1 hour'`)
	r.Crawl()
	registrytest.Eventually(t, "the feed is pruned", func() bool { return r.Count("changes") == 0 })
	expect.Fault(t, expect.ErrOf(r.Changes(t.Context(), anonymous, feed.Query{Page: cursor.Page{Cursor: old}})), fault.Expired, "cursor=latest")
	r.Exec(`UPDATE webhooks SET next_at = now()`)
	r.Delivered(got)
	agent := r.PublishNamed("c")[0]
	expect.Same(t, "events", r.Delivered(got), []string{"feed.reset ", "agent.added " + agent.ID})
}

func TestPublicCursorsDoNotMoveForPrivateAgents(t *testing.T) {
	r := start(t, registry.Config{})
	r.Publish("open.test", simhost.Card("open.test", "Open"))
	from := func(at string, wait time.Duration) wire.ChangePage {
		return expect.Must(r.Changes(t.Context(), anonymous, feed.Query{Page: cursor.Page{Cursor: at}, Wait: wait}))
	}
	at := from(wire.LatestCursor, 0).NextCursor
	var waited wire.ChangePage
	var waiter sync.WaitGroup
	waiter.Go(func() { waited = from(at, 2*time.Second) })
	r.Network.Host(intranet).SetCard(simhost.Card(intranet, "Private"))
	register(t, r, wire.Registration{URL: intranet, Groups: []string{"finance"}})
	waiter.Wait()
	for _, page := range []wire.ChangePage{waited, from(at, 0), from(wire.LatestCursor, 0), from("", 0)} {
		expect.Same(t, "cursor, more", []any{page.NextCursor, page.More}, []any{at, false})
	}

	r.Exec(`UPDATE changes SET at = now() - interval '8 days'`)
	registrytest.CrawlUntil(t, r.Registry, "the feed is pruned", func() bool { return r.Count("changes") == 0 })
	r.Publish(acme, simhost.Card(acme, "A"))
	expect.Same(t, "changes after the hidden one is pruned", typesOf(from(at, 0)), []wire.ChangeType{wire.Added})
}

func TestHiddenAgentsEarlierEntriesAreHiddenToo(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	r.Change(agent, simhost.Card(acme, "B"))
	expect.Must(r.Curate(t.Context(), r.Admin, agent.ID, wire.Curation{Groups: &[]string{"finance"}}))
	for group, want := range map[string][]wire.ChangeType{"sales": {"removed"}, "finance": {"added", "updated", "updated"}} {
		expect.Same(t, group, typesOf(expect.Must(r.Changes(t.Context(), r.Caller(auth.Reader, group), feed.Query{}))), want)
	}
	expect.Same(t, "the public", typesOf(expect.Must(r.Changes(t.Context(), anonymous, feed.Query{}))), []wire.ChangeType{"removed"})
}

func TestWaitGivesNothingOnceTheIssuerHasWithdrawnItsKey(t *testing.T) {
	var withdrawn atomic.Bool
	r := start(t, registry.Config{Identify: func(context.Context, string) (auth.Caller, error) {
		if withdrawn.Load() {
			return auth.Caller{}, fault.Errorf(fault.Unauthenticated, "unknown key")
		}
		return auth.Caller{Subject: "oidc:curator", Role: auth.Curator}, nil
	}})
	caller := expect.Must(r.Authenticate(t.Context(), "a.b.c"))
	withdrawn.Store(true)
	r.Publish(acme, simhost.Card(acme, "A"))
	expect.Fault(t, expect.ErrOf(r.Changes(t.Context(), caller, feed.Query{Wait: time.Second})), fault.Unauthenticated)
}
