package search

import (
	"bytes"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/client/wire"
)

// AppendJSON appends the body of GET /v1/search. It splices the summaries in as they are.
func (r Result) AppendJSON(dst []byte) []byte {
	size := 256
	for _, hit := range r.Hits {
		size += len(hit.Summary) + 96
	}
	dst = append(slices.Grow(dst, size), `{"agents":[`...)
	for _, hit := range r.Hits {
		dst = append(hit.appendJSON(dst), ',')
	}
	dst = strconv.AppendInt(append(closed(dst, ']'), `,"total":`...), int64(r.Total), 10)
	if r.NextCursor != "" {
		dst = appendString(append(dst, `,"nextCursor":`...), r.NextCursor)
	}
	dst = append(dst, `,"facets":{`...)
	for _, key := range wire.FacetKeys {
		if values, asked := r.Facets[key]; asked {
			dst = append(appendString(dst, string(key)), ":["...)
			for _, value := range values {
				dst = append(appendFacetValue(dst, value), ',')
			}
			dst = append(closed(dst, ']'), ',')
		}
	}
	dst = closed(dst, '}')
	if len(r.Corrections) > 0 {
		dst = append(dst, `,"corrections":{`...)
		for _, word := range slices.Sorted(maps.Keys(r.Corrections)) {
			dst = append(appendString(append(appendString(dst, word), ':'), r.Corrections[word]), ',')
		}
		dst = closed(dst, '}')
	}
	return append(dst, '}')
}

func (h Hit) appendJSON(dst []byte) []byte {
	dst = append(dst, h.Summary[:bytes.LastIndexByte(h.Summary, '}')]...)
	dst = strconv.AppendFloat(append(dst, `,"score":`...), h.Score, 'f', -1, 64)
	dst = append(dst, `,"matchedSkills":[`...)
	for _, id := range h.MatchedSkills {
		dst = append(appendString(dst, id), ',')
	}
	return append(closed(dst, ']'), '}')
}

func appendFacetValue(dst []byte, v wire.FacetValue) []byte {
	dst = appendString(append(dst, `{"value":`...), v.Value)
	dst = appendString(append(dst, `,"label":`...), v.Label)
	return append(strconv.AppendInt(append(dst, `,"count":`...), int64(v.Count), 10), '}')
}

// closed ends an array or object whose members were each followed by a comma.
func closed(dst []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(dst, []byte{','}), bracket)
}

func appendString(dst []byte, text string) []byte {
	// The only error is for invalid UTF-8, which has been replaced by then.
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}
