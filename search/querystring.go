package search

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// MaxQueryLength is the most characters that a query string may hold, once decoded.
const MaxQueryLength = 4096

var errQueryTooLong = errors.New("the query is longer than the limit of 4,096 characters: shorten it")

// ParseQuery decodes a query string the standard way, except that a "+" which
// cannot have meant a space, as in tag=c++ or binding=HTTP+JSON, stays a plus.
func ParseQuery(rawQuery string) (url.Values, error) {
	if len(rawQuery) > MaxQueryLength*utf8.UTFMax*len("%00") {
		return nil, errQueryTooLong
	}
	values := url.Values{}
	length := -1
	for pair := range strings.SplitSeq(rawQuery, "&") {
		rawName, rawValue, hasValue := strings.Cut(pair, "=")
		name, nameErr := url.QueryUnescape(rawName)
		value, valueErr := url.QueryUnescape(escapePluses(wire.Key(name), rawValue))
		if nameErr != nil || valueErr != nil {
			return nil, fmt.Errorf("parameter %s has a malformed escape: write a percent sign as %%25", card.Quote(rawName))
		}
		if !utf8.ValidString(name) || !utf8.ValidString(value) {
			return nil, fmt.Errorf("parameter %s is not UTF-8: encode the text as UTF-8 before escaping it", card.Quote(rawName))
		}
		length += 1 + utf8.RuneCountInString(name) + utf8.RuneCountInString(value)
		if hasValue {
			length++
		}
		if length > MaxQueryLength {
			return nil, errQueryTooLong
		}
		if pair != "" {
			values[name] = append(values[name], value)
		}
	}
	return values, nil
}

// escapePluses escapes each "+" of a raw value that stands for itself.
func escapePluses(key wire.Key, raw string) string {
	// A client that escaped one plus would have escaped them all.
	if !strings.Contains(raw, "+") || strings.Contains(raw, "%2B") || strings.Contains(raw, "%2b") {
		return raw
	}
	var escaped strings.Builder
	escaped.Grow(len(raw) + 8)
	for {
		before, rest, found := strings.Cut(raw, "+")
		escaped.WriteString(before)
		if !found {
			return escaped.String()
		}
		after := strings.TrimLeft(rest, "+")
		run := 1 + len(rest) - len(after)
		literal := literalPluses(key, lastWord(before), run, after)
		escaped.WriteString(strings.Repeat("%2B", literal))
		escaped.WriteString(strings.Repeat("+", run-literal))
		raw = after
	}
}

var rawSeparators = []string{",", "%2C", "%2c", "%20"}

func lastWord(raw string) string {
	for _, separator := range rawSeparators {
		if i := strings.LastIndex(raw, separator); i >= 0 {
			raw = raw[i+len(separator):]
		}
	}
	return raw
}

// literalPluses says how many of a run of pluses belong to the word before them.
func literalPluses(key wire.Key, word string, run int, after string) int {
	if word == "" {
		return 0
	}
	endsWord := after == ""
	for _, separator := range rawSeparators {
		endsWord = endsWord || strings.HasPrefix(after, separator)
	}
	switch key {
	case wire.KeyBinding, wire.KeyInputMode, wire.KeyOutputMode, wire.KeyVersion, wire.KeyExtension:
		if endsWord && run == 1 {
			return 0
		}
		return run
	case wire.KeyTag, wire.KeySkill, wire.KeyProvider:
		if endsWord {
			return run
		}
	}
	// Two in a row are the end of a name such as c++ or notepad++, unless they stand between two longer words.
	endsName := endsWord || len(word) == 1 || unicode.IsDigit(rune(after[0])) || strings.HasSuffix(strings.ToLower(word), "-c")
	if run > 2 || (run == 2 && endsName) {
		return 2
	}
	return 0
}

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
