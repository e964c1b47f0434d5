package store

import (
	"fmt"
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
			listAs(tx, record, record.Agent)
			same(t, "listings that others see", count(t, s, "listings"), len(want))
			same(t, "few writes are held back", tx.writes.Len() < 20, true)
			return nil
		})
	}))
	same(t, "visited", visited, want)
	same(t, "listings, changes", []int{count(t, s, "listings"), count(t, s, "changes")}, []int{0, 2 * len(want)})
}
