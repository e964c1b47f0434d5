package search

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/agentdex-project/agentdex/client/wire"
)

// SortKey is one of the orders, or its reverse. SortRelevance stands for the order of registration.
type SortKey struct {
	Sort     wire.Sort
	Reversed bool
}

// compare takes positions that hold the values of all the orders.
func (k SortKey) compare(a, b position) int {
	if k.Reversed {
		a, b = b, a
	}
	switch orderOf(k.Sort) {
	case orderName:
		return bytes.Compare(a.text, b.text)
	case orderUpdated:
		return cmp.Compare(a.number, b.number)
	default:
		return cmp.Compare(a.seq, b.seq)
	}
}

// listBy is list for an order that the index does not keep. It walks the first key's, and sorts its ties by the others.
func (ix *Index) listBy(keys []SortKey, matches bitset, limit int, after *position) []position {
	compare := func(a, b position) int {
		for _, key := range keys {
			if c := key.compare(a, b); c != 0 {
				return c
			}
		}
		return cmp.Compare(a.seq, b.seq)
	}
	walk := slices.All[[]uint32]
	if keys[0].Reversed {
		walk = slices.Backward[[]uint32]
	}
	var page []position
	for _, slot := range walk(ix.orders[orderOf(keys[0].Sort)]) {
		if !matches.has(slot) {
			continue
		}
		p := ix.positionOf(orderName, slot)
		p.number = ix.positionOf(orderUpdated, slot).number
		if len(page) >= limit && keys[0].compare(p, page[limit-1]) != 0 {
			break
		}
		if after == nil || compare(p, *after) > 0 {
			page = append(page, p)
		}
	}
	slices.SortFunc(page, compare)
	return page[:min(len(page), limit)]
}
