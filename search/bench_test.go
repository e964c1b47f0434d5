package search

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/url"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/synth"
)

var (
	benchAgents = flag.Int("agents", 100_000, "the number of agents in benchmarks")
	generator   = sync.OnceValue(func() *synth.Generator { return synth.New(1) })
)

func synthListing(i, revision int) Listing {
	host, body := generator().Host(i), generator().Card(i, revision)
	doc, err := card.Parse(body)
	if err != nil {
		panic(err)
	}
	a := wire.Agent{
		ID: fmt.Sprintf("%026d", i), Status: wire.Listed, Domain: host, CardURL: "https://" + host + "/.well-known/agent-card.json",
		SHA256: fmt.Sprintf("%x", sha256.Sum256(body)), Health: wire.HealthUnknown, UpdatedAt: time.Unix(int64(1e9+i*7919%1e5+revision*1e5), 0).UTC(),
	}
	a.Signature.Status = card.Unsigned
	a.Card = doc.Read(card.Origin{CardURL: &url.URL{Scheme: "https", Host: host}}, a.Signature).Card
	return listingOf(int64(i), a)
}

// snapshotFeed has no changes.
type snapshotFeed struct {
	Feed
	listing func(i int) Listing
}

func (f snapshotFeed) EachListing(_ context.Context, visit func(Listing) error) (int64, error) {
	for i := range *benchAgents {
		if err := visit(f.listing(i)); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

func mustBuild(listing func(i int) Listing) *Index {
	ix, _, err := build(context.Background(), snapshotFeed{listing: listing})
	if err != nil {
		panic(err)
	}
	return ix
}

var benchIndex = sync.OnceValue(func() *Index { return mustBuild(func(i int) Listing { return synthListing(i, 0) }) })

func BenchmarkBuild(b *testing.B) {
	listings, summaries := make([]Listing, *benchAgents), 0
	for i := range listings {
		listings[i] = synthListing(i, 0)
		summaries += len(listings[i].Summary)
	}
	before := liveHeap()
	var ix *Index
	for b.Loop() {
		ix = mustBuild(func(i int) Listing { return listings[i] })
	}
	b.ReportMetric(float64(liveHeap()-before)/1e6, "live-MB")
	b.ReportMetric(float64(summaries)/1e6, "summaries-MB")
	runtime.KeepAlive(listings)
	if ix.Len() != len(listings) {
		b.Fatalf("%d agents were indexed", ix.Len())
	}
}

func BenchmarkSearch(b *testing.B) {
	g, ix := generator(), benchIndex()
	tag := func(tag string) Filter { return Filter{{NewTerm(wire.KeyTag, tag)}} }
	lastPage := func(q Query) Query {
		for left := mustSearch(b, ix, q).Total - defaultLimit; left > 0; left -= q.Limit {
			q.Limit = min(left, 1000)
			q.Cursor = mustSearch(b, ix, q).NextCursor
		}
		q.Limit = defaultLimit
		return q
	}
	lastListed, lastRanked := lastPage(Query{Filter: tag(g.CommonestTag())}), lastPage(Query{Text: "data search report payment"})
	for _, bench := range []struct {
		name  string
		query func(r *rand.Rand) Query
	}{
		{"tag", func(r *rand.Rand) Query { return Query{Filter: tag(g.Tag(r))} }},
		{"four-words", func(r *rand.Rand) Query { return Query{Text: g.Words(r, 4)} }},
		{"tag-facet", func(r *rand.Rand) Query { return Query{Filter: tag(g.Tag(r)), Facets: wire.FacetKeys[:1]} }},
		{"catalogue-tag", func(r *rand.Rand) Query { return Query{Filter: tag(g.Tag(r)), Facets: wire.FacetKeys[:8]} }},
		{"catalogue-words", func(r *rand.Rand) Query { return Query{Text: g.Words(r, 1+r.IntN(4)), Facets: wire.FacetKeys[:8]} }},
		{"commonest-tag-every-facet", func(*rand.Rand) Query { return Query{Filter: tag(g.CommonestTag()), Facets: wire.FacetKeys} }},
		{"no-filter-every-facet", func(*rand.Rand) Query { return Query{Facets: wire.FacetKeys} }},
		{"forty-words", func(r *rand.Rand) Query { return Query{Text: g.Words(r, 40)} }},
		{"longest-query", func(r *rand.Rand) Query { return Query{Text: cut(g.Words(r, 800), maxTextCharacters)} }},
		{"misspelt", func(r *rand.Rand) Query { return Query{Text: "q" + g.Words(r, 1)} }},
		{"last-page-listed", func(*rand.Rand) Query { return lastListed }},
		{"last-page-ranked", func(*rand.Rand) Query { return lastRanked }},
		{"words-by-name", func(r *rand.Rand) Query { return Query{Text: g.Words(r, 4), Sort: wire.SortName} }},
		{"tag-by-update", func(r *rand.Rand) Query { return Query{Filter: tag(g.Tag(r)), Sort: wire.SortUpdated} }},
	} {
		b.Run(bench.name, func(b *testing.B) {
			b.ReportAllocs()
			r := rand.New(rand.NewPCG(1, 2))
			var body []byte
			for b.Loop() {
				q := bench.query(r)
				q.Audience = anonymous
				result, err := ix.Search(q)
				if err != nil {
					b.Fatal(err)
				}
				body = result.AppendJSON(body[:0])
				result.Release()
			}
		})
	}
}

// BenchmarkUpdate measures how long one changed card holds the write lock.
func BenchmarkUpdate(b *testing.B) {
	ix, r := benchIndex(), rand.New(rand.NewPCG(1, 3))
	changes := make([]*analysis, 5000)
	for i := range changes {
		changes[i] = analyse(synthListing(r.IntN(*benchAgents), 1))
	}
	for i := 0; b.Loop(); i++ {
		a := changes[i%len(changes)]
		ix.replace(a.Seq, a)
	}
}

// BenchmarkLatency reports the 99th percentile of a ranked query, idle and under 100 changes a second.
func BenchmarkLatency(b *testing.B) {
	for _, changing := range []bool{false, true} {
		b.Run(fmt.Sprint("changing=", changing), func(b *testing.B) {
			ix, r := benchIndex(), rand.New(rand.NewPCG(1, 4))
			if changing {
				go keepChanging(b.Context(), ix)
			}
			var times []time.Duration
			for b.Loop() {
				q, start := Query{Text: generator().Words(r, 4), Audience: anonymous}, time.Now()
				mustSearch(b, ix, q)
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)*99/100]), "p99-ns")
		})
	}
}

func keepChanging(ctx context.Context, ix *Index) {
	for r, tick := rand.New(rand.NewPCG(1, 5)), time.Tick(10*time.Millisecond); ctx.Err() == nil; <-tick {
		ix.apply(ListingUpdate{Put: []Listing{synthListing(r.IntN(*benchAgents), 2)}})
	}
}
