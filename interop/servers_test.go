//go:build interop

package interop

import (
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/crawler/probe"
	"github.com/agentdex-project/agentdex/verify"
)

// report is the part of `agentdex check --json` that these tests read.
type report struct {
	Listable bool
	Agent    wire.Agent
	Findings []card.Finding
}

func check(t *testing.T, stdin []byte, args ...string) (got report) {
	t.Helper()
	out, notes := agentdex(t, stdin, append([]string{"check", "--json"}, args...)...)
	if err := json.Unmarshal(out, &got); err != nil {
		t.Fatalf("check %q: %v\n%s", args, err, notes)
	}
	return got
}

// wantVerified checks the card that a server gives, as if agent.test had served it with the signer's key set.
func wantVerified(t *testing.T, base string, signer verify.Signer, form string) {
	t.Helper()
	response := must(http.Get(base + card.WellKnownPath))
	defer response.Body.Close()
	body := must(io.ReadAll(response.Body))
	flags := []string{"-", "--host", "agent.test", "--jwks", tempFile(t, signer.KeySet())}
	if got := check(t, body, flags...); !got.Listable || got.Agent.Signature.Status != card.Verified || got.Agent.Signature.Form != form {
		t.Errorf("%s: got %+v and %+v, want it verified as %s\n%s", base, got.Agent.Signature, got.Findings, form, body)
	}
	edited := strings.ReplaceAll(string(body), "agent.test/a2a", "agent.test/a2b")
	if got := check(t, []byte(edited), flags...); got.Agent.Signature.Status != card.Invalid {
		t.Errorf("%s, with another endpoint: got %+v", base, got.Agent.Signature)
	}
}

func wantHealth(t *testing.T, want wire.Health, endpoints ...card.Interface) {
	t.Helper()
	client := egress.New(egress.Options{AllowPrivate: must(egress.ParseAllowlist([]string{"127.0.0.1"}))})
	defer client.Close()
	for _, endpoint := range endpoints {
		if got := probe.Endpoint(t.Context(), client, endpoint, card.Auth{}, true); got.Health != want {
			t.Errorf("%+v: got %+v, want %s", endpoint, got, want)
		}
	}
}

func rpc(url, version string) card.Interface {
	return card.Interface{URL: url, Binding: card.BindingJSONRPC, ProtocolVersion: version}
}

func rest(url, version, tenant string) card.Interface {
	return card.Interface{URL: url, Binding: card.BindingHTTPJSON, ProtocolVersion: version, Tenant: tenant}
}

func TestPythonSDKsSignaturesVerifyAndItsServerIsReachable(t *testing.T) {
	t.Parallel()
	signer := newSigner("ES256")
	// The SDK adds unsigned members of 0.3 to a card that has such an interface.
	for form, body := range map[string][]byte{
		"pruned": cardOf(v1, params, scheme(oauthV1), needsV1),
		"v1-jcs": cardOf(v03, params, scheme(oauthV03), needsV03),
	} {
		t.Run(form, func(t *testing.T) {
			origin := serve(t, python(t, current, "sdk_agent.py", tempFile(t, body), keyFile(t, signer)))
			wantVerified(t, origin, signer, form)
			wantHealth(t, wire.HealthReachable, rpc(origin+"/rpc", "1.0"), rpc(origin+"/rpc", "0.3"),
				rest(origin+"/rest", "1.0", ""), rest(origin+"/rest", "1.0", "acme"), rest(origin+"/rest", "0.3", ""))
			wantHealth(t, wire.HealthNotA2A, rpc(origin+"/other", "1.0"), rest(origin+"/other", "1.0", "acme"))
		})
	}
}

func TestCrewAIsSignaturesVerifyAndItsServerIsReachable(t *testing.T) {
	t.Parallel()
	signer := newSigner("RS256")
	origin := serve(t, python(t, legacy, "crewai_agents.py", "https://agent.test/a2a", keyFile(t, signer)))
	for path, form := range map[string]string{"ascii": "raw", "accent": "raw-py", "no-kid": "raw-py", "rich": "raw-py", "nulls": "model-py", "sdk": "v03-py"} {
		wantVerified(t, origin+"/"+path, signer, form)
	}
	wantHealth(t, wire.HealthReachable, rpc(origin+"/rpc", "0.3"), rest(origin+"/rest", "0.3", ""))
	// The server is alive, though it lacks the methods of 1.0.
	wantHealth(t, wire.HealthUnknown, rpc(origin+"/rpc", "1.0"))
}

func TestADKsCardIsReadAndItsServerIsReachable(t *testing.T) {
	t.Parallel()
	origin := serve(t, python(t, current, "adk_agent.py"))
	port := strings.TrimPrefix(origin, "http://127.0.0.1")
	for _, target := range []string{origin, "127.0.0.1" + port, "localhost" + port} {
		got := check(t, nil, target, "--allow-private", "127.0.0.1")
		if !got.Listable || got.Agent.Name != "tides" || len(got.Agent.Skills) != 2 {
			t.Fatalf("%s: got %+v", target, got)
		}
		wantHealth(t, wire.HealthReachable, got.Agent.Interfaces...)
	}
}

func TestSignedCardStaysVerifiedWhenADKServesIt(t *testing.T) {
	t.Parallel()
	signer := newSigner("ES256")
	signed := must(signer.Sign(cardOf(v03, plain, scheme(oauthV03), needsV03)))
	wantVerified(t, serve(t, python(t, current, "adk_agent.py", tempFile(t, signed))), signer, "v1-jcs")
}

func TestMCPServersAreNotAgents(t *testing.T) {
	t.Parallel()
	pythonOrigin := serve(t, python(t, current, "mcp_server.py"))
	scriptOrigin := serve(t, exec.CommandContext(t.Context(), "node", "mcp-server.mjs"))
	for _, url := range []string{
		pythonOrigin + "/sessions/mcp", pythonOrigin + "/stateless/mcp", pythonOrigin + "/json/mcp",
		scriptOrigin + "/sessions", scriptOrigin + "/stateless",
	} {
		wantHealth(t, wire.HealthNotA2A, rpc(url, "1.0"), rpc(url, "0.3"), rest(url, "1.0", "acme"))
	}
}
