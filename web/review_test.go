package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/verify"
)

// offers returns the actions that a page has a button for.
func (p *page) offers() (actions []wire.Action) {
	for _, form := range elements(p.root, "form") {
		if strings.HasSuffix(attribute(form, "action"), "/refresh") {
			actions = append(actions, wire.ActionRefresh)
		}
		for _, button := range elements(form, "button") {
			if attribute(button, "name") == "action" {
				actions = append(actions, wire.Action(attribute(button, "value")))
			}
		}
	}
	slices.Sort(actions)
	return actions
}

func TestAnAgentsPageOffersExactlyItsActions(t *testing.T) {
	c := start(t)
	ownerToken, owner := c.Owner("tides.example")
	curatorToken, curator := c.Token(auth.Curator)
	visitors := []struct {
		*visitor
		caller auth.Caller
	}{{c.signedIn(ownerToken), owner}, {c.signedIn(curatorToken), curator}, {c.visitor(), auth.Caller{}}}
	id := c.pending("tides.example")
	decide := func(action wire.Action) func() {
		return func() { c.decide(id, wire.Decision{Action: action, Reason: "Why"}) }
	}
	offered := map[wire.Action]bool{}
	for step, change := range []func(){
		func() {},
		decide(wire.ActionReject),
		decide(wire.ActionRestore),
		decide(wire.ActionApprove),
		func() { c.Change(c.agent(id), movedTo("tides-one.net")) },
		decide(wire.ActionSuspend),
		func() { must(c.Decide(t.Context(), owner, id, wire.Decision{Action: wire.ActionDelist})) },
		func() { c.curator().get(blocksPath).submit("Block", "domain", "tides.example", "reason", "Spam") },
	} {
		change()
		for _, v := range visitors {
			agent, _ := c.Agent(t.Context(), v.caller, id) // a hidden agent has no actions
			got := v.get(agentURL(id)).offers()
			if want := slices.Sorted(slices.Values(agent.Actions)); !slices.Equal(got, want) {
				t.Errorf("after step %d, %q is offered %v, want %v", step, v.caller.Subject, got, want)
			}
			for _, action := range got {
				offered[action] = true
			}
		}
	}
	if len(offered) != len(wire.Actions) {
		t.Errorf("only %v were ever offered", offered)
	}
}

func TestAWorklistOffersNothingThatABlockForbids(t *testing.T) {
	c := start(t)
	c.decide(c.pending("tides.example"), wire.Decision{Action: wire.ActionReject, Reason: "No provider"})
	curator := c.curator()
	curator.get("/curate/rejected").shows("No provider", "Restore")
	curator.get(blocksPath).submit("Block", "domain", "tides.example", "reason", "Spam")
	curator.get("/curate/rejected").lacks("Tides")
	if offers := curator.get("/curate/suspended").shows("Tides", "blocked: Spam").offers(); offers != nil {
		t.Errorf("it offers %v", offers)
	}
}

// panel returns the text of the one review panel, which must be the same in the queue and on the agent's page.
func (v *visitor) panel(id string) *page {
	v.t.Helper()
	queue := v.get("/curate")
	queue.root = queue.find("article", "")
	if own := textOf(v.get(agentURL(id)).find("article", "")); own != textOf(queue.root) {
		queue.fail("the agent's page has another panel: %s", own)
	}
	return queue
}

func manifest(entries ...string) []byte {
	return []byte(`{"entries": [` + strings.Join(entries, ",") + `]}`)
}

// entry is one of tides.example's manifest, with more members.
func entry(name, members string) string {
	return fmt.Sprintf(`{"identifier": "urn:air:tides.example:%s", "type": "application/a2a-agent-card+json", %s}`, name, members)
}

const manifestPath = "/.well-known/ard.json"

func TestTheReviewPanelSaysWhereACardCameFrom(t *testing.T) {
	c := start(t)
	host := c.Network.Host("tides.example")
	host.SetFile(manifestPath, manifest(entry("one", `"url": "/one.json", "representativeQueries": ["when is high water"]`)))
	host.SetFile("/one.json", simhost.Card("tides.example", "Tides"))
	_, publisher := c.Token(auth.Publisher)
	id := must(c.Register(t.Context(), publisher, wire.Registration{URL: "tides.example"})).Agents[0].ID
	c.decide(id, wire.Decision{Action: wire.ActionReject, Reason: "No provider"})
	host.SetFile("/one.json", simhost.Card("tides.example", "Tides, by Acme"))
	must(c.Refresh(t.Context(), c.Admin, id))
	c.curator().panel(id).shows("Tides, by Acme", publisher.Subject, "ARD manifesthttps://tides.example", "when is high water", "No provider")
	c.visitor().get(statusURL(id)).shows("Waiting for review", "No provider")
}

func TestTheReviewPanelWarnsOfAPrivateCardMadePublic(t *testing.T) {
	c := start(t)
	c.Network.Host("tides.example").SetCard(simhost.Card("tides.example", "Tides"))
	must(c.Register(t.Context(), c.Admin, wire.Registration{URL: "tides.example", Groups: []string{"staff"}}))
	c.curator().panel(c.pending("tides.example")).shows("makes that card public", "Registered byanonymous")
}

