package crawler_test

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/internal/simhost"
)

// BenchmarkUnchangedPoll compares a poll of a new host with the bare TLS request that it needs.
func BenchmarkUnchangedPoll(b *testing.B) {
	network, fetcher := startFetcher(b)
	network.SetFallback(simhost.File(acmeCard, time.Now()))
	validators := mustFetch(b, fetcher, sourceAt(b, "first.many.test")).Validators
	hosts := 0
	nextURL := func() string {
		hosts++
		return fmt.Sprintf("https://h%d.many.test%s", hosts, newerPath)
	}
	b.Run("fetcher", func(b *testing.B) {
		for b.Loop() {
			source := sourceAt(b, nextURL())
			source.Validators = validators
			if !mustFetch(b, fetcher, source).NotModified {
				b.Fatal("no 304")
			}
		}
	})
	b.Run("bare", func(b *testing.B) {
		transport := &http.Transport{Proxy: http.ProxyURL(network.ProxyURL()), TLSClientConfig: &tls.Config{RootCAs: network.Roots()}, DisableKeepAlives: true}
		for b.Loop() {
			request, _ := http.NewRequest(http.MethodGet, nextURL(), nil)
			request.Header.Set("If-None-Match", validators.ETag)
			response, err := transport.RoundTrip(request)
			if err != nil || response.StatusCode != http.StatusNotModified {
				b.Fatal(response, err)
			}
			response.Body.Close()
		}
	})
}
