package search

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/agentdex-project/agentdex/client/wire"
)

// termKind is a term's place in FacetKeys, or one of the kinds below.
type termKind uint8

const (
	kindGroup termKind = 254 + iota
	kindOther
)

// termIndex finds agents by filter term, and keeps what facets need.
type termIndex struct {
	postings
	details []termDetail // by id
	// commonest holds the terms of each facet by falling number of agents.
	commonest [][]uint32
	// labels are publishers' spellings, each behind the id of its term.
	labels spellings
}

type termDetail struct {
	rank uint32 // in commonest
	kind termKind
}

const labelPrefixSize = 4

func newTermIndex() termIndex {
	return termIndex{
		postings:  newPostings(64, false),
		details:   make([]termDetail, 1),
		commonest: make([][]uint32, len(wire.FacetKeys)),
		labels:    newSpellings(),
	}
}

func kindOf(term Term) termKind {
	key, _ := term.Split()
	if facet := slices.Index(wire.FacetKeys, key); facet >= 0 {
		return termKind(facet)
	}
	if key == wire.KeyAudience && term != Public {
		return kindGroup
	}
	return kindOther
}

func (t *termIndex) idOf(term Term) uint32 { return t.find([]byte(term)) }

// value is a facet term without its key.
func (t *termIndex) value(id uint32) []byte {
	return t.text(id)[len(wire.FacetKeys[t.details[id].kind])+1:]
}

func (t *termIndex) attach(term []byte, slot uint32, public bool, slots int) uint32 {
	id, added := t.intern(term)
	if added {
		t.details = extended(t.details, t.limit())
		kind := kindOf(Term(term))
		t.details[id] = termDetail{kind: kind}
		if kind < kindGroup {
			t.details[id].rank = uint32(len(t.commonest[kind]))
			t.commonest[kind] = append(t.commonest[kind], id)
		}
	}
	// A term that moves to the front of its equals can gain an agent without breaking the order.
	if d, count := t.details[id], t.heads[id].count; d.kind < kindGroup {
		if above := t.commonest[d.kind][:d.rank]; len(above) > 0 && t.heads[above[len(above)-1]].count == count {
			t.swapRank(id, t.firstWithAtMost(above, count))
		}
	}
	t.add(id, newEntry(slot, 0), public, slots)
	return id
}

func (t *termIndex) detach(id, slot uint32, public bool, slots int) {
	if kind, count := t.details[id].kind, t.heads[id].count; kind < kindGroup {
		last := t.firstWithAtMost(t.commonest[kind], count-1) - 1
		t.swapRank(id, last)
		if count == 1 {
			t.commonest[kind] = t.commonest[kind][:last]
		}
	}
	t.remove(id, slot, public, slots)
}

func (t *termIndex) firstWithAtMost(ranked []uint32, count int32) int {
	return sort.Search(len(ranked), func(i int) bool { return t.heads[ranked[i]].count <= count })
}

func (t *termIndex) swapRank(id uint32, rank int) {
	d := &t.details[id]
	ranked := t.commonest[d.kind]
	other := ranked[rank]
	ranked[rank], ranked[d.rank] = id, other
	t.details[other].rank, d.rank = d.rank, uint32(rank)
}

func (t *termIndex) acquireLabel(term uint32, spelling string, by audience) uint32 {
	key := append(binary.BigEndian.AppendUint32(make([]byte, 0, 64), term), spelling...)
	id, added := t.labels.acquire(key, by)
	if added {
		t.labels.setOwner(id, term)
	}
	return id
}

// label is the spelling of a term that is commonest among the agents that the caller may see.
func (t *termIndex) label(term uint32, to audience) []byte {
	best, most := t.value(term), int32(0)
	for id := range t.labels.of(term) {
		spelling := t.labels.text(id)[labelPrefixSize:]
		uses := t.labels.visibleUses(id, to)
		winsTie := uses > 0 && uses == most && bytes.Compare(spelling, best) < 0
		if uses > most || winsTie {
			best, most = spelling, uses
		}
	}
	return best
}

// audienceOf reads an audience from term ids.
func (t *termIndex) audienceOf(ids []uint32) audience {
	var a audience
	public := t.idOf(Public)
	for _, id := range ids {
		if id != 0 && id == public {
			a.public = true
		} else if t.details[id].kind == kindGroup {
			a.groups = append(a.groups, id)
		}
	}
	return a
}
