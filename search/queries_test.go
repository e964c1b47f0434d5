package search

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
)

func TestHitsCarryTheSampleQueriesThatFit(t *testing.T) {
	long := func(letter string) string { return strings.Repeat(letter, 150) }
	for name, c := range map[string]struct {
		queries []string
		skills  []card.Skill
		want    []string
	}{
		"the publisher's, then each skill's in turn": {
			[]string{"own"}, []card.Skill{{Examples: []string{"a1", "own", "a3", "a4"}}, {Examples: []string{"b1", "b2"}}}, []string{"own", "a1", "b1", "b2", "a3"},
		},
		"on one line":              {nil, []card.Skill{{Examples: []string{"a\nb", "\u200b", "c"}}}, []string{"a b", "c"}},
		"two, however long":        {[]string{long("a"), long("b"), "c"}, nil, []string{long("a"), long("b")}},
		"filled in up to two":      {nil, []card.Skill{{Name: "Tides", Description: "Reads tides.", Examples: []string{"a"}}}, []string{"a", "Reads tides."}},
		"filled in without skills": {nil, nil, []string{"About.", "Agent"}},
	} {
		a := described("Agent", "About.")
		a.Queries, a.Skills = c.queries, c.skills
		ix := indexOf(a)
		if got := mustSearch(t, ix, Query{Text: "agent", WithQueries: true}).Hits[0].Queries; !slices.Equal(got, c.want) {
			t.Errorf("%s: %q", name, got)
		}
		if got := mustSearch(t, ix, Query{}).Hits[0].Queries; got != nil {
			t.Errorf("%s: unasked, a hit has %q", name, got)
		}
	}
}
