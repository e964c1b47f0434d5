package verify

import (
	"bytes"
	"context"
	"crypto"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acrypto"
	"github.com/go-jose/go-jose/v4"

	"github.com/agentdex-project/agentdex/card"
)

var generatedAlgorithms = []string{"ES256", "ES384", "RS256", "PS256", "EdDSA"}

func goSDKAccepts(ctx context.Context, signer Signer, signed []byte) bool {
	var parsed struct{ Signatures []*a2a.AgentCardSignature }
	verifier := a2acrypto.NewVerifier(a2acrypto.VerifierConfig{
		KeyResolver: a2acrypto.KeyResolverFunc(func(context.Context, string) (crypto.PublicKey, error) { return signer.Key.Public().Key, nil }),
	})
	return json.Unmarshal(signed, &parsed) == nil &&
		slices.ContainsFunc(parsed.Signatures, func(s *a2a.AgentCardSignature) bool { return verifier.Verify(ctx, signed, s) == nil })
}

func TestSignedCardsAreWhollyVerifiedHereAndByTheGoSDK(t *testing.T) {
	for _, alg := range generatedAlgorithms {
		signer := Signer{Key: must(GenerateKey(alg)), KeySetURL: testKeyURL}
		for name, body := range sampleCards {
			signed := must(signer.Sign([]byte(body)))
			result := hostWith(keysOf(signer)).Verify(t.Context(), treeOf(signed))
			if got := result.Signature; got.Status != card.Verified || got.Form != "raw" || got.Algorithm != alg ||
				got.KeyID != got.KeyThumbprint || len(result.Findings) > 0 {
				t.Errorf("%s, %s: got %+v", alg, name, result)
			}
			// The Go SDK has no PS256.
			if got := goSDKAccepts(t.Context(), signer, signed); got != (alg != "PS256") {
				t.Errorf("%s, %s: the Go SDK's acceptance is %v", alg, name, got)
			}
		}
	}
}

// Each vector's own signature shows which bytes its SDK computes for that card.
func TestSignCoversThePayloadOfEachCurrentSDK(t *testing.T) {
	for _, v := range loadVectors(t) {
		sdk, _, _ := strings.Cut(v.name, "-")
		if !slices.Contains([]string{"go", "js", "py03", "py11", "py1193"}, sdk) || v.status == "invalid" {
			continue
		}
		root := treeOf(v.body).Root
		if sdk == "py11" { // Python reads 100 and 100.0 alike, and signs the second
			root = treeOf([]byte(strings.NewReplacer(":100.0", ":100", ":1e-06", ":0.000001", ":1e+16", ":10000000000000000").Replace(string(v.body)))).Root
		}
		// These have a bare mTLS scheme, or schemes in the JS SDK's inner form, which the SDKs' payloads lose.
		isUnsafe := bytes.Contains(v.body, []byte(`"$case"`)) || root.Get("securitySchemes").Get("mtls") != nil
		items := root.Get("signatures").Items
		e, _ := readEntry(items[len(items)-1], "")
		public := must(ParseKeySet(v.jwks)).withID(e.kid)[0].jwk.Key
		isSigned := slices.ContainsFunc(must(safePayloads(withoutSignatures(root))), func(p *payload) bool { return e.jws.DetachedVerify(p.bytes, public) == nil })
		if want := sdk == "go" || !isUnsafe; isSigned != want {
			t.Errorf("%s: whether the SDK's payload is signed is %v, want %v", v.name, isSigned, want)
		}
	}
}

