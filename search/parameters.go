package search

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// Parameters are those of a search that are not filters.
var Parameters = []string{"q", "sort", "facet", "facetLimit", "limit", "cursor"}

// ParseParameters reads a search's Parameters, and passes over the others, which are for ParseFilter.
func ParseParameters(values url.Values) (q Query, err error) {
	q = Query{Text: strings.TrimSpace(values.Get("q")), Sort: wire.Sort(values.Get("sort")), Cursor: values.Get("cursor")}
	for _, list := range values["facet"] {
		for name := range strings.SplitSeq(list, ",") {
			if key := wire.Key(strings.TrimSpace(name)); !slices.Contains(q.Facets, key) {
				q.Facets = append(q.Facets, key)
			}
		}
	}
	if q.Limit, err = ParseSize(values, "limit"); err != nil {
		return Query{}, err
	}
	q.FacetLimit, err = ParseSize(values, "facetLimit")
	return q, err
}

// ParseSize reads the size of a page or a facet, which is 0 where the parameter is absent.
func ParseSize(values url.Values, name string) (int, error) {
	if !values.Has(name) {
		return 0, nil
	}
	size, err := strconv.Atoi(values.Get(name))
	if err != nil || size < 1 || size > wire.MaxLimit {
		return 0, fault.Errorf(fault.Invalid, "%s must be a whole number from 1 to %d", name, wire.MaxLimit)
	}
	return size, nil
}
