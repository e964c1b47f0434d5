//go:build interop

package interop

import (
	"bytes"
	"context"
	"crypto"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2acrypto"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/verify"
)

// The ways around a caveat that `agentdex sign` names.
const (
	goCompat   verify.Client = "The Go SDK with the parser of a2av0"
	scriptJSON verify.Client = "The JavaScript SDK, given the JSON"
)

var shortNames = map[verify.Client]string{
	verify.GoSDK: "go", goCompat: "go-compat", verify.PythonSDK: "py", verify.Python03SDK: "py03",
	verify.JavaScriptSDK: "js", verify.JavaScriptLegacySDK: "js-compat", scriptJSON: "js-json",
}

// answers holds, for each client, "accepted" or why it rejected a card.
type answers map[verify.Client]string

func (a answers) acceptors() string {
	var names []string
	for client, answer := range a {
		if answer == "accepted" {
			names = append(names, shortNames[client])
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// askClients serves each card, and has every SDK fetch and verify it.
func askClients(t *testing.T, signer verify.Signer, cards map[string][]byte) map[string]answers {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(cards[strings.TrimSuffix(r.URL.Path[1:], card.WellKnownPath)])
	}))
	defer server.Close()
	names := slices.Sorted(maps.Keys(cards))
	args := []string{tempFile(t, signer.KeySet())}
	all := map[string]answers{}
	for _, name := range names {
		base := server.URL + "/" + name
		args = append(args, base)
		all[name] = answers{
			verify.GoSDK: askGo(t.Context(), signer, base, agentcard.DefaultCardParser),
			goCompat:     askGo(t.Context(), signer, base, a2av0.NewAgentCardParser()),
		}
	}
	node := func(way string) *exec.Cmd {
		return exec.CommandContext(t.Context(), "node", append([]string{"verify-card.mjs", way}, args...)...)
	}
	for client, command := range map[verify.Client]*exec.Cmd{
		verify.JavaScriptSDK:       node("resolver"),
		verify.JavaScriptLegacySDK: node("legacyCompat"),
		scriptJSON:                 node("json"),
		verify.PythonSDK:           python(t, current, "verify_card.py", args...),
		verify.Python03SDK:         python(t, legacy, "verify_card.py", args...),
	} {
		for i, line := range outputLines(t, command) {
			all[names[i]][client] = line
		}
	}
	return all
}

func askGo(ctx context.Context, signer verify.Signer, base string, parser agentcard.Parser) string {
	key := a2acrypto.KeyResolverFunc(func(context.Context, string) (crypto.PublicKey, error) { return signer.Key.Public().Key, nil })
	resolver := agentcard.Resolver{CardParser: parser, Verifier: a2acrypto.NewVerifier(a2acrypto.VerifierConfig{KeyResolver: key})}
	resolved, err := resolver.Resolve(ctx, base+card.WellKnownPath)
	if err != nil || len(resolved.Signatures) == 0 {
		return fmt.Sprint("rejected ", err)
	}
	return "accepted"
}

// checkCaveats holds what Caveats foretells to what the clients did.
func checkCaveats(t *testing.T, name string, signer verify.Signer, signed []byte, got answers) {
	t.Helper()
	root := must(card.Parse(signed)).Root
	clients := []verify.Client{verify.GoSDK, verify.JavaScriptSDK, verify.PythonSDK}
	if root.Get("url") != nil {
		clients = append(clients, verify.Python03SDK)
		if root.Get("supportedInterfaces") == nil {
			clients = append(clients, verify.JavaScriptLegacySDK)
		}
	}
	caveats := must(signer.Caveats(signed))
	for _, client := range clients {
		i := slices.IndexFunc(caveats, func(c verify.Caveat) bool { return c.Client == client })
		switch accepted := got[client] == "accepted"; {
		case !accepted && i < 0:
			t.Errorf("%s: with no caveat, %s: %s", name, client, got[client])
		case accepted && i >= 0 && caveats[i].Certain:
			t.Errorf("%s: accepted, despite: %s", name, caveats[i])
		}
	}
}

const (
	basics = `"name":"Tides","description":"Marées 🌊 <&>","version":"1","defaultInputModes":["text/plain"],"defaultOutputModes":["text/plain"],
		"skills":[{"id":"t","name":"T","description":"Tides.","tags":["sea"],"examples":[]}]`
	plain    = `"capabilities":{"streaming":false}`
	params   = `"capabilities":{"extensions":[{"uri":"urn:x","required":false,"params":{"דּ":100,"😀":1e21,"n":[0.0000001,1.50,null,{}]}}]}`
	v1       = `"supportedInterfaces":[{"url":"https://agent.test/a2a","protocolBinding":"JSONRPC","protocolVersion":"1.0"}]`
	v03      = `"url":"https://agent.test/a2a","protocolVersion":"0.3.0"`
	flow     = `"clientCredentials":{"tokenUrl":"https://agent.test/token","scopes":{"read":"Read"}}`
	oauthV1  = `"oauth2SecurityScheme":{"flows":{` + flow + `}}`
	oauthV03 = `"type":"oauth2","flows":{` + flow + `}`
	needsV1  = `"securityRequirements":[{"schemes":{"o":{"list":["read"]}}}]`
	needsV03 = `"security":[{"o":["read"]}]`
)

