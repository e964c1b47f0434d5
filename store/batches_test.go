package store

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/search"
)

func TestManyAgentsAreLockedInBatchesAndCommitTogether(t *testing.T) {
	s := open(t)
	var want []int64
	for i := range 7 {
		want = append(want, add(t, s, fmt.Sprint(i, ".big.test"), search.Public))
	}
	ok(t, s.exec(t.Context(), `UPDATE versions SET body = $1`, make([]byte, card.MaxBytes)))
	same(t, "batches", len(must(s.batches(t.Context(), Under("big.test")))), 4)
	var visited []int64
	ok(t, s.Transact(t.Context(), func(tx *Tx) error {
		return tx.LockEach(t.Context(), Under("big.test"), func(record *Record) error {
			visited = append(visited, record.Seq)
			tx.Save(record, nil)
			same(t, "listings that others see", count(t, s, "listings"), len(want))
			same(t, "few writes are held back", tx.writes.Len() < 20, true)
			return nil
		})
	}))
	same(t, "visited", visited, want)
	same(t, "listings, changes", []int{count(t, s, "listings"), count(t, s, "changes")}, []int{0, 2 * len(want)})
}

func TestRejectedVersionIsReadOnlyWhileItIsLive(t *testing.T) {
	s := open(t)
	seq := add(t, s, "a", search.Public)
	reading := card.Reading{Card: card.Card{Description: strings.Repeat("x", 1000)}, Signature: card.Signature{KeyID: "k"}}
	change := func(work func(*Tx, *Record)) {
		ok(t, s.Transact(t.Context(), func(tx *Tx) error {
			record := must(tx.Lock(t.Context(), BySeq(seq)))
			work(tx, record)
			tx.Save(record, nil)
			return nil
		}))
	}
	change(func(_ *Tx, record *Record) {
		for range 2 {
			record.Add(&Version{Body: []byte("{}"), ContentHash: "h", State: VersionRejected, Derived: Derived{Revision: 1, Reading: reading}})
		}
		record.Crawl.LiveVersion = 3
	})
	change(func(tx *Tx, record *Record) {
		ok(t, tx.LoadSignatures(t.Context(), record, "h"))
		older, live := record.Version(2).Reading, record.Version(3).Reading
		same(t, "older key, older text, live text", []any{older.Signature.KeyID, len(older.Card.Description), len(live.Card.Description)}, []any{"k", 0, 1000})
	})
	same(t, "whole readings", count(t, s, `versions WHERE length(reading::text) > 1000`), 2)
}
