package inspect

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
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
