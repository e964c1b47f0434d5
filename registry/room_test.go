package registry_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store"
)

// serveAnyURL gives every address a card, as a wildcard host that ignores the query does.
func (r *rig) serveAnyURL() {
	r.Network.SetFallback(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, _ = w.Write(simhost.Card(request.Host, request.Host))
	}))
}

func TestStrangerCannotLockOutTheWellKnownCardOrTheOwner(t *testing.T) {
	for _, review := range []agent.ReviewMode{agent.ReviewRisky, agent.ReviewNone} {
		t.Run(string(review), func(t *testing.T) {
			r := start(t, registry.Config{Quota: 2, Review: review})
			r.serveAnyURL()
			must(r.register(anonymous, "a.acme.test/c.json?0"))
			must(r.register(anonymous, "a.acme.test/x"+card.WellKnownPath))
			for _, other := range []string{"a.acme.test/c.json?2", "a.acme.test:8443", "a.acme.test" + card.WellKnownPath + "?3", "a.acme.test/c?" + card.WellKnownPath} {
				r.fails(errOf(r.register(anonymous, other)), fault.Forbidden, "quota of 2", "owner's token")
			}

			must(r.register(anonymous, "a.acme.test"))
			must(r.register(anonymous, "b.acme.test"))
			r.fails(errOf(r.register(anonymous, "c.acme.test")), fault.Forbidden, "quota of 2")
			must(r.register(anonymous, acme))

			owner := r.owner("own.acme.test")
			for _, path := range []string{"/1", "/2", "/3"} {
				r.Network.Host("own.acme.test").SetFile(path, simhost.Card("own.acme.test", path))
			}
			r.fails(errOf(r.register(owner, "other.acme.test/card")), fault.Forbidden, "quota of 2")
			must(r.register(owner, "own.acme.test/1"))
			must(r.register(owner, "own.acme.test/2"))
			r.fails(errOf(r.register(owner, "own.acme.test/3")), fault.Forbidden, "quota of 2", "ask a curator")
		})
	}
}

func TestHostsWithNoPublicSuffixShareNoQuota(t *testing.T) {
	r := startWith(t, registry.Config{Quota: 1, NoProbe: true}, func(options *egress.Options) {
		options.AllowPrivate = must(egress.ParseAllowlist([]string{"*.svc.cluster.local"}))
	})
	r.serveAnyURL()
	publisher := r.caller(auth.Publisher)
	must(r.register(publisher, "pay.finance.svc.cluster.local/card"))
	must(r.register(publisher, "sandbox.interns.svc.cluster.local/card"))
	r.fails(errOf(r.register(publisher, "sandbox.interns.svc.cluster.local/other")), fault.Forbidden, "quota of 1")
}

func TestPrivateQuotaTellsNothingOfOtherRegistrants(t *testing.T) {
	r := start(t, registry.Config{Quota: 1})
	r.serveAnyURL()
	private := func(caller auth.Caller, url string) error {
		return errOf(r.Register(t.Context(), caller, wire.Registration{URL: url, Private: new(true)}))
	}
	first, second := r.caller(auth.Publisher), r.caller(auth.Publisher)
	r.ok(private(first, "a.acme.test/card"))
	r.ok(private(second, "b.acme.test/card"))
	r.fails(private(second, "c.acme.test/card"), fault.Forbidden, "quota of 1")
}

func TestOwnerCannotPileUpDelistedAgents(t *testing.T) {
	r := start(t, registry.Config{Quota: 1, Review: agent.ReviewNone})
	owner := r.owner(acme)
	r.Network.Host(acme).SetFile("/card", simhost.Card(acme, "A"))
	for i := range 10 {
		agent := r.registered(owner, wire.Registration{URL: fmt.Sprint(acme, "/card?n=", i)})
		must(r.Delist(t.Context(), owner, agent.ID, ""))
		must(r.Delist(t.Context(), owner, agent.ID, ""))
	}
	r.fails(errOf(r.register(owner, acme+"/card")), fault.Forbidden, "10 delisted agents")
	same(t, "entries for delistings", r.count(`audit WHERE action = 'agent.delist'`), 10)
}

