package egress_test

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

func TestLargeBodyWaitsForAPlaceOutsideItsTimeoutAndASmallOneDoesNot(t *testing.T) {
	for name, statesLength := range map[string]bool{"with a length": true, "chunked": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			network := startNetwork(t)
			options := network.EgressOptions()
			options.Timeout = time.Second
			client, large := newClient(t, options), bytes.Repeat([]byte("x"), card.MaxBytes)
			network.Host("a.test").SetFile("/small", large[:64<<10])
			network.Host("a.test").Handle("/large", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if statesLength {
					w.Header().Set("Content-Length", strconv.Itoa(len(large)))
				}
				_, _ = w.Write(large)
			}))
			limit := egress.NewLargeBodies(1)
			get := func(ctx context.Context, path string) int {
				response, err := client.Do(ctx, egress.Request{URL: "https://a.test" + path})
				must(t, err)
				return len(response.Body)
			}
			holder, leave := limit.Begin(t.Context())
			get(holder, "/large")
			get(holder, "/large")

			other, end := limit.Begin(t.Context())
			defer end()
			get(other, "/small")
			began, heldFor := time.Now(), options.Timeout+200*time.Millisecond
			time.AfterFunc(heldFor, leave)
			if size, waited := get(other, "/large"), time.Since(began); size != len(large) || waited < heldFor {
				t.Errorf("got %d bytes after %v", size, waited)
			}
		})
	}
}
