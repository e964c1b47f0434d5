package registry_test

import (
	"fmt"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/feed"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store"
)

func stamped(body []byte, second int) []byte {
	return with(body, fmt.Sprintf(`{"lastUpdated": "2026-01-01T00:%02d:%02dZ"}`, second/60, second%60))
}

func TestNewerBytesOfAVersionAreServedEverywhereAndMakeNoEvent(t *testing.T) {
	r := start(t, registry.Config{})
	replica := r.restart(registry.Config{})
	first, newest := stamped(simhost.Card(acme, "A", "x", "y"), 0), stamped(simhost.Card(acme, "A", "y", "x"), 2)
	agent := r.Publish(acme, first)
	r.Change(agent, stamped(first, 1))
	after := r.Change(agent, newest)

	same(t, "revision, updated, versions", []any{after.Revision, after.UpdatedAt, r.count("versions")}, []any{agent.Revision, agent.UpdatedAt, 1})
	for hash, want := range map[string][]byte{"": newest, after.SHA256: newest, agent.SHA256: first} {
		served := must(r.Card(t.Context(), anonymous, agent.ID, hash))
		same(t, "the card for the hash "+hash, []string{string(served.Body), served.SHA256}, []string{string(want), card.Hash(want)})
	}
	same(t, "the list of cards", string(must(r.Cards(t.Context(), anonymous, nil, registry.Page{})).Cards[0].Body), string(newest))
	registrytest.Eventually(t, "another replica's search has the hash", func() bool {
		return searchAll(replica, anonymous, nil, 10)[0] == agent.ID+" "+card.Hash(newest)
	})
	for _, caller := range []auth.Caller{anonymous, r.Admin} {
		same(t, "the feed", replay(r, caller, nil, 1), []string{agent.ID + " " + agent.SHA256})
		same(t, "events", len(must(r.Changes(t.Context(), caller, feed.Query{})).Changes), 1)
	}
}

func TestRealChangesOutlastMinorAndRejectedVersions(t *testing.T) {
	r := start(t, registry.Config{})
	agent := r.Change(r.Publish(acme, simhost.Card(acme, "First")), simhost.Card(acme, "Second"))
	must(r.Reject(t.Context(), r.Admin, agent.ID, r.Change(agent, risky("Rejected")).Waiting.SHA256, "parked"))
	for i := range store.KeptVersions {
		r.Change(agent, risky(fmt.Sprint("Again ", i)))
		r.Change(agent, with(simhost.Card(acme, "Second"), fmt.Sprintf(`{"member%d": 1}`, i)))
	}
	versions := must(r.Versions(t.Context(), r.Admin, agent.ID, registry.Page{})).Versions
	numbers := each(versions[len(versions)-2:], func(v wire.Version) int { return v.Number })
	same(t, "kept, the oldest two", append(numbers, len(versions)), []int{2, 1, store.KeptVersions})
	same(t, "the rejection holds", r.Change(agent, risky("Once more")).Behind, true)
}
