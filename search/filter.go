package search

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// MaxFilterValues is the most values that one filter may hold.
const MaxFilterValues = 64

// ParseFilter reads query parameters. Repeats and different keys mean AND, and commas mean OR,
// except in provider and extension. others are the caller's own parameters, which are passed over.
func ParseFilter(values url.Values, others ...string) (Filter, error) {
	if err := checkNames(values, others); err != nil {
		return nil, err
	}
	var builder filterBuilder
	for _, key := range wire.FilterKeys {
		if slices.Contains(others, string(key)) {
			continue
		}
		for _, value := range values[string(key)] {
			alternatives := []string{value}
			if key != wire.KeyProvider && key != wire.KeyExtension {
				alternatives = strings.SplitN(value, ",", MaxFilterValues+1)
			}
			if err := builder.add(key, alternatives); err != nil {
				return nil, err
			}
		}
	}
	return builder.filter, nil
}

// NewFilter means OR within a key and AND across keys. A key without values sets no condition.
func NewFilter(values map[wire.Key][]string) (Filter, error) {
	if err := checkNames(values, nil); err != nil {
		return nil, err
	}
	var builder filterBuilder
	for _, key := range wire.FilterKeys {
		if len(values[key]) == 0 {
			continue
		}
		if err := builder.add(key, values[key]); err != nil {
			return nil, err
		}
	}
	return builder.filter, nil
}

func checkNames[Name ~string](values map[Name][]string, others []string) error {
	var unknown []string
	for name := range values {
		if !slices.Contains(wire.FilterKeys, wire.Key(name)) && !slices.Contains(others, string(name)) {
			unknown = append(unknown, string(name))
		}
	}
	if unknown == nil {
		return nil
	}
	valid := append(asStrings(wire.FilterKeys...), others...)
	return fmt.Errorf("unknown parameter %s: the valid ones are %s", card.Quote(slices.Min(unknown)), strings.Join(valid, ", "))
}

type filterBuilder struct {
	filter Filter
	values int
}

func (b *filterBuilder) add(key wire.Key, alternatives []string) error {
	b.values += len(alternatives)
	if b.values > MaxFilterValues {
		return fmt.Errorf("the query has more than the limit of %d filter values: split it into several", MaxFilterValues)
	}
	clause := make(Clause, len(alternatives))
	for i, alternative := range alternatives {
		clause[i] = NewTerm(key, alternative)
		_, value := clause[i].Split()
		if value == "" {
			return fmt.Errorf("%s has an empty value: give one, or leave the parameter out", key)
		}
		if valid := enumerations[key]; valid != nil && !slices.Contains(valid, value) {
			return fmt.Errorf("%s cannot be %s: the valid values are %s", key, card.Quote(alternative), strings.Join(valid, ", "))
		}
	}
	b.filter = append(b.filter, sortedSet(clause))
	return nil
}

// Matches reports whether an agent with these terms meets the filter.
func (f Filter) Matches(sortedTerms []Term) bool {
	has := func(term Term) bool {
		_, found := slices.BinarySearch(sortedTerms, term)
		return found
	}
	for _, clause := range f {
		if !slices.ContainsFunc(clause, has) {
			return false
		}
	}
	return true
}

// String is the same for filters that differ only in order and repeats, and for no others.
func (f Filter) String() string {
	clauses := make([]string, len(f))
	for i, clause := range f {
		terms := make([]string, len(clause))
		for j, term := range clause {
			terms[j] = strconv.Quote(string(term))
		}
		clauses[i] = "(" + strings.Join(sortedSet(terms), "|") + ")"
	}
	return strings.Join(sortedSet(clauses), "&")
}

func sortedSet[T ~string](items []T) []T {
	slices.Sort(items)
	return slices.Compact(items)
}
