package search

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/agentdex-project/agentdex/client/wire"
)

// order is a way to list agents that does not depend on the query.
type order int

const (
	orderSeq order = iota
	orderName
	orderUpdated
	orderCount
)

// position is a place in an order or in a ranking. Lower ones come first, and Seq breaks ties.
type position struct {
	number int64
	text   []byte
	seq    int64
	slot   uint32
}

func (p position) compare(other position) int {
	if p.number != other.number {
		return cmp.Compare(p.number, other.number)
	}
	if len(p.text)+len(other.text) > 0 {
		if c := bytes.Compare(p.text, other.text); c != 0 {
			return c
		}
	}
	return cmp.Compare(p.seq, other.seq)
}

func (ix *Index) positionOf(o order, slot uint32) position {
	p := position{seq: ix.seqs[slot], slot: slot}
	switch o {
	case orderName:
		p.text = ix.terms.text(ix.agents[slot].name)[len(exactName):]
	case orderUpdated:
		p.number = -ix.agents[slot].updated
	}
	return p
}

func (ix *Index) seek(o order, p position) (at int, found bool) {
	return ix.seekIn(ix.orders[o], o, p)
}

func (ix *Index) seekIn(slots []uint32, o order, p position) (at int, found bool) {
	return slices.BinarySearchFunc(slots, p, func(slot uint32, p position) int { return ix.positionOf(o, slot).compare(p) })
}

func (ix *Index) joinOrders(slot uint32) {
	for o := range orderCount {
		at, _ := ix.seek(o, ix.positionOf(o, slot))
		ix.orders[o] = slices.Insert(ix.orders[o], at, slot)
	}
}

func (ix *Index) placesOf(slot uint32) (places [orderCount]int) {
	for o := range orderCount {
		places[o], _ = ix.seek(o, ix.positionOf(o, slot))
	}
	return places
}

func (ix *Index) leaveOrders(places [orderCount]int) {
	for o, at := range places {
		ix.orders[o] = slices.Delete(ix.orders[o], at, at+1)
	}
}

// moveInOrders shifts only the agents between a changed one's old place and its new one.
func (ix *Index) moveInOrders(slot uint32, old [orderCount]int) {
	for o := range orderCount {
		slots := ix.orders[o]
		from := old[o]
		p := ix.positionOf(o, slot)
		to, _ := ix.seekIn(slots[:from], o, p)
		if to < from {
			copy(slots[to+1:], slots[to:from])
		} else {
			passed, _ := ix.seekIn(slots[from+1:], o, p)
			to += passed
			copy(slots[from:to], slots[from+1:])
		}
		slots[to] = slot
	}
}

// sortOrders makes the orders of a new index, for which joinOrders would take quadratic time.
func (ix *Index) sortOrders() {
	positions := make([]position, len(ix.agents))
	for o := range orderCount {
		for slot := range positions {
			positions[slot] = ix.positionOf(o, uint32(slot))
		}
		slices.SortFunc(positions, position.compare)
		ix.orders[o] = extended(ix.orders[o], len(positions))
		for i, p := range positions {
			ix.orders[o][i] = p.slot
		}
	}
}

// list returns the first matches in an order, after a position if one is given.
func (ix *Index) list(o order, matches bitset, total, limit int, after *position) []position {
	// Walking the order finds many matches soon. Few are quicker to sort, at about eight steps each.
	if 8*int64(total)*int64(total) < int64(limit)*int64(len(ix.agents)) {
		first := newShortlist(limit, after)
		for slot := range matches.slots() {
			if o != orderSeq || !first.full() || ix.seqs[slot] < first.heap[0].seq {
				first.offer(ix.positionOf(o, slot))
			}
		}
		return first.sorted()
	}
	rest := ix.orders[o]
	if after != nil {
		at, found := ix.seek(o, *after)
		if found {
			at++
		}
		rest = rest[at:]
	}
	page := make([]position, 0, min(limit, total))
	for _, slot := range rest {
		if matches.has(slot) {
			page = append(page, ix.positionOf(o, slot))
			if len(page) == cap(page) {
				break
			}
		}
	}
	return page
}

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
