package search

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

var anonymous = Clause{Public}

func listingOf(seq int64, a wire.Agent) Listing {
	if a.ID == "" {
		a.ID = strconv.FormatInt(seq, 10)
	}
	summary, err := json.Marshal(a.Summary())
	if err != nil {
		panic(err)
	}
	return Listing{Seq: seq, Summary: summary, Terms: Terms(a), Text: TextOf(a), UpdatedAt: a.UpdatedAt}
}

func described(name, description string, tags ...string) wire.Agent {
	return wire.Agent{Domain: "host.test", Card: card.Card{Name: name, Description: description, Tags: tags}}
}

func hidden(a wire.Agent, groups ...string) wire.Agent {
	a.Private, a.Groups = true, groups
	return a
}

// indexOf gives the agents the ids "1", "2" and so on.
func indexOf(agents ...wire.Agent) *Index {
	ix := newIndex()
	for i, a := range agents {
		put(ix, int64(i+1), a)
	}
	return ix
}

func put(ix *Index, seq int64, a wire.Agent) {
	ix.apply(ListingUpdate{Put: []Listing{listingOf(seq, a)}})
}

func mustSearch(t testing.TB, ix *Index, q Query) Result {
	t.Helper()
	result, err := ix.Search(q)
	if err != nil {
		t.Fatalf("Search(%+v): %v", q, err)
	}
	return result
}

func idsOf(t testing.TB, hits []Hit) []string {
	t.Helper()
	var ids []string
	for _, hit := range hits {
		var a struct{ ID string }
		if err := json.Unmarshal(hit.Summary, &a); err != nil {
			t.Fatal(err)
		}
		ids = append(ids, a.ID)
	}
	return ids
}

var errFeedDown = errors.New("the feed is down")

// memoryFeed is a change feed that can fail and forget.
type memoryFeed struct {
	mu        sync.Mutex
	listings  map[int64]Listing
	changes   []int64 // Seqs
	forgotten int64
	down      bool
	reads     int
	// afterRead, if set, runs between reading the feed and returning what was read.
	afterRead func()
}

func newMemoryFeed() *memoryFeed { return &memoryFeed{listings: map[int64]Listing{}} }

func (m *memoryFeed) with(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

func (m *memoryFeed) put(seq int64, a wire.Agent) {
	m.with(func() { m.listings[seq], m.changes = listingOf(seq, a), append(m.changes, seq) })
}

func (m *memoryFeed) remove(seq int64) {
	m.with(func() {
		delete(m.listings, seq)
		m.changes = append(m.changes, seq)
	})
}

// read returns with the feed unlocked, after afterRead.
func (m *memoryFeed) read(look func()) error {
	var after func()
	var err error
	m.with(func() {
		if m.reads++; m.down {
			err = errFeedDown
		}
		look()
		after = m.afterRead
	})
	if after != nil {
		after()
	}
	return err
}

func (m *memoryFeed) EachListing(_ context.Context, visit func(Listing) error) (position int64, err error) {
	var snapshot map[int64]Listing
	if err := m.read(func() { snapshot, position = maps.Clone(m.listings), int64(len(m.changes)) }); err != nil {
		return 0, err
	}
	for _, seq := range slices.Sorted(maps.Keys(snapshot)) {
		if err := visit(snapshot[seq]); err != nil {
			return 0, err
		}
	}
	return position, nil
}

func (m *memoryFeed) ListingsSince(_ context.Context, position int64, limit int) (update ListingUpdate, err error) {
	err = m.read(func() {
		end := min(int(position)+limit, len(m.changes))
		update = ListingUpdate{Position: int64(end), More: end < len(m.changes), Lost: position < m.forgotten}
		for _, seq := range m.changes[position:end] {
			if listing, listed := m.listings[seq]; listed {
				update.Put = append(update.Put, listing)
			} else {
				update.Removed = append(update.Removed, seq)
			}
		}
	})
	return update, err
}
