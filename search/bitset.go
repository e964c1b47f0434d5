package search

import (
	"iter"
	"math/bits"
)

// blockSize is the number of slots in one element of a bitset.
const blockSize = 64

// bitset is a set of slots. Slots past its end are absent.
type bitset []uint64

func (b bitset) has(slot uint32) bool {
	block := int(slot / blockSize)
	return block < len(b) && b[block]&(1<<(slot%blockSize)) != 0
}

func (b bitset) add(slot uint32) { b[slot/blockSize] |= 1 << (slot % blockSize) }

func (b bitset) remove(slot uint32) { b[slot/blockSize] &^= 1 << (slot % blockSize) }

// emptied returns an empty set of so many blocks, in b's memory where that is enough.
func (b bitset) emptied(blocks int) bitset { return extended(b[:0], blocks) }

// unite adds the slots of other, which must be no longer than b.
func (b bitset) unite(other bitset) {
	b = b[:len(other)]
	for i, block := range other {
		b[i] |= block
	}
}

// intersect keeps the slots that are in other, which must be as long as b.
func (b bitset) intersect(other bitset) {
	other = other[:len(b)]
	for i := range b {
		b[i] &= other[i]
	}
}

func (b bitset) count() int { return b.countShared(b) }

// countShared counts the slots that are in other too, which must be no longer than b.
func (b bitset) countShared(other bitset) int {
	b = b[:len(other)]
	count := 0
	for i, block := range other {
		count += bits.OnesCount64(b[i] & block)
	}
	return count
}

func (b bitset) slots() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i, block := range b {
			for ; block != 0; block &= block - 1 {
				if !yield(lowestSlot(i, block)) {
					return
				}
			}
		}
	}
}

func lowestSlot(i int, block uint64) uint32 {
	return uint32(i*blockSize + bits.TrailingZeros64(block))
}

// extended pads s with zeros to at least the given length.
// It leaves less spare room than append, since these slices are most of the index.
func extended[S ~[]E, E any](s S, length int) S {
	if length <= len(s) {
		return s
	}
	if length > cap(s) {
		grown := make(S, length, length+length/8+2)
		copy(grown, s)
		return grown
	}
	clear(s[len(s):length])
	return s[:length]
}