func cardOf(members ...string) []byte {
	return []byte("{" + basics + "," + strings.Join(members, ",") + "}")
}

func scheme(members ...string) string {
	return `"securitySchemes":{"o":{` + strings.Join(members, ",") + `}}`
}

func TestSignedCardsVerifyThroughEachResolverOrSignSaysWhyNot(t *testing.T) {
	t.Parallel()
	const (
		everyCurrent = "go go-compat js js-compat js-json py"
		everyLegacy  = "go go-compat js-compat py py03"
	)
	tests := map[string]struct {
		body      []byte
		acceptors string
	}{
		"1.0":              {cardOf(v1, plain, `"x-price":1`), everyCurrent},
		"1.0-params":       {cardOf(v1, params), everyCurrent},
		"1.0-oauth":        {cardOf(v1, plain, scheme(oauthV1), needsV1), "go go-compat js-json py"},
		"1.0-bearer":       {cardOf(v1, plain, scheme(`"httpAuthSecurityScheme":{"scheme":"bearer"}`)), "go go-compat js-json py"},
		"1.0-bare-mtls":    {cardOf(v1, plain, scheme(`"mtlsSecurityScheme":{}`)), "go go-compat"},
		"1.0-mtls":         {cardOf(v1, plain, scheme(`"mtlsSecurityScheme":{"description":"Ours"}`)), "go go-compat js-json py"},
		"1.0-both-shapes":  {cardOf(v1, plain, scheme(oauthV1, oauthV03), needsV1), everyCurrent},
		"0.3":              {cardOf(v03, plain), everyLegacy},
		"0.3-params":       {cardOf(v03, params), everyLegacy},
		"0.3-extended":     {cardOf(v03, plain, `"supportsAuthenticatedExtendedCard":true,"documentation_url":"https://agent.test"`), everyLegacy},
		"0.3-not-extended": {cardOf(v03, plain, `"supportsAuthenticatedExtendedCard":false,"iconUrl":null`), everyLegacy},
		"0.3-interfaces":   {cardOf(v03, plain, `"preferredTransport":"GRPC","additionalInterfaces":[{"url":"https://agent.test/r","transport":"HTTP+JSON"}]`), everyLegacy},
		"0.3-oauth":        {cardOf(v03, plain, scheme(oauthV03), needsV03), "go-compat py py03"},
		"0.3-two-flows":    {cardOf(v03, plain, scheme(`"type":"oauth2","flows":{"implicit":{"authorizationUrl":"https://agent.test/i","scopes":{}},`+flow+`}`)), "py py03"},
		"0.3-key":          {cardOf(v03, plain, scheme(`"type":"apiKey","in":"header","name":"X-Key","scheme":"stray"`), `"security":[{"o":[]}]`), "go-compat py py03"},
		"0.2":              {cardOf(`"url":"https://agent.test/a2a"`, plain), everyLegacy},
		"0.1-open":         {cardOf(`"url":"https://agent.test/a2a"`, plain, `"authentication":{"schemes":[]}`), everyLegacy},
		"0.1-bearer":       {cardOf(`"url":"https://agent.test/a2a"`, plain, `"authentication":{"schemes":["Bearer"]}`), "go go-compat"},
		"both":             {cardOf(v1, v03, plain), everyCurrent + " py03"},
		"both-oauth":       {cardOf(v1, v03, plain, scheme(oauthV1, oauthV03), needsV1, needsV03), everyCurrent + " py03"},
		"both-1.0-scheme":  {cardOf(v1, v03, plain, scheme(oauthV1), needsV1, needsV03), "go go-compat js-json py"},
	}
	signer := newSigner("ES256")
	key := keyFile(t, signer)
	cards := map[string][]byte{}
	for name, test := range tests {
		signed, _ := agentdex(t, test.body, "sign", "-", "--key", key, "--host", "agent.test")
		cards[name] = signed
		cards[name+"-other-endpoint"] = bytes.ReplaceAll(signed, []byte("/a2a"), []byte("/a2b"))
		if bytes.Contains(signed, []byte("/token")) {
			cards[name+"-other-token-url"] = bytes.ReplaceAll(signed, []byte("/token"), []byte("/taken"))
		}
	}
	for name, got := range askClients(t, signer, cards) {
		test, isHonest := tests[name]
		if got.acceptors() != test.acceptors {
			t.Errorf("%s: accepted by %q, want %q\n%q", name, got.acceptors(), test.acceptors, got)
		}
		if isHonest {
			checkCaveats(t, name, signer, cards[name], got)
		}
	}
}

func TestEachKindOfKeyVerifiesInEachSDKOrSignSaysWhyNot(t *testing.T) {
	t.Parallel()
	for _, alg := range []string{"ES384", "RS256", "PS256", "EdDSA"} {
		signer := newSigner(alg)
		signed := must(signer.Sign(cardOf(v1, v03, plain)))
		checkCaveats(t, alg, signer, signed, askClients(t, signer, map[string][]byte{alg: signed})[alg])
	}
}
