package registry_test

import (
	"fmt"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store"
)

func TestUnchangedCardIsAnswered304AndWritesOneRow(t *testing.T) {
	r := start(t, registry.Config{})
	r.Network.Host(acme).SetHeader("Cache-Control", "max-age=36000")
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	r.exec(`CREATE TEMP TABLE written AS SELECT xmin AS by FROM agents`)
	r.Network.Host(acme).SetHeader("Cache-Control", "")
	r.poll()
	crawl := r.now(agent).Crawl
	same(t, "status, outcome", []any{r.lastStatus(acme, card.WellKnownPath), crawl.Recent[0].Outcome}, []any{304, wire.OutcomeNotModified})
	same(t, "versions, changes, untouched agents", []int{r.count("versions"), r.count("changes"), r.count("agents a, written WHERE a.xmin = by")}, []int{1, 1, 1})
	if wait := crawl.NextCheckAt.Sub(crawl.LastCheckedAt); wait < 9*time.Hour || wait > 10*time.Hour {
		t.Errorf("the next poll is after %v, not within the lifetime that came with the body", wait)
	}
}

func TestBothWellKnownPathsAreOneAgent(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(acme)
	host.SetCard([]byte("<!doctype html><title>Home</title>"))
	host.Handle(card.LegacyPath, http.RedirectHandler("/one", http.StatusMovedPermanently))
	host.Handle("/one", http.RedirectHandler("/two", http.StatusTemporaryRedirect))
	host.SetFile("/two", simhost.Card(acme, "Older"))
	agent := r.registered(r.Admin, wire.Registration{URL: acme})
	expect := func(when, name, path string) {
		t.Helper()
		r.poll()
		same(t, when, []string{r.now(agent).Name, r.now(agent).CardURL}, []string{name, "https://" + acme + path})
	}
	host.SetCard(simhost.Card(acme, "Newer"))
	expect("within a day", "Older", card.LegacyPath)
	r.exec(`UPDATE crawls SET newer_tried_at = now() - interval '25 hours'`)
	expect("after a day", "Newer", card.WellKnownPath)
	host.Remove(card.WellKnownPath)
	expect("once the newer is no card", "Older", card.LegacyPath)
}

func TestBadVersionLeavesTheLastGoodOneAndItsErrorEndsWithIt(t *testing.T) {
	r := start(t, registry.Config{})
	good := simhost.Card(acme, "Good")
	agent := r.Publish(acme, good)
	for name, bad := range map[string][]byte{
		"no endpoint": with(good, `{"supportedInterfaces": []}`), "no card": []byte(`[]`), "duplicate name": append([]byte(`{"name": "Other", `), good[1:]...),
	} {
		agent = r.Change(agent, bad)
		same(t, name, []any{agent.Name, agent.Status, agent.Behind, len(problems(agent)) > 0}, []any{"Good", wire.Listed, true, true})
		same(t, "the failing", r.worklist(wire.WorklistFailing), []string{"Good"})
		agent = r.Change(agent, good)
		same(t, "after "+name, []any{agent.Behind, len(problems(agent)), agent.Crawl.Failures, r.count("versions")}, []any{false, 0, 0, 1})
	}
}

func TestAgentIsGoneAfterAWeekOrA410AndComesBack(t *testing.T) {
	r := start(t, registry.Config{})
	body, host := simhost.Card(acme, "A"), r.Network.Host(acme)
	agent := r.Publish(acme, body)
	host.Handle(card.WellKnownPath, status(http.StatusInternalServerError))
	same(t, "at the first failure", r.refresh(agent).Status, wire.Listed)
	r.weekPasses()
	gone := r.refresh(agent)
	same(t, "after a week", []any{gone.Status, time.Until(gone.Crawl.NextCheckAt) > 20*time.Hour}, []any{wire.Gone, true})
	r.shows(anonymous, "")
	r.fails(errOf(r.Agent(t.Context(), anonymous, agent.ID)), fault.NotFound)
	same(t, "the gone", r.worklist(wire.WorklistGone), []string{"A"})

	host.SetCard(body)
	r.poll()
	r.shows(anonymous, "", "A")

	host.Handle(card.WellKnownPath, status(http.StatusGone))
	same(t, "after a 410", r.refresh(agent).Status, wire.Gone)
	back := r.Change(agent, simhost.Card(acme, "B"))
	same(t, "back with another card", []any{back.Status, reasons(back)}, []any{wire.Gone, []string{"returned-changed"}})
	must(r.Approve(t.Context(), r.Admin, agent.ID, back.Waiting.SHA256, ""))
	r.shows(anonymous, "", "B")
}

