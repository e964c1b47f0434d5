package registry_test

import (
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

func catalogOf(entries ...string) []byte {
	return []byte(`{"entries": [` + strings.Join(entries, ",") + `]}`)
}

// entry serves a card at /NAME on a host, and returns a catalogue's entry for it.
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

func standings(result wire.Registered) []string {
	return slices.Sorted(slices.Values(each(result.Agents, func(a wire.Agent) string { return a.Name + " " + string(a.Status) })))
}

func skipped(result wire.Registered) string { return fmt.Sprint(result.Skipped) }

func TestRegisteringADomainReadsEachKindOfCatalogue(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(acme)
	host.SetCard(simhost.Card(acme, "own"))
	host.SetFile(ardPath, catalogOf(
		r.entry(acme, "ard"), inlineEntry("urn:ai:acme.test:inline", simhost.Card(acme, "inline")), nestedEntry("/nested.json"),
		`{"type": "application/mcp-server+json", "url": "/mcp"}`, `{"type": "application/a2a+json", "url": "`+card.WellKnownPath+`"}`,
	))
	host.SetFile("/nested.json", catalogOf(r.entry("sub."+acme, "nested"), nestedEntry(ardPath)))
	host.SetFile("/.well-known/ai-catalog.json", catalogOf(r.entry(acme, "older"), r.entry(acme, "ard")))
	host.SetFile("/", []byte(`<!doctype html><head><link rel="ard" href="/linked.json"></head>`))
	host.SetFile("/linked.json", catalogOf(r.entry(acme, "linked")))

	result := must(r.register(r.Admin, acme))
	same(t, "skipped, fetches of another type", []any{skipped(result), len(r.requests(acme, "/mcp"))}, []any{"[]", 0})
	r.shows(anonymous, "", "ard", "inline", "linked", "nested", "older", "own")
	again := must(r.register(r.Admin, acme))
	same(t, "again", []any{again.Created, standings(again)}, []any{false, standings(result)})
}

func TestPollsFollowACataloguesAdditionsRemovalsAndQueries(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(acme)
	asked := string(with([]byte(r.entry(acme, "kept")), `{"representativeQueries": ["when is high tide"]}`))
	found := func() int { return must(r.Search(anonymous, search.Query{Text: "tide"})).Total }
	host.SetFile(ardPath, catalogOf(asked, r.entry(acme, "dropped"), r.entry(acme, "deleted")))
	r.ok(r.Delete(t.Context(), r.Admin, must(r.register(r.Admin, acme)).Agents[2].ID, ""))
	r.work("catalogs")
	same(t, "status, hits", []int{r.lastStatus(acme, ardPath), found()}, []int{304, 1})

	host.Handle(ardPath, status(http.StatusBadGateway))
	r.work("catalogs")
	r.shows(anonymous, "", "dropped", "kept")

	host.SetFile(ardPath, catalogOf(r.entry(acme, "kept"), r.entry(acme, "added"), r.entry(acme, "deleted")))
	r.work("catalogs")
	r.shows(anonymous, "", "kept")
	same(t, "waiting, gone, hits", []any{r.worklist(wire.WorklistWaiting), r.worklist(wire.WorklistGone), found()}, []any{[]string{"added"}, []string{"dropped"}, 0})

	host.SetFile(ardPath, catalogOf(r.entry(acme, "dropped")))
	r.work("catalogs")
	r.shows(anonymous, "", "dropped")
}

func TestStrangerCannotKeepOrBringBackWhatItsOwnCatalogueDrops(t *testing.T) {
	r := start(t, registry.Config{})
	r.Network.Host(acme).SetFile(ardPath, catalogOf(r.entry(acme, "before"), r.entry(acme, "after")))
	agents := must(r.register(r.Admin, acme)).Agents
	must(r.register(anonymous, agents[0].CardURL))
	r.Network.Host(acme).SetFile(ardPath, catalogOf())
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
		r.Network.Host(acme).SetFile(ardPath, catalogOf(inlineEntry("urn:air:acme.test:tides & 潮", body)))
	}
	serve(simhost.Card(acme, "A"))
	agent := r.registered(r.Admin, wire.Registration{URL: acme})
	serve(simhost.Card(acme, "B"))
	r.poll()
	r.shows(anonymous, "", "B")
	serve(risky("C"))
	same(t, "reasons", reasons(r.refresh(agent)), []string{card.RiskEndpointDomain})
	r.Network.Host(acme).SetFile(ardPath, catalogOf())
	same(t, "status", r.refresh(agent).Status, wire.Gone)
}

