package ard

import (
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
)

const (
	usualBuckets = 20
	maxFacets    = 16
)

type exploreRequest struct {
	Query      query `json:"query"`
	ResultType struct {
		Facets []facetRequest `json:"facets"`
	} `json:"resultType"`
}

type facetRequest struct {
	Field    string `json:"field"`
	Limit    int    `json:"limit"`
	MinCount int    `json:"minCount"`
	key      wire.Key
}

type exploreResponse struct {
	ResultType string           `json:"resultType"`
	Facets     map[string]facet `json:"facets"`
}

type facet struct {
	Buckets    []bucket `json:"buckets"`
	OtherCount int      `json:"otherCount,omitzero"`
}

type bucket struct {
	Value string `json:"value"`
	Count int    `json:"count"`
}

func (s *server) explore(c echo.Context, caller auth.Caller) error {
	var request exploreRequest
	if err := readRequest(c, &request); err != nil {
		return err
	}
	q, err := request.prepare()
	if err != nil {
		return err
	}
	found, err := s.Registry.Search(caller, q)
	if err != nil {
		return err
	}
	response := exploreResponse{ResultType: "facets", Facets: map[string]facet{}}
	for _, asked := range request.ResultType.Facets {
		response.Facets[asked.Field] = asked.count(found)
	}
	return answer(c, &response)
}

// prepare settles each facet's key and limit, and returns the one query that counts them all.
func (r *exploreRequest) prepare() (q search.Query, err error) {
	facets := r.ResultType.Facets
	if facets == nil || len(facets) > maxFacets {
		return q, httpmsg.Invalid(`resultType.facets is required, with %d facets at most, as in {"resultType": {"facets": [{"field": "tags"}]}}`, maxFacets)
	}
	q = search.Query{Text: r.Query.Text, Limit: 1}
	for i := range facets {
		f := &facets[i]
		if f.key, err = r.Query.resolve(f.Field); err != nil {
			return q, err
		}
		if f.Limit, err = pageSize("limit", f.Limit, usualBuckets); err != nil {
			return q, err
		}
		if f.key != keys[termType] {
			q.Facets = append(q.Facets, f.key)
			q.FacetLimit = max(q.FacetLimit, f.Limit)
		}
	}
	q.Filter, err = r.Query.filter()
	return q, err
}

func (f facetRequest) count(found search.Result) facet {
	var counted facet
	values := found.Facets[f.key]
	for _, value := range values[:min(len(values), f.Limit)] {
		counted.Buckets = append(counted.Buckets, bucket{spellingOf(f.key, value), value.Count})
	}
	switch f.key {
	case keys[termType]:
		counted.Buckets = []bucket{{AgentType, found.Total}}
	case wire.KeyDomain:
		// The rest follows by subtraction only here, where each entry has exactly one value.
		counted.OtherCount = found.Total
		for _, b := range counted.Buckets {
			counted.OtherCount -= b.Count
		}
	}
	counted.Buckets = slices.DeleteFunc(counted.Buckets, func(b bucket) bool { return b.Count < max(f.MinCount, 1) })
	return counted
}

// spellingOf returns a value as entries spell it, where that spelling also works in a filter.
func spellingOf(key wire.Key, value wire.FacetValue) string {
	switch {
	case key == wire.KeyDomain:
		return publisherOf(value.Value)
	case search.NewTerm(key, value.Label) == search.NewTerm(key, value.Value):
		return value.Label
	}
	return value.Value
}