func TestQueueOfStrangersIsBounded(t *testing.T) {
	r := start(t, registry.Config{QueueLimit: 3})
	r.serveAnyURL()
	var tasks sync.WaitGroup
	for i := range 12 {
		tasks.Go(func() { _, _ = r.register(anonymous, fmt.Sprintf("site%d.test/card", i)) })
	}
	tasks.Wait()
	same(t, "agents", r.count("agents"), 3)
	r.fails(errOf(r.register(anonymous, "late.test/card")), fault.TooMany, "limit of 3")

	must(r.register(r.caller(auth.Publisher), "known.test/card"))
	for i := range 3 {
		must(r.register(anonymous, fmt.Sprintf("real%d.test", i)))
	}
	r.fails(errOf(r.register(anonymous, "real.test")), fault.TooMany, "owner's token")
	owner := r.owner(acme)
	r.Network.Host(acme).SetCard(simhost.Card(acme, "A"))
	must(r.register(owner, acme))
}

func TestStrangersPendingAgentExpires(t *testing.T) {
	r := start(t, registry.Config{PendingExpiry: time.Hour, FeedRetention: 50 * time.Millisecond})
	stranger := r.Submit(anonymous, "stranger.test", simhost.Card("stranger.test", "Stranger"))
	r.Submit(r.caller(auth.Publisher), "known.test", simhost.Card("known.test", "Known"))
	approved := r.Submit(anonymous, "approved.test", simhost.Card("approved.test", "Approved"))
	// However old an agent is, its time begins when housekeeping first sees it.
	r.exec(`UPDATE agents SET created_at = now() - interval '1 year'`)
	r.crawl()
	registrytest.Eventually(t, "the clocks have started", func() bool { return r.count("agents WHERE pending_since IS NOT NULL") == 3 })
	must(r.Approve(t.Context(), r.Admin, approved.ID, approved.SHA256, ""))

	r.exec(`UPDATE agents SET pending_since = pending_since - interval '1 hour'`)
	registrytest.Eventually(t, "one agent has expired", func() bool { return r.count("agents") == 2 })
	same(t, "acts", r.acts(stranger.ID), []string{"agent.register by anonymous", "agent.expire by registry: no curator decided on it within --pending-expiry"})
	same(t, "queue", r.worklist("waiting"), []string{"Known"})
	must(r.register(anonymous, "stranger.test"))
}

func TestPendingAgentKeepsFewVersions(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Submit(anonymous, acme, simhost.Card(acme, "0"))
	for i := range 10 {
		r.Change(agent, simhost.Card(acme, fmt.Sprint(i+1)))
	}
	same(t, "states", r.states(r.Admin, agent), []string{"waiting", "superseded", "superseded"})
}

func TestProofsAreBounded(t *testing.T) {
	r := start(t, registry.Config{})
	prove := func(domain string, number int) error {
		challenge := must(r.Challenge(anonymous, domain, fmt.Sprint("a secret that is long enough, number ", number)))
		r.Network.SetTXT(challenge.DNSName, challenge.Value)
		return errOf(r.Prove(t.Context(), anonymous, domain, challenge.Secret))
	}
	r.Publish(acme, simhost.Card(acme, "A"))
	for i := range 10 {
		r.ok(prove(acme, i))
	}
	r.fails(prove(acme, 10), fault.Conflict, "limit of 10 proofs")
	r.ok(prove(acme, 0))
	same(t, "entries for proofs", r.count(`audit WHERE action = 'domain.prove'`), 10)

	r.exec(`INSERT INTO proofs (value, domain, token_hash, method, proven_at, seen_at, next_at, private_network)
		SELECT n, n || '.flood.test', int4send(n), 'dns', now(), now(), now(), false FROM generate_series(1, 10000) n`)
	r.ok(prove("new.test", 0))
	same(t, "proofs", []int{r.count("proofs"), r.count("proofs WHERE domain IN ('acme.test', 'new.test')")}, []int{10_010, 11})
}

