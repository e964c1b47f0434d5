package search

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// An exact match outranks any sum of words. A domain outranks a name, since anyone can take any name.
const (
	exactNameScore   = 1 << 30
	exactDomainScore = 1 << 31
)

// ranking scores the matches of one query. Rare words are added up ahead, in the searcher's tally.
// Common words are looked up only for the agents that could still make the page.
type ranking struct {
	*searcher
	// reach is the most that the common words add together.
	common []commonWord
	reach  int64
	// rare holds the lists that are in the tally, the weightiest first.
	rare []rareList
}

type rareList struct {
	entries []entry
	weight  uint32
}

type commonWord struct {
	*denseList
	weight uint32
	// most is the most that the word adds anywhere, and reach in the block at hand.
	most  uint64
	reach uint32
}

// match narrows the matches to the agents that have any word of a plan, or the text as their name or domain.
func (s *searcher) match(p plan, text string) ranking {
	r := ranking{searcher: s}
	s.scored = s.scored.emptied(len(s.matches))
	s.spare = s.spare.emptied(len(s.matches))
	if name := nameTerm(text); name != exactName {
		r.addExact(name, exactNameScore)
	}
	if !strings.Contains(unquoted(text), " ") {
		r.addExact(domainTerm(text), exactDomainScore)
	}
	tally, scored := s.tally, s.scored
	for _, word := range p.words {
		l := s.words.list(word.id)
		if l.dense != nil {
			most := word.weight * uint32(l.dense.peak)
			r.common = append(r.common, commonWord{denseList: l.dense, weight: word.weight, most: uint64(most)})
			r.reach += int64(most)
			s.spare.unite(l.dense.slots)
		}
		for _, e := range l.entries {
			tally[e.slot()] += word.weight * uint32(e.impact())
			scored.add(e.slot())
		}
		r.rare = append(r.rare, rareList{l.entries, word.weight})
	}
	slices.SortFunc(r.rare, func(a, b rareList) int { return cmp.Compare(b.weight, a.weight) })
	s.spare.unite(scored)
	s.matches.intersect(s.spare)
	return r
}

func (r *ranking) addExact(term Term, score uint32) {
	entries := r.terms.list(r.terms.idOf(term)).sparse()
	for _, e := range entries {
		r.tally[e.slot()] += score
		r.scored.add(e.slot())
	}
	r.rare = append(r.rare, rareList{entries, score})
}

func (r *ranking) score(slot uint32) uint32 {
	score := r.tally[slot]
	for i := range r.common {
		score += r.common[i].weight * uint32(r.common[i].impact(slot))
	}
	return score
}

// bound is no less than score. It reads only which words the agent has, which is an eighth of the memory.
func (r *ranking) bound(slot uint32) int64 {
	bound := uint64(r.tally[slot])
	block := int(slot / blockSize)
	for i := range r.common {
		if word := &r.common[i]; block < len(word.slots) {
			bound += word.slots[block] >> (slot % blockSize) & 1 * word.most
		}
	}
	return int64(bound)
}

// rank returns the best matches, after a position if one is given. It leaves the tally clean, so score is no good after it.
func (r *ranking) rank(limit int, after *position) []position {
	best := newShortlist(limit, after)
	// Agents with a rare word go first: they tend to score highest, which lets most others be skipped.
	tally := r.tally
	floor := int64(0)
	needed := int64(1)
	for _, list := range r.rare {
		for _, e := range list.entries {
			slot := e.slot()
			if int64(tally[slot]) >= needed && r.bound(slot) >= floor && r.matches.has(slot) {
				r.offer(&best, slot, r.score(slot))
				floor = best.floor()
				needed = max(floor-r.reach, 1)
			}
			tally[slot] = 0
		}
	}
	for i := 0; i < len(r.matches) && r.reach >= best.floor(); i++ {
		if block := r.matches[i] &^ r.scored[i]; block != 0 {
			r.rankBlock(&best, i, r.contenders(i, block, best.floor()))
		}
	}
	return best.sorted()
}

// contenders keeps the agents of a block that common words alone could lift to the floor.
func (r *ranking) contenders(i int, block uint64, floor int64) uint64 {
	slack := -floor
	for w := range r.common {
		word := &r.common[w]
		word.reach = 0
		if i < len(word.peaks) {
			word.reach = word.weight * uint32(word.peaks[i])
		}
		slack += int64(word.reach)
	}
	if slack < 0 {
		return 0
	}
	for w := range r.common {
		if word := &r.common[w]; int64(word.reach) > slack {
			block &= word.slots[i]
		}
	}
	return block
}

// rankBlock adds up one word at a time, which reads each word's impacts in one go.
func (r *ranking) rankBlock(best *shortlist, i int, block uint64) {
	if block == 0 {
		return
	}
	var scores [blockSize]uint32
	for w := range r.common {
		if word := &r.common[w]; word.reach > 0 {
			impacts := &word.impacts[i]
			weight := word.weight
			for having := block & word.slots[i]; having != 0; having &= having - 1 {
				at := bits.TrailingZeros64(having) % blockSize
				scores[at] += weight * uint32(impacts[at])
			}
		}
	}
	for floor := best.floor(); block != 0; block &= block - 1 {
		if score := scores[bits.TrailingZeros64(block)%blockSize]; int64(score) >= floor {
			r.offer(best, lowestSlot(i, block), score)
		}
	}
}

func (r *ranking) offer(best *shortlist, slot, score uint32) {
	number := -int64(score)
	isPastCursor := best.after == nil || number >= best.after.number
	if isPastCursor && int64(score) >= best.floor() {
		best.offer(position{number: number, seq: r.seqs[slot], slot: slot})
	}
}
