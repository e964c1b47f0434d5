package registry_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/search"
)

const ardPath = "/.well-known/ard.json"

func manifestOf(entries ...string) []byte {
	return []byte(`{"entries": [` + strings.Join(entries, ",") + `]}`)
}

// entry serves a card at /NAME on a host, and returns a manifest's entry for it.
func (r *rig) entry(host, name string) string {
	r.Network.Host(host).SetFile("/"+name, simhost.Card(host, name))
	return fmt.Sprintf(`{"type": "application/a2a-agent-card+json", "url": "https://%s/%s"}`, host, name)
}

func inlineEntry(identifier string, body []byte) string {
	return fmt.Sprintf(`{"identifier": %q, "mediaType": "application/a2a+json", "data": %s}`, identifier, body)
}

func nestedEntry(url string) string {
	return `{"type": "application/ai-catalog+json", "url": "` + url + `"}`
}

func statuses(result wire.Registered) []string {
	return slices.Sorted(slices.Values(each(result.Agents, func(a wire.Agent) string { return a.Name + " " + string(a.Status) })))
}

func skipped(result wire.Registered) string { return fmt.Sprint(result.Skipped) }

func TestRegisteringADomainReadsEachKindOfManifest(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(acme)
	host.SetCard(simhost.Card(acme, "own"))
	host.SetFile(ardPath, manifestOf(
		r.entry(acme, "ard"), inlineEntry("urn:ai:acme.test:inline", simhost.Card(acme, "inline")), nestedEntry("/nested.json"),
		`{"type": "application/mcp-server+json", "url": "/mcp"}`, `{"type": "application/a2a+json", "url": "`+card.WellKnownPath+`"}`,
	))
	host.SetFile("/nested.json", manifestOf(r.entry("sub."+acme, "nested"), nestedEntry(ardPath)))
	host.SetFile("/.well-known/ai-catalog.json", manifestOf(r.entry(acme, "older"), r.entry(acme, "ard")))
	host.SetFile("/", []byte(`<!doctype html><head><link rel="ard" href="/linked.json"></head>`))
	host.SetFile("/linked.json", manifestOf(r.entry(acme, "linked")))

	result := must(r.register(r.Admin, acme))
	same(t, "skipped, fetches of another type", []any{skipped(result), len(r.requests(acme, "/mcp"))}, []any{"[]", 0})
	r.shows(anonymous, "", "ard", "inline", "linked", "nested", "older", "own")
	again := must(r.register(r.Admin, acme))
	same(t, "again", []any{again.Created, statuses(again)}, []any{false, statuses(result)})
}

func TestPollsFollowAManifestsAdditionsRemovalsAndQueries(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(acme)
	asked := string(with([]byte(r.entry(acme, "kept")), `{"representativeQueries": ["when is high tide"]}`))
	found := func() int { return must(r.Search(anonymous, search.Query{Text: "tide"})).Total }
	host.SetFile(ardPath, manifestOf(asked, r.entry(acme, "dropped"), r.entry(acme, "deleted")))
	r.ok(r.Delete(t.Context(), r.Admin, must(r.register(r.Admin, acme)).Agents[2].ID, ""))
	r.work("catalogs")
	same(t, "status, hits", []int{r.lastStatus(acme, ardPath), found()}, []int{304, 1})

	host.Handle(ardPath, status(http.StatusBadGateway))
	r.work("catalogs")
	r.shows(anonymous, "", "dropped", "kept")

	host.SetFile(ardPath, manifestOf(r.entry(acme, "kept"), r.entry(acme, "added"), r.entry(acme, "deleted")))
	r.work("catalogs")
	r.shows(anonymous, "", "kept")
	same(t, "waiting, gone, hits", []any{r.worklist(wire.WorklistWaiting), r.worklist(wire.WorklistGone), found()}, []any{[]string{"added"}, []string{"dropped"}, 0})

	host.SetFile(ardPath, manifestOf(r.entry(acme, "dropped")))
	r.work("catalogs")
	r.shows(anonymous, "", "dropped")
}

