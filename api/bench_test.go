package api_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
)

type discarded struct{ header http.Header }

func (d discarded) Header() http.Header          { return d.header }
func (discarded) Write(body []byte) (int, error) { return len(body), nil }
func (discarded) WriteHeader(int)                {}

// BenchmarkSearch shows what the HTTP layer adds: "handler" less "index", and "http" against "floor", which sends the same body.
func BenchmarkSearch(b *testing.B) {
	const target = "/v1/search?tag=weather"
	s := newSite(b)
	for i := range 21 {
		s.publish(fmt.Sprintf("agent%d.com", i), "weather")
	}
	body := []byte(s.get(target).is(200).body)
	bare := echo.New()
	bare.GET("/v1/search", func(c echo.Context) error {
		c.Response().Header().Set("Content-Length", strconv.Itoa(len(body)))
		return c.JSONBlob(http.StatusOK, body)
	})
	floor := httptest.NewServer(bare)
	defer floor.Close()

	b.Run("index", func(b *testing.B) {
		query, buffer := search.Query{Filter: search.Filter{{search.NewTerm(wire.KeyTag, "weather")}}}, []byte{}
		for b.Loop() {
			result, _ := s.Search(auth.Caller{}, query)
			buffer = result.AppendJSON(buffer[:0])
		}
	})
	b.Run("handler", func(b *testing.B) {
		request := httptest.NewRequestWithContext(b.Context(), http.MethodGet, target, nil)
		for b.Loop() {
			s.router.ServeHTTP(discarded{http.Header{}}, request)
		}
	})
	for name, base := range map[string]string{"http": s.url, "floor": floor.URL} {
		b.Run(name, func(b *testing.B) {
			client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}
			b.SetParallelism(8)
			b.RunParallel(func(more *testing.PB) {
				for more.Next() {
					response, err := client.Get(base + target)
					if err != nil {
						b.Error(err)
						return
					}
					_, _ = io.Copy(io.Discard, response.Body)
					response.Body.Close()
				}
			})
		})
	}
}
