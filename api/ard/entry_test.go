package ard_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentdex-project/agentdex/api/ard"
	"github.com/agentdex-project/agentdex/api/clienttest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestEntryIsTheSameFromTheIndexAndFromTheDatabase(t *testing.T) {
	target, _ := threeAgents(t, clienttest.Site{})
	listed := clienttest.Decode[page](t, target.Get(t, "/ard/agents")).Items
	want := entry{
		Identifier: listed[0].Identifier, DisplayName: "Storm", Type: ard.AgentType, URL: "https://sky.com/.well-known/agent-card.json",
		Description: "A simulated agent.", Version: "1.0.0", Tags: []string{"Weather", "safety"}, Capabilities: []string{"Forecast_Tool", "alerts"},
		RepresentativeQueries: []string{"will it rain", "warn me", "is it windy"},
	}
	for _, got := range []entry{listed[0], clienttest.Decode[entry](t, target.Get(t, "/ard/agents/"+want.Identifier))} {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestIdentifierOutlivesARenameAndIsReadInTheOlderSpelling(t *testing.T) {
	f := registrytest.New(t, registry.Config{})
	agent := f.Publish("sky.com", cardOf("sky.com", "天气 / Storm: v1", "1", skill("a", "b")))
	target := clienttest.Site{}.Serve(t, f)
	identifier := clienttest.Decode[page](t, target.Get(t, "/ard/agents")).Items[0].Identifier
	f.Change(agent, cardOf("sky.com", "Renamed", "2", skill("a", "b")))
	for _, spelling := range []string{identifier, strings.Replace(identifier, "urn:air:", "urn:ai:", 1)} {
		if got := clienttest.Decode[entry](t, target.Get(t, "/ard/agents/"+spelling)); got.Identifier != identifier || got.DisplayName != "Renamed" {
			t.Errorf("%s gave %+v", spelling, got)
		}
	}
	if got := target.Get(t, "/ard/agents/urn:air:bank.com:"+agent.ID); got.Status != http.StatusNotFound {
		t.Errorf("under another publisher: %+v", got)
	}
}

func TestIdentifiersAreValidAndDistinctForAnyHost(t *testing.T) {
	seen := map[string]bool{}
	for _, host := range []string{"acme.com", "10.0.0.1", "2001:db8::1", "::1", "a_b.corp", "a-ub.corp", "a-_b.corp", "a_-b.corp", "xn--bcher-kva.de"} {
		identifier := ard.Identifier(host, "abc")
		if !urn.MatchString(identifier) || seen[identifier] {
			t.Errorf("%s has the identifier %s", host, identifier)
		}
		seen[identifier] = true
	}
}

func TestAnEntrysOwnValuesAlwaysFindIt(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"C++", "a,b", " ", "_", "-", "Straße", "天气", "<b>", `"`, `\`, "\u200b", "1.0+build", "Ｆｕｌｌ", strings.Repeat("long", 70)}
	text := func() string { return pieces[r.IntN(len(pieces))] + pieces[r.IntN(len(pieces))] }
	f := registrytest.New(t, registry.Config{})
	for i := range 40 {
		host := fmt.Sprintf([]string{"agent-%d.com", "my_agent-u%d.acme.com"}[i%2], i)
		f.Publish(host, cardOf(host, "Agent", text(), skill(text(), text()), skill(text(), text()), skill("_", "-")))
	}
	target := clienttest.Site{}.Serve(t, f)
	listed := clienttest.Decode[page](t, target.Get(t, "/ard/agents?pageSize=100")).Items
	if len(listed) != 40 {
		t.Fatalf("%d agents are listed", len(listed))
	}
	for _, short := range listed {
		complete := clienttest.Decode[entry](t, target.Get(t, "/ard/agents/"+short.Identifier))
		for term, values := range map[string][]string{
			"tags": slices.Concat(short.Tags, complete.Tags), "capabilities": slices.Concat(short.Capabilities, complete.Capabilities),
			"version": slices.DeleteFunc([]string{short.Version, complete.Version}, func(v string) bool { return v == "" }),
			"type":    {short.Type},
		} {
			for _, value := range values {
				filter := object{term: value, "publisher": strings.Split(short.Identifier, ":")[2]}
				if got := search(t, target, object{"query": object{"text": "agent", "filter": filter}}).Results; len(got) != 1 || got[0].Identifier != short.Identifier {
					t.Errorf("%q does not find %s", filter, short.Identifier)
				}
			}
		}
	}
}

func TestInlineCardIsOfferedFromTheRegistryWithItsManifestsQueries(t *testing.T) {
	f := registrytest.New(t, registry.Config{})
	f.Network.Host("sky.com").SetFile("/.well-known/ard.json", fmt.Appendf(nil,
		`{"entries": [{"identifier": "urn:ai:sky.com:storm", "mediaType": "application/a2a+json", "representativeQueries": ["hail tomorrow"], "data": %s}]}`,
		cardOf("sky.com", "Storm", "1", skill("a", "b", "will it rain"))))
	if _, err := f.Register(t.Context(), f.Admin, wire.Registration{URL: "sky.com"}); err != nil {
		t.Fatal(err)
	}
	target := clienttest.Site{}.Serve(t, f)
	got := search(t, target, object{"query": object{"text": "hail"}}).Results
	if len(got) != 1 || got[0].Type != ard.AgentType || !slices.Equal(got[0].RepresentativeQueries, []string{"hail tomorrow", "will it rain"}) {
		t.Fatalf("%+v", got)
	}
	if path, ours := strings.CutPrefix(got[0].URL, target.BaseURL); !ours || clienttest.Decode[object](t, target.Get(t, path))["name"] != "Storm" {
		t.Errorf("%s is not the registry's copy of the card", got[0].URL)
	}
}

func TestPublishersIdentifierIsKeptAndFindsItsAgent(t *testing.T) {
	const identifier = "urn:air:sky.com:ops/Storm:agent"
	f := registrytest.New(t, registry.Config{})
	f.Network.Host("api.sky.com").SetFile("/storm", cardOf("api.sky.com", "Storm", "1", skill("a", "b")))
	register := func(identifier string) wire.Agent {
		f.Network.Host("sky.com").SetFile("/.well-known/ard.json",
			[]byte(encode(object{"entries": []object{{"identifier": identifier, "type": ard.AgentType, "url": "https://api.sky.com/storm"}}})))
		result, err := f.Register(t.Context(), f.Admin, wire.Registration{URL: "sky.com"})
		if err != nil {
			t.Fatal(err)
		}
		return result.Agents[0]
	}
	register("urn:air:sky.com:earlier")
	agent := register(identifier)
	target := clienttest.Site{}.Serve(t, f)
	got := slices.Concat(
		search(t, target, object{"query": object{"text": "storm", "filter": object{"publisher": "sky.com"}}}).Results,
		clienttest.Decode[page](t, target.Get(t, "/ard/agents")).Items,
		clienttest.Decode[page](t, target.Get(t, "/.well-known/ard.json")).Entries[2:],
	)
	for _, name := range []string{identifier, url.PathEscape(identifier), ard.Identifier("api.sky.com", agent.ID)} {
		got = append(got, clienttest.Decode[entry](t, target.Get(t, "/ard/agents/"+name)))
	}
	if len(got) != 6 || slices.ContainsFunc(got, func(e entry) bool { return e.Identifier != identifier }) {
		t.Errorf("got %+v", got)
	}
	wantAbsent := func(name string) {
		t.Helper()
		if got := target.Get(t, "/ard/agents/"+name); got.Status != http.StatusNotFound {
			t.Errorf("%s: %+v", name, got)
		}
	}
	wantAbsent("urn:air:sky.com:earlier")
	wantAbsent(strings.ToLower(identifier))
	if _, err := f.Curate(t.Context(), f.Admin, agent.ID, wire.Curation{Private: new(true)}); err != nil {
		t.Fatal(err)
	}
	wantAbsent(identifier)
}
