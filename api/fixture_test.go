package api_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api"
	"github.com/agentdex-project/agentdex/api/rest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/verify"
)

const (
	admin     = registrytest.AdminToken
	anonymous = ""
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	os.Exit(registrytest.Main(m))
}

// site is a real registry behind a real HTTP server.
type site struct {
	*registrytest.Fixture
	t      testing.TB
	router *echo.Echo
	url    string
}

func newSite(t testing.TB) *site {
	return serve(t, registrytest.New(t, registry.Config{}), api.Options{})
}

// serve starts the API, after mount has added other routes to it.
func serve(t testing.TB, f *registrytest.Fixture, options api.Options, mount ...func(*echo.Echo)) *site {
	options.Registry = f.Registry
	router := api.New(options)
	for _, add := range mount {
		add(router)
	}
	server := httptest.NewServer(router)
	t.Cleanup(server.Close)
	return &site{Fixture: f, t: t, router: router, url: server.URL}
}

// in returns the site for a subtest.
func (s site) in(t testing.TB) *site {
	s.t = t
	return &s
}

func (s *site) publish(host string, tags ...string) wire.Agent {
	s.t.Helper()
	return s.Publish(host, simhost.Card(host, "Agent of "+host, tags...))
}

type answer struct {
	*http.Response
	t    testing.TB
	line string
	body string
}

// send makes a request such as "GET /v1/me" with pairs of header names and values, and holds the answer to openapi.yaml.
func (s *site) send(line, token, body string, header ...string) answer {
	s.t.Helper()
	method, target, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+target, strings.NewReader(body))
	check(s.t, err)
	if token != anonymous {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Add(header[i], header[i+1])
	}
	return s.exchange(request)
}

func (s *site) exchange(request *http.Request) answer {
	s.t.Helper()
	response, err := http.DefaultClient.Do(request)
	check(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(s.t, err)
	line := fmt.Sprintf("%s %.200s", request.Method, request.URL.RequestURI())
	if err := conforms(request, response, body); err != nil {
		s.t.Errorf("%s: the answer breaks openapi.yaml: %.600v\n%.600s", line, err, body)
	}
	return answer{Response: response, t: s.t, line: line, body: string(body)}
}

func (s *site) get(target string) answer {
	s.t.Helper()
	return s.send("GET "+target, anonymous, "")
}

// is demands a status, and parts of the body or, for a problem, of its detail.
func (a answer) is(status int, parts ...string) answer {
	a.t.Helper()
	if a.StatusCode != status {
		a.t.Fatalf("%s: status %d, want %d: %.600s", a.line, a.StatusCode, status, a.body)
	}
	text := a.body
	if status >= http.StatusBadRequest {
		problem := decode[rest.Problem](a.has("Content-Type", "application/problem+json").has("Cache-Control", "no-store"))
		if text = problem.Detail; problem.Status != status || problem.Title != http.StatusText(status) || text == "" {
			a.t.Errorf("%s: the problem is incomplete: %s", a.line, a.body)
		}
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			a.t.Errorf("%s: %q is not in %.1000s", a.line, part, text)
		}
	}
	return a
}

func (a answer) lacks(parts ...string) answer {
	a.t.Helper()
	for _, part := range parts {
		if strings.Contains(a.body, part) {
			a.t.Errorf("%s: %q is in %.1000s", a.line, part, a.body)
		}
	}
	return a
}

func (a answer) has(header, want string) answer {
	a.t.Helper()
	if got := a.Header.Get(header); got != want {
		a.t.Errorf("%s: %s is %q, want %q", a.line, header, got, want)
	}
	return a
}

func decode[T any](a answer) (value T) {
	a.t.Helper()
	check(a.t, json.Unmarshal([]byte(a.body), &value))
	return value
}

// object returns a JSON object of pairs of names and string values.
func object(pairs ...string) string {
	members := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		members[pairs[i]] = pairs[i+1]
	}
	encoded, _ := json.Marshal(members) // strings always encode
	return string(encoded)
}

func newSigner(t testing.TB) verify.Signer {
	key, err := verify.GenerateKey("EdDSA")
	check(t, err)
	return verify.Signer{Key: key}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
