package search

import (
	"slices"
	"strings"
	"sync"
)

// searcher holds the state of one query, and working memory that later queries reuse.
// It is used under the index's read lock.
type searcher struct {
	*Index
	caller audience
	// matches starts as the agents that the caller may see, and is narrowed from there.
	matches bitset
	spare   bitset
	// scored holds the agents that have a partial score in tally.
	scored bitset
	// tally is indexed by slot, word id, spelling id or term id in turn, and is all zeros between those uses.
	tally    []uint32
	ids      []uint32
	sections []record
	// prefetched keeps the compiler from dropping the reads of prefetch.
	prefetched byte
}

var searchers = sync.Pool{New: func() any { return new(searcher) }}

func (ix *Index) newSearcher(sees Clause) *searcher {
	s := searchers.Get().(*searcher)
	s.Index = ix
	s.tally = extended(s.tally, max(len(ix.agents), ix.words.limit(), ix.spellings.limit(), ix.terms.limit()))
	s.matches = append(s.matches[:0], ix.occupied...)
	s.caller = audience{everyone: true}
	if sees != nil {
		s.require(sees)
		s.caller = ix.terms.audienceOf(s.ids)
	}
	return s
}

// release is not deferred, since a panic could leave the tally dirty.
func (s *searcher) release() {
	s.Index = nil
	searchers.Put(s)
}

// require drops the matches that do not meet a clause, and leaves the clause's term ids in s.ids.
func (s *searcher) require(clause Clause) {
	s.ids = s.ids[:0]
	metByAll := false
	for _, term := range clause {
		id := s.terms.idOf(term)
		s.ids = append(s.ids, id)
		metByAll = metByAll || int(s.terms.heads[id].count) == len(s.orders[orderSeq])
	}
	if metByAll {
		return
	}
	s.spare = s.spare.emptied(len(s.matches))
	for _, id := range s.ids {
		s.terms.list(id).addTo(s.spare)
	}
	s.matches.intersect(s.spare)
}

// Search returns one page of the agents that match a query. Its errors are of type *QueryError.
func (ix *Index) Search(q Query) (Result, error) {
	if err := q.validate(); err != nil {
		return Result{}, err
	}
	q.Text = strings.TrimSpace(q.Text)
	q.Limit = limitOrDefault(q.Limit)
	words := queryWords(q.Text)
	mark := bookmark{scope: q.scope(), weights: make([]int64, len(words))}
	if err := mark.read(q.Cursor); err != nil {
		return Result{}, err
	}

	ix.mu.RLock()
	defer ix.mu.RUnlock()
	s := ix.newSearcher(q.Audience)
	for _, clause := range q.Filter {
		s.require(clause)
	}
	var result Result
	if q.Text == "" {
		result = s.browse(q, &mark)
	} else {
		result = s.searchText(q, words, &mark)
	}
	result.Facets = s.facets(q.Facets, limitOrDefault(q.FacetLimit), result.Total)
	s.release()
	return result, nil
}

func (s *searcher) browse(q Query, mark *bookmark) Result {
	result := Result{Total: s.matches.count()}
	var page []position
	if len(q.SortKeys) > 0 {
		page = s.listBy(q.SortKeys, s.matches, q.Limit+1, mark.after)
	} else {
		page = s.list(orderOf(q.Sort), s.matches, result.Total, q.Limit+1, mark.after)
	}
	page, result.NextCursor = mark.turn(page, q.Limit)
	s.fill(&result, page, q.WithQueries)
	return result
}

func (s *searcher) searchText(q Query, words []queryWord, mark *bookmark) Result {
	p := s.plan(words, mark)
	r := s.match(p, q.Text)
	result := Result{Total: s.matches.count(), Corrections: p.corrections}

	var (
		page, best []position
		scores     []uint32
	)
	if o := orderOf(q.Sort); o == orderSeq {
		page = r.rank(q.Limit+1, mark.after)
		best = page
		for _, at := range page {
			scores = append(scores, uint32(-at.number))
		}
	} else {
		page = s.list(o, s.matches, result.Total, q.Limit+1, mark.after)
		for _, at := range page {
			scores = append(scores, r.score(at.slot))
		}
		best = r.rank(1, nil)
	}
	if mark.after == nil && len(best) > 0 {
		mark.best = -best[0].number
	}
	page, result.NextCursor = mark.turn(page, q.Limit)
	s.fill(&result, page, q.WithQueries)
	result.MaxScore = p.shown(uint32(mark.best))
	for i := range page {
		result.Hits[i].Score = p.shown(scores[i])
		result.MaxScore = max(result.MaxScore, result.Hits[i].Score)
	}
	s.nameSkills(p.words, page, result.Hits)
	return result
}

// summaryBuffers hold the summaries of a result, which are most of what a search would allocate.
var summaryBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Release lets a later search reuse the memory of the hits' summaries. It is optional, and may be called once.
func (r Result) Release() {
	if r.summaries != nil {
		summaryBuffers.Put(r.summaries)
	}
}

// fill gives a result its hits.
func (s *searcher) fill(result *Result, page []position, withQueries bool) {
	s.prefetch(page)
	size := 0
	for _, at := range page {
		_, summary := s.shown(at.slot)
		size += unpackedSize(summary)
	}
	result.summaries = summaryBuffers.Get().(*[]byte)
	hits := make([]Hit, len(page))
	summaries := slices.Grow((*result.summaries)[:0], size)
	for i, at := range page {
		queries, summary := s.shown(at.slot)
		start := len(summaries)
		summaries = appendUnpacked(summaries, summary)
		hits[i].Summary = slices.Clip(summaries[start:])
		if withQueries && len(queries) > 0 {
			hits[i].Queries = strings.Split(string(queries), "\n")
		}
	}
	result.Hits = hits
	*result.summaries = summaries
}

const cacheLine = 64

// prefetch reads a byte of each line of the page's agents, in a loop with nothing to wait for,
// so that the processor fetches them together. Unpacking would wait for each in turn.
func (s *searcher) prefetch(page []position) {
	var sum byte
	for _, at := range page {
		data := s.records.bytes(s.agents[at.slot].data)
		for i := 0; i < len(data); i += cacheLine {
			sum += data[i]
		}
	}
	s.prefetched = sum
}
