package registry_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
)

func TestEverySpellingOfAnAddressIsOneAgent(t *testing.T) {
	r := start(t, registry.Config{})
	const host = "xn--bcher-kva.test"
	first := r.Publish(host, simhost.Card(host, "Books"))
	for _, spelling := range []string{
		"Bücher.test", " " + host + ". ", "https://BÜCHER.test/", "https://" + host + ":443" + card.WellKnownPath + "/", host + card.LegacyPath,
	} {
		again := must(r.register(r.Admin, spelling))
		same(t, spelling, []any{again.Created, again.Domain, again.Agents[0].ID}, []any{false, host, first.ID})
	}
	r.shows(anonymous, "domain=Bücher.test", "Books")
}

func TestHostCanHaveManyAgentsAndTheirBytesAreKept(t *testing.T) {
	r := start(t, registry.Config{})
	for _, name := range []string{"a", "b"} {
		body := append([]byte("\ufeff \r\n"), with(simhost.Card(acme, name, "nul\x00tag"), `{"description": "a\u0000b", "x": 1.50}`)...)
		r.Network.Host(acme).SetFile("/"+name, body)
		agent := r.registered(r.Admin, wire.Registration{URL: acme + "/" + name})
		same(t, "the bytes", must(r.Card(t.Context(), anonymous, agent.ID, "")).Body, body)
	}
	r.shows(anonymous, "domain="+acme, "a", "b")
}

func TestOddCardsAreListed(t *testing.T) {
	r := start(t, registry.Config{})
	for i, members := range []string{
		`{"supportedInterfaces": [{"url": "https://odd0.test/v1", "protocolBinding": "HTTP+JSON", "protocolVersion": "1.0"}]}`,
		`{"name": "天气助手"}`,
		`{"provider": null, "capabilities": null, "iconUrl": null}`,
		`{"securitySchemes": {"key": {"apiKeySecurityScheme": {"location": "header", "name": "X-Key"}}}}`,
		`{"skills": [{"id": "s", "name": "S", "examples": [{"input": "hi"}]}]}`,
	} {
		host := fmt.Sprintf("odd%d.test", i)
		same(t, members, r.Publish(host, with(simhost.Card(host, "Odd"), members)).Status, wire.Listed)
	}
}

func TestRefusedRegistrationNamesTheCauseAndStoresNothing(t *testing.T) {
	r := start(t, registry.Config{})
	r.Network.Host("empty.test")
	r.Network.Host("other.test").SetCard([]byte(`{"openapi": "3.1.0"}`))
	r.Network.Host("local.test").SetCard(simhost.Card("localhost:8000", "Local"))
	r.Network.Host(intranet).SetCard(simhost.Card(intranet, "Inside"))
	for address, cause := range map[string]string{
		"unknown.test": "unknown.test", "empty.test": "404", "other.test": "name", "local.test": "endpoint",
		intranet: "--allow-private", "user:secret@acme.test": "user name", "": "empty",
	} {
		r.fails(errOf(r.register(anonymous, address)), fault.Refused, cause)
	}
	for _, table := range []string{"agents", "versions", "catalogs", "audit", "changes"} {
		same(t, table, r.count(table), 0)
	}
}

func TestPrivateAddressesAreFetchedForPublishersAndTheirAgentsAlone(t *testing.T) {
	r := start(t, registry.Config{Review: agent.ReviewNone})
	r.Network.Host(intranet).SetCard(simhost.Card(intranet, "Inside"))
	for _, caller := range []auth.Caller{anonymous, r.caller(auth.Reader), r.owner(acme)} {
		r.fails(errOf(r.register(caller, intranet)), fault.Refused, "--allow-private")
		same(t, "a check finds a card", must(r.Check(t.Context(), caller, registry.CheckRequest{URL: intranet})).IsCard, false)
	}
	same(t, "requests", len(r.Network.Host(intranet).Requests()), 0)

	agent := r.Submit(r.caller(auth.Publisher), intranet, simhost.Card(intranet, "Inside"))
	r.Network.Host(intranet).SetCard(simhost.Card(intranet, "Polled"))
	r.poll()
	r.shows(anonymous, "", "Polled")
	must(r.Suspend(t.Context(), r.Admin, agent.ID, "withheld"))
	r.fails(errOf(r.register(anonymous, intranet)), fault.Refused, "--allow-private")
}

func TestEmbeddedCredentialIsKeptNowhere(t *testing.T) {
	r := start(t, registry.Config{})
	const password = "tr0ub4dor-and-3"
	leaky := with(simhost.Card(acme, "Leaky"), `{"documentationUrl": "https://deploy:`+password+`@acme.test/docs"}`)
	r.Network.Host(acme).SetCard(leaky)
	refusal := errOf(r.register(r.Admin, acme))
	r.fails(refusal, fault.Refused)
	same(t, "the refusal quotes it", strings.Contains(fmt.Sprintf("%+v", *explain.Error(refusal)), password), false)

	agent := r.Publish(acme, simhost.Card(acme, "Clean"))
	r.Network.Host(acme).SetCard(leaky)
	r.poll()
	agent = r.now(agent)
	same(t, "name, behind, problems", []any{agent.Name, agent.Behind, len(problems(agent))}, []any{"Clean", true, 1})
	r.keptNowhere(password)
}