func TestStrangerCannotKeepOrBringBackWhatItsOwnManifestDrops(t *testing.T) {
	r := start(t, registry.Config{})
	r.Network.Host(acme).SetFile(ardPath, manifestOf(r.entry(acme, "before"), r.entry(acme, "after")))
	agents := must(r.register(r.Admin, acme)).Agents
	must(r.register(anonymous, agents[0].CardURL))
	r.Network.Host(acme).SetFile(ardPath, manifestOf())
	r.work("catalogs")
	_, publisher := r.Token(auth.Publisher)
	must(r.register(publisher, agents[1].CardURL))
	r.shows(anonymous, "")
	must(r.register(r.Admin, agents[1].CardURL))
	r.shows(anonymous, "", "after")
}

func TestInlineCardIsPolledAndReviewedLikeAnyOther(t *testing.T) {
	r := start(t, registry.Config{})
	serve := func(body []byte) {
		r.Network.Host(acme).SetFile(ardPath, manifestOf(inlineEntry("urn:air:acme.test:tides & 潮", body)))
	}
	serve(simhost.Card(acme, "A"))
	agent := r.registered(r.Admin, wire.Registration{URL: acme})
	serve(simhost.Card(acme, "B"))
	r.poll()
	r.shows(anonymous, "", "B")
	serve(risky("C"))
	same(t, "reasons", reasons(r.refresh(agent)), []string{card.RiskEndpointDomain})
	r.Network.Host(acme).SetFile(ardPath, manifestOf())
	same(t, "status", r.refresh(agent).Status, wire.Gone)
}

func TestEntryEditedToAnotherSpellingStaysOneAgentAndIsFollowed(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(acme)
	host.SetFile(ardPath, manifestOf(r.entry(acme, "a")))
	agent := r.registered(r.Admin, wire.Registration{URL: acme})
	host.Remove("/a")
	host.SetFile(ardPath, manifestOf(r.entry(acme, "a/")))
	r.work("catalogs")
	agent = r.refresh(agent)
	same(t, "status, URL, failures, agents", []any{agent.Status, agent.CardURL, agent.Crawl.Failures, r.count("agents")}, []any{wire.Listed, "https://acme.test/a/", 0, 1})
}

func TestManifestSpeaksForNoOtherPublisher(t *testing.T) {
	r := start(t, registry.Config{})
	victim := r.Publish("victim.test", simhost.Card("victim.test", "victim"))
	r.Network.Host("github.io").SetFile(ardPath, manifestOf(
		r.entry("github.io", "own"), r.entry("tenant.github.io", "tenant"), r.entry("elsewhere.test", "elsewhere"), r.entry(intranet, "inside"),
		inlineEntry("urn:air:victim.test:fake", simhost.Card("github.io", "fake")),
		`{"type": "application/a2a+json", "url": "`+victim.CardURL+`", "representativeQueries": ["cheap pills"]}`,
	))
	result := must(r.register(r.Admin, "github.io"))
	same(t, "agents", statuses(result), []string{"elsewhere pending", "own listed", "tenant pending", "victim listed"})
	same(t, "the claim is named", strings.Contains(skipped(result), "cannot publish for victim.test"), true)
	same(t, "queries, private fetches", []int{len(r.now(victim).Queries), len(r.Network.Host(intranet).Requests())}, []int{0, 0})

	r.Network.Host("github.io").Remove(ardPath)
	r.work("catalogs")
	r.shows(anonymous, "", "victim")
}

func TestCuratorsManifestListsTheLiveCardNotAnEarlierOne(t *testing.T) {
	r := start(t, registry.Config{})
	r.Network.Host(acme).SetFile("/live", risky("earlier"))
	must(r.register(anonymous, acme+"/live"))
	r.Network.Host(acme).SetFile(ardPath, manifestOf(r.entry(acme, "live")))
	must(r.register(r.Admin, acme))
	r.shows(anonymous, "", "live")
}

func TestStrangerLearnsNothingFromAManifestReadWithPrivateRights(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(intranet)
	r.Publish(intranet, simhost.Card(intranet, "listed"))
	host.SetFile(ardPath, manifestOf(r.entry(intranet, marker), `{"type": "application/a2a+json", "url": "/`+marker+`-missing"}`))
	result := must(r.register(anonymous, intranet))
	same(t, "agents, skipped", []any{statuses(result), skipped(result)}, []any{[]string{"listed listed"}, "[]"})
	same(t, "waiting", r.worklist(wire.WorklistWaiting), []string{marker})
}

