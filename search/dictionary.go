package search

import (
	"bytes"
	"hash/maphash"
)

// dictionary gives each distinct text a small id, from 1, and reuses the ids and bytes of deleted texts.
// Unlike a map of strings it gives the collector nothing to trace.
type dictionary struct {
	seed    maphash.Seed
	table   []uint32 // ids, by linear probing; 0 is empty
	spans   []span   // by id
	texts   arena
	freeIDs []uint32
}

type span struct {
	extent
	hash uint32
}

func newDictionary() dictionary {
	return dictionary{seed: maphash.MakeSeed(), table: make([]uint32, 16), spans: make([]span, 1), texts: newArena()}
}

// text is valid until the dictionary next changes.
func (d *dictionary) text(id uint32) []byte { return d.texts.bytes(d.spans[id].extent) }

// limit is one more than the highest id ever given.
func (d *dictionary) limit() int { return len(d.spans) }

// find returns the id of a text, or 0.
func (d *dictionary) find(text []byte) uint32 {
	return d.table[d.probe(text, d.hash(text))]
}

// intern returns the id of a text, adding the text if it is new.
func (d *dictionary) intern(text []byte) (id uint32, added bool) {
	hash := d.hash(text)
	cell := d.probe(text, hash)
	id = d.table[cell]
	if id != 0 {
		return id, false
	}
	id = pop(&d.freeIDs)
	if id == 0 {
		id = uint32(len(d.spans))
		d.spans = extended(d.spans, len(d.spans)+1)
	}
	d.spans[id] = span{d.texts.store(text), hash}
	d.table[cell] = id
	if len(d.spans)*3 > len(d.table)*2 {
		d.doubleTable()
	}
	return id, true
}

func (d *dictionary) delete(id uint32) {
	s := d.spans[id]
	mask := uint32(len(d.table) - 1)
	gap := d.probe(d.text(id), s.hash)
	// Later entries of the run move back, so that no probe stops short at the gap.
	for cell := (gap + 1) & mask; d.table[cell] != 0; cell = (cell + 1) & mask {
		if home := d.spans[d.table[cell]].hash; (cell-home)&mask >= (cell-gap)&mask {
			d.table[gap], gap = d.table[cell], cell
		}
	}
	d.table[gap] = 0
	d.texts.free(s.extent)
	d.spans[id] = span{}
	d.freeIDs = append(d.freeIDs, id)
}

func (d *dictionary) hash(text []byte) uint32 { return uint32(maphash.Bytes(d.seed, text)) }

// probe returns the cell that holds a text, or the empty one where it belongs.
func (d *dictionary) probe(text []byte, hash uint32) uint32 {
	mask := uint32(len(d.table) - 1)
	for cell := hash & mask; ; cell = (cell + 1) & mask {
		if id := d.table[cell]; id == 0 || (d.spans[id].hash == hash && bytes.Equal(d.text(id), text)) {
			return cell
		}
	}
}

func (d *dictionary) doubleTable() {
	old := d.table
	d.table = make([]uint32, 2*len(old))
	for _, id := range old {
		if id != 0 {
			d.table[d.probe(d.text(id), d.spans[id].hash)] = id
		}
	}
}
