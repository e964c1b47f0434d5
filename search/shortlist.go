package search

import "slices"

// shortlist keeps the lowest positions that it is offered.
type shortlist struct {
	// heap has the highest position first, once it is full.
	heap  []position
	limit int
	// after, if set, shuts out the positions up to it.
	after *position
}

func newShortlist(limit int, after *position) shortlist {
	return shortlist{heap: make([]position, 0, min(limit, 128)), limit: limit, after: after}
}

func (s *shortlist) full() bool { return len(s.heap) == s.limit }

// floor is the least count or score that can still get in. Positions hold those negated.
func (s *shortlist) floor() int64 {
	if !s.full() {
		return 0
	}
	return -s.heap[0].number
}

func (s *shortlist) offer(p position) {
	full := s.full()
	if full && p.compare(s.heap[0]) >= 0 {
		return
	}
	if s.after != nil && p.compare(*s.after) <= 0 {
		return
	}
	if full {
		s.sink(0, p)
		return
	}
	s.heap = append(s.heap, p)
	if s.full() {
		for i := s.limit/2 - 1; i >= 0; i-- {
			s.sink(i, s.heap[i])
		}
	}
}

// sink puts p at or below place i of the heap.
func (s *shortlist) sink(i int, p position) {
	for child := 2*i + 1; child < len(s.heap); i, child = child, 2*child+1 {
		if child+1 < len(s.heap) && s.heap[child+1].compare(s.heap[child]) > 0 {
			child++
		}
		if s.heap[child].compare(p) <= 0 {
			break
		}
		s.heap[i] = s.heap[child]
	}
	s.heap[i] = p
}

func (s *shortlist) sorted() []position {
	slices.SortFunc(s.heap, position.compare)
	return s.heap
}