func TestOutageNeverUndoesASuspension(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	must(r.Suspend(t.Context(), r.Admin, agent.ID, "abuse"))
	r.Network.Host(acme).Handle(card.WellKnownPath, status(http.StatusGone))
	r.refresh(agent)
	same(t, "status", r.Change(agent, simhost.Card(acme, "A")).Status, wire.Suspended)
}

func TestWaitingCardKeepsAnAgentFromGoingAndARefusedOneDoesNot(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Change(r.Publish(acme, simhost.Card(acme, "A")), risky("B"))
	r.weekPasses()
	same(t, "with a 304 for the waiting card", r.refresh(agent).Status, wire.Listed)
	r.weekPasses()
	same(t, "with a refused card", r.Change(agent, []byte(`{}`)).Status, wire.Gone)
}

func publishMany(r *rig, names ...string) []wire.Agent {
	return each(names, func(name string) wire.Agent { return r.Publish(name+".test", simhost.Card(name+".test", name)) })
}

func TestOutageOfTheRegistrysOwnNetworkMarksNobodyGone(t *testing.T) {
	r := start(t, registry.Config{})
	agents := publishMany(r, "a", "b", "c", "d")
	r.Network.SetOffline(true)
	for range 10 {
		for _, agent := range agents {
			r.refresh(agent)
		}
		r.daysPass(1)
	}
	r.shows(anonymous, "", "a", "b", "c", "d")
	r.Network.SetOffline(false)
	r.Network.Host("a.test").Handle(card.WellKnownPath, status(http.StatusServiceUnavailable))
	after := r.refresh(agents[0])
	same(t, "status and failures after one 503", []any{after.Status, after.Crawl.Failures}, []any{wire.Listed, 2})
	r.Network.Host("a.test").SetCard(simhost.Card("a.test", "a"))
	r.poll()
	same(t, "the failing", r.worklist(wire.WorklistFailing), nil)
}

func TestDeadHostGoesWhileOthersAnswer(t *testing.T) {
	r := start(t, registry.Config{})
	publishMany(r, "a", "b", "c", "d")
	r.Network.RemoveHost("b.test")
	r.Network.RemoveHost("c.test")
	r.poll()
	r.weekPasses()
	r.poll()
	r.shows(anonymous, "", "a", "d")
}

func TestSlowOlderFetchNeverOverwritesANewerOne(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "First"))
	arrived, release := hold(r.Network.Host(acme), card.WellKnownPath, simhost.Card(acme, "Stale"))
	var slow sync.WaitGroup
	slow.Go(func() { must(r.Refresh(t.Context(), r.Admin, agent.ID)) })
	<-arrived
	r.Change(agent, simhost.Card(acme, "Newest"))
	release()
	slow.Wait()
	same(t, "name, versions", []any{r.now(agent).Name, r.count("versions")}, []any{"Newest", 2})
}

func TestNewerReaderDerivesAgainWithNoVersionOrReview(t *testing.T) {
	r := start(t, registry.Config{Review: agent.ReviewAll})
	agent := r.Publish(acme, simhost.Card(acme, "Right"))
	r.exec(`UPDATE versions SET revision = revision - 1, reading = replace(reading::text, 'Right', 'Misread')::json`)
	must(r.Curate(t.Context(), r.Admin, agent.ID, wire.Curation{}))
	r.shows(anonymous, "", "Misread")

	r.ok(r.Reconcile(t.Context()))
	r.crawl()
	registrytest.Eventually(t, "the card is read again", func() bool { return r.now(agent).Name == "Right" })
	r.shows(anonymous, "", "Right")
	same(t, "status, versions", []any{r.lastStatus(acme, card.WellKnownPath), r.states(r.Admin, agent)}, []any{304, []string{"accepted"}})
	r.ok(r.Reconcile(t.Context()))
	same(t, "unsettled by a start with the same rules", r.count("crawls WHERE settled_revision = 0"), 0)
}

func TestPanicInOneJobHarmsNoOther(t *testing.T) {
	var armed atomic.Bool
	r := start(t, registry.Config{OnCheck: func(outcome wire.Outcome, _ bool) {
		if outcome == wire.OutcomeRefused && armed.Load() {
			panic("a fault in one job")
		}
	}})
	publishMany(r, "a", "b")
	armed.Store(true)
	r.Network.Host("a.test").SetCard([]byte(`{}`))
	for _, name := range []string{"b2", "b3"} {
		r.Network.Host("b.test").SetCard(simhost.Card("b.test", name))
		r.poll()
		r.shows(anonymous, "", "a", name)
	}
	registrytest.Eventually(t, "the panic is logged", func() bool { return r.Logged("a fault in one job") })
}