func TestTheReviewPanelMarksTheWaitingCardsSignature(t *testing.T) {
	c := start(t)
	unsigned := simhost.Card("tides.example", "Tides")
	signer := verify.Signer{Key: must(verify.GenerateKey("ES256")), KeySetURL: "https://tides.example/jwks.json"}
	c.Network.Host("tides.example").SetFile("/jwks.json", signer.KeySet())
	agent := c.Publish("tides.example", must(signer.Sign(unsigned)))
	c.Change(agent, unsigned)
	curator := c.curator()
	curator.get(agentURL(agent.ID)).shows("Signed by host")
	curator.panel(agent.ID).shows("Signatureunsigned").lacks("Signed by host")
}

func TestTheStatusPageKeepsARejectionsReasonAndGivesTheTrueCause(t *testing.T) {
	c := start(t)
	agent := c.Publish("tides.example", simhost.Card("tides.example", "Tides"))
	status := func() *page { return c.visitor().get(statusURL(agent.ID)) }
	c.Change(agent, movedTo("tides-one.net"))
	c.decide(agent.ID, wire.Decision{Action: wire.ActionReject, Reason: "Unknown host"})
	c.Change(agent, []byte("{"))
	status().shows("Listed", "Unknown host", "The last check failed")
	c.Change(agent, simhost.Card("tides.example", "Tides II"))
	status().lacks("Unknown host")

	c.curator().get(blocksPath).submit("Block", "domain", "tides.example", "reason", "Spam")
	status().shows("Suspended", "blocked: Spam").lacks("A curator")
}

func TestAnInlineAgentIsCheckedAgainAndGoneWithItsEntry(t *testing.T) {
	c := start(t)
	host := c.Network.Host("tides.example")
	other := entry("other", `"data": `+string(simhost.Card("tides.example", "Other")))
	host.SetFile(manifestPath, manifest(entry("one", `"data": `+string(simhost.Card("tides.example", "Tides"))), other))
	agents := must(c.Register(t.Context(), c.Admin, wire.Registration{URL: "tides.example"})).Agents
	address := statusURL(agents[slices.IndexFunc(agents, func(agent wire.Agent) bool { return agent.Name == "Tides" })].ID)
	curator := c.curator()
	submitted := curator.get(address).follow("Check the card again").submit("Preview").shows("can be listed", "Tides").
		submit("Submit").shows("had not changed", "Listed")
	if submitted.Request.URL.Path != address {
		submitted.fail("want %s", address)
	}

	host.SetFile(manifestPath, manifest(other))
	must(c.Register(t.Context(), c.Admin, wire.Registration{URL: "tides.example"}))
	c.visitor().get(address).shows("Gone", "ARD manifest").lacks("be fetched")
}

func TestFetchNowSaysWhatHappened(t *testing.T) {
	c := start(t)
	first := simhost.Card("tides.example", "Tides")
	address := agentURL(c.Publish("tides.example", first).ID)
	curator := c.curator()
	for _, test := range []struct {
		body       []byte
		tone, text string
	}{
		{first, "good", "the card had not changed."},
		{simhost.Card("tides.example", "Tides II"), "good", "the host served a new card."},
		{movedTo("tides-one.net"), "warn", "the host served a new card. It waits for review."},
		{movedTo("localhost"), "bad", "the card was refused."},
		{movedTo("localhost"), "bad", "the card was refused."},
		{nil, "bad", "the card could not be fetched."},
	} {
		c.Network.Host("tides.example").SetCard(test.body)
		if test.body == nil {
			c.Network.Host("tides.example").Remove(card.WellKnownPath)
		}
		notice := curator.get(address).submit("Fetch the card now").find("p", "Tried just now")
		if !strings.HasSuffix(textOf(notice), test.text) || attribute(notice, "class") != "notice "+test.tone {
			t.Errorf("got %q as %q, want %q as %s", textOf(notice), attribute(notice, "class"), test.text, test.tone)
		}
	}
	c.visitor().get(address).submit("Fetch the card now").shows("could not be fetched").
		submit("Fetch the card now").hasStatus(http.StatusTooManyRequests).lacks("Tried just now")
}

func TestNoLinkMakesAPageSayThatSomethingWasDone(t *testing.T) {
	c := start(t)
	tides, ledger := agentURL(c.publish("tides.example", "Tides")), agentURL(c.publish("ledger.example", "Ledger"))
	curator := c.curator()
	done := curator.get(tides).submit("Suspend", "reason", "Spam").shows("Suspended.")
	curator.get(done.Request.URL.RequestURI()).lacks("Suspended.")
	curator.get(ledger + "?done=suspend").lacks("Suspended.")

	form := curator.get(tides)
	curator.withoutRedirects()
	form.submit("Restore").hasStatus(http.StatusSeeOther)
	curator.get(ledger).lacks("Restored.")
	curator.get(tides).shows("Restored.")
}

func TestAFetchThatUnlistsAnAgentLeadsThePublicToItsStatus(t *testing.T) {
	c := start(t)
	shown := c.visitor().get(agentURL(c.publish("tides.example", "Tides")))
	c.Network.Host("tides.example").Handle(card.WellKnownPath, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) }))
	shown.submit("Fetch the card now").hasStatus(http.StatusOK).shows("could not be fetched", "Gone", "withdrawn")
}
