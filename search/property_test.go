package search

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// world draws agents and queries from few enough values that they collide, with both common and rare ones.
type world struct{ *rand.Rand }

func (w world) skewed(prefix string, values int) string {
	return prefix + strconv.Itoa(w.IntN(1+w.IntN(1+w.IntN(values))))
}

func (w world) words(most int) string {
	words := make([]string, 1+w.IntN(most))
	for i := range words {
		words[i] = w.skewed("w", []int{6, 400}[w.IntN(2)])
	}
	return strings.Join(words, " ")
}

func (w world) agent() wire.Agent {
	a := described(w.words(2)+" agent", w.words(8))
	a.Domain, a.UpdatedAt = w.skewed("host", 500)+".test", time.Unix(w.Int64N(50), 0)
	a.Provider.Organization, a.Capabilities.Streaming = w.skewed("Maker ", 30), w.IntN(2) == 0
	for range w.IntN(4) {
		tag := w.skewed([]string{"tag-", "Tag "}[w.IntN(2)], 60)
		a.Tags = append(a.Tags, tag)
		a.Skills = append(a.Skills, card.Skill{ID: w.skewed("skill", 90), Name: w.words(2), Tags: []string{tag}})
	}
	if w.IntN(4) == 0 {
		a = hidden(a, []string{"red", "blue"}[w.IntN(2):1+w.IntN(2)]...)
	}
	return a
}

func (w world) query() Query {
	q := Query{Facets: wire.FacetKeys, FacetLimit: 1 + w.IntN(8), Limit: 1 + w.IntN(60), Sort: []wire.Sort{"", "", wire.SortName, wire.SortUpdated}[w.IntN(4)]}
	q.Audience = []Clause{nil, anonymous, {Public, GroupTerm("red")}, {GroupTerm("blue")}}[w.IntN(4)]
	if w.IntN(3) > 0 {
		q.Text = w.words(5)
	}
	for range w.IntN(3) {
		q.Filter = append(q.Filter, []Clause{
			{Term(w.skewed("tag:tag-", 70))},
			{Term(w.skewed("tag:tag-", 70)), Term(w.skewed("tag:tag-", 9))},
			{NewTerm(wire.KeyCapability, "streaming")},
		}[w.IntN(3)])
	}
	return q
}

// scanned is an agent as the naive scan sees it.
type scanned struct {
	Listing
	impacts map[string]int64
	score   int64
}

func scannedOf(listing Listing) scanned {
	a, usages, start := analyse(listing), map[string]usage{}, 0
	for _, p := range a.passages {
		for data := a.tokens.data[start:p.end]; len(data) > 0; {
			var token []byte
			token, data = nextToken(data)
			u := usages[string(token)]
			u.add(p.field)
			usages[string(token)] = u
		}
		start = p.end
	}
	s, model := scanned{Listing: listing, impacts: map[string]int64{}}, newTextModel(a.lengths)
	for word, u := range usages {
		s.impacts[word] = int64(model.impact(u))
	}
	return s
}

// scan answers a query by looking at every agent.
func scan(agents []scanned, q Query) (matches []scanned) {
	public := slices.DeleteFunc(slices.Clone(agents), func(a scanned) bool { return !slices.Contains(a.Terms, Public) })
	weights := map[string]int64{}
	for word := range strings.FieldsSeq(q.Text) {
		having := slices.DeleteFunc(slices.Clone(public), func(a scanned) bool { return a.impacts[word] == 0 })
		_, repeated := weights[word]
		weights[word] = queryWord{repeated: repeated}.weight(len(having), len(public), 1)
	}
	for _, a := range agents {
		for word, weight := range weights {
			a.score += weight * a.impacts[word]
		}
		if (q.Text == "" || a.score > 0) && q.Filter.Matches(a.Terms) && (q.Audience == nil || Filter{q.Audience}.Matches(a.Terms)) {
			matches = append(matches, a)
		}
	}
	slices.SortFunc(matches, func(a, b scanned) int {
		return cmp.Or(map[wire.Sort]int{
			"":               cmp.Compare(b.score, a.score),
			wire.SortName:    strings.Compare(a.Text.Name, b.Text.Name),
			wire.SortUpdated: b.UpdatedAt.Compare(a.UpdatedAt),
		}[q.Sort], cmp.Compare(a.Seq, b.Seq))
	})
	return matches
}

