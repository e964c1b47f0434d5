package card

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
)

const hexKey = "9f86d081884c7d659a2feaa0" + "c55ad015"

// percentEncoded escapes every byte, as no sender needs to and any may.
func percentEncoded(text string) (encoded string) {
	for _, c := range []byte(text) {
		encoded += fmt.Sprintf("%%%02x", c)
	}
	return encoded
}

func TestAddressWithASecretIsRefusedAndMasked(t *testing.T) {
	tests := []struct{ rest, secret string }{
		{"/card.json?access_token=%s", githubToken},
		{"/card.json?v=%s", githubToken},
		{"/%s/card.json", githubToken},
		{"/card.json#access_token=%s", hexKey},
		{"/card.json?agent=billing&api_key=%s&v=2", hexKey},
		{"/?key=%s", hexKey},
		{"/c?key=%s", "3f2b8c1e-7a4d-4e9b-b6c5-1d0e9f8a7b6c"},
		{"/c?apiKey=%s", "qZkLwRtVbNmHcJdFgPsYaEuK"},
		{"/c?password=%s", "hunter22"},
		{"/c?client_secret=%s", "correct-horse-battery"},
		{"/c?sv=2024-11-04&sig=%s", url.QueryEscape(noise[:20] + "+/" + noise[20:41] + "=")},
		{"/c?X-Amz-Expires=60&X-Amz-Signature=%s", hexKey + hexKey},
		{"/c?X-Amz-Security-Token=%s", strings.Repeat(noise, 20)},
		{"/api/card?code=%s", noise + "=="},
		{"/c;jsessionid=%s", strings.ToUpper(hexKey)},
		{"/c?auth[token]=%s", hexKey},
		{"/c?api%%5Fkey=%s", hexKey},
		{"/c?api_key=%s", percentEncoded(hexKey)},
		{"/c?v=%s", percentEncoded(githubToken)},
		{"/%s/c", "ghp%5F" + noise[:36]},
		{"/c?next=%s", url.QueryEscape("https://acme.com/c?token=" + hexKey)},
		{"/c?next=%s", url.QueryEscape(url.QueryEscape("https://bob:" + noise[:12] + "@acme.com/"))},
		{"/c?h=%s", "Bearer%20" + hexKey},
	}
	for _, test := range tests {
		address := "https://acme.com" + fmt.Sprintf(test.rest, test.secret)
		end := test.secret[len(test.secret)-min(len(test.secret), 24):][:8]
		if _, err := ParseTarget(address); err == nil || !strings.Contains(err.Error(), "fetch credentials") || strings.Contains(err.Error(), end) {
			t.Errorf("%s: got %v", address, err)
		}
		masked := Mask(address)
		if target, err := ParseTarget(masked); err != nil || target.Host != "acme.com" || strings.Contains(masked, end) {
			t.Errorf("%s is masked as %s: %v", address, masked, err)
		}
		if _, err := ParseStoredTarget(address); err != nil {
			t.Errorf("%s cannot be fetched where it is stored: %v", address, err)
		}
	}
}

