package cli

import (
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

func TestACardSignedWithEachKindOfKeyVerifies(t *testing.T) {
	for _, alg := range []string{"ES256", "ES384", "RS256", "PS256", "EdDSA"} {
		t.Run(alg, func(t *testing.T) {
			t.Chdir(t.TempDir())
			execute(t, "", "keygen", "--alg", alg).exits(0, "Next: agentdex sign")
			signed := execute(t, string(simhost.Card("acme.com", "Tides")), "sign", "-", "--host", "acme.com").exits(0, "Next: agentdex check acme.com").out
			if got := signatureOf(t, signed, "jwks.json"); got.Status != card.Verified || got.Algorithm != alg || got.KeyURL != "https://acme.com"+keySetPath {
				t.Errorf("got %+v", got)
			}
			execute(t, signed, "check", "-").exits(0, "signature-no-key-set", "--jwks").omits("Publish the public key")
			execute(t, strings.Replace(signed, "Tides", "Bribes", 1), "check", "-", "--host", "acme.com", "--jwks", "jwks.json").exits(1, "signature-mismatch")
		})
	}
}

func TestKeygenKeepsEarlierKeys(t *testing.T) {
	t.Chdir(t.TempDir())
	body := string(simhost.Card("acme.com", "Tides"))
	execute(t, body, "sign", "-").exits(2, "agentdex keygen")
	execute(t, "", "keygen").exits(0)
	key, keySet := contentOf(t, "signing-key.jwk"), contentOf(t, "jwks.json")
	if info, err := os.Stat("signing-key.jwk"); err != nil || info.Mode().Perm() != 0o600 || strings.Contains(keySet, `"d"`) {
		t.Errorf("the private key is exposed: %v, %v, %s", info, err, keySet)
	}
	execute(t, "", "keygen").exits(1, "never overwritten")
	execute(t, "", "keygen", "--key", "new.jwk", "--jwks", "signing-key.jwk").exits(1, "not a key set")
	execute(t, "", "keygen", "--key", "new.jwk", "--jwks", "./new.jwk").exits(2)
	execute(t, "", "keygen", "--key", "new.jwk", "--jwks", "nowhere/jwks.json").exits(1, "nowhere/jwks.json")
	execute(t, body, "sign", "-", "--out", "./signing-key.jwk").exits(2, "never overwritten")
	execute(t, body, "sign", "-", "--key", "jwks.json").exits(2, "not a private key")
	execute(t, "", "sign", "signing-key.jwk").exits(1, "not an A2A agent card").omits(`"d"`)
	if contentOf(t, "signing-key.jwk") != key || contentOf(t, "jwks.json") != keySet || len(namesIn(t, ".")) != 2 {
		t.Errorf("a refused command changed the folder: %v", namesIn(t, "."))
	}
	execute(t, "", "keygen", "--key", "new.jwk").exits(0, "still there")
	for _, key := range []string{"signing-key.jwk", "new.jwk"} {
		if got := signatureOf(t, execute(t, body, "sign", "-", "--key", key).exits(0).out, "jwks.json"); got.Status != card.Verified {
			t.Errorf("%s: got %+v", key, got)
		}
	}
}

func TestKeyFilesFromOtherEditorsAreReadOrExplained(t *testing.T) {
	t.Chdir(t.TempDir())
	body := string(simhost.Card("acme.com", "Tides"))
	for content, cause := range map[string]string{"": "is empty", "\xff\xfe{\x00}\x00": "UTF-16"} {
		keys := tempFile(t, "jwks.json", content)
		execute(t, "", "keygen", "--jwks", keys).exits(1, cause)
		execute(t, body, "check", "-", "--host", "acme.com", "--jwks", keys).exits(2, cause)
	}
	execute(t, "", "keygen", "--jwks", tempFile(t, "jwks.json", "\ufeff"+`{"keys":[]}`)).exits(0)
	execute(t, body, "sign", "-", "--key", tempFile(t, "key.jwk", "\ufeff"+contentOf(t, "signing-key.jwk"))).exits(0)
}

func TestSigningInPlaceKeepsTheFileWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	execute(t, "", "keygen").exits(0)
	body := simhost.Card("acme.com", "Tides")
	must(t, os.WriteFile("card.json", body, 0o640))
	must(t, os.Symlink("card.json", "link.json"))
	execute(t, "", "sign", "card.json", "-o", "card.json", "--jku", "http://acme.com/keys").exits(1, "HTTPS")
	if contentOf(t, "card.json") != string(body) {
		t.Error("a failure changed the card")
	}
	execute(t, "", "sign", "link.json", "-o", "link.json", "--jku", "https://acme.com/keys").exits(0)
	info, err := os.Stat("card.json")
	if got := signatureOf(t, contentOf(t, "card.json"), "jwks.json"); err != nil || got.KeyURL != "https://acme.com/keys" || info.Mode().Perm() != 0o640 {
		t.Errorf("got %+v, %v, %v", got, info, err)
	}
	if names := namesIn(t, "."); !slices.Equal(names, []string{"card.json", "jwks.json", "link.json", "signing-key.jwk"}) {
		t.Errorf("the folder holds %v", names)
	}
	execute(t, "", "sign", "card.json", "--host", "acme.com", "--jku", "https://other.com/keys").exits(0, "will be unverifiable")
}

func TestSignNamesTheClientsThatWillNotVerify(t *testing.T) {
	t.Chdir(t.TempDir())
	execute(t, "", "keygen").exits(0)
	execute(t, "", "keygen", "--alg", "PS256", "--key", "pss.jwk").exits(0)
	open := simhost.Card("acme.com", "Tides")
	guarded := edited(t, open, map[string]any{
		"securitySchemes": map[string]any{"token": map[string]any{"httpAuthSecurityScheme": map[string]string{"scheme": "bearer"}}},
	})
	execute(t, string(open), "sign", "-").exits(0).omits("SDK")
	execute(t, string(open), "sign", "-", "--key", "pss.jwk").exits(0, "The Go SDK will not verify it", "PS256").omits("JavaScript")
	execute(t, string(guarded), "sign", "-").exits(0, "The JavaScript SDK will not verify it", `scheme "token"`).omits("Python")
}

func TestRegistryFetchesTheKeySetOfAPastedCard(t *testing.T) {
	t.Chdir(t.TempDir())
	execute(t, "", "keygen").exits(0)
	signed := execute(t, string(simhost.Card("acme.com", "Tides")), "sign", "-", "--host", "acme.com").exits(0).out
	w := newWorld(t)
	w.Network.Host("acme.com").SetFile(keySetPath, []byte(contentOf(t, "jwks.json")))
	response, err := http.Post(w.server+"/v1/checks", "application/json", strings.NewReader(`{"host":"acme.com","card":`+signed+`}`))
	must(t, err)
	defer response.Body.Close()
	var report wire.Report
	must(t, json.NewDecoder(response.Body).Decode(&report))
	if !report.Listable || report.Agent.Signature.Status != card.Verified {
		t.Errorf("got %+v", report)
	}
}
