package ard

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"runtime"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/synth"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/search"
)

var benchAgents = flag.Int("agents", 100_000, "the number of agents in benchmarks")

type synthFeed struct{ *synth.Generator }

func (f synthFeed) EachListing(_ context.Context, visit func(search.Listing) error) (int64, error) {
	for i := range *benchAgents {
		body, cardURL := f.Card(i, 0), &url.URL{Scheme: "https", Host: f.Host(i), Path: card.WellKnownPath}
		document, err := card.Parse(body)
		if err != nil {
			return 0, err
		}
		version := &agent.Version{SHA256: card.Hash(body), SeenAt: time.Unix(1e9, 0).UTC()}
		version.Reading = document.Read(card.Origin{CardURL: cardURL}, card.Signature{Status: card.Unsigned})
		listing, err := registry.NewListing(agent.Agent{
			Seq: int64(i + 1), ID: fmt.Sprintf("%020d", i), Status: wire.Listed, Accepted: version,
			Source: agent.Source{Domain: cardURL.Host, URL: cardURL.String()},
		})
		if err == nil {
			err = visit(*listing)
		}
		if err != nil {
			return 0, err
		}
	}
	return 0, nil
}

func (synthFeed) ListingsSince(context.Context, int64, int) (search.ListingUpdate, error) {
	return search.ListingUpdate{}, nil
}

// BenchmarkSearch times a four-word query from its request to its encoded page of 20, beside that of /v1/search.
func BenchmarkSearch(b *testing.B) {
	feed := synthFeed{synth.New(1)}
	follower := search.NewFollower(feed, slog.Default())
	if err := follower.CatchUp(b.Context()); err != nil {
		b.Fatal(err)
	}
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	s := &server{source: "https://registry.acme.com/ard"}
	run := func(name string, answer func(text string) ([]byte, error)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for r := rand.New(rand.NewPCG(1, 2)); b.Loop(); {
				if _, err := answer(feed.Words(r, 4)); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(memory.HeapAlloc)/1e6, "live-MB")
		})
	}
	var body []byte
	run("v1", func(text string) ([]byte, error) {
		found, err := follower.Index().Search(search.Query{Text: text, Audience: search.Clause{search.Public}})
		body = found.AppendJSON(body[:0])
		return body, err
	})
	run("ard", func(text string) ([]byte, error) {
		var request searchRequest
		if err := httpmsg.Query.Decode([]byte(`{"query": {"text": "`+text+`"}, "pageSize": 20}`), &request); err != nil {
			return nil, err
		}
		q, err := request.query()
		if err != nil {
			return nil, err
		}
		q.Audience = search.Clause{search.Public}
		found, err := follower.Index().Search(q)
		if err != nil {
			return nil, err
		}
		return json.Marshal(new(s.resultsOf(found)), encoding)
	})
}