func scanFacet(matches []scanned, key wire.Key) []wire.FacetValue {
	counts := map[string]int{}
	for _, a := range matches {
		for _, term := range a.Terms {
			if k, value := term.Split(); k == key {
				counts[value]++
			}
		}
	}
	var values []wire.FacetValue
	for value, count := range counts {
		values = append(values, wire.FacetValue{Value: value, Count: count})
	}
	slices.SortFunc(values, func(a, b wire.FacetValue) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Value, b.Value)) })
	return values
}

func sameCounts(a, b []wire.FacetValue) bool {
	return slices.EqualFunc(a, b, func(a, b wire.FacetValue) bool { return a.Value == b.Value && a.Count == b.Count })
}

// checkAgainstScan reads every page from both replicas, which must give the same results and cursors.
func checkAgainstScan(t *testing.T, updated, rebuilt *Index, agents []scanned, q Query) {
	t.Helper()
	first := mustSearch(t, updated, q)
	for word, instead := range first.Corrections {
		q := q
		q.Text = strings.ReplaceAll(instead, ",", "")
		if q.Filter = nil; len(scan(agents, q)) == 0 {
			t.Fatalf("%+v: %q was corrected to words that the caller cannot see", q, word)
		}
	}
	var hits []Hit
	for page := q; ; page.Facets = nil {
		got := mustSearch(t, updated, page)
		if other := mustSearch(t, rebuilt, page); !reflect.DeepEqual(got, other) {
			t.Fatalf("%+v: the replicas differ:\n%s\n%s", page, got.AppendJSON(nil), other.AppendJSON(nil))
		}
		if hits, page.Cursor = append(hits, got.Hits...), got.NextCursor; page.Cursor == "" {
			break
		}
	}
	if first.Corrections != nil {
		return
	}
	want := scan(agents, q)
	if first.Total != len(want) || !slices.EqualFunc(hits, want, func(h Hit, a scanned) bool { return string(h.Summary) == string(a.Summary) }) {
		t.Fatalf("%+v: a total of %d and the hits %v differ from the scan's %d", q, first.Total, idsOf(t, hits), len(want))
	}
	for _, key := range q.Facets {
		if values := scanFacet(want, key); !sameCounts(first.Facets[key], values[:min(len(values), q.FacetLimit)]) {
			t.Fatalf("%+v: facet %s is %v, want %v", q, key, first.Facets[key], values)
		}
	}
}

func TestIndexAgreesWithAScanAndAReplicaUnderRandomUpdates(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w, feed := world{rand.New(rand.NewPCG(seed, 1))}, newMemoryFeed()
			follower := NewFollower(feed, quiet)
			// The registry grows, empties and grows again, so that lists change form both ways.
			for _, removalPercent := range []int{0, 0, 20, 90, 100, 30, 0} {
				catchUp(t, follower)
				for range 700 {
					if seq := w.Int64N(800); w.IntN(100) < removalPercent {
						feed.remove(seq)
					} else {
						feed.put(seq, w.agent())
					}
				}
				replica := NewFollower(feed, quiet)
				catchUp(t, follower, replica)
				var agents []scanned
				for _, listing := range feed.listings {
					agents = append(agents, scannedOf(listing))
				}
				for range 30 {
					q := w.query()
					checkAgainstScan(t, follower.Index(), replica.Index(), agents, q)
					tags, err := follower.Index().Tags(TagQuery{Audience: q.Audience, Limit: 100})
					if want := scanFacet(scan(agents, Query{Audience: q.Audience}), wire.KeyTag); err != nil || !sameCounts(tags.Tags, want) {
						t.Fatalf("tags for %v are %v, %v; want %v", q.Audience, tags, err, want)
					}
				}
			}
			follower.Index().apply(ListingUpdate{Removed: slices.Collect(maps.Keys(feed.listings))})
			assertEmpty(t, follower.Index())
		})
	}
}
