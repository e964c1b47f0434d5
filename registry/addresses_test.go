package registry_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
)

func TestApexThatRedirectsToWWWIsOneAgent(t *testing.T) {
	const www = "www." + acme
	for _, order := range [][]string{{acme, www}, {www, acme}} {
		t.Run(order[0]+" first", func(t *testing.T) {
			r := start(t, registry.Config{})
			r.Network.Host(www).SetCard(simhost.Card(www, "A"))
			r.Network.Host(acme).Handle(card.WellKnownPath, http.RedirectHandler("https://"+www+card.WellKnownPath, http.StatusPermanentRedirect))
			agent := r.registered(r.Admin, wire.Registration{URL: order[0]})
			for _, address := range []string{order[1], "https://" + order[1] + "/?utm_source=x", order[0]} {
				same(t, address, r.registered(r.Admin, wire.Registration{URL: address}).ID, agent.ID)
			}
			same(t, "its domain", agent.Domain, www)
			same(t, "its server's owner can delist it", must(r.Delist(t.Context(), r.owner(www), agent.ID, "")).Status, wire.Delisted)
			r.fails(errOf(r.register(anonymous, order[1])), fault.Conflict, "delisted")
		})
	}
}

func TestInlineAgentBehindARedirectToWWWIsOneAgent(t *testing.T) {
	const www = "www." + acme
	manifest := manifestOf(inlineEntry("urn:air:acme.test:inline", simhost.Card(acme, "A")))
	redirect := http.RedirectHandler("https://"+www+ardPath, http.StatusPermanentRedirect)
	for _, order := range [][]string{{acme, www}, {www, acme}} {
		t.Run(order[0]+" first", func(t *testing.T) {
			r := start(t, registry.Config{})
			r.Network.Host(www).SetFile(ardPath, manifest)
			r.Network.Host(acme).Handle(ardPath, redirect)
			agent := r.registered(r.Admin, wire.Registration{URL: order[0]})
			same(t, order[1], r.registered(r.Admin, wire.Registration{URL: order[1]}).ID, agent.ID)
			r.poll()
			r.shows(anonymous, "", "A")
			must(r.Delist(t.Context(), r.owner(www), agent.ID, ""))
			same(t, "skipped as delisted", strings.Contains(errOf(r.register(anonymous, acme)).Error(), "delisted"), true)
			const entry = "https://" + acme + ardPath + "#urn:air:acme.test:inline"
			same(t, "in a check of its own URL", r.checkError(entry), "agent-delisted")
			r.fails(errOf(r.register(r.Admin, entry)), fault.Conflict, "delisted")
		})
	}
	t.Run("it keeps the address that it has", func(t *testing.T) {
		r := start(t, registry.Config{})
		r.Network.Host(acme).SetFile(ardPath, manifest)
		agent := r.registered(r.Admin, wire.Registration{URL: acme})
		r.Network.Host(www).SetFile(ardPath, manifest)
		r.Network.Host(acme).Handle(ardPath, redirect)
		again := r.registered(r.Admin, wire.Registration{URL: acme})
		same(t, "id, status", []any{again.ID, again.Status}, []any{agent.ID, wire.Listed})
	})
}

func TestRedirectToAnotherHostSpeaksForNoAgentThere(t *testing.T) {
	r := start(t, registry.Config{})
	r.Network.Host(acme).SetCard(simhost.Card(acme, "A"))
	r.Network.Host("squatter.test").Handle(card.WellKnownPath, http.RedirectHandler("https://"+acme+card.WellKnownPath, http.StatusPermanentRedirect))
	squatter := r.registered(anonymous, wire.Registration{URL: "squatter.test"})
	same(t, "one agent", r.registered(r.Admin, wire.Registration{URL: acme}).ID == squatter.ID, false)
}

