package search

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// With this share of the agents matching, reading each match's terms, or its tags alone,
// costs about as much as testing each term's agents.
const (
	fewMatchesShare    = 64
	fewMatchesTagShare = 48
)

// facets counts the commonest values of each key among the matches. Equal counts are in order of value.
func (s *searcher) facets(keys []wire.Key, limit, total int) map[wire.Key][]wire.FacetValue {
	if len(keys) == 0 {
		return nil
	}
	lists := make([]*shortlist, len(wire.FacetKeys))
	for kind, key := range wire.FacetKeys {
		if slices.Contains(keys, key) {
			lists[kind] = new(newShortlist(limit, nil))
		}
	}
	tagsOnly := len(keys) == 1 && keys[0] == wire.KeyTag
	share := fewMatchesShare
	if tagsOnly {
		share = fewMatchesTagShare
	}
	if total*share < len(s.agents) {
		s.countByAgent(lists, tagsOnly)
	} else {
		s.countByTerm(lists, total)
	}
	facets := make(map[wire.Key][]wire.FacetValue, len(keys))
	for kind, best := range lists {
		if best != nil {
			facets[wire.FacetKeys[kind]] = s.facetValues(best.sorted())
		}
	}
	return facets
}

func (s *searcher) countByAgent(lists []*shortlist, tagsOnly bool) {
	// Finding all the records first lets the processor wait for their memory together.
	s.ids = s.ids[:0]
	s.sections = s.sections[:0]
	for slot := range s.matches.slots() {
		s.sections = append(s.sections, s.record(slot))
	}
	for i, r := range s.sections {
		s.sections[i] = r.section()
		if !tagsOnly {
			s.sections = append(s.sections, r.section())
		}
	}
	defer clear(s.sections)
	for _, terms := range s.sections {
		for len(terms) > 0 {
			id := terms.number()
			s.tally[id]++
			if s.tally[id] == 1 {
				s.ids = append(s.ids, id)
			}
		}
	}
	for _, id := range s.ids {
		if kind := s.terms.details[id].kind; kind < kindGroup && lists[kind] != nil {
			s.offerTerm(lists[kind], id, int(s.tally[id]))
		}
		s.tally[id] = 0
	}
}

// countByTerm stops at the first term that is too rare to make its list even if all its agents matched.
func (s *searcher) countByTerm(lists []*shortlist, total int) {
	for kind, best := range lists {
		if best == nil {
			continue
		}
		for _, id := range s.terms.commonest[kind] {
			if int64(s.terms.heads[id].count) < best.floor() {
				break
			}
			s.offerTerm(best, id, s.countMatches(id, total))
		}
	}
}

// countMatches counts the matches that have a term, given how many matches there are.
func (s *searcher) countMatches(term uint32, total int) int {
	if total == len(s.orders[orderSeq]) {
		return int(s.terms.heads[term].count)
	}
	return s.terms.list(term).countIn(s.matches)
}

// offerTerm uses a position's slot for the term's id.
func (s *searcher) offerTerm(best *shortlist, id uint32, count int) {
	if count > 0 && int64(count) >= best.floor() {
		best.offer(position{number: -int64(count), text: s.terms.value(id), slot: id})
	}
}

func (s *searcher) facetValues(terms []position) []wire.FacetValue {
	values := make([]wire.FacetValue, len(terms))
	for i, term := range terms {
		values[i] = wire.FacetValue{Value: string(term.text), Label: string(s.terms.label(term.slot, s.caller)), Count: int(-term.number)}
	}
	return values
}

// TagQuery asks for one page of tags.
type TagQuery struct {
	// Prefix is normalised as a tag is.
	Prefix string
	// Audience, Limit and Cursor are as in Query.
	Audience Clause
	Limit    int
	Cursor   string
}

// Tags returns one page of the tags that start with a prefix. Its errors are of type *QueryError.
func (ix *Index) Tags(q TagQuery) (wire.TagPage, error) {
	if err := checkLength("prefix", q.Prefix); err != nil {
		return wire.TagPage{}, err
	}
	prefix := []byte(card.NormalizeTag(q.Prefix))
	limit := limitOrDefault(q.Limit)
	mark := bookmark{scope: "tags" + strconv.Quote(string(prefix))}
	if err := mark.read(q.Cursor); err != nil {
		return wire.TagPage{}, err
	}

	ix.mu.RLock()
	defer ix.mu.RUnlock()
	s := ix.newSearcher(q.Audience)
	var page wire.TagPage
	best := newShortlist(limit+1, mark.after)
	visible := s.matches.count()
	for _, id := range ix.terms.commonest[kindOf(Term(wire.KeyTag))] {
		if !bytes.HasPrefix(ix.terms.value(id), prefix) {
			continue
		}
		if count := s.countMatches(id, visible); count > 0 {
			page.Total++
			s.offerTerm(&best, id, count)
		}
	}
	tags, next := mark.turn(best.sorted(), limit)
	page.Tags = s.facetValues(tags)
	page.NextCursor = next
	s.release()
	return page, nil
}