func TestEntryEditedToAnotherSpellingStaysOneAgentAndIsFollowed(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(acme)
	host.SetFile(ardPath, catalogOf(r.entry(acme, "a")))
	agent := r.registered(r.Admin, wire.Registration{URL: acme})
	host.Remove("/a")
	host.SetFile(ardPath, catalogOf(r.entry(acme, "a/")))
	r.work("catalogs")
	agent = r.refresh(agent)
	same(t, "status, URL, failures, agents", []any{agent.Status, agent.CardURL, agent.Crawl.Failures, r.count("agents")}, []any{wire.Listed, "https://acme.test/a/", 0, 1})
}

func TestCatalogueSpeaksForNoOtherPublisher(t *testing.T) {
	r := start(t, registry.Config{})
	victim := r.Publish("victim.test", simhost.Card("victim.test", "victim"))
	r.Network.Host("github.io").SetFile(ardPath, catalogOf(
		r.entry("github.io", "own"), r.entry("tenant.github.io", "tenant"), r.entry("elsewhere.test", "elsewhere"), r.entry(intranet, "inside"),
		inlineEntry("urn:air:victim.test:fake", simhost.Card("github.io", "fake")),
		`{"type": "application/a2a+json", "url": "`+victim.CardURL+`", "representativeQueries": ["cheap pills"]}`,
	))
	result := must(r.register(r.Admin, "github.io"))
	same(t, "agents", standings(result), []string{"elsewhere pending", "own listed", "tenant pending", "victim listed"})
	same(t, "the claim is named", strings.Contains(skipped(result), "cannot publish for victim.test"), true)
	same(t, "queries, private fetches", []int{len(r.now(victim).Queries), len(r.Network.Host(intranet).Requests())}, []int{0, 0})

	r.Network.Host("github.io").Remove(ardPath)
	r.work("catalogs")
	r.shows(anonymous, "", "victim")
}

func TestCuratorsCatalogueListsTheLiveCardNotAnEarlierOne(t *testing.T) {
	r := start(t, registry.Config{})
	r.Network.Host(acme).SetFile("/live", risky("earlier"))
	must(r.register(anonymous, acme+"/live"))
	r.Network.Host(acme).SetFile(ardPath, catalogOf(r.entry(acme, "live")))
	must(r.register(r.Admin, acme))
	r.shows(anonymous, "", "live")
}

func TestStrangerLearnsNothingFromACatalogueReadWithPrivateRights(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(intranet)
	r.Publish(intranet, simhost.Card(intranet, "listed"))
	host.SetFile(ardPath, catalogOf(r.entry(intranet, marker), `{"type": "application/a2a+json", "url": "/`+marker+`-missing"}`))
	result := must(r.register(anonymous, intranet))
	same(t, "agents, skipped", []any{standings(result), skipped(result)}, []any{[]string{"listed listed"}, "[]"})
	same(t, "waiting", r.worklist(wire.WorklistWaiting), []string{marker})
}

func TestCatalogueShowsNoProtectedCardThatIsNotOnShow(t *testing.T) {
	r := start(t, registry.Config{})
	r.protect("victim.test", marker, hasKey)
	pending := r.registered(r.caller(auth.Publisher), wire.Registration{URL: "victim.test", Private: new(false), Credentials: keyHeader})
	r.Network.Host(acme).SetFile(ardPath, catalogOf(r.entry(acme, "own"), `{"type": "application/a2a+json", "url": "`+pending.CardURL+`"}`))
	same(t, "agents", standings(must(r.register(r.caller(auth.Publisher), acme))), []string{"own pending"})
}

func TestCatalogueIsReadWithinItsLimits(t *testing.T) {
	r := start(t, registry.Config{Quota: 2})
	path := ardPath
	for level := 1; level <= manifest.MaxDepth+1; level++ {
		next := fmt.Sprintf("/level%d.json", level+1)
		r.Network.Host(acme).SetFile(path, catalogOf(r.entry(acme, fmt.Sprint("a", level)), nestedEntry(next)))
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
	r.Network.Host("wide.test").SetFile(ardPath, catalogOf(wide...))
	r.fails(errOf(r.register(anonymous, "wide.test")), fault.Refused, "20 documents")
	same(t, "requests, the two well-known paths among them", len(r.Network.Host("wide.test").Requests()), 24)
}