func TestMalformedAddressIsRefusedWithoutItsSecret(t *testing.T) {
	for _, address := range []string{
		"https://%s@acme.com/", "bob:%s@acme.com", "https://acme.com:port/c?key=%s", "https://acme com/c;api_key=%s", "api_key=%s", "acme.com&token=%s", "Bearer %s",
	} {
		address = fmt.Sprintf(address, hexKey)
		if _, err := ParseTarget(address); err == nil || strings.Contains(err.Error(), hexKey[:8]) || !AddressHoldsSecret(address) {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestOrdinaryAddressesHoldNoSecret(t *testing.T) {
	for _, rest := range []string{
		"/c?agent=billing", "/agents/3f2b8c1e-7a4d-4e9b-b6c5-1d0e9f8a7b6c/card.json", "/c?id=3f2b8c1e-7a4d-4e9b-b6c5-1d0e9f8a7b6c", "/raw/" + hexKey + "/card.json",
		"/c?ref=" + hexKey, "/c?key=billing", "/c?key=billing-agent-v2-production", "/c?key=agents%2Fbilling%2Fcard.json", "/c?key=customerSupportAgent2",
		"/c?api_key=", "/c?api_key=YOUR_API_KEY", "/c?token=%7Btoken%7D", "/c?token=USDC", "/c?token=0x" + hexKey + "a1b2c3d4", "/c?auth=none&sig=v4&code=DE",
		"/c?publicKey=" + noise, "/c?pageToken=" + noise, "/@bob/card.json?mail=bob@acme.com", "/caf%C3%A9/card.json?q=a%20b", "/task-" + noise,
	} {
		address := "https://acme.com" + rest
		if _, err := ParseTarget(address); err != nil || AddressHoldsSecret(address) {
			t.Errorf("%s is masked as %s: %v", address, Mask(address), err)
		}
	}
}

func jwsHeader(members string) string {
	return base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"ES256",` + members + `}`))
}

// likelySecrets are members of a card, each with hexKey in it.
var likelySecrets = []string{
	`"description": "Send Bearer %s."`,
	`"description": "authorization: BEARER %s"`,
	`"description": "curl -H 'X-API-Key: %s' https://acme.com"`,
	`"description": "Run it with --api-key %s"`,
	`"description": "Authorization: Basic %s=="`,
	`"description": "See https://acme.com/report?sig=%s for more"`,
	`"description": "Bearer \u200b%s"`,
	`"description": "\u0042earer %s"`,
	`"description": "{\"kty\": \"oct\", \"k\": \"%s\"}"`,
	`"documentationUrl": "https://acme.com/docs?api%%5Fkey=%s"`,
	asOlder + `, "url": "https://agent.acme.com/a2a?api_key=%s"`,
	`"name": "%s", "x": {"client_secret": "%[1]s"}`,
	`"version": "%s", "x": {"OPENAI_API_KEY": ["%[1]s"]}`,
	`"skills": [{"id": "%s", "tags": ["%[1]s"], "examples": ["{\"api_key\": \"%[1]s\"}"]}]`,
	`"Bearer %s": {"a": "\u0007"}`,
	`"%s": {"a": "\u0007"}, "x": "token=%[1]s"`,
	`"securitySchemes": {"o": {"type": "oauth2", "flows": {"password": {"tokenUrl": "http://acme.com/t?client_secret=%s"}}}}`,
}

func TestLikelySecretIsMaskedInAllThatIsDerivedAndWaits(t *testing.T) {
	for _, members := range likelySecrets {
		members = fmt.Sprintf(members, hexKey)
		clean, reading := readEdited(t, ""), readEdited(t, members)
		reasons := SecretRisks(clean, reading)
		derived := asJSON(t, []any{reading, Diff(clean, reading), Risks(clean, reading, "acme.com"), reasons})
		if strings.Contains(derived, hexKey[:8]) || strings.Contains(derived, hexKey[24:]) {
			t.Errorf("%s is repeated: %s", members, derived)
		}
		if _, refused := FirstError(reading.Findings); refused || len(reasons) != 1 || len(reading.Card.Interfaces) != 1 {
			t.Errorf("%s: reasons %+v, findings %+v", members, reasons, reading.Findings)
		}
	}
}

func TestOnlyTheLikelySecretIsMasked(t *testing.T) {
	reading := readEdited(t, asOlder+`, "url": "https://agent.acme.com/a2a?api_key=`+hexKey+`&v=2", "description": "Send Bearer `+noise+`. Then ask."`)
	wantEqual(t, reading.Card.Description, "Send Bearer REDACTED. Then ask.")
	wantEqual(t, reading.Card.Interfaces[0].URL, "https://agent.acme.com/a2a?api_key=REDACTED&v=2")
	if message := SecretRisks(Reading{}, reading)[0].Message; !strings.Contains(message, `"/description", "/url"`) {
		t.Errorf("the reason does not name the places: %s", message)
	}
}

func TestApprovedSecretDoesNotWaitAgainAndAnotherDoes(t *testing.T) {
	with := func(secret, more string) Reading { return readEdited(t, `"description": "Bearer `+secret+`"`+more) }
	accepted := with(hexKey, "")
	wantEqual(t, SecretRisks(accepted, with(hexKey, `, "version": "2"`)), nil)
	wantEqual(t, SecretRisks(accepted, readEdited(t, "")), nil)
	wantEqual(t, len(SecretRisks(accepted, with(noise, ""))), 1)
}

func TestMaskCannotHideAnEndpointsHost(t *testing.T) {
	const guess = `"x": {"token": "other123.org/abcdef"}, `
	accepted := readEdited(t, guess+offering("JSONRPC https://acme.com"))
	for _, address := range []string{"https://other123.org/abcdef.acme.com", "https://other123.org/abcdef@acme.com", "//other123.org/abcdef.acme.com"} {
		next := readEdited(t, guess+offering("JSONRPC https://acme.com", "HTTP+JSON "+address))
		codes, _ := describeRisks(Risks(accepted, next, "acme.com"))
		wantEqual(t, codes, RiskUnreadAddress)
	}
}

func TestRelativeEndpointDoesNotTakeASecretFromTheCardsAddress(t *testing.T) {
	origin := Origin{CardURL: &url.URL{Scheme: "https", Host: "acme.com", Path: "/" + githubToken + "/card.json"}}
	reading := mustParse(t, edited(t, asOlder+`, "url": "./a2a"`)).Read(origin, Signature{})
	wantEqual(t, reading.Card.Interfaces[0].URL, "https://acme.com/ghp_REDACTED/a2a")
}

func TestSecretOfTheAddressIsMaskedWhereTheCardRepeatsIt(t *testing.T) {
	origin := Origin{CardURL: &url.URL{Scheme: "https", Host: "acme.com", Path: "/card.json", RawQuery: "key=" + hexKey}}
	reading := mustParse(t, edited(t, asOlder+`, "url": "https://acme.com/`+hexKey+`"`)).Read(origin, Signature{})
	wantEqual(t, reading.Card.Interfaces[0].URL, "https://acme.com/REDACTED")
	wantEqual(t, len(SecretRisks(Reading{}, reading)), 1)
}

func TestKeyURLWithASecretIsMaskedAndWaits(t *testing.T) {
	keyURL := "https://acme.com/jwks.json?token=" + hexKey
	document := mustParse(t, edited(t, `"signatures": [{"protected": "`+jwsHeader(`"jku":"`+keyURL+`"`)+`", "signature": "AA"}]`))
	reading := document.Read(acme, Signature{Status: Verified, KeyURL: keyURL}, Finding{Message: "No key is at " + keyURL})
	if got := asJSON(t, reading); strings.Contains(got, hexKey) || SecretRisks(Reading{}, reading) == nil || !document.NamesKeysWithSecret() {
		t.Error(got)
	}
}

func TestRandomLookingPublicValuesAreNotGuessed(t *testing.T) {
	const solanaMint = "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v"
	for _, members := range []string{
		`"description": "Public key: ` + noise + `"`, `"description": "publicKey=` + noise + `"`, `"description": "Commit ` + hexKey + `"`,
		`"description": "Price of the token ` + solanaMint + `"`, `"x": {"token": "` + solanaMint + `"}`, `"x": {"key": "` + noise + `"}`,
		`"description": "Try https://acme.com/?api_key=abc123 first"`, `"description": "Bearer authentication/authorization"`,
		`"description": "API key: contact-support-for-access"`, `"x": {"nextPageToken": "` + noise + `"}`,
	} {
		if reading := readEdited(t, members); slices.Contains(codesOf(reading.Findings), codePossibleCredential.name) {
			t.Errorf("%s: %+v", members, reading.Findings)
		}
	}
}

func TestSecretIsFoundInTextThatIsNotQuiteACard(t *testing.T) {
	texts := []string{
		"-----BEGIN PRIVATE" + " KEY-----\r\n" + noise + "\r\n-----END PRIVATE KEY-----",
		`{"keys": [{"kty": "EC", "crv": "P-256", "d": "` + noise + `"}]}`,
		`{'d': '` + noise + `', }`,
		"auth:\n  password: hunter2-77x\n",
		`{"a": "\u0067hp_` + noise[:36] + `"`,
		`{"url": "https:\/\/acme.com\/?v=1\u0026key=` + hexKey,
		`{"url": "https://bob:password@acme.com"`,
		`{"protected": "` + jwsHeader(`"jwk":{"kty":"EC","d":"`+noise+`"}`) + `"`,
	}
	for _, members := range likelySecrets {
		texts = append(texts, "{"+fmt.Sprintf(members, hexKey)+",}")
	}
	for _, text := range texts {
		if !HoldsSecret(text) {
			t.Errorf("missed in %s", text)
		}
	}
	for _, text := range []string{flawless, flawless[:200], "{" + protected + "}", `{"keys": [{"kty": "EC", "x": "` + noise + `", "kid": "` + hexKey + `"}]}`} {
		if HoldsSecret(text) {
			t.Errorf("found in %s", text)
		}
	}
}

func TestValueOfAPairIsASecretByTheNameBesideIt(t *testing.T) {
	for pair, want := range map[string]bool{
		`{"name": "X-API-Key", "value": "` + noise + `"}`:    true,
		`{"Key": "client_secret", "Value": "` + noise + `"}`: true,
		`{"name": "X-Request-Id", "value": "` + noise + `"}`: false,
		`{"name": "X-API-Key", "value": "YOUR_API_KEY"}`:     false,
	} {
		wantEqual(t, HoldsSecret(`{"headers": [`+pair+`]}`), want)
	}
}