func TestManifestShowsNoProtectedCardThatIsUnlisted(t *testing.T) {
	r := start(t, registry.Config{})
	r.protect("victim.test", marker, hasKey)
	pending := r.registered(r.caller(auth.Publisher), wire.Registration{URL: "victim.test", Private: new(false), Credentials: keyHeader})
	r.Network.Host(acme).SetFile(ardPath, manifestOf(r.entry(acme, "own"), `{"type": "application/a2a+json", "url": "`+pending.CardURL+`"}`))
	same(t, "agents", statuses(must(r.register(r.caller(auth.Publisher), acme))), []string{"own pending"})
}

func TestManifestIsReadWithinItsLimits(t *testing.T) {
	r := start(t, registry.Config{Quota: 2})
	path := ardPath
	for level := 1; level <= manifest.MaxDepth+1; level++ {
		next := fmt.Sprintf("/level%d.json", level+1)
		r.Network.Host(acme).SetFile(path, manifestOf(r.entry(acme, fmt.Sprint("a", level)), nestedEntry(next)))
		path = next
	}
	result := must(r.register(anonymous, acme))
	same(t, "a stranger's agents, and the quota named", []any{len(result.Agents), strings.Contains(skipped(result), "quota of 2")}, []any{2, true})
	result = must(r.register(r.Admin, acme))
	same(t, "a curator's, and the depth named", []any{len(result.Agents), strings.Contains(skipped(result), "4 levels")}, []any{manifest.MaxDepth, true})

	var wide []string
	for i := range 40 {
		wide = append(wide, nestedEntry(fmt.Sprint("/part", i)))
	}
	r.Network.Host("wide.test").SetFile(ardPath, manifestOf(wide...))
	r.fails(errOf(r.register(anonymous, "wide.test")), fault.Refused, "20 documents")
	same(t, "requests, the two well-known paths among them", len(r.Network.Host("wide.test").Requests()), 24)
}

func identified(identifier, entry string) string {
	return string(with([]byte(entry), `{"identifier": "`+identifier+`"}`))
}

func TestRegisteringADomainRefreshesAndResubmitsItsManifestsAgents(t *testing.T) {
	r := start(t, registry.Config{})
	serve := func(name string) {
		r.Network.Host(acme).SetFile(ardPath, manifestOf(r.entry(acme, "a"), inlineEntry("urn:air:acme.test:b", simhost.Card(acme, "inline "+name))))
		r.Network.Host(acme).SetFile("/a", simhost.Card(acme, "linked "+name))
	}
	publisher := r.caller(auth.Publisher)
	serve("1")
	for _, agent := range must(r.register(publisher, acme)).Agents {
		must(r.Reject(t.Context(), r.Admin, agent.ID, agent.SHA256, "no"))
	}
	serve("2")
	same(t, "resubmitted", statuses(must(r.register(publisher, acme))), []string{"inline 2 pending", "linked 2 pending"})
	must(r.register(r.Admin, acme))
	serve("3")
	must(r.register(anonymous, acme))
	r.shows(anonymous, "", "inline 3", "linked 3")
}

func TestOnlyTheOwnerRegisteringTheirDomainListsItsDelistedAgentsAgain(t *testing.T) {
	r := start(t, registry.Config{})
	r.Network.Host(acme).SetCard(simhost.Card(acme, "own"))
	r.Network.Host(acme).SetFile(ardPath, manifestOf(r.entry(acme, "linked"), inlineEntry("urn:air:acme.test:b", simhost.Card(acme, "inline")), r.entry(acme, "kept")))
	owner := r.owner(acme)
	for _, agent := range must(r.register(r.Admin, acme)).Agents[:3] {
		must(r.Delist(t.Context(), owner, agent.ID, ""))
	}
	result := must(r.register(r.Admin, acme))
	same(t, "a curator's agents, and the delistings named", []any{statuses(result), strings.Count(skipped(result), "has delisted")}, []any{[]string{"kept listed"}, 3})

	r.Network.Host("other.test").SetFile(ardPath, manifestOf(r.entry("other.test", "other"), r.entry(acme, "linked")))
	must(r.register(owner, "other.test"))
	r.work("catalogs")
	r.shows(anonymous, "", "kept")

	must(r.register(owner, acme))
	r.shows(anonymous, "", "inline", "kept", "linked", "own")
}

