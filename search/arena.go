package search

const (
	// Places are counted in units of four bytes, so that 32 bits reach 16 GiB.
	arenaUnit  = 4
	chunkUnits = 1 << 16
	chunkBytes = chunkUnits * arenaUnit
)

// arena holds many small byte strings in a few large allocations. That spares the collector from
// tracing them, and keeps them from pinning pages that are otherwise garbage.
type arena struct {
	chunks     [][]byte
	freeChunks []uint32
	// next is the start of the unused end of the newest shared chunk, and left its size in bytes.
	next, left uint32
	holes      map[uint32][]uint32 // freed places, by room
}

// extent is where an arena holds one string.
type extent struct{ place, length uint32 }

// newArena leaves the first chunk empty, so that the zero extent is an empty string.
func newArena() arena { return arena{chunks: make([][]byte, 1), holes: map[uint32][]uint32{}} }

// bytes is valid until the extent is freed.
func (a *arena) bytes(e extent) []byte {
	return a.chunks[e.place/chunkUnits][e.place%chunkUnits*arenaUnit:][:e.length:e.length]
}

func (a *arena) store(data []byte) extent {
	e := extent{length: uint32(len(data))}
	switch room := roomFor(e.length); {
	case room > chunkBytes:
		e.place = a.addChunk(e.length)
	case len(a.holes[room]) > 0:
		holes := a.holes[room]
		e.place = pop(&holes)
		a.holes[room] = holes
	default:
		if room > a.left {
			a.next = a.addChunk(chunkBytes)
			a.left = chunkBytes
		}
		e.place = a.next
		a.next += room / arenaUnit
		a.left -= room
	}
	copy(a.bytes(e), data)
	return e
}

func (a *arena) free(e extent) {
	if room := roomFor(e.length); room > chunkBytes {
		a.chunks[e.place/chunkUnits] = nil
		a.freeChunks = append(a.freeChunks, e.place/chunkUnits)
	} else {
		a.holes[room] = append(a.holes[room], e.place)
	}
}

func (a *arena) addChunk(size uint32) (place uint32) {
	chunk := pop(&a.freeChunks)
	if chunk == 0 {
		chunk = uint32(len(a.chunks))
		a.chunks = append(a.chunks, nil)
	}
	a.chunks[chunk] = make([]byte, size)
	return chunk * chunkUnits
}

// roomFor rounds a length up to one of few sizes, so that holes are soon filled.
func roomFor(length uint32) uint32 {
	step := uint32(arenaUnit)
	for step*32 < length {
		step *= 2
	}
	return max((length+step-1)/step, 1) * step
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
