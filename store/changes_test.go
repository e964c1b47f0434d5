package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentdex-project/agentdex/search"
)

// churnTerms are the terms that churn chooses from, and padding makes a list long enough to be stored in parts.
var (
	churnTerms = []search.Term{search.GroupTerm("finance"), search.Public, "tag:0", "tag:1", "tag:2", "tag:3", "tag:4", "tag:5"}
	padding    = manyTerms("skill:", 400)
	everyTerm  = slices.Sorted(slices.Values(slices.Concat(churnTerms, padding)))
)

func manyTerms(prefix string, n int) []search.Term {
	terms := make([]search.Term, n)
	for i := range terms {
		terms[i] = search.Term(fmt.Sprintf("%s%x", prefix, sha256.Sum256(fmt.Append(nil, prefix, i)))[:len(prefix)+16])
	}
	return terms
}

// churn gives a random agent random terms, hides it or unlists it, and reports whether that was a change.
func churn(ctx context.Context, s *Store, random *rand.Rand, agents int64) (changed bool, err error) {
	err = s.Transact(ctx, func(tx *Tx) error {
		record, err := tx.Lock(ctx, BySeq(1+random.Int64N(agents)))
		if err != nil {
			return err
		}
		var terms []search.Term
		if choice := random.IntN(4); choice > 0 {
			audience := []search.Term{search.GroupTerm("finance"), search.Public, search.Public}[choice-1]
			terms = []search.Term{audience, churnTerms[2+random.IntN(6)], churnTerms[2+random.IntN(6)]}
			terms = append(terms, padding[:[]int{0, 20, 399, 400}[random.IntN(4)]]...)
		}
		listAs(tx, record, record.Agent, terms...)
		changed = tx.Published()
		// Writers commit in another order than they began.
		return tx.exec(ctx, `SELECT pg_sleep($1)`, random.Float64()/200)
	})
	return changed, err
}

func TestFeedReaderMissesNothingOfConcurrentWritersAndCountsStayExact(t *testing.T) {
	const agents, writers, writes = 12, 8, 60
	s := open(t)
	for i := range agents {
		add(t, s, fmt.Sprint("host", i), search.Public)
	}
	var (
		group   errgroup.Group
		written [writers]int64
	)
	for w := range writers {
		group.Go(func() error {
			random := rand.New(rand.NewPCG(7, uint64(w)))
			for range writes {
				changed, err := churn(t.Context(), s, random, agents)
				if err != nil {
					return err
				} else if changed {
					written[w]++
				}
			}
			return nil
		})
	}
	done := make(chan error, 1)
	go func() { done <- group.Wait() }()

	var position, read int64
	replayed := map[string][]search.Term{}
	for finished, head := false, int64(0); !finished || position < head; {
		finished = len(done) > 0
		query := FeedQuery{After: position, Limit: 7, Budget: 20_000}
		if read%2 == 0 {
			query.Wanted = everyTerm
		}
		span := must(s.Changes(t.Context(), query))
		for _, entry := range span.Entries {
			before, after := entry.Terms(everyTerm)
			same(t, "the terms before", before, replayed[entry.AgentID])
			same(t, "whether it was listed", before != nil, replayed[entry.AgentID] != nil)
			position, replayed[entry.AgentID] = entry.Position, after
			read++
		}
		head = span.Feed.Head
		ok(t, s.Prune(t.Context(), time.Time{}))
		same(t, "counts that differ from a recount", count(t, s, `term_counts c
			FULL JOIN (SELECT unnest(terms) AS term, count(*) AS n FROM listings WHERE NOT private GROUP BY 1) r ON r.term = c.term
			WHERE coalesce(c.listings, 0) <> coalesce(r.n, 0)`), 0)
	}
	ok(t, <-done)

	total := int64(agents)
	for _, n := range written {
		total += n
	}
	same(t, "changes read", read, total)
	must(s.EachListing(t.Context(), func(listing search.Listing) error {
		same(t, "the replayed terms", replayed[string(listing.Summary)], listing.Terms)
		return nil
	}))
	same(t, "index rows that differ from the listings", count(t, s, `listing_terms t
		FULL JOIN (SELECT agent, private, unnest(terms) AS term FROM listings) l ON (l.agent, l.private, l.term) = (t.agent, t.private, t.term)
		WHERE t.agent IS NULL OR l.agent IS NULL`), 0)
}

func TestPruningKeepsRecentChangesAndTellsOlderReaders(t *testing.T) {
	s := open(t)
	for _, host := range []string{"a", "b", "c"} {
		add(t, s, host, search.Public)
	}
	at := positions(t, s)
	ok(t, s.exec(t.Context(), `UPDATE changes SET at = now() - interval '2 days' WHERE position < $1`, at[2]))
	ok(t, s.Prune(t.Context(), time.Now().Add(-24*time.Hour)))
	same(t, "extent, rows", []any{must(s.Feed(t.Context())).Extent, count(t, s, "changes")}, []any{Extent{Head: at[2], Pruned: at[1]}, 1})
	for position, lost := range map[int64]bool{0: true, at[0]: true, at[1]: false, at[2] - 1: true, at[2]: false, at[2] + 1: true} {
		same(t, fmt.Sprint("lost at ", position), must(s.ListingsSince(t.Context(), position, 10)).Lost, lost)
	}
}

func positions(t *testing.T, s *Store) []int64 {
	return must(scalar[[]int64](t.Context(), s.queries, `SELECT array_agg(position ORDER BY position) FROM changes`))
}

func TestListenerWakesAtACommitAndAfterItsConnectionIsCut(t *testing.T) {
	s := open(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, cause := range []func(){
		func() { go s.Listen(ctx) },
		func() { add(t, s, "a", search.Public) },
		func() {
			ok(t, s.exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'`))
		},
		func() { add(t, s, "b", search.Public) },
	} {
		changed := s.Changed()
		cause()
		select {
		case <-changed:
		case <-time.After(time.Minute):
			t.Fatal("the listener did not wake")
		}
	}
}

func TestDeadlockedTransactionRunsAgain(t *testing.T) {
	s := open(t)
	seqs := []int64{add(t, s, "a", search.Public), add(t, s, "b", search.Public)}
	holding := []chan struct{}{make(chan struct{}, deadlockRetries), make(chan struct{}, deadlockRetries)}
	var (
		group    errgroup.Group
		attempts [2]int
	)
	for i := range seqs {
		group.Go(func() error {
			return s.Transact(t.Context(), func(tx *Tx) error {
				if _, err := tx.Lock(t.Context(), BySeq(seqs[i])); err != nil {
					return err
				}
				if attempts[i]++; attempts[i] > 1 {
					return nil
				}
				holding[i] <- struct{}{}
				<-holding[1-i]
				_, err := tx.Lock(t.Context(), BySeq(seqs[1-i]))
				return err
			})
		})
	}
	ok(t, group.Wait())
	same(t, "attempts", attempts[0]+attempts[1], 3)
}
