package api_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api"
	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/logging"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

type logBuffer struct {
	mu    sync.Mutex
	lines bytes.Buffer
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.lines.Write(line)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.lines.String()
}

// await waits for a line with all these parts, as the access log is written after the answer.
func (b *logBuffer) await(t *testing.T, parts ...string) {
	t.Helper()
	registrytest.Eventually(t, fmt.Sprint("a log line has ", parts), func() bool {
		for line := range strings.Lines(b.String()) {
			found := true
			for _, part := range parts {
				found = found && strings.Contains(line, part)
			}
			if found {
				return true
			}
		}
		return false
	})
}

func captureLog(t *testing.T) *logBuffer {
	log, earlier := new(logBuffer), slog.Default()
	slog.SetDefault(logging.New(log, "text", slog.LevelDebug))
	t.Cleanup(func() { slog.SetDefault(earlier) })
	return log
}

func TestLogHasRequestIDsAndNoSecrets(t *testing.T) {
	log := captureLog(t)
	s := serve(t, registrytest.New(t, registry.Config{Log: slog.Default()}), api.Options{})
	agent := s.registerProtected("acme.com", "Acme", "hunter2")
	token := decode[wire.NewToken](s.send("POST /v1/tokens", admin, object("name", "ci", "role", "reader")).is(201)).Secret
	s.send("GET /v1/search?q=hunter2", token, "", "X-Request-Id", "from-the-proxy").is(200).has("X-Request-Id", "from-the-proxy")
	s.send("POST /v1/registrations", admin, `{"credentials":"hunter2"}`).is(400)
	s.send("GET /v1/hunter2", "hunter2", "").is(404)
	id := s.send("GET /v1/agents/"+agent.ID, anonymous, "", "X-Request-Id", "a hunter2").is(404).Header.Get("X-Request-Id")

	log.await(t, "level=INFO", "method=POST route=/v1/tokens status=201 duration=")
	log.await(t, "level=DEBUG", "method=GET route=/v1/search status=200", "requestId=from-the-proxy")
	log.await(t, "level=INFO", "route=/v1/agents/:id status=404", "requestId="+id)
	for _, secret := range []string{"hunter2", token, admin} {
		if strings.Contains(log.String(), secret) {
			t.Errorf("the log has %q:\n%s", secret, log)
		}
	}
}

func TestMountedRoutesShareTheMiddlewareButNotTheGate(t *testing.T) {
	log := captureLog(t)
	s := serve(t, registrytest.New(t, registry.Config{Private: true}), api.Options{}, func(e *echo.Echo) {
		e.GET("/page", func(c echo.Context) error {
			_, bounded := c.Request().Context().Deadline()
			return c.String(http.StatusOK, fmt.Sprint("bounded: ", bounded))
		})
		e.GET("/panic", func(echo.Context) error { panic("an inner cause") })
		e.GET("/fail", func(echo.Context) error { return errors.New("an inner cause") })
		e.RouteNotFound("/*", func(c echo.Context) error { return c.HTML(http.StatusNotFound, "No such page") })
	})
	s.send("GET /page?any=thing", "adx_wrong", "").is(200, "bounded: true").has("X-Content-Type-Options", "nosniff")
	s.send("HEAD /page", anonymous, "").is(200)
	for _, path := range []string{"/panic", "/fail"} {
		id := s.get(path).is(500).lacks("inner").Header.Get("X-Request-Id")
		log.await(t, "level=ERROR", "an inner cause", "requestId="+id)
	}
	if got := s.get("/nothing"); got.StatusCode != http.StatusNotFound || got.body != "No such page" {
		t.Errorf("an unknown page gives %d %s", got.StatusCode, got.body)
	}
	s.get("/v1/nothing").is(404)
	s.get("/v1/checks").is(405)
}

func TestEndedRequestIsNoServerError(t *testing.T) {
	s := newSite(t)
	gone, hangUp := context.WithCancel(t.Context())
	hangUp()
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	for ctx, want := range map[context.Context]int{gone: 499, late: 503} {
		recorder := httptest.NewRecorder()
		s.router.ServeHTTP(recorder, httptest.NewRequestWithContext(ctx, http.MethodGet, "/v1/agents", nil))
		if recorder.Code != want {
			t.Errorf("%v gives %d, want %d: %s", ctx.Err(), recorder.Code, want, recorder.Body)
		}
	}
}

// limited serves with an allowance of one request, which does not come back within a test.
func limited(t *testing.T, proxies ...netip.Prefix) *site {
	f := registrytest.New(t, registry.Config{})
	return serve(t, f, api.Options{Gate: gate.New(f.Auth, gate.Options{RateLimit: 0.001, TrustedProxies: proxies})})
}

func TestRateLimitSparesHealthAndCurators(t *testing.T) {
	s := limited(t)
	s.get("/v1/search").is(200)
	refused := s.send("GET /v1/search", anonymous, "", "X-Forwarded-For", "203.0.113.9").is(429, "limit").has("Access-Control-Allow-Origin", "*")
	if refused.Header.Get("Retry-After") == "" {
		t.Error("the refusal has no Retry-After")
	}
	for _, path := range []string{"/healthz", "/readyz", "/metrics"} {
		s.get(path).is(200)
	}
	s.send("GET /v1/search", admin, "").is(200)
}

func TestRequestsThatFetchCostTenReads(t *testing.T) {
	fetching := []string{"POST /v1/registrations", "POST /v1/agents/{id}/refresh", "POST /v1/checks", "POST /v1/agents/{id}/move", "POST /v1/proofs/verify"}
	f := registrytest.New(t, registry.Config{})
	for route := range routeRules {
		if !strings.Contains(route, "/v1") {
			continue
		}
		// The allowance is ten reads. The bubble's clock stands still, so none comes back.
		synctest.Test(t, func(t *testing.T) {
			router := api.New(api.Options{Registry: f.Registry, Gate: gate.New(f.Auth, gate.Options{RateLimit: 5})})
			method, path, _ := strings.Cut(fill(route, "x"), " ")
			var second *httptest.ResponseRecorder
			for range 2 {
				second = httptest.NewRecorder()
				router.ServeHTTP(second, httptest.NewRequestWithContext(t.Context(), method, path+"?unknown", nil))
			}
			if (second.Code == http.StatusTooManyRequests) != slices.Contains(fetching, route) {
				t.Errorf("the second %s gives %d", route, second.Code)
			}
		})
	}
}

func TestClientsBehindANamedProxyAreLimitedApart(t *testing.T) {
	s := limited(t, netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128"))
	s.send("GET /v1/search", anonymous, "", "X-Forwarded-For", "203.0.113.1").is(200)
	s.send("GET /v1/search", anonymous, "", "X-Forwarded-For", "203.0.113.2").is(200)
	s.send("GET /v1/search", anonymous, "", "X-Forwarded-For", "203.0.113.3, 203.0.113.1").is(429)
}

func TestReadinessAndOperationsOnly(t *testing.T) {
	f := registrytest.New(t, registry.Config{})
	f.Registry = f.Process(registry.Config{}) // it never loads its index
	serve(t, f, api.Options{}).get("/readyz").is(503, "still loading")
	s := serve(t, f, api.Options{OperationsOnly: true})
	s.get("/healthz").is(200)
	s.get("/readyz").is(200)
	s.get("/v1/search").is(404)
	s.send("BREW /healthz", anonymous, "")
	s.get("/metrics").is(200, `agentdex_http_request_duration_seconds_count{method="GET",route="/healthz",status="200"} 1`, `method="other"`).lacks("BREW", "/v1/search")
}
