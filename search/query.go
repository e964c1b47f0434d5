// Package search is the in-memory index of the listed agents: ranked text search, filters and facets.
// A Follower builds it from the store and keeps it current.
package search

import (
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/agentdex-project/agentdex/client/wire"
)

const (
	defaultLimit      = wire.DefaultLimit
	maxTextCharacters = 4096
)

// Query asks for one page of agents.
type Query struct {
	// Text is plain words, of which an agent needs any one. Blank text matches every agent.
	Text   string
	Filter Filter
	// Audience holds the audience terms of which an agent needs one. Nil sees everything.
	Audience Clause
	Facets   []wire.Key
	// FacetLimit is the number of values in each facet; 0 means 20.
	FacetLimit int
	// Sort is SortRelevance if empty.
	Sort wire.Sort
	// SortKeys takes the place of Sort in a query without text. Each key breaks the ties of those before it.
	SortKeys []SortKey
	// Limit is the size of the page; 0 means 20.
	Limit  int
	Cursor string
	// WithQueries fills in the Queries of each hit.
	WithQueries bool
}

// Hit is one agent of a result.
type Hit struct {
	// Summary is the agent's JSON. It must not be changed.
	Summary []byte
	Score   float64
	// MatchedSkills holds the ids of the five skills, at most, that match the text best.
	MatchedSkills []string
	// Queries holds the first few of Text.SampleQueries, where the query asks for them.
	Queries []string
}

// Result is one page of agents, with counts over all pages.
type Result struct {
	Hits       []Hit
	Total      int
	Facets     map[wire.Key][]wire.FacetValue
	NextCursor string
	// MaxScore is the best score of the whole query, on every page.
	MaxScore float64
	// Corrections maps a query word to what was searched instead.
	Corrections map[string]string

	summaries *[]byte
}

// QueryError reports a query that cannot be answered as it is written.
type QueryError struct{ Message string }

func (e *QueryError) Error() string { return e.Message }

func (q Query) validate() error {
	if err := checkLength("query", q.Text); err != nil {
		return err
	}
	if !slices.Contains([]wire.Sort{"", wire.SortRelevance, wire.SortName, wire.SortUpdated}, q.Sort) {
		return &QueryError{fmt.Sprintf("%.40q is not a sort order; use %s, %s or %s", q.Sort, wire.SortRelevance, wire.SortName, wire.SortUpdated)}
	}
	for _, key := range q.Facets {
		if !slices.Contains(wire.FacetKeys, key) {
			return &QueryError{fmt.Sprintf("%.40q is not a facet; use any of %v", key, wire.FacetKeys)}
		}
	}
	return nil
}

// scope is what a cursor is bound to. The page size and the facets may change between pages.
func (q Query) scope() string {
	scope := strconv.Itoa(int(orderOf(q.Sort))) + strconv.Quote(q.Text) + q.Filter.String()
	if len(q.SortKeys) > 0 {
		scope += fmt.Sprint(q.SortKeys)
	}
	return scope
}

func checkLength(what, text string) error {
	if utf8.RuneCountInString(text) > maxTextCharacters {
		return &QueryError{"the " + what + " is longer than the limit of 4,096 characters; shorten it"}
	}
	return nil
}

func orderOf(s wire.Sort) order {
	switch s {
	case wire.SortName:
		return orderName
	case wire.SortUpdated:
		return orderUpdated
	default:
		return orderSeq
	}
}

func limitOrDefault(limit int) int {
	if limit <= 0 {
		return defaultLimit
	}
	return min(limit, maxSlots)
}