func TestFloodIsPrunedAndPushesOutNothingInUse(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	must(r.Delist(t.Context(), r.owner(acme), agent.ID, ""))
	r.exec(`INSERT INTO delistings SELECT n, now() + n * interval '1 second' FROM generate_series(1, $1 + 5) n`, store.KeptUnusedDelistings)
	r.exec(`INSERT INTO audit (actor, action, subject, detail, reason)
		SELECT (ARRAY['anonymous', 'registry'])[n % 2 + 1], 'agent.register', n, '', '' FROM generate_series(1, $1 + 5) n`, store.KeptStrangerAuditEntries)
	r.crawl()
	registrytest.Eventually(t, "the log is pruned", func() bool {
		return r.count("audit WHERE actor IN ('anonymous', 'registry')") == store.KeptStrangerAuditEntries
	})
	same(t, "entries", []int{len(r.acts(agent.ID)), len(r.acts("5")), len(r.acts("6"))}, []int{2, 0, 1})
	same(t, "delistings", []int{r.count("delistings"), r.count("delistings WHERE identity LIKE 'https:%'")}, []int{store.KeptUnusedDelistings + 1, 1})
}

func TestFullRegistryRefusesANewAgent(t *testing.T) {
	registry.LimitAgents(t, 2)
	f := registrytest.New(t, registry.Config{NoProbe: true})
	first := f.Publish("a.test", simhost.Card("a.test", "A"))
	f.Publish("b.test", simhost.Card("b.test", "B"))
	f.Network.Host("c.test").SetCard(simhost.Card("c.test", "C"))
	_, err := f.Register(t.Context(), f.Admin, wire.Registration{URL: "c.test"})
	same(t, "refusal", fmt.Sprint(err), "the registry holds the limit of 2 agents; a curator can delete some")
	must(0, f.Delete(t.Context(), f.Admin, first.ID, ""))
	must(f.Register(t.Context(), f.Admin, wire.Registration{URL: "c.test"}))
}

// A change that waits for its site must hold no agent meanwhile, or it deadlocks with one that has the site and wants the agent.
func TestSiteIsLockedBeforeItsAgent(t *testing.T) {
	for name, change := range map[string]func(*rig, wire.Agent) error{
		"curating": func(r *rig, agent wire.Agent) error {
			return errOf(r.Curate(r.t.Context(), r.Admin, agent.ID, wire.Curation{Private: new(false)}))
		},
		"moving": func(r *rig, agent wire.Agent) error {
			return errOf(r.Move(r.t.Context(), r.Admin, anonymous, agent.ID, "b.acme.test/card", nil))
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, registry.Config{})
			r.serveAnyURL()
			agent := r.registered(r.Admin, wire.Registration{URL: "a.acme.test/card", Private: new(true)})
			db := must(store.Open(t.Context(), r.DatabaseURL))
			defer db.Close()
			done := make(chan error, 1)
			r.ok(db.Transact(t.Context(), func(tx *store.Tx) error {
				r.ok(tx.LockSite(t.Context(), acme))
				go func() { done <- change(r, agent) }()
				registrytest.Eventually(t, "the change waits", func() bool {
					return r.count("pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'") == 1
				})
				r.exec(`SELECT FROM agents FOR UPDATE NOWAIT`)
				return nil
			}))
			r.ok(<-done)
		})
	}
}

func TestCatalogueKeepsNoMoreEntriesThanItCanRegister(t *testing.T) {
	r := start(t, registry.Config{Quota: 2})
	r.Network.Host(acme).SetFile(ardPath, manifestOf(r.entry(acme, "one"), r.entry(acme, "two"), r.entry(acme, "surplus")))
	must(r.register(anonymous, acme))
	same(t, "states with the entry", r.count(`catalogs WHERE state::text LIKE '%surplus%'`), 0)
	same(t, "once a curator registers it", len(must(r.register(r.Admin, acme)).Agents), 3)
}

