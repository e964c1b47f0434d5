package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentdex-project/agentdex/client/wire"
)

// busyServer refuses a number of requests, and then echoes their bodies.
type busyServer struct {
	status, refusals, requests int
	retryAfter                 string
}

func (s *busyServer) RoundTrip(request *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	body, err := io.ReadAll(request.Body)
	if s.requests++; s.requests <= s.refusals {
		w.Header().Set("Retry-After", s.retryAfter)
		w.WriteHeader(s.status)
		body = fmt.Appendf(nil, `{"status": %d, "detail": "busy"}`, s.status)
	}
	_, _ = w.Write(body)
	return w.Result(), err
}

func (s *busyServer) register(ctx context.Context) Answer {
	connection := Connection{Server: &url.URL{Scheme: "http", Host: "registry.test"}, Transport: s}
	return Read(connection.Client().Register(ctx, wire.Registration{URL: "acme.com"}))
}

func TestABusyRegistryIsWaitedForWithinBounds(t *testing.T) {
	for _, test := range []struct {
		name     string
		server   busyServer
		requests int
		waited   time.Duration
	}{
		{"429", busyServer{status: 429, refusals: 2, retryAfter: "7"}, 3, 14 * time.Second},
		{"503 with a date", busyServer{status: 503, refusals: 1, retryAfter: "Sat, 01 Jan 2000 00:00:20 GMT"}, 2, 20 * time.Second},
		{"too long a wait", busyServer{status: 429, refusals: 1, retryAfter: "60"}, 1, 0},
		{"busy for ever", busyServer{status: 503, refusals: 1000, retryAfter: "30"}, 5, 2 * time.Minute},
		{"no promise", busyServer{status: 503, refusals: 1000}, 4, 3 * time.Second},
		{"another failure", busyServer{status: 500, refusals: 1, retryAfter: "1"}, 1, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				answer := test.server.register(t.Context())
				if waited := time.Since(start); test.server.requests != test.requests || waited < test.waited || waited > test.waited*5/4 {
					t.Errorf("%d requests in %v, want %d in %v", test.server.requests, waited, test.requests, test.waited)
				}
				succeeds := test.requests > test.server.refusals
				problem, refused := errors.AsType[*Problem](answer.Err)
				if succeeds != strings.Contains(string(answer.Body), "acme.com") || succeeds == (refused && problem.Status == test.server.status) {
					t.Errorf("got %q, %v", answer.Body, answer.Err)
				}
			})
		})
	}
}

func TestAnInterruptionEndsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		server := busyServer{status: 429, refusals: 1, retryAfter: "20"}
		if answer := server.register(ctx); !errors.Is(answer.Err, context.DeadlineExceeded) || server.requests != 1 {
			t.Errorf("got %v after %d requests", answer.Err, server.requests)
		}
	})
}
