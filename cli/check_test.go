package cli

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

func TestCheckJudgesAFile(t *testing.T) {
	clean := simhost.Card("acme.com", "Tides", "weather")
	keyed := edited(t, clean, map[string]any{
		"securitySchemes":      map[string]any{"key": map[string]any{"apiKeySecurityScheme": map[string]string{"location": "query", "name": "k"}}},
		"securityRequirements": []any{map[string]any{"schemes": map[string]any{"key": map[string]any{}}}},
	})
	for _, test := range []struct {
		name  string
		body  []byte
		flags []string
		code  int
		want  []string
	}{
		{"clean", clean, []string{"--strict"}, 0, []string{"can be listed: nothing to fix", "JSONRPC at https://acme.com/a2a", "1 skill", "none is declared", "unsigned"}},
		{"a warning", keyed, nil, 0, []string{"1 warning", "callers need key", "an API key, sent in the query parameter k", "at /securitySchemes/key", "Fix: "}},
		{"a warning under --strict", keyed, []string{"--strict"}, 1, []string{"--strict allows no warnings"}},
		{"a private endpoint", simhost.Card("10.0.0.7", "Tides"), nil, 1, []string{"cannot be listed", "no-usable-endpoint at /supportedInterfaces/0/url"}},
		{"an allowed private endpoint", simhost.Card("10.0.0.7", "Tides"), []string{"--allow-private", "10.0.0.0/8"}, 0, nil},
		{"no card", []byte("<html>"), nil, 1, []string{"gave no agent card"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			args := append([]string{"check", tempFile(t, "card.json", test.body)}, test.flags...)
			execute(t, "", args...).exits(test.code, test.want...).omits("\x1b")
			report := decoded[map[string]any](execute(t, "", append(args, "--json")...).exits(test.code))
			for _, member := range []string{"isCard", "listable", "agent", "findings"} {
				if _, ok := report[member]; !ok {
					t.Errorf("the JSON has no %s", member)
				}
			}
		})
	}
}

// network returns simulated hosts, and the flags that make check reach them and nothing else.
func network(t *testing.T) (*simhost.Network, []string) {
	hosts, err := simhost.Start()
	must(t, err)
	t.Cleanup(hosts.Close)
	return hosts, []string{"check", "--egress-proxy", hosts.ProxyURL().String(), "--ca-file", tempFile(t, "ca.pem", hosts.CAPEM())}
}

func TestCheckReportsHowALiveCardIsServed(t *testing.T) {
	hosts, check := network(t)
	hosts.Host("acme.com").SetFile(card.LegacyPath, simhost.Card("acme.com", "Tides"))
	hosts.Host("acme.com").SetHeader("Cache-Control", "max-age=60")
	execute(t, "", append(check, "Acme.com")...).exits(0, "Serving", "fresh for 1m0s", "answers 304", "serving-older-path-only")
	execute(t, "", append(check, "https://acme.com/card.json")...).exits(1, "404")
	execute(t, "", append(check, "acme.com", "--host", "acme.com")...).exits(2, "go with a file")

	hosts.Host("127.0.0.1").SetCard(simhost.Card(hosts.Addr(), "Local"))
	direct := []string{"check", hosts.Addr(), "--ca-file", check[4]}
	execute(t, "", direct...).exits(1, "--allow-private")
	execute(t, "", append(direct, "--allow-private", "127.0.0.1")...).exits(0, "Local")
}

