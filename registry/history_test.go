package registry_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
)

// large returns a card of about 900 KB that differs from its other editions at the end of its description.
func large(host string, edition int) []byte {
	return with(simhost.Card(host, host), fmt.Sprintf(`{"description":"%s edition %d"}`, strings.Repeat("word ", 180_000), edition))
}

func encodedSize[T any](value T) int { return len(must(json.Marshal(value))) }

func TestHistoryOfOrdinaryCardsIsOnePageUnlessLimited(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, simhost.Card(acme, "0"))
	for i := range 24 {
		r.Change(agent, simhost.Card(acme, fmt.Sprint(i+1)))
	}
	whole := must(r.Versions(t.Context(), anonymous, agent.ID, registry.Page{}))
	same(t, "versions, total and cursor", fmt.Sprint(len(whole.Versions), whole.Total, whole.NextCursor == ""), "25 25 true")
	same(t, "in pages", r.pagedVersions(agent, 7), whole.Versions)
}

func (r *rig) pagedVersions(agent wire.Agent, limit int) (versions []wire.Version) {
	r.t.Helper()
	for page := (registry.Page{Limit: limit}); ; {
		found := must(r.Versions(r.t.Context(), anonymous, agent.ID, page))
		same(r.t, "a page is small", encodedSize(found) < 50_000, true)
		versions = append(versions, found.Versions...)
		if page.Cursor = found.NextCursor; page.Cursor == "" {
			return versions
		}
	}
}

func TestHistoryOfALargeCardIsPagedAndCutWithAWayToTheWhole(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Publish(acme, large(acme, 1))
	for edition := 2; edition <= 5; edition++ {
		r.Change(agent, large(acme, edition))
	}
	same(t, "first page", len(must(r.Versions(t.Context(), anonymous, agent.ID, registry.Page{})).Versions), 3)
	versions := r.pagedVersions(agent, 0)
	same(t, "numbers", each(versions, func(v wire.Version) int { return v.Number }), []int{5, 4, 3, 2, 1})
	for _, version := range versions[:4] {
		same(t, "the cut shows the change", version.Cut && strings.HasSuffix(version.Changes[0].After, fmt.Sprint("edition ", version.Number)), true)
	}
	whole := must(r.Version(t.Context(), anonymous, agent.ID, 3))
	same(t, "the whole", !whole.Cut && len(whole.Changes[0].Before) > 900_000, true)

	r.Change(agent, risky("Moved"))
	r.fails(errOf(r.Version(t.Context(), anonymous, agent.ID, 6)), fault.NotFound)
	same(t, "for a curator", must(r.Version(t.Context(), r.Admin, agent.ID, 6)).State, "waiting")
}

func TestListsOfLargeCardsEndEarlyAndLoseNone(t *testing.T) {
	r := start(t, registry.Config{})
	for i := range 7 {
		host := fmt.Sprintf("site%d.test", i)
		r.Submit(anonymous, host, large(host, i))
	}
	var sizes []int
	for page := (registry.Page{}); ; {
		found := must(r.Reviews(t.Context(), r.Admin, page))
		same(t, "a page is small", encodedSize(found) < 100_000, true)
		sizes = append(sizes, len(found.Reviews))
		for _, item := range found.Reviews {
			same(t, "marked as cut", item.Cut && item.Agent.Cut, true)
			must(r.Approve(t.Context(), r.Admin, item.Agent.ID, item.SHA256, ""))
		}
		if page.Cursor = found.NextCursor; page.Cursor == "" {
			break
		}
	}
	for page := (registry.Page{}); ; {
		found := must(r.Cards(t.Context(), anonymous, nil, page))
		sizes = append(sizes, len(found.Cards))
		for _, served := range found.Cards {
			same(t, "the card is whole", len(served.Body) > 900_000, true)
		}
		if page.Cursor = found.NextCursor; page.Cursor == "" {
			break
		}
	}
	same(t, "pages of the queue, then of the cards", sizes, []int{3, 3, 1, 3, 3, 1})
}

func TestBlocksArePaged(t *testing.T) {
	r := start(t, registry.Config{})
	r.exec(`INSERT INTO blocks (domain, reason) SELECT n || '.test', 'spam' FROM generate_series(1, 1001) n`)
	first := must(r.Blocks(t.Context(), r.Admin, ""))
	last := must(r.Blocks(t.Context(), r.Admin, first.NextCursor))
	same(t, "pages", fmt.Sprint(len(first.Blocks), len(last.Blocks), last.NextCursor == ""), "1000 1 true")
}

func TestAgentMadePublicShowsNothingOfItsPrivatePast(t *testing.T) {
	for name, publish := range map[string]func(*rig, wire.Agent){
		"by curation": func(r *rig, agent wire.Agent) {
			r.Change(agent, simhost.Card(acme, "Launched"))
			must(r.Curate(r.t.Context(), r.Admin, agent.ID, wire.Curation{Private: new(false)}))
		},
		"by a registration that brings a new card": func(r *rig, _ wire.Agent) {
			r.Network.Host(acme).SetCard(simhost.Card(acme, "Launched"))
			r.registered(r.Admin, wire.Registration{URL: acme, Private: new(false), Credentials: &wire.Credentials{Header: &wire.HeaderCredential{Name: "X-Key", Value: "k"}}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, registry.Config{CredentialsKey: strings.Repeat("k", 32)})
			r.Network.Host(acme).SetCard(simhost.Card(acme, "Unannounced"))
			agent := r.registered(r.Admin, wire.Registration{URL: acme, Private: new(true)})
			publish(r, agent)
			r.Change(agent, simhost.Card(acme, "Improved"))

			history := must(r.Versions(t.Context(), anonymous, agent.ID, registry.Page{}))
			same(t, "versions", each(history.Versions, func(v wire.Version) int { return v.Number }), []int{3, 2})
			same(t, "the old name shows", strings.Contains(string(must(json.Marshal(history))), "Unannounced"), false)
			r.fails(errOf(r.Card(t.Context(), anonymous, agent.ID, agent.SHA256)), fault.NotFound)
			r.fails(errOf(r.Version(t.Context(), anonymous, agent.ID, 1)), fault.NotFound)
			same(t, "for a curator", len(r.states(r.Admin, agent)), 3)
		})
	}
}

func TestTrustedKeysArePagedBySize(t *testing.T) {
	r := start(t, registry.Config{})
	r.exec(`INSERT INTO trusted_keys SELECT n || '.test', convert_to(repeat(' ', 900000) || '{}', 'UTF8'), false FROM generate_series(1, 4) n`)
	first := must(r.TrustedKeys(t.Context(), r.Admin, ""))
	last := must(r.TrustedKeys(t.Context(), r.Admin, first.NextCursor))
	same(t, "pages", fmt.Sprint(len(first.TrustedKeys), len(last.TrustedKeys), last.NextCursor == ""), "3 1 true")
}