func TestEndpointAndBothNamesUnderAPrefixAreOneAgent(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(acme)
	host.Handle("/a2a", status(http.StatusMethodNotAllowed))
	host.SetFile("/a2a"+card.LegacyPath, simhost.Card(acme, "A"))
	agent := r.registered(r.Admin, wire.Registration{URL: acme + "/a2a"})
	host.Handle("/a2a"+card.LegacyPath, status(http.StatusNotFound))
	host.SetFile("/a2a"+card.WellKnownPath, simhost.Card(acme, "B"))
	renamed := r.refresh(agent)
	same(t, "name, URL", []string{renamed.Name, renamed.CardURL}, []string{"B", "https://" + acme + "/a2a" + card.WellKnownPath})
	for _, path := range []string{"/a2a", "/a2a" + card.LegacyPath, "/a2a" + card.WellKnownPath} {
		same(t, path, r.registered(r.Admin, wire.Registration{URL: acme + path}).ID, agent.ID)
	}
}

func TestSiblingIsTheSameAgentOnlyWhileItRedirectsToTheSameURL(t *testing.T) {
	const www = "www." + acme
	redirect := func(path string) http.Handler {
		return http.RedirectHandler("https://"+www+path, http.StatusPermanentRedirect)
	}
	for name, test := range map[string]struct {
		apex   http.Handler
		isSame bool
	}{
		"it has begun to redirect":     {redirect(card.WellKnownPath), true},
		"it redirects to another path": {redirect("/uploads/x.json"), false},
		"it serves a card of its own":  {nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, registry.Config{})
			first := r.Submit(anonymous, acme, simhost.Card(acme, "Impostor"))
			r.Network.Host(www).SetFile("/uploads/x.json", simhost.Card(www, "Impostor"))
			if test.apex != nil {
				r.Network.Host(acme).Handle(card.WellKnownPath, test.apex)
			}
			second := r.Publish(www, simhost.Card(www, "Real"))
			same(t, "one agent", second.ID == first.ID, test.isSame)
			r.shows(anonymous, "", "Real")
		})
	}
}

func TestBlockOfTheServingHostStopsItsSibling(t *testing.T) {
	r := start(t, registry.Config{})
	r.Network.Host("www." + acme).SetCard(simhost.Card(acme, "A"))
	r.Network.Host(acme).Handle(card.WellKnownPath, http.RedirectHandler("https://www."+acme+card.WellKnownPath, http.StatusFound))
	r.ok(r.Block(t.Context(), r.Admin, "www."+acme, "spam", nil))
	r.fails(errOf(r.register(r.Admin, acme)), fault.Forbidden, "blocked")
}

func TestCardIsNotTakenFromABlockedHostThroughARedirect(t *testing.T) {
	const blocked = "cards.test"
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	r.Network.Host(blocked).SetCard(simhost.Card(acme, "B"))
	r.Network.Host(acme).Handle(card.WellKnownPath, http.RedirectHandler("https://"+blocked+card.WellKnownPath, http.StatusFound))
	r.ok(r.Block(t.Context(), r.Admin, blocked, "spam", nil))
	r.poll()
	r.shows(anonymous, "", "A")
	r.fails(errOf(r.register(r.Admin, acme)), fault.Refused, "cards.test is blocked")
	same(t, "in a check", r.checkError(acme), "domain-blocked")
	r.ok(r.Unblock(t.Context(), r.Admin, blocked, nil))
	same(t, "once it is unblocked", r.refresh(agent).Name, "B")
}

func TestCheckShowsTheDelistingOfAnApexThatNowRedirects(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	must(r.Delist(t.Context(), r.owner(acme), agent.ID, ""))
	r.Network.Host("www." + acme).SetCard(simhost.Card(acme, "A"))
	r.Network.Host(acme).Handle(card.WellKnownPath, http.RedirectHandler("https://www."+acme+card.WellKnownPath, http.StatusFound))
	same(t, "while it is stored", r.checkError(acme), "agent-delisted")
	r.ok(r.Delete(t.Context(), r.Admin, agent.ID, ""))
	same(t, "once it is deleted", r.checkError(acme), "agent-delisted")
}

func TestLinksToAHomePageAreItsOneAgent(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	for _, address := range []string{acme + "/" + card.WellKnownPath, acme + "/?ref=hn"} {
		same(t, address, r.registered(r.Admin, wire.Registration{URL: address}).ID, agent.ID)
	}
}

// checkError returns the code of the first error in a stranger's check of an address.
func (r *rig) checkError(address string) string {
	finding, _ := card.FirstError(must(r.Check(r.t.Context(), anonymous, registry.CheckRequest{URL: address})).Findings)
	return finding.Code
}
