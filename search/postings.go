package search

import "slices"

// entry is a slot in its upper 24 bits and an impact in the lower 8, so entries sort by slot.
type entry uint32

const (
	// maxSlots is more agents than the registry lets in.
	maxSlots  = 1 << 24
	maxImpact = 255
	// minDense keeps short lists sparse however small the index is.
	minDense = 32
)

func newEntry(slot uint32, impact uint8) entry { return entry(slot<<8 | uint32(impact)) }

func (e entry) slot() uint32 { return uint32(e >> 8) }

func (e entry) impact() uint8 { return uint8(e) }

// postings records which agents have each text of a dictionary. Id 0 has none.
type postings struct {
	dictionary
	heads     []head // by id
	lists     []list
	freeLists []uint32
	// A list turns dense when more than one slot in denseShare is in it.
	denseShare int
	// weighted is set where impacts matter.
	weighted bool
}

// head holds a lone entry itself, since most names and domains belong to one agent.
type head struct {
	count, public int32
	lone          [1]entry
	list          uint32
}

// list is either sorted entries or dense.
type list struct {
	entries []entry
	dense   *denseList
}

// denseList is addressed by slot, and ends with the last block that it has used.
type denseList struct {
	slots   bitset
	impacts [][blockSize]uint8
	peaks   []uint8 // the highest impact of each block
	peak    uint8   // no impact is higher
}

func newPostings(denseShare int, weighted bool) postings {
	return postings{dictionary: newDictionary(), heads: make([]head, 1), lists: make([]list, 1), denseShare: denseShare, weighted: weighted}
}

func (p *postings) intern(text []byte) (id uint32, added bool) {
	if id, added = p.dictionary.intern(text); added {
		p.heads = extended(p.heads, p.limit())
	}
	return id, added
}

func (p *postings) list(id uint32) list {
	h := &p.heads[id]
	if h.list == 0 {
		return list{entries: h.lone[:h.count]}
	}
	return p.lists[h.list]
}

// add puts an agent that is not yet there into a list.
func (p *postings) add(id uint32, e entry, public bool, slots int) {
	h := &p.heads[id]
	h.count++
	if public {
		h.public++
	}
	if h.list == 0 {
		if h.count == 1 {
			h.lone[0] = e
			return
		}
		h.list = pop(&p.freeLists)
		if h.list == 0 {
			h.list = uint32(len(p.lists))
			p.lists = extended(p.lists, len(p.lists)+1)
		}
		p.lists[h.list].entries = append(make([]entry, 0, 2), h.lone[0])
	}
	l := &p.lists[h.list]
	if l.dense != nil {
		l.dense.add(e, p.weighted)
	} else {
		l.insert(e)
	}
	p.reshape(l, int(h.count), slots)
}

// remove takes an agent out of a list that it is in, and forgets the text once nobody has it.
func (p *postings) remove(id, slot uint32, public bool, slots int) {
	h := &p.heads[id]
	h.count--
	if public {
		h.public--
	}
	if h.count == 0 {
		p.delete(id)
		return
	}
	l := &p.lists[h.list]
	if l.dense != nil {
		l.dense.remove(slot)
	} else {
		at, _ := slices.BinarySearch(l.entries, newEntry(slot, 0))
		l.entries = slices.Delete(l.entries, at, at+1)
	}
	p.reshape(l, int(h.count), slots)
	if h.count == 1 {
		h.lone[0] = l.entries[0]
		*l = list{}
		p.freeLists = append(p.freeLists, h.list)
		h.list = 0
	}
}

// reshape picks a list's form. The gap between the thresholds keeps it from flipping back and forth.
func (p *postings) reshape(l *list, count, slots int) {
	switch {
	case l.dense == nil && count >= minDense && count*p.denseShare > slots:
		l.dense = &denseList{}
		for _, e := range slices.Backward(l.entries) {
			l.dense.add(e, p.weighted)
		}
		l.entries = nil
	case l.dense != nil && (count < minDense/2 || count*p.denseShare*3 < slots*2):
		*l = list{entries: l.sparse()}
	case cap(l.entries) > count+count/2+4:
		l.entries = slices.Clone(l.entries)
	}
}

// sparse returns the list's entries, whatever its form.
func (l list) sparse() []entry {
	if l.dense == nil {
		return l.entries
	}
	entries := make([]entry, 0, l.dense.slots.count())
	for slot := range l.dense.slots.slots() {
		entries = append(entries, newEntry(slot, l.dense.impact(slot)))
	}
	return entries
}

func (l *list) insert(e entry) {
	at := len(l.entries)
	if e < l.entries[at-1] {
		at, _ = slices.BinarySearch(l.entries, e)
	}
	if len(l.entries) == cap(l.entries) {
		l.entries = extended(l.entries, len(l.entries)+1)[:len(l.entries)]
	}
	l.entries = slices.Insert(l.entries, at, e)
}

// addTo adds the list's agents to a set.
func (l list) addTo(set bitset) {
	if l.dense != nil {
		set.unite(l.dense.slots)
	}
	for _, e := range l.entries {
		set.add(e.slot())
	}
}

// countIn counts the list's agents that are in a set.
func (l list) countIn(set bitset) int {
	if l.dense != nil {
		return set.countShared(l.dense.slots)
	}
	count := 0
	for _, e := range l.entries {
		count += int(set[e.slot()/blockSize] >> (e.slot() % blockSize) & 1)
	}
	return count
}

func (d *denseList) add(e entry, weighted bool) {
	block := int(e.slot() / blockSize)
	d.slots = extended(d.slots, block+1)
	d.slots.add(e.slot())
	if weighted {
		d.impacts = extended(d.impacts, block+1)
		d.peaks = extended(d.peaks, block+1)
		d.impacts[block][e.slot()%blockSize] = e.impact()
		d.peaks[block] = max(d.peaks[block], e.impact())
		d.peak = max(d.peak, e.impact())
	}
}

func (d *denseList) remove(slot uint32) {
	d.slots.remove(slot)
	if block := slot / blockSize; d.impacts != nil {
		d.impacts[block][slot%blockSize] = 0
		d.peaks[block] = slices.Max(d.impacts[block][:])
	}
}

func (d *denseList) impact(slot uint32) uint8 {
	if block := int(slot / blockSize); block < len(d.impacts) {
		return d.impacts[block][slot%blockSize]
	}
	return 0
}