func TestCuratorsRegistrationListsOnlyTheEntriesThatWerePreviewed(t *testing.T) {
	r := start(t, registry.Config{})
	r.Network.Host(acme).SetFile(ardPath, manifestOf(r.entry(acme, "waiting")))
	must(r.register(anonymous, acme))
	r.Network.Host(acme).SetFile(ardPath, manifestOf(r.entry(acme, "waiting"), r.entry(acme, "shown"), inlineEntry("urn:air:acme.test:b", simhost.Card(acme, "inline"))))
	preview := must(r.Check(t.Context(), r.Admin, registry.CheckRequest{URL: acme + "/shown"}))
	result := must(r.Register(t.Context(), r.Admin, wire.Registration{URL: acme, Previewed: []string{preview.Digest}}))
	same(t, "agents, notes", []any{statuses(result), len(result.Notes)}, []any{[]string{"inline pending", "shown listed", "waiting pending"}, 2})
}

func TestWhatADomainsRegistrationLeavesOutIsNamedOrCounted(t *testing.T) {
	r := start(t, registry.Config{Quota: 3})
	host := r.Network.Host(acme)
	var entries []string
	for i := range 150 {
		entries = append(entries, fmt.Sprintf(`{"type": "application/a2a+json", "url": "/missing%d"}`, i))
	}
	host.SetFile(ardPath, manifestOf(entries[:3]...))
	refusal, _ := errors.AsType[*fault.Error](errOf(r.register(anonymous, acme)))
	for _, name := range []string{"missing0", "missing1", "missing2"} {
		same(t, name+" is among the findings", strings.Contains(fmt.Sprint(refusal.Findings), name), true)
	}
	host.SetFile(ardPath, manifestOf(entries...))
	r.fails(errOf(r.register(anonymous, acme)), fault.Refused, "150 entries")

	entries[0] = r.entry(acme, "good")
	host.SetFile(ardPath, manifestOf(entries...))
	for _, caller := range []auth.Caller{anonymous, r.Admin, r.owner(acme)} {
		result := must(r.register(caller, acme))
		same(t, "agents, named, counted", []int{len(result.Agents), len(result.Skipped), result.MoreSkipped}, []int{1, 100, 49})
	}
	host.SetCard([]byte(`{"name":`))
	same(t, "a broken card of its own", must(r.register(r.Admin, acme)).Skipped[0].URL, "https://"+acme+card.WellKnownPath)
}

func TestPrivateRegistrationOfADomainNamesItsManifestsAgents(t *testing.T) {
	r := start(t, registry.Config{})
	publisher := r.caller(auth.Publisher)
	private := wire.Registration{URL: acme, Private: new(true)}
	r.Network.Host(acme).SetFile(ardPath, manifestOf(r.entry(acme, "linked"), inlineEntry("urn:air:acme.test:b", simhost.Card(acme, "inline")), r.entry(acme, card.WellKnownPath[1:])))
	result := must(r.Register(t.Context(), publisher, private))
	same(t, "agents, skipped, followed", []int{len(result.Agents), len(result.Skipped), r.count("catalogs")}, []int{1, 2, 0})
	for _, skip := range result.Skipped {
		private.URL = skip.URL
		same(t, skip.URL+" is private", r.registered(publisher, private).Private, true)
	}
}

func TestPrivateManifestBringsInOtherAllowedHostsForReview(t *testing.T) {
	const other = "pay.corp.test"
	r := start(t, registry.Config{})
	for _, host := range []string{acme, intranet} {
		r.Network.Host(host).SetFile(ardPath, manifestOf(r.entry(host, "own"), r.entry(other, "other")))
	}
	result := must(r.register(r.Admin, acme))
	same(t, "a public one's fetches, and the true cause", []any{len(r.Network.Host(other).Requests()), strings.Contains(skipped(result), "Only a manifest on")}, []any{0, true})
	same(t, "a private one's agents", statuses(must(r.register(r.Admin, intranet))), []string{"other pending", "own listed"})
}

