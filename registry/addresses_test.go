package registry_test

import (
	"net/http"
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
			same(t, "its server's owner can delist it", must(r.Delist(t.Context(), r.owner(www), agent.ID, "")).Status, wire.Delisted)
			r.fails(errOf(r.register(anonymous, order[1])), fault.Conflict, "delisted")
		})
	}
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
