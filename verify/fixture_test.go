package verify

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

const (
	testHost   = "agent.example.com"
	testKeyURL = "https://agent.example.com/.well-known/jwks.json"
)

// sampleCards are unsigned cards on which the forms disagree in different ways.
var sampleCards = map[string]string{
	"plain":   cardWith(`"description":"Tides."`),
	"unicode": cardWith(`"description":"조수 🌊 <&> \u2028\u007f\u0001\b\"\\/"`),
	"empty":   cardWith(`"description":"","documentationUrl":"","securitySchemes":{},"provider":{"url":"","organization":"Ports"}`),
	"unknown": cardWith(`"x-price":{"eur":1.50},"icon_url":"https://agent.example.com/i.png"`),
	"security": cardWith(`"securityRequirements":[{"schemes":{"bearer":{"list":[]}}},{"schemes":{"oauth":{"list":["read"]}}}],
		"securitySchemes":{"bearer":{"httpAuthSecurityScheme":{"scheme":"bearer"}},"mtls":{"mtlsSecurityScheme":{"description":"Ours"}},
		"oauth":{"oauth2SecurityScheme":{"flows":{"authorizationCode":{"authorizationUrl":"https://agent.example.com/authorize",
		"tokenUrl":"https://agent.example.com/token","scopes":{"read":"Read","book":""},"pkceRequired":false}}}}}`),
	"params": `{"name":"Tides","supportedInterfaces":[{"url":"https://agent.example.com/a2a"}],"skills":[],"capabilities":{"extensions":[
		{"uri":"urn:x","required":false,"params":{"\ufb33":100,"😀":1e21,"n":[0.0000001,-0.0,1.50,null,{}]}}]}}`,
	"mistyped": `{"name":"Tides","version":1.50,"provider":"Ports","defaultInputModes":"text","capabilities":{"streaming":"False","pushNotifications":0},
		"icon_url":"i","iconUrl":null,"skills":["tides",{"id":7,"tags":[["a",null,true],null],"examples":[{"q":"?"}]}],"securitySchemes":[
		{"oauth2SecurityScheme":{"flows":{"password":{"tokenUrl":"p"},"client_credentials":{"token_url":"c","scopes":["read"]}}}}]}`,
	"legacy": `{"name":"Tidé","url":"https://agent.example.com/a2a","protocolVersion":"0.3.0","skills":[{"id":"t","tags":[]}],
		"securitySchemes":{"key":{"type":"apiKey","in":"header","name":"X-Key"}},"security":[{"key":[]}]}`,
}

func cardWith(members string) string {
	return `{"name":"Tides","version":"1","supportedInterfaces":[{"url":"https://agent.example.com/a2a","protocolBinding":"JSONRPC",
		"protocolVersion":"1.0"}],"capabilities":{"streaming":false},"skills":[{"id":"t","name":"T","tags":["sea"]}],` + members + `}`
}

// must unwraps a step that a test depends on but is not about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func treeOf(body []byte) jsontree.Tree { return must(jsontree.Parse(body)) }

func newSigner(kid string) Signer {
	key := must(GenerateKey("ES256"))
	key.KeyID = kid
	return Signer{Key: key}
}

func keysOf(signers ...Signer) KeySet {
	var items []*jsontree.Value
	for _, s := range signers {
		items = append(items, treeOf(s.KeySet()).Root.Get("keys").Items...)
	}
	return newKeySet(items)
}

// keyFunc is a KeySource.
type keyFunc func(ctx context.Context, url string, refresh bool) (KeySet, error)

func (f keyFunc) KeySet(ctx context.Context, url string, refresh bool) (KeySet, error) {
	return f(ctx, url, refresh)
}

var errOffline = errors.New("offline")

// hostWith verifies for a host that serves set at its well-known path.
func hostWith(set KeySet) Verifier {
	return Verifier{Host: testHost, Keys: keyFunc(func(_ context.Context, url string, _ bool) (KeySet, error) {
		if url != testKeyURL {
			return KeySet{}, errOffline
		}
		return set, nil
	})}
}

func codesOf(result Result) string {
	var codes []string
	for _, f := range result.Findings {
		codes = append(codes, strings.TrimPrefix(f.Code, "signature-"))
	}
	return strings.Join(codes, " ")
}

type vector struct {
	name, status, form string
	unsignedPaths      []string
	body, jwks         []byte
}

func loadVectors(t testing.TB) []vector {
	t.Helper()
	read := func(path ...string) []byte {
		return must(os.ReadFile(filepath.Join("testdata/vectors", filepath.Join(path...))))
	}
	var vectors []vector
	for _, row := range strings.Split(strings.TrimSpace(string(read("expected.tsv"))), "\n")[1:] {
		cells := strings.Split(row, "\t")
		v := vector{name: cells[0], status: cells[2], form: cells[3], body: read(cells[0], "card.json"), jwks: read(cells[0], "jwks.json")}
		if err := json.Unmarshal([]byte(cells[4]), &v.unsignedPaths); err != nil {
			t.Fatal(err)
		}
		vectors = append(vectors, v)
	}
	return vectors
}

func (v vector) verifier() Verifier { return hostWith(must(ParseKeySet(v.jwks))) }