func TestOldVersionsAndChecksAreDropped(t *testing.T) {
	r := start(t, registry.Config{})
	first := simhost.Card(acme, "First")
	agent := r.Publish(acme, first)
	for i := range store.KeptVersions + 5 {
		agent = r.Change(agent, risky(fmt.Sprint("Waiting ", i)))
	}
	states := r.states(r.Admin, agent)
	same(t, "versions, newest, oldest, checks", []any{len(states), states[0], states[len(states)-1], len(agent.Crawl.Recent)},
		[]any{store.KeptVersions, "waiting", "accepted", 30})
	same(t, "the accepted card", must(r.Card(t.Context(), anonymous, agent.ID, "")).Body, first)
}

func TestEndpointsAreProbedApartFromCardsAndOnChange(t *testing.T) {
	r := startWith(t, registry.Config{}, func(*egress.Options) {})
	for name, code := range map[string]int{"guarded": 401, "page": 405, "broken": 502} {
		r.Network.Host(name+".test").Handle("/a2a", status(code))
	}
	agents := publishMany(r, "page", "guarded", "broken")
	r.Submit(anonymous, "pending.test", simhost.Card("pending.test", "pending"))
	r.work("probes")
	r.shows(anonymous, "health=protected", "guarded")
	r.shows(anonymous, "health=not-a2a", "page")
	r.shows(anonymous, "health=unreachable", "broken")
	same(t, "probes of a pending agent, and failing cards", []int{len(r.requests("pending.test", "/a2a")), len(r.worklist(wire.WorklistFailing))}, []int{0, 0})

	r.Network.Host("page.test").Handle("/a2a", status(http.StatusForbidden))
	r.Change(agents[0], simhost.Card("page.test", "mended"))
	registrytest.Eventually(t, "the change is probed", func() bool { return r.now(agents[0]).Health == wire.HealthProtected })
}

func TestNoProbeCallsNoEndpoint(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	r.poll()
	r.poll()
	same(t, "calls, health", []any{len(r.requests(acme, "/a2a")), r.now(agent).Health}, []any{0, wire.HealthUnknown})
}

func TestPanicWhileACardIsFetchedIsThatCardsFailure(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	faulty := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GetConn: func(string) { panic("a fault in one fetch") }})
	agent = must(r.Refresh(faulty, r.Admin, agent.ID))
	same(t, "status, problems, logged", []any{agent.Status, problems(agent), r.Logged("a fault in one fetch")}, []any{wire.Listed, []string{"reader-failed"}, true})
	same(t, "problems at the next check", problems(r.refresh(agent)), nil)
}

func TestBacklogCountsReviewsFailuresAndLag(t *testing.T) {
	r := start(t, registry.Config{})
	agents := publishMany(r, "a", "b")
	r.Change(agents[0], risky("a"))
	r.Change(agents[1], []byte(`{}`))
	r.Submit(anonymous, acme, simhost.Card(acme, "New"))
	r.exec(`UPDATE crawls SET next_at = now() - interval '1 hour'`)
	backlog := must(r.Backlog(t.Context()))
	same(t, "reviews, failing, late", []any{backlog.Reviews, backlog.Failing, backlog.CrawlLagSeconds >= 3600}, []any{2, 1, true})
}

func TestNewerReaderReplacesWordsThatOnlySearchHolds(t *testing.T) {
	r := start(t, registry.Config{})
	skills := `{"skills": [{"id": "s", "name": "S", "description": "D", "tags": ["t"], "examples": ["walrus"]}]}`
	agent := r.Publish(acme, with(simhost.Card(acme, "A"), skills))
	r.exec(`UPDATE versions SET revision = revision - 1, reading = replace(reading::text, 'walrus', 'misread')::json`)
	r.exec(`UPDATE listings SET text = replace(text::text, 'walrus', 'misread')::json`)
	r = r.restart(registry.Config{})
	hits := func(word string) int { return len(must(r.Search(anonymous, search.Query{Text: word, Limit: 1})).Hits) }
	same(t, "hits before", []int{hits("misread"), hits("walrus")}, []int{1, 0})
	r.refresh(agent)
	r.refresh(agent)
	same(t, "hits after, changes", []int{hits("misread"), hits("walrus"), r.count("changes")}, []int{0, 1, 2})
}
