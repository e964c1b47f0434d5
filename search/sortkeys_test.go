package search

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/client/wire"
)

func TestPagesInAnyOrderOfKeysAreThoseOfASortedList(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	ix := newIndex()
	var agents []wire.Agent
	for seq := range 60 {
		a := described(string(rune('a'+r.IntN(4))), "")
		a.ID = fmt.Sprintf("%02d", seq)
		a.UpdatedAt = time.Unix(r.Int64N(5), 0)
		if seq%4 == 0 {
			a = hidden(a)
		} else {
			agents = append(agents, a)
		}
		put(ix, int64(seq+1), a)
	}
	for range 100 {
		q := Query{Audience: Clause{Public}, Limit: 1 + r.IntN(9)}
		for _, i := range r.Perm(3)[:1+r.IntN(3)] {
			q.SortKeys = append(q.SortKeys, SortKey{[]wire.Sort{wire.SortRelevance, wire.SortName, wire.SortUpdated}[i], r.IntN(2) == 0})
		}
		sorted := slices.Clone(agents)
		for _, key := range slices.Backward(q.SortKeys) {
			slices.SortStableFunc(sorted, func(a, b wire.Agent) int {
				if key.Reversed {
					a, b = b, a
				}
				return map[wire.Sort]int{
					wire.SortRelevance: cmp.Compare(a.ID, b.ID), wire.SortName: cmp.Compare(a.Name, b.Name), wire.SortUpdated: b.UpdatedAt.Compare(a.UpdatedAt),
				}[key.Sort]
			})
		}
		var got []string
		for more := true; more; more = q.Cursor != "" {
			page := mustSearch(t, ix, q)
			got = append(got, idsOf(t, page.Hits)...)
			q.Cursor = page.NextCursor
		}
		if !slices.EqualFunc(got, sorted, func(id string, a wire.Agent) bool { return id == a.ID }) {
			t.Fatalf("%v in pages of %d gives %v", q.SortKeys, q.Limit, got)
		}
	}
}