func TestCheckOfALocalServerWorksOrGivesTheCommandThatDoes(t *testing.T) {
	var requests atomic.Int32
	origin := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		_, port, _ := strings.Cut(r.Host, ":")
		_, _ = w.Write(bytes.ReplaceAll(simhost.Card("localhost:"+port, "Local"), []byte("https:"), []byte("http:")))
	}))
	port := strings.TrimPrefix(origin, "http://127.0.0.1")
	for _, args := range [][]string{
		{"localhost" + port},
		{"127.0.0.1" + port},
		{origin},
		{"http://localhost" + port + "/card.json"},
		{origin, "--allow-private", "localhost"},
		{"https://localhost" + port, "--allow-private", "localhost"},
	} {
		requests.Store(0)
		refused := execute(t, "", append([]string{"check", "--json"}, args...)...).exits(1).omits("operator")
		_, command, _ := strings.Cut(decoded[wire.Report](refused).Findings[0].Remedy, "run: agentdex ")
		if command == "" || requests.Load() > 0 {
			t.Fatalf("%q made %d requests, and gave:\n%s", args, requests.Load(), refused.out)
		}
		execute(t, "", strings.Fields(command)...).exits(0, "Local", "can be listed")
	}
	execute(t, "", "check", "localhost"+port, "--allow-private", "localhost").exits(0, "serving-plain-http")
}

func TestPublicHostIsNotAskedOverPlainHTTP(t *testing.T) {
	_, check := network(t)
	execute(t, "", append(check, "nowhere.test", "--allow-private", "localhost")...).exits(1, "https://nowhere.test").omits("http://")
	execute(t, "", append(check, "http://nowhere.test")...).exits(1, "Use an https:// URL")
}

func TestAFileNeverBecomesARequest(t *testing.T) {
	hosts, check := network(t)
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("cards.d", 0o755))
	for _, missing := range []string{"card.json", "Card.JSON", "./x", "../x.com", "/x.com", "cards/a.json", "cards.d/a", "card", `C:\card`, ".well-known/agent.json"} {
		execute(t, "", append(check, missing)...).exits(2, "there is no file")
	}
	execute(t, "", append(check, "cards.d")...).exits(2, "is a folder")
	host := hosts.Host("acme.com")
	must(t, os.WriteFile("acme.com", simhost.Card("acme.com", "On disk"), 0o644))
	if execute(t, "", append(check, "acme.com")...).exits(0, "On disk"); len(host.Requests()) > 0 {
		t.Errorf("a file made the requests %v", host.Requests())
	}
}

func TestCheckRefusesKeysThatItCannotUse(t *testing.T) {
	body := string(simhost.Card("acme.com", "Tides"))
	keys := tempFile(t, "jwks.json", "[]")
	execute(t, body, "check", "-", "--jwks", keys).exits(2, "--jwks needs --host")
	execute(t, body, "check", "-", "--jwks", keys, "--host", "acme.com").exits(2, "--jwks")
	execute(t, body, "check", "-", "--jwks", keys+".gone", "--host", "acme.com").exits(2, "jwks.json.gone")
	execute(t, body, "check", "-", "--host", "not a host").exits(2, "--host")
}

func TestAnOversizedCardIsRefusedWithoutBeingReadWhole(t *testing.T) {
	in := strings.NewReader(strings.Repeat(" ", 3*card.MaxBytes))
	var out bytes.Buffer
	code := Main(t.Context(), &Commands{}, []string{"check", "-"}, in, &out, io.Discard)
	if code != 1 || !strings.Contains(out.String(), "1 MiB") || in.Len() != 2*card.MaxBytes-1 {
		t.Errorf("exit %d with %d bytes unread:\n%s", code, in.Len(), &out)
	}
}

func signatureOf(t *testing.T, body, jwks string) card.Signature {
	t.Helper()
	return decoded[wire.Report](execute(t, body, "check", "-", "--json", "--host", "acme.com", "--jwks", jwks)).Agent.Signature
}

func TestCheckReadsAnInlineCard(t *testing.T) {
	hosts, check := network(t)
	const manifest = `{"entries": [{"identifier": "urn:air:acme.com:tides", "type": "application/a2a-agent-card+json", "data": %s}]}`
	hosts.Host("acme.com").SetFile("/ard.json", fmt.Appendf(nil, manifest, simhost.Card("acme.com", "Tides")))
	execute(t, "", append(check, "https://acme.com/ard.json#urn:air:acme.com:tides")...).exits(0, "Tides")
	execute(t, "", append(check, "https://acme.com/ard.json#urn:air:acme.com:other")...).exits(1, "catalog-entry-missing")
}