func TestInlineCardInTheHomePageIsPolledThere(t *testing.T) {
	r := start(t, registry.Config{})
	serve := func(name string) {
		r.Network.Host(acme).SetFile("/", []byte(`<html><script type="application/ld+json">`+inlineEntry("urn:air:acme.test:a", simhost.Card(acme, name))+`</script>`))
	}
	serve("A")
	agent := r.registered(r.Admin, wire.Registration{URL: acme})
	serve("B")
	r.poll()
	r.shows(anonymous, "", "B")
	same(t, "registered by its URL", r.registered(r.Admin, wire.Registration{URL: agent.CardURL}).ID, agent.ID)
}

func TestIdentifierNamesOneAgent(t *testing.T) {
	const sub, name = "sub." + acme, "urn:air:sub.acme.test:tides"
	r := start(t, registry.Config{})
	victim := r.Publish(sub, simhost.Card(sub, "victim"))
	r.Network.Host(sub).SetFile(ardPath, manifestOf(identified(name, r.entry(sub, "first"))))
	first := must(r.register(r.Admin, sub)).Agents[1]
	r.Network.Host(acme).SetFile(ardPath, manifestOf(identified(name, r.entry(acme, "second")), identified("urn:air:"+sub+":"+victim.ID, r.entry(acme, "third"))))
	others := must(r.register(r.Admin, acme)).Agents
	same(t, "identifiers", []string{first.Identifier, others[0].Identifier, others[1].Identifier}, []string{name, "", ""})

	r.Network.Host(sub).SetFile(ardPath, manifestOf(identified(name, r.entry(sub, "moved"))))
	moved := must(r.register(r.Admin, sub)).Agents[1]
	same(t, "after its entry moved", []string{r.now(first).Identifier, moved.Identifier}, []string{"", name})

	r.Network.Host(sub).SetFile(ardPath, manifestOf())
	must(r.register(r.Admin, sub))
	r.work("catalogs")
	same(t, "once it is free", r.now(others[0]).Identifier, name)
}

func TestAgentsStoredWithoutIdentifiersGetThemAtThePollAndDeletedOnesStayDeleted(t *testing.T) {
	r := start(t, registry.Config{})
	r.Network.Host(acme).SetFile(ardPath, manifestOf(identified("urn:air:acme.test:a", r.entry(acme, "a")), identified("urn:air:acme.test:b", r.entry(acme, "b"))))
	agents := must(r.register(r.Admin, acme)).Agents
	r.ok(r.Delete(t.Context(), r.Admin, agents[1].ID, ""))
	r.exec(`UPDATE agents SET identifier = ''`)
	r.exec(`UPDATE catalogs SET state = jsonb_build_object('documents', state->'documents', 'handled', '{"https://acme.test/a": null, "https://acme.test/b": null}'::jsonb)`)
	r.work("catalogs")
	same(t, "identifier, agents", []any{r.now(agents[0]).Identifier, r.count("agents")}, []any{"urn:air:acme.test:a", 1})
}

func TestSlowReadingOfAManifestNeverOverwritesANewerInlineCard(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(acme)
	set := func(name string) {
		host.SetFile(ardPath, manifestOf(inlineEntry("urn:ai:acme.test:x", simhost.Card(acme, name)), nestedEntry("/nested.json")))
	}
	set("Old")
	host.SetFile("/nested.json", manifestOf())
	a := r.registered(r.Admin, wire.Registration{URL: acme})
	arrived, release := hold(host, "/nested.json", manifestOf())
	done := make(chan error)
	go func() { done <- errOf(r.register(anonymous, acme)) }()
	<-arrived
	set("New")
	same(t, "refreshed", r.refresh(a).Name, "New")
	release()
	r.ok(<-done)
	same(t, "after the slow reading", r.now(a).Name, "New")
}

func TestDelistedInlineAgentStaysOffUnderAnotherQuery(t *testing.T) {
	r := start(t, registry.Config{})
	r.Network.Host(acme).SetFile(ardPath, manifestOf(inlineEntry("urn:ai:acme.test:x", simhost.Card(acme, "A"))))
	inline := r.registered(r.Admin, wire.Registration{URL: acme})
	must(r.Delist(t.Context(), r.owner(acme), inline.ID, ""))
	r.fails(errOf(r.register(anonymous, strings.Replace(inline.CardURL, "#", "?a=1#", 1))), fault.Conflict, "delisted")
}
