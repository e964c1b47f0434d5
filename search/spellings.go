package search

import "iter"

// audience says who may see one agent, or whose agents one caller may see.
type audience struct {
	// everyone is set for a caller who sees all agents.
	everyone bool
	public   bool
	groups   []uint32 // term ids
}

// spellings counts the ways in which agents write a word or a term, by audience,
// so that nobody is shown a spelling that only hidden agents use.
type spellings struct {
	dictionary
	uses    []spellingUse // by id
	first   []uint32      // by owner
	byGroup map[groupSpelling]int32
}

type spellingUse struct {
	// owner is the id of the word or term that is spelled, and next is another spelling of it.
	owner, next   uint32
	count, public int32
}

type groupSpelling struct{ group, spelling uint32 }

func newSpellings() spellings {
	return spellings{dictionary: newDictionary(), uses: make([]spellingUse, 1), byGroup: map[groupSpelling]int32{}}
}

// acquire counts one use of a text. The caller gives one that is added its owner.
func (s *spellings) acquire(text []byte, by audience) (id uint32, added bool) {
	if id, added = s.intern(text); added {
		s.uses = extended(s.uses, s.limit())
	}
	s.adjust(id, by, 1)
	return id, added
}

func (s *spellings) setOwner(id, owner uint32) {
	s.first = extended(s.first, int(owner)+1)
	s.uses[id].owner = owner
	s.uses[id].next = s.first[owner]
	s.first[owner] = id
}

// of yields the spellings of a word or a term.
func (s *spellings) of(owner uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		if int(owner) >= len(s.first) {
			return
		}
		for id := s.first[owner]; id != 0; id = s.uses[id].next {
			if !yield(id) {
				return
			}
		}
	}
}

// release undoes one acquire, and reports whether that was the last use.
func (s *spellings) release(id uint32, by audience) (deleted bool) {
	s.adjust(id, by, -1)
	if s.uses[id].count > 0 {
		return false
	}
	link := &s.first[s.uses[id].owner]
	for *link != id {
		link = &s.uses[*link].next
	}
	*link = s.uses[id].next
	s.delete(id)
	return true
}

func (s *spellings) adjust(id uint32, by audience, change int32) {
	s.uses[id].count += change
	if by.public {
		s.uses[id].public += change
	}
	for _, group := range by.groups {
		key := groupSpelling{group, id}
		s.byGroup[key] += change
		if s.byGroup[key] == 0 {
			delete(s.byGroup, key)
		}
	}
}

// visibleUses is 0 where the caller sees no agent that uses a spelling, and grows with their number.
func (s *spellings) visibleUses(id uint32, to audience) (uses int32) {
	if to.everyone {
		return s.uses[id].count
	}
	if to.public {
		uses = s.uses[id].public
	}
	for _, group := range to.groups {
		uses += s.byGroup[groupSpelling{group, id}]
	}
	return uses
}
