package web

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
)

type parameter struct{ Name, Value string }

// selection is a search as its address states it. The cursor is apart, since any change starts from the first page.
type selection struct {
	path       string
	parameters []parameter
	query      search.Query
}

// readQuery decodes a page's parameters, without the empty ones that a form sends and those of trackers.
func readQuery(r *request) (url.Values, error) {
	values, err := search.ParseQuery(r.Request().URL.RawQuery)
	if err != nil {
		return nil, httpmsg.Invalid("%v", err)
	}
	for name, list := range values {
		values[name] = slices.DeleteFunc(list, func(value string) bool { return strings.TrimSpace(value) == "" })
		if len(values[name]) == 0 || name == "ref" || card.IsTrackingParameter(name) {
			delete(values, name)
		}
	}
	return values, nil
}

func readSelection(r *request, path string) (selection, error) {
	values, err := readQuery(r)
	if err != nil {
		return selection{}, err
	}
	query, err := search.ParseParameters(values)
	if err != nil {
		return selection{}, err
	}
	if query.Filter, err = search.ParseFilter(values, search.Parameters...); err != nil {
		return selection{}, httpmsg.Invalid("%v", err)
	}
	query.Sort = cmp.Or(query.Sort, defaultSort(query.Text))
	query.FacetLimit = cmp.Or(query.FacetLimit, facetValues)
	furtherFacets := slices.DeleteFunc(query.Facets, func(key wire.Key) bool { return slices.Contains(usualFacets, key) })
	query.Facets = slices.Concat(usualFacets, furtherFacets)
	chosen := selection{path: path, query: query}
	delete(values, "cursor")
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			chosen.parameters = append(chosen.parameters, parameter{name, value})
		}
	}
	return chosen, nil
}

func defaultSort(text string) wire.Sort {
	if text == "" {
		return wire.SortUpdated
	}
	return wire.SortRelevance
}

func (s selection) url() string {
	pairs := make([]string, len(s.parameters))
	for i, p := range s.parameters {
		pairs[i] = p.Name + "=" + escape(p.Value)
	}
	return strings.TrimSuffix(s.path+"?"+strings.Join(pairs, "&"), "?")
}

// without changes the address, and leaves the query as it is.
func (s selection) without(drop func(parameter) bool) selection {
	s.parameters = slices.DeleteFunc(slices.Clone(s.parameters), drop)
	return s
}

func named(name string) func(parameter) bool { return func(p parameter) bool { return p.Name == name } }

func (p parameter) isFilter() bool { return !slices.Contains(search.Parameters, p.Name) }

func (p parameter) is(other parameter) bool { return p == other }

func (s selection) sorts() []link {
	address := s.without(named("sort")).url()
	option := func(label string, order wire.Sort) link {
		return link{Label: label, URL: withParameter(address, "sort", string(order)), Current: order == s.query.Sort}
	}
	sorts := []link{option("Recently updated", wire.SortUpdated), option("Name", wire.SortName)}
	if s.query.Text != "" {
		sorts = slices.Insert(sorts, 0, option("Best match", wire.SortRelevance))
	}
	return sorts
}