func TestOwnersMovesCountAgainstTheQuota(t *testing.T) {
	r := start(t, registry.Config{Quota: 1, Review: agent.ReviewNone})
	from, to := r.owner("a.test"), r.owner("b.test")
	move := func(path string) error {
		r.Network.Host("a.test").SetFile(path, simhost.Card("a.test", path))
		r.Network.Host("b.test").SetFile(path, simhost.Card("b.test", path))
		agent := r.registered(from, wire.Registration{URL: "a.test" + path})
		return errOf(r.Move(t.Context(), from, to, agent.ID, "b.test"+path, nil))
	}
	r.ok(move("/first"))
	r.fails(move("/second"), fault.Forbidden, "quota of 1")
}

func TestCatalogueThatBringsNoAgentIsNotFollowed(t *testing.T) {
	r := start(t, registry.Config{})
	r.Network.Host("other.test").SetFile("/card", simhost.Card("other.test", "Other"))
	must(r.register(r.Admin, "other.test/card"))
	for _, host := range []string{"other.test:8443", acme} {
		r.Network.Host(host).SetFile(ardPath, manifestOf(`{"type": "application/a2a-agent-card+json", "url": "https://other.test/card"}`))
		must(r.register(anonymous, host))
	}
	same(t, "catalogues", r.count("catalogs"), 0)
}

func TestStoredCardPastALimitOutlastsABadAnswer(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "Many"))
	var tags []string
	for i := range card.MaxTags + 1 {
		tags = append(tags, fmt.Sprint("t", i))
	}
	stored := simhost.Card(acme, "Many", tags...)
	r.exec(`UPDATE versions SET body = $1, sha256 = $2, revision = 1`, stored, card.Hash(stored))

	r.Change(agent, []byte("<html>Back soon</html>"))
	back := r.Change(agent, stored)
	same(t, "behind, and tags", fmt.Sprint(back.Behind, len(back.Tags)), fmt.Sprint(false, len(tags)))
	same(t, "with a change", problems(r.Change(agent, simhost.Card(acme, "More", tags...))), []string{"too-many-values"})
}

func TestSilentKeyHostsHoldUpNoOtherRegistration(t *testing.T) {
	r := start(t, registry.Config{})
	const silent = 12
	var waiting atomic.Int32
	var strangers sync.WaitGroup
	answer := make(chan struct{})
	for i := range silent {
		host := fmt.Sprintf("slow%d.test", i)
		r.Network.Host(host).Handle(keysPath, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			waiting.Add(1)
			<-answer
		}))
		r.Network.Host(host).SetCard(must(newKey().Sign(with(simhost.Card(host, "Slow"), `{"description":"`+strings.Repeat("ab ", 11_500)+`"}`))))
		strangers.Go(func() { must(r.register(anonymous, host)) })
	}
	registrytest.Eventually(t, "all wait for their keys", func() bool { return waiting.Load() >= silent })
	r.Publish(acme, simhost.Card(acme, "Quick"))
	same(t, "agents before any key host has answered", r.count("agents"), 1)
	close(answer)
	strangers.Wait()
}

func TestBlockMakesRoomInTheQueue(t *testing.T) {
	r := start(t, registry.Config{QueueLimit: 1})
	r.Submit(anonymous, "spam.test", simhost.Card("spam.test", "A"))
	r.Network.Host(acme).SetCard(simhost.Card(acme, "B"))
	r.fails(errOf(r.register(anonymous, acme)), fault.TooMany)
	r.ok(r.Block(t.Context(), r.Admin, "spam.test", "spam", nil))
	r.ok(errOf(r.register(anonymous, acme)))
}
