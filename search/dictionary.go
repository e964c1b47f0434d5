package search

import (
	"bytes"
	"hash/maphash"
)

// dictionary gives each distinct text a small id, from 1, and reuses the ids and bytes of deleted texts.
// Unlike a map of strings it holds no pointers for the collector to follow, and takes under half the room.
type dictionary struct {
	seed    maphash.Seed
	table   []uint32 // ids, by linear probing; 0 is empty
	spans   []span   // by id
	arena   []byte
	freeIDs []uint32
	holes   map[uint32][]uint32 // offsets of unused arena, by size
}

type span struct{ offset, length, hash uint32 }

func newDictionary() dictionary {
	return dictionary{seed: maphash.MakeSeed(), table: make([]uint32, 16), spans: make([]span, 1), holes: map[uint32][]uint32{}}
}

// text is valid until the dictionary next changes.
func (d *dictionary) text(id uint32) []byte {
	s := d.spans[id]
	return d.arena[s.offset : s.offset+s.length]
}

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
	if id = d.table[cell]; id != 0 {
		return id, false
	}
	if id = pop(&d.freeIDs); id == 0 {
		id = uint32(len(d.spans))
		d.spans = extended(d.spans, len(d.spans)+1)
	}
	d.spans[id] = span{d.store(text), uint32(len(text)), hash}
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
	d.holes[roomFor(s.length)] = append(d.holes[roomFor(s.length)], s.offset)
	d.spans[id] = span{}
	d.freeIDs = append(d.freeIDs, id)
}

func (d *dictionary) hash(text []byte) uint32 { return uint32(maphash.Bytes(d.seed, text)) }

// probe returns the cell that holds a text, or the empty one where it belongs.
func (d *dictionary) probe(text []byte, hash uint32) uint32 {
	mask := uint32(len(d.table) - 1)
	for cell := hash & mask; ; cell = (cell + 1) & mask {
		if id := d.table[cell]; id == 0 || d.spans[id].hash == hash && bytes.Equal(d.text(id), text) {
			return cell
		}
	}
}

func (d *dictionary) store(text []byte) (offset uint32) {
	room := roomFor(uint32(len(text)))
	if holes := d.holes[room]; len(holes) > 0 {
		offset = pop(&holes)
		d.holes[room] = holes
	} else {
		offset = uint32(len(d.arena))
		d.arena = extended(d.arena, len(d.arena)+int(room))
	}
	copy(d.arena[offset:], text)
	return offset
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

// roomFor rounds a length up to one of few sizes, so that holes are soon filled.
func roomFor(length uint32) uint32 {
	step := uint32(4)
	for step*8 < length {
		step *= 2
	}
	return (length + step - 1) / step * step
}

// pop takes the last element off a stack, or returns 0 for an empty one.
func pop(stack *[]uint32) uint32 {
	if len(*stack) == 0 {
		return 0
	}
	last := (*stack)[len(*stack)-1]
	*stack = (*stack)[:len(*stack)-1]
	return last
}
