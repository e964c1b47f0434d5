package inspect

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/verify"
)

func TestCredentialInASignatureHeaderIsNeverRepeated(t *testing.T) {
	const secret = "aB3dE5fG7hI9jK1lM2nO4pQ6rS8tU0vWxYz1"
	host, err := card.ParseTarget("acme.com")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		header, code string
		listable     bool
	}{
		{`{"alg":"ES256","kid":"ghp_` + secret + `"}`, "signature-unknown-key", true},
		{`{"alg":"ghp_` + secret + `","kid":"k"}`, "signature-unsupported-alg", true},
		{`{"alg":"ES256","kid":"k","jwk":{"kty":"EC","d":"` + secret + `"}}`, "embedded-credential", false},
	} {
		body := fmt.Sprintf(`{"name":"A","skills":[],"url":"https://acme.com/a2a","signatures":[{"protected":%q,"signature":"AAAA"}]}`,
			base64.RawURLEncoding.EncodeToString([]byte(c.header)))
		report := CheckFile(t.Context(), File{Body: []byte(body), Host: &host, KeySet: new(verify.NoKeys())})
		printed, err := json.Marshal(report)
		found := slices.ContainsFunc(report.Findings, func(f card.Finding) bool { return f.Code == c.code })
		if err != nil || strings.Contains(string(printed), secret) || !found || report.Listable != c.listable {
			t.Errorf("%s: want %s, listable %t and no secret; got %s, %v", c.header, c.code, c.listable, printed, err)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestKeySetOfAGivenCardIsFetchedOrAskedFor(t *testing.T) {
	network := must(simhost.Start())
	defer network.Close()
	client := egress.New(network.EgressOptions())
	defer client.Close()
	signer := verify.Signer{Key: must(verify.GenerateKey("ES256"))}
	host := network.Host("acme.com")
	host.SetFile("/.well-known/jwks.json", signer.KeySet())
	target := new(must(card.ParseTarget("acme.com")))
	signed := must(signer.Sign(simhost.Card("acme.com", "Tides")))
	scattered := simhost.Card("acme.com", "Tides")
	for i := range card.MaxSignatures {
		other := verify.Signer{Key: must(verify.GenerateKey("ES256")), KeySetURL: fmt.Sprint("https://acme.com/keys/", i)}
		scattered = must(other.SignForm(scattered, "raw"))
	}
	keys := New(client).Keys.Source(false)
	for _, test := range []struct {
		name     string
		file     File
		code     string
		requests int
	}{
		{"offline", File{Body: signed, Host: target}, "signature-no-key-set", 0},
		{"no host", File{Body: signed, HostKeys: keys}, "signature-no-key-set", 0},
		{"a key set is given", File{Body: signed, Host: target, HostKeys: keys, KeySet: new(verify.NoKeys())}, "signature-unknown-key", 0},
		{"a host", File{Body: signed, Host: target, HostKeys: keys}, "", 1},
		{"many key sets", File{Body: scattered, Host: target, HostKeys: keys}, "signature-unknown-key", 2 * maxFileKeySets},
	} {
		before := len(host.Requests())
		report := CheckFile(t.Context(), test.file)
		var codes []string
		for _, finding := range report.Findings {
			codes = append(codes, finding.Code)
		}
		requests := len(host.Requests()) - before
		isVerified := report.Agent.Signature.Status == card.Verified
		if strings.Join(codes, " ") != test.code || requests != test.requests || isVerified != (test.code == "") {
			t.Errorf("%s: got %+v after %d requests, want %q after %d", test.name, report.Findings, requests, test.code, test.requests)
		}
	}
}
