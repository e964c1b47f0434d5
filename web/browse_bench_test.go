package web

import (
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/agentdex-project/agentdex/internal/synth"
)

// BenchmarkResultsPage measures what a full page costs apart from a large index, which cmd/bench adds.
func BenchmarkResultsPage(b *testing.B) {
	c, cards := start(b), synth.New(1)
	for i := range 400 {
		c.Publish(cards.Host(i), cards.Card(i, 0))
	}
	for name, path := range map[string]string{
		"tag": "/?tag=" + escape(cards.CommonestTag()), "words": "/?q=" + escape(cards.Words(rand.New(rand.NewPCG(1, 1)), 4)),
	} {
		b.Run(name, func(b *testing.B) {
			if results := c.visitor().get(path).results(); len(results) != 20 {
				b.Fatalf("%s has %d results", path, len(results))
			}
			b.ReportAllocs()
			request := httptest.NewRequest(http.MethodGet, path, nil)
			for b.Loop() {
				c.router.ServeHTTP(&httptest.ResponseRecorder{}, request)
			}
		})
	}
}
