package verify

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
)

func publicJWK(s Signer) string {
	return string(treeOf(s.KeySet()).Root.Get("keys").Items[0].AppendJSON(nil))
}

func jwks(keys ...string) []byte { return []byte(`{"keys":[` + strings.Join(keys, ",") + `]}`) }

func plus(key, members string) string { return "{" + members + "," + key[1:] }

func rsaJWK(bits int) string {
	return `{"kty":"RSA","kid":"k","e":"AQAB","n":"` + base64.RawURLEncoding.EncodeToString([]byte(strings.Repeat("\xff", bits/8))) + `"}`
}

const symmetricJWK = `{"kty":"oct","kid":"k","k":"c2VjcmV0"}`

func TestFingerprintFollowsUsableKeysAlone(t *testing.T) {
	a, b := publicJWK(newSigner("a")), publicJWK(newSigner("b"))
	base := must(ParseKeySet(jwks(a, b))).Fingerprint
	for name, c := range map[string]struct {
		data []byte
		same bool
	}{
		"order and repeats": {jwks(b, a, b), true},
		"a BOM":             {append([]byte("\ufeff"), jwks(a, b)...), true},
		"a bad x5c":         {jwks(plus(a, `"x5c":["?"]`), b), true},
		"unusable keys":     {jwks(a, b, symmetricJWK, rsaJWK(1024), rsaJWK(16384), `7`, `{"kty":"OKP","crv":"Ed25519","x":"AA"}`), true},
		"a key withdrawn":   {jwks(a), false},
		"another kid":       {jwks(a, strings.Replace(b, `"kid":"b"`, `"kid":"c"`, 1)), false},
		"another use":       {jwks(a, strings.Replace(b, `"sig"`, `"enc"`, 1)), false},
		"another alg":       {jwks(a, strings.Replace(b, `ES256`, `ES384`, 1)), false},
	} {
		if got := must(ParseKeySet(c.data)).Fingerprint; (got == base) != c.same {
			t.Errorf("%s: same is %v, want %v", name, got == base, c.same)
		}
	}
}

func TestFlawedKeysVerifyNothing(t *testing.T) {
	signer := newSigner("k")
	for _, key := range []string{
		string(must(signer.Key.MarshalJSON())),
		plus(publicJWK(signer), `"key_ops":["deriveKey"]`),
		strings.Replace(publicJWK(signer), "ES256", "ECDH-ES", 1),
	} {
		if got := hostWith(must(ParseKeySet(jwks(key)))).Verify(t.Context(), signedTree(signer, plainCard)); codesOf(got) != "unusable-key" {
			t.Errorf("got %+v", got)
		}
	}
}

func TestWhatIsNotAKeySetIsRefused(t *testing.T) {
	for data, want := range map[string]string{
		`<html>`:                "not a key set",
		`{"keys":{}}`:           "not a key set",
		`{"keys":[],"keys":[]}`: "repeats",
		strings.Repeat("[", 65): "64 levels",
		`{"keys":[]}` + strings.Repeat(" ", card.MaxBytes): "1 MiB",
	} {
		if _, err := ParseKeySet([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want %q", data, err, want)
		}
	}
}

func TestPublicKeySetKeepsOnlyPublicSigningKeys(t *testing.T) {
	signer := newSigner("k")
	public, private := publicJWK(signer), string(must(signer.Key.MarshalJSON()))
	for _, data := range [][]byte{[]byte(public), jwks(plus(public, `"note":"x"`), rsaJWK(1024))} {
		if got := must(PublicKeySet(data)); string(got) != string(signer.KeySet()) {
			t.Errorf("got %s, want %s", got, signer.KeySet())
		}
	}
	for data, want := range map[string]string{
		private:                            "private or symmetric",
		string(jwks(public, private)):      "private or symmetric",
		string(jwks(public, symmetricJWK)): "private or symmetric",
		rsaJWK(1024):                       "1024 bits",
		string(jwks()):                     "no usable key",
		"-----BEGIN PUBLIC KEY-----":       "JWKS",
	} {
		if _, err := PublicKeySet([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzKeySet(f *testing.F) {
	for _, v := range loadVectors(f) {
		if strings.Contains(v.name, "-alg-") {
			f.Add(v.jwks)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		set, err := ParseKeySet(data)
		if err != nil {
			return
		}
		if clean, err := PublicKeySet(data); err == nil && must(ParseKeySet(clean)).Fingerprint != set.Fingerprint {
			t.Errorf("cleaning changed the usable keys: %s", clean)
		}
	})
}

func TestUnreadableKeySetIsExplained(t *testing.T) {
	for body, want := range map[string]string{
		"":                           "is empty",
		"\ufeff \r\n":                "is empty",
		"\xff\xfe{\x00}\x00":         "encoded as UTF-16",
		"\x00{\x00}":                 "encoded as UTF-16",
		"<!doctype html>":            "an HTML page",
		"{\n\"keys\": [":             "line 2, column 10, the text ends too soon",
		"-----BEGIN PUBLIC KEY-----": "PEM",
	} {
		_, parseErr := ParseKeySet([]byte(body))
		_, publicErr := PublicKeySet([]byte(body))
		for _, err := range []error{parseErr, publicErr} {
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "agentdex keygen") {
				t.Errorf("%q: got %v, want %q and a remedy", body, err, want)
			}
		}
	}
	if _, err := ParseKeySet([]byte(`{"kty":"EC"}`)); err == nil || !strings.Contains(err.Error(), "one key") {
		t.Errorf("a single key: got %v", err)
	}
}
