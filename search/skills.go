package search

import "slices"

const (
	maxMatchedSkills = 5
	// maxSkillIDCharacters cuts an id where a summary does.
	maxSkillIDCharacters = 120
	// headingBoost favours a word in a skill's name or tags over one in its description or examples.
	headingBoost = 2
)

// nameSkills gives each hit the skills that have the most weight of query words.
func (s *searcher) nameSkills(words []weightedWord, page []position, hits []Hit) {
	// Decoding every id of every skill is slow. Most can be passed over by their first byte.
	var opens [256]bool
	mark := func(value func(i int) uint32) {
		for i, word := range words {
			for spelling := range s.spellings.of(word.id) {
				s.tally[spelling], opens[firstByte(spelling)] = value(i), true
			}
		}
	}
	mark(func(i int) uint32 { return uint32(i + 1) })
	// countedIn holds the last skill in which each word was met, so that repeats count once.
	countedIn := make([]int64, len(words))
	skill := int64(0)
	weigh := func(spellings record) (weight int64) {
		for at, b := range spellings {
			if !opens[b] || !spellings.startsNumber(at) {
				continue
			}
			rest := spellings[at:]
			if i := s.tally[rest.number()]; i > 0 && countedIn[i-1] != skill {
				countedIn[i-1] = skill
				weight += int64(words[i-1].weight)
			}
		}
		return weight
	}
	best := newShortlist(maxMatchedSkills, nil)
	ids := make([]string, 0, 3*len(page))
	for i, at := range page {
		r := s.record(at.slot)
		for range r.skills() {
			skill++
			id := r.section()
			heading := r.section()
			body := r.section()
			if weight := headingBoost*weigh(heading) + weigh(body); weight > 0 {
				best.offer(position{number: -weight, text: id})
			}
		}
		first := len(ids)
		for _, matched := range best.sorted() {
			ids = append(ids, string(matched.text))
		}
		if len(ids) > first {
			hits[i].MatchedSkills = slices.Clip(ids[first:])
		}
		best.heap = best.heap[:0]
	}
	mark(func(int) uint32 { return 0 })
}
