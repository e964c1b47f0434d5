package egress_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startNetwork(t testing.TB) *simhost.Network {
	t.Helper()
	network, err := simhost.Start()
	must(t, err)
	t.Cleanup(network.Close)
	return network
}

func newClient(t testing.TB, options egress.Options) *egress.Client {
	client := egress.New(options)
	t.Cleanup(client.Close)
	return client
}

func start(t testing.TB) (*simhost.Network, *egress.Client) {
	network := startNetwork(t)
	return network, newClient(t, network.EgressOptions())
}

// directOptions reach 127.0.0.1 without the proxy.
func directOptions(t *testing.T, network *simhost.Network) egress.Options {
	options := network.EgressOptions()
	options.Proxy, options.AllowPrivate = nil, allowlist(t, "127.0.0.1")
	return options
}

func allowlist(t *testing.T, entries ...string) egress.Allowlist {
	t.Helper()
	list, err := egress.ParseAllowlist(entries)
	must(t, err)
	return list
}

func do(t *testing.T, client *egress.Client, request egress.Request) *egress.Response {
	t.Helper()
	response, err := client.Do(t.Context(), request)
	must(t, err)
	return response
}

func wantError(t *testing.T, err error, code string, phrases ...string) egress.Error {
	t.Helper()
	failure, ok := errors.AsType[*egress.Error](err)
	if !ok || failure.Code != code || failure.Remedy == "" {
		t.Fatalf("got %#v, want the code %s and a remedy", err, code)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q lacks %q", err, phrase)
		}
	}
	return *failure
}

func wantAbsent(t *testing.T, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			t.Errorf("%q shows %q", text, secret)
		}
	}
}

func redirect(status int, location string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", location)
		w.WriteHeader(status)
	}
}

// raw answers with exactly these bytes, and hangs up.
func raw(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, text)
			conn.Close()
		}
	}
}