func TestNoSignedPayloadLeavesOutTheEndpointOrAuthentication(t *testing.T) {
	const legacy = `{"name":"Tides","url":"https://agent.example.com/a2a","skills":[],`
	const oauth = `{"flows":{"clientCredentials":{"tokenUrl":"https://agent.example.com/token","scopes":{}}}`
	for body, kept := range map[string][]string{
		legacy + `"version":"1"}`: nil,
		legacy + `"securitySchemes":{"o":` + oauth + `,"type":"oauth2"}},"security":[{"o":["book"]}]}`:                    {"/token", "book"},
		legacy + `"securitySchemes":{"m":{"type":"mutualTLS"}}}`:                                                          {"mutualTLS"},
		legacy + `"securitySchemes":{"b":{"type":"bearer"}}}`:                                                             {"bearer"},
		legacy + `"authentication":{"schemes":["Bearer"]}}`:                                                               {"Bearer"},
		cardWith(`"securitySchemes":{"o":{"oauth2SecurityScheme":` + oauth + `}}},"security":[{"o":["book"]}]`):           {"/token", "book"},
		cardWith(`"url":"https://agent.example.com/a2a","securitySchemes":{"o":{"oauth2SecurityScheme":` + oauth + `}}}`): {"/token"},
		cardWith(`"securitySchemes":{"k":{"type":"apiKey","in":"header","name":"X-Key"}}`):                                {"X-Key"},
	} {
		for _, p := range must(safePayloads(treeOf([]byte(body)).Root)) {
			for _, text := range append(kept, "/a2a") {
				if !bytes.Contains(p.bytes, []byte(text)) {
					t.Errorf("%s is signed without %s:\n%s", body, text, p.bytes)
				}
			}
		}
		if len(must(newSigner("k").Caveats([]byte(body)))) == 0 {
			t.Errorf("%s: no caveat names the client that is left out", body)
		}
	}
}

func TestSigningAgainReplacesOnlyItsOwnSignatures(t *testing.T) {
	first, second := newSigner("first"), newSigner("second")
	for name, want := range map[string]int{"plain": 1, "unicode": 2, "security": 2, "params": 3, "legacy": 4} {
		body := []byte(sampleCards[name])
		tree := signedTree(first, must(second.Sign(must(first.Sign(body)))))
		if got := len(tree.Root.Get("signatures").Items); got != 2*want {
			t.Errorf("%s: two keys left %d signatures, want %d", name, got, 2*want)
		}
		if got := hostWith(keysOf(second)).Verify(t.Context(), tree).Signature; got.Status != card.Verified {
			t.Errorf("%s: the other key's signature is %+v", name, got)
		}
		if got, want := withoutSignatures(tree.Root).AppendJSON(nil), treeOf(body).Root.AppendJSON(nil); string(got) != string(want) {
			t.Errorf("%s: content became %s, want %s", name, got, want)
		}
	}
}

func TestBareKeyGetsAKidAndAnAlgorithm(t *testing.T) {
	for _, alg := range []string{"ES384", "RS256", "EdDSA"} {
		key := must(GenerateKey(alg))
		signer := Signer{Key: &jose.JSONWebKey{Key: key.Key}}
		got := hostWith(keysOf(signer)).Verify(t.Context(), signedTree(signer, plainCard)).Signature
		if got.Status != card.Verified || got.Algorithm != alg || got.KeyID != key.KeyID {
			t.Errorf("%s: got %+v", alg, got)
		}
	}
}

func TestSigningRefusesWithTheCause(t *testing.T) {
	signer := newSigner("k")
	public := signer.Key.Public()
	sign := func(s Signer, body string) error { _, err := s.Sign([]byte(body)); return err }
	_, badForm := signer.SignForm(plainCard, "jcs")
	_, badAlgorithm := GenerateKey("HS256")
	for want, err := range map[string]error{
		"not valid JSON":    sign(signer, `{`),
		"not a JSON object": sign(signer, `[]`),
		"repeats the name":  sign(signer, `{"a":1,"a":2}`),
		"lone surrogate":    sign(signer, `{"a":"\ud800"}`),
		"too large for":     sign(signer, `{"a":1e999}`),
		"not an array":      sign(signer, `{"signatures":"x"}`),
		"limit is 16":       sign(signer, `{"signatures":[{}`+strings.Repeat(",{}", 15)+`]}`),
		"1 MiB":             sign(signer, fmt.Sprintf(`{"name":"%s"}`, strings.Repeat("x", card.MaxBytes-20))),
		"a public key":      sign(Signer{Key: &public}, `{}`),
		"must be an EC":     sign(Signer{Key: &jose.JSONWebKey{Key: []byte("secret")}}, `{}`),
		"agentdex keygen":   sign(Signer{}, `{}`),
		"does not fit":      sign(Signer{Key: &jose.JSONWebKey{Key: signer.Key.Key, Algorithm: "ES384"}}, `{}`),
		"HTTPS":             sign(Signer{Key: signer.Key, KeySetURL: "http://acme.com/k"}, `{}`),
		"v1-jcs":            badForm,
		"choose ES256":      badAlgorithm,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
