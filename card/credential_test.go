package card

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Made-up secrets are put together here, so that no scanner takes this file for a leak.
const noise = "q7Zk2Lw9Rt4Vb8Nm3Hc6Jd1Fg5Ps0YaE9uKi2oTe7WrB4nMx"

var githubToken = "ghp_" + noise[:36]

func TestCredentialIsAnErrorAndIsNeverRepeated(t *testing.T) {
	segment := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	secrets := map[string]string{
		"GitHub":  githubToken,
		"OpenAI":  "sk-proj-" + noise,
		"Stripe":  "sk_live_" + noise[:24],
		"Google":  "AIza" + noise[:35],
		"Slack":   "xoxb-1234-" + noise[:24],
		"AWS":     "AKIA" + strings.ToUpper(noise[:16]),
		"JWT":     segment(`{"alg":"HS256"}`) + "." + segment(`{"sub":"bob"}`) + "." + noise,
		"PEM":     "-----BEGIN EC PRIVATE" + ` KEY-----\n` + noise + `\n-----END EC PRIVATE KEY-----`,
		"URL":     "postgres://bob:" + noise[:12] + "@db.acme.com/x",
		"escaped": `\u0067hp_\u0000` + noise[:36],
	}
	places := []string{
		`"name": "%s"`, `"description": "Send Authorization: Bearer %s."`, `"x": {"y": [["%s"]]}`, `"%s": null`,
		`"url": "http://localhost/?key=%s"`, `"skills": [{"id": "a", "tags": ["%s"], "examples": [{"h": "%[1]s"}]}]`,
		`"securitySchemes": {"%s": {"type": 1}}, "security": [{"%[1]s": []}]`, `"x": {"%s": 1, "%[1]s": 2}`,
	}
	for kind, secret := range secrets {
		for _, place := range places {
			signature := Signature{Status: Verified, KeyID: githubToken, UnsignedPaths: []string{"/" + githubToken}}
			reading := mustParse(t, edited(t, fmt.Sprintf(place, secret))).Read(acme, signature)
			if first, _ := FirstError(reading.Findings); first.Code != codeCredential.name {
				t.Errorf("%s in %s: the first error is %q", kind, place, first.Code)
			}
			if got := strings.ToLower(asJSON(t, reading)); strings.Contains(got, strings.ToLower(noise[:10])) {
				t.Errorf("%s in %s is repeated: %s", kind, place, got)
			}
		}
	}
}

func TestSecretIsRedactedWhereItStandsAlone(t *testing.T) {
	for _, members := range []string{
		`"url": "https://bob:%s@acme.com", "description": "The password is %[1]s"`,
		`"x": "https://bob:%s@acme.com", "a": {"%[1]s": "\u0007"}`,
		`"skills": [{"examples": [{"kty": "EC", "d": "%s"}]}], "name": "%[1]s"`,
	} {
		reading := readEdited(t, fmt.Sprintf(members, noise))
		if got := asJSON(t, reading); strings.Contains(got, noise) || !slices.Contains(codesOf(reading.Findings), codeCredential.name) {
			t.Errorf("%s: %s", members, got)
		}
	}
}

func TestPlaceholdersAreNotCredentials(t *testing.T) {
	for _, text := range []string{
		"YOUR_API_KEY", "Bearer <token>", "Bearer eyJhbGciOiJIUzI1NiJ9...", "ghp_" + strings.Repeat("x", 36), "sk-" + strings.Repeat("0", 48),
		"AKIA" + "IOSFODNN7EXAMPLE", "sk-proj-your-key-goes-here-and-is-rather-long", "https://user:${PASSWORD}@acme.com", "https://user:<password>@acme.com",
		"Connect to postgres://user:password@host/db", "https://acme.com:8443/@bob", "https://acme.com/?api_key=YOUR_API_KEY_0123456789",
		"Starts with -----BEGIN PRIVATE KEY----- and so on", "-----BEGIN PUBLIC KEY-----" + noise, "task-" + noise, "eyJhbGciOnope.eyJzdWI.abc",
	} {
		if findings := readEdited(t, fmt.Sprintf(`"description": %q`, text)).Findings; len(findings) > 0 {
			t.Errorf("%s: %+v", text, findings)
		}
	}
}

func TestSignatureThatSpellsATokenByChanceIsNoCredential(t *testing.T) {
	for value, want := range map[string]bool{noise[:10] + "-hf_" + noise[:36] + "-" + noise[:34] + "A": false, githubToken: true} {
		findings := readEdited(t, fmt.Sprintf(`"signatures": [{"protected": "e30", "signature": %q}]`, value)).Findings
		if got := slices.Contains(codesOf(findings), codeCredential.name); got != want || !HoldsCredential(value) {
			t.Errorf("%s: %+v", value, findings)
		}
	}
}

func TestGuessedCredentialIsAWarning(t *testing.T) {
	for members, want := range map[string]bool{
		`"x": {"client_secret": "` + noise + `"}`:               true,
		`"description": "Use Bearer ` + noise + `"`:             true,
		`"iconUrl": "https://acme.com/i?api_key=` + noise + `"`: true,
		`"x": {"apiKey": "YOUR_API_KEY_1"}`:                     false,
		`"x": {"token": "https://acme.com/v1/token"}`:           false,
		`"x": {"kty": "EC", "x": "` + noise + `"}`:              false,
	} {
		findings := readEdited(t, members).Findings
		_, refused := FirstError(findings)
		if refused || slices.Contains(codesOf(findings), codePossibleCredential.name) != want || strings.Contains(asJSON(t, findings), noise) {
			t.Errorf("%s: %+v", members, findings)
		}
	}
}