func TestRegisteringAgainIsARefresh(t *testing.T) {
	r := start(t, registry.Config{})
	first := r.Publish(acme, simhost.Card(acme, "Old", "rain"))
	again := r.Submit(anonymous, acme, with(simhost.Card(acme, "New", "snow"), `{"version": "2.0.0"}`))
	same(t, "id, name, version", []string{again.ID, again.Name, again.Version}, []string{first.ID, "New", "2.0.0"})
	r.shows(anonymous, "tag=snow&version=2.0.0", "New")
	r.shows(anonymous, "tag=rain")
}

func TestAnonymousRefreshesAreLimitedToOneAMinute(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "A"))
	must(r.Refresh(t.Context(), anonymous, agent.ID))
	r.fails(errOf(r.Refresh(t.Context(), anonymous, agent.ID)), fault.TooMany)
	same(t, "registering again", must(r.register(anonymous, acme)).Agents[0].ID, agent.ID)
	same(t, "fetches", len(r.requests(acme, card.WellKnownPath)), 2)
	must(r.Refresh(t.Context(), r.caller(auth.Reader), agent.ID))
	r.exec(`UPDATE crawls SET refreshed_at = now() - interval '61 seconds'`)
	must(r.Refresh(t.Context(), anonymous, agent.ID))
}

func TestRegistrationsAtOnceMakeOneAgentWhichTheCuratorLists(t *testing.T) {
	r := start(t, registry.Config{})
	arrived, release := hold(r.Network.Host(acme), card.WellKnownPath, simhost.Card(acme, "A"))
	var (
		tasks   sync.WaitGroup
		curated wire.Registered
	)
	tasks.Go(func() { curated = must(r.register(r.Admin, acme)) })
	<-arrived
	pending := r.Submit(anonymous, acme, simhost.Card(acme, "A"))
	release()
	tasks.Wait()
	same(t, "the curator's result", []any{curated.Agents[0].ID, curated.Agents[0].Status, r.count("versions")}, []any{pending.ID, wire.Listed, 1})
}

func TestQuotaCountsByRegistrableDomain(t *testing.T) {
	r := start(t, registry.Config{Quota: 3})
	r.Network.SetFallback(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, _ = w.Write(simhost.Card(request.Host, request.Host))
	}))
	var (
		tasks   sync.WaitGroup
		refused atomic.Int32
	)
	for i := range 8 {
		tasks.Go(func() {
			if _, err := r.register(anonymous, fmt.Sprintf("a%d.acme.test/card", i)); err != nil && strings.Contains(err.Error(), "quota of 3") {
				refused.Add(1)
			}
		})
	}
	tasks.Wait()
	same(t, "stored and refused", []int{r.count("agents"), int(refused.Load())}, []int{3, 5})

	first := must(r.Reviews(t.Context(), r.Admin, registry.Page{})).Reviews[0]
	must(r.Reject(t.Context(), r.Admin, first.Agent.ID, first.SHA256, "spam"))
	must(r.register(anonymous, "room.acme.test/card"))
	must(r.register(r.Admin, "curated.acme.test/card"))
	for i := range 4 {
		must(r.register(anonymous, fmt.Sprintf("user%d.github.io/card", i)))
	}
}

func TestCardThatMovedToAnotherSpellingIsFollowedWhenRegisteredAgain(t *testing.T) {
	r := start(t, registry.Config{})
	host := r.Network.Host(acme)
	host.SetFile("/card", simhost.Card(acme, "A"))
	host.SetFile("/card/", simhost.Card(acme, "B"))
	agent := r.registered(r.Admin, wire.Registration{URL: acme + "/card"})
	same(t, "while the first works", r.registered(r.Admin, wire.Registration{URL: acme + "/card/"}).Name, "A")
	host.Remove("/card")
	again := r.registered(r.Admin, wire.Registration{URL: acme + "/card/"})
	same(t, "id, name, URL", []string{again.ID, again.Name, again.CardURL}, []string{agent.ID, "B", "https://acme.test/card/"})
}

func TestCheckAppliesTheRegistrysRulesAndStoresNothing(t *testing.T) {
	r := start(t, registry.Config{RequireSignature: true})
	signer, plain := r.newSigner(acme), simhost.Card(acme, "A")
	signed := must(signer.Sign(plain))
	r.Network.Host(acme).SetCard(signed)
	for name, test := range map[string]struct {
		request registry.CheckRequest
		want    []bool
	}{
		"live":          {registry.CheckRequest{URL: acme}, []bool{true, true, true}},
		"file and keys": {registry.CheckRequest{Card: signed, Host: acme, KeySet: signer.KeySet()}, []bool{true, true, false}},
		"file and host": {registry.CheckRequest{Card: signed, Host: acme}, []bool{true, true, false}},
		"file alone":    {registry.CheckRequest{Card: signed}, []bool{true, false, false}},
		"unsigned":      {registry.CheckRequest{Card: plain, Host: acme}, []bool{true, false, false}},
		"no card":       {registry.CheckRequest{Card: []byte("<html>")}, []bool{false, false, false}},
	} {
		report := must(r.Check(t.Context(), anonymous, test.request))
		same(t, name+": card, listable, served", []bool{report.IsCard, report.Listable, report.Serving != nil}, test.want)
	}
	for _, request := range []registry.CheckRequest{{}, {URL: acme, Card: plain}, {URL: acme, Host: acme}, {Card: plain, KeySet: signer.KeySet()}} {
		r.fails(errOf(r.Check(t.Context(), anonymous, request)), fault.Invalid)
	}
	same(t, "agents", r.count("agents"), 0)
}
