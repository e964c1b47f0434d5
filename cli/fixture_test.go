package cli

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/api"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestMain(m *testing.M) {
	for _, name := range []string{"TOKEN", "ADMIN_TOKEN", "SERVER", "EGRESS_PROXY", "CA_FILE"} {
		os.Unsetenv(variablePrefix + "_" + name)
	}
	slog.SetLogLoggerLevel(slog.LevelWarn)
	os.Exit(registrytest.Main(m))
}

// result is how one command ended.
type result struct {
	t           *testing.T
	args        []string
	code        int
	out, errOut string
}

func execute(t *testing.T, stdin string, args ...string) result {
	var out, errOut bytes.Buffer
	code := Main(t.Context(), &Commands{}, args, strings.NewReader(stdin), &out, &errOut)
	return result{t, args, code, out.String(), errOut.String()}
}

// exits checks the exit code, and that each text is on one of the two streams.
func (r result) exits(code int, texts ...string) result {
	r.t.Helper()
	if r.code != code {
		r.t.Fatalf("%q exited with %d, want %d:\n%s%s", r.args, r.code, code, r.out, r.errOut)
	}
	for _, text := range texts {
		if !strings.Contains(r.out+r.errOut, text) {
			r.t.Errorf("%q did not print %q:\n%s%s", r.args, text, r.out, r.errOut)
		}
	}
	return r
}

func (r result) omits(text string) result {
	r.t.Helper()
	if strings.Contains(r.out+r.errOut, text) {
		r.t.Errorf("%q printed %q:\n%s%s", r.args, text, r.out, r.errOut)
	}
	return r
}

func decoded[T any](r result) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.out), &value); err != nil {
		r.t.Fatalf("%q printed no JSON: %v\n%s%s", r.args, err, r.out, r.errOut)
	}
	return value
}

// world is a real registry behind its API.
type world struct {
	*registrytest.Fixture
	t      *testing.T
	server string
}

// newWorld puts any middleware in front of the API.
func newWorld(t *testing.T, middleware ...func(http.Handler) http.Handler) world {
	f := registrytest.New(t, registry.Config{NoProbe: true})
	var handler http.Handler = api.New(api.Options{Registry: f.Registry})
	for _, wrap := range middleware {
		handler = wrap(handler)
	}
	return world{f, t, serve(t, handler)}
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func (w world) as(token string, args ...string) result {
	return execute(w.t, "", append(args, "--server", w.server, "--token", token)...)
}

func (w world) admin(args ...string) result { return w.as(registrytest.AdminToken, args...) }

func (w world) anyone(args ...string) result { return w.as("", args...) }

func (w world) list(host, name string, tags ...string) wire.Agent {
	return w.Publish(host, simhost.Card(host, name, tags...))
}

func (w world) host(names ...string) {
	for _, name := range names {
		w.Network.Host(name).SetCard(simhost.Card(name, "Agent of "+name))
	}
}

// edited returns a card with some of its members replaced.
func edited(t *testing.T, body []byte, members map[string]any) []byte {
	t.Helper()
	var all map[string]any
	must(t, json.Unmarshal(body, &all))
	for name, value := range members {
		all[name] = value
	}
	body, err := json.Marshal(all)
	must(t, err)
	return body
}

func tempFile[T string | []byte](t *testing.T, name string, content T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func namesIn(t *testing.T, folder string) []string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
