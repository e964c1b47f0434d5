package store

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/search"
)

func relist(t *testing.T, s *Store, seq int64, terms ...search.Term) {
	t.Helper()
	ok(t, s.Transact(t.Context(), func(tx *Tx) error {
		record, err := tx.Lock(t.Context(), BySeq(seq))
		if err == nil {
			listAs(tx, record, record.Agent, terms...)
		}
		return err
	}))
}

// storedBytes measures the feed's rows as text, which compression does not flatter.
func storedBytes(t *testing.T, s *Store) int {
	return must(scalar[int](t.Context(), s.queries,
		`SELECT (SELECT coalesce(sum(length(c::text)), 0) FROM changes c) + (SELECT coalesce(sum(length(p::text)), 0) FROM term_parts p)`))
}

func TestChangeStoresLittleOfTheTermsThatStay(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		terms int
		// share is the most of the list's size that one change may add.
		share float64
	}{"a short list": {150, 1.1}, "a long list": {2000, 0.15}} {
		t.Run(name, func(t *testing.T) {
			const changes = 20
			s, terms := open(t), append(manyTerms("tag:", test.terms), search.Public)
			seq := add(t, s, "a", terms...)
			before := storedBytes(t, s)
			for i := range changes {
				relist(t, s, seq, append(slices.Clone(terms), search.Term(fmt.Sprint("tag:new", i)))...)
			}
			if each := (storedBytes(t, s) - before) / changes; float64(each) > test.share*float64(termBytes(terms)) {
				t.Errorf("a change adds %d bytes, for a list of %d", each, termBytes(terms))
			}
		})
	}
}

func TestPruningKeepsThePartsThatKeptChangesShare(t *testing.T) {
	s, terms := open(t), append(manyTerms("tag:", 1000), search.Public)
	seq := add(t, s, "a", terms...)
	relist(t, s, seq, terms[1:]...)
	at := positions(t, s)
	ok(t, s.exec(t.Context(), `UPDATE changes SET at = now() - interval '2 days' WHERE position = $1`, at[0]))
	ok(t, s.Prune(t.Context(), time.Now().Add(-time.Hour)))
	span := must(s.Changes(t.Context(), FeedQuery{After: at[0], Limit: 1, Budget: 1}))
	before, after := span.Entries[0].Terms(terms)
	same(t, "the terms", [][]search.Term{before, after}, [][]search.Term{terms, terms[1:]})

	ok(t, s.Prune(t.Context(), time.Now().Add(time.Hour)))
	same(t, "bytes left", storedBytes(t, s), 0)
}

func TestFeedPastItsSizeDropsItsOldestChanges(t *testing.T) {
	s := open(t)
	add(t, s, "a", search.Public)
	ok(t, s.exec(t.Context(), `UPDATE feed SET written = written + $1`, MaxFeedBytes))
	add(t, s, "b", search.Public)
	at := positions(t, s)
	ok(t, s.Prune(t.Context(), time.Time{}))
	same(t, "the changes", positions(t, s), at[1:])
}

func TestHugeChangesOfAnEarlierReleaseAreReadInBoundedSteps(t *testing.T) {
	const changes, budget = 12, 1 << 20
	s, terms := open(t), slices.Sorted(slices.Values(append(manyTerms("tag:", 20_000), search.Public)))
	ok(t, s.exec(t.Context(), `INSERT INTO changes (position, agent, agent_id, sha256, terms_before, terms_after)
		SELECT n, 1, 'a', '', $1, $2 FROM generate_series(1, $3::integer) n`, termStrings(terms), termStrings(terms[:len(terms)-1]), changes))
	ok(t, s.exec(t.Context(), `UPDATE feed SET head = $1, public_head = $1`, changes))
	wanted := []search.Term{search.Public, terms[len(terms)-1], "tag:nothing"}
	for position := int64(0); position < changes; {
		span := must(s.Changes(t.Context(), FeedQuery{After: position, Wanted: wanted, Limit: 1000, Budget: budget}))
		if n := len(span.Entries); n == 0 || n > 3 {
			t.Fatalf("one read has %d changes", n)
		}
		for _, entry := range span.Entries {
			position++
			same(t, "position, and the terms that Postgres sent", []any{entry.Position, entry.before.inline, entry.after.inline}, []any{position, wanted[:2], wanted[:1]})
		}
	}
}

func TestLargeListingsComeAFewAtATime(t *testing.T) {
	const agents = 40
	s := open(t)
	for i := range agents {
		add(t, s, fmt.Sprint("host", i), search.Public)
	}
	ok(t, s.exec(t.Context(), `UPDATE listings SET summary = $1`, bytes.Repeat([]byte("long "), 200_000)))
	var seqs []int64
	for update := (search.ListingUpdate{More: true}); update.More; {
		update = must(s.ListingsSince(t.Context(), update.Position, 500))
		if len(update.Put) > 25 {
			t.Fatalf("one read has %d listings of a megabyte", len(update.Put))
		}
		for _, listing := range update.Put {
			seqs = append(seqs, listing.Seq)
		}
	}
	same(t, "listings, distinct ones", []int{len(seqs), len(slices.Compact(seqs))}, []int{agents, agents})
}
