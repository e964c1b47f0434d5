package search

import (
	"bytes"
	"strconv"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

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
