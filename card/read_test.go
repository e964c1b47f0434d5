package card

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestFlawlessCardHasNoFindings(t *testing.T) {
	got := readEdited(t, "")
	input, output := []string{"text/plain"}, []string{"application/json"}
	wantEqual(t, got, Reading{
		Substance: got.Substance,
		OwnModes:  []byte{0},
		Card: Card{
			Generation: "1.0", Name: "Harbour Agent", Description: "Answers questions about tides and berths.", Version: "1.4.0",
			Provider: Provider{"Acme Ports", "https://acme.com"},
			Tags:     []string{"Tides", "marine"},
			Skills: []Skill{{
				ID: "tides", Name: "Tide tables", Description: "Gives high and low water.",
				Tags: []string{"Tides", "marine"}, InputModes: input, OutputModes: output,
			}},
			Interfaces:   []Interface{{"https://agent.acme.com/a2a", "JSONRPC", "1.0", ""}},
			Capabilities: Capabilities{Streaming: true},
			InputModes:   input, OutputModes: output,
			Auth: Auth{Types: []AuthType{AuthNone}},
		},
		Signature: Signature{Status: Unsigned, UnsignedPaths: []string{}},
		Findings:  []Finding{},
	})
}

// deviation is an edit of the flawless card, a part of the Card's JSON that it must give, and all of its findings' codes.
type deviation struct{ name, members, gives, codes string }

func testDeviations(t *testing.T, tests []deviation) {
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			reading := readEdited(t, test.members)
			if got := asJSON(t, reading.Card); !strings.Contains(got, test.gives) {
				t.Errorf("want %s\nin   %s", test.gives, got)
			}
			wantEqual(t, strings.Join(codesOf(reading.Findings), " "), test.codes)
		})
	}
}

func TestFieldsAreReadTolerantly(t *testing.T) {
	const rest = `"name": "N", "description": "D"`
	testDeviations(t, []deviation{
		{"Chinese name", `"name": "潮汐助手"`, `"name":"潮汐助手"`, ""},
		{"empty name", `"name": " "`, `"name":"agent.acme.com"`, "missing-field"},
		{"NUL", `"name": "a\u0000b"`, `"name":"ab"`, "hidden-characters"},
		{"snake case", `"defaultInputModes": "-", "default_input_modes": ["image/png"]`, `"inputModes":["image/png"]`, "field-spelling"},
		{"two spellings", `"Name": "Other"`, `"name":"Harbour Agent"`, "conflicting-spelling"},
		{"nulls", `"provider": null, "iconUrl": null, "securitySchemes": null`, `"provider":{}`, "null-field"},
		{"unknown member", `"pricing": 3, "$schema": "x"`, `"name":"Harbour Agent"`, "unknown-field"},
		{"number for text", `"version": 2.10`, `"version":"2.10"`, "wrong-type"},
		{"text by language", `"description": {"de": "Gezeiten", "en": "Tides"}`, `"description":"Tides"`, "wrong-type"},
		{"text as lines", `"description": ["One.", "Two."]`, `"description":"One. Two."`, "wrong-type"},
		{"boolean as text", `"capabilities": {"streaming": "False", "pushNotifications": "True"}`, `"streaming":false,"pushNotifications":true`, "wrong-type"},
		{"capabilities as a list", `"capabilities": ["push_notifications", "search"]`, `"streaming":false,"pushNotifications":true`, "wrong-type"},
		{"extensions", `"capabilities": {"extensions": [{"uri": "urn:a", "required": true}, "urn:b"]}`, `[{"uri":"urn:a","required":true},{"uri":"urn:b"}]`, "wrong-type"},
		{"provider.name", `"provider": {"name": "Acme", "url": "https://acme.com"}`, `"organization":"Acme"`, "nonstandard-field"},
		{"provider as text", `"provider": "Acme"`, `"provider":{"organization":"Acme"}`, "wrong-type"},
		{"script links", `"iconUrl": "javascript:alert(1)//", "documentationUrl": "data:text/html,x"`, `acme.com"},"tags"`, "unsafe-url"},
		{"relative link", `"iconUrl": "/icon.png"`, `"iconUrl":"https://agent.acme.com/icon.png"`, ""},
		{"mode shorthands", `"defaultInputModes": ["text", "Text/Plain; charset=utf-8", "json"]`, `"inputModes":["text/plain","application/json"]`, "mode-not-media-type"},
		{"card tags", `"tags": ["ports", "TIDES"]`, `"tags":["ports","TIDES","marine"]`, "card-level-tags"},
		{"no skills", `"skills": []`, `"tags":[],"skills":[]`, "no-skills"},
		{"skills as text", `"skills": ["Book a berth", null]`, `"skills":[{"id":"book-a-berth","name":"Book a berth"`, "wrong-type"},
		{"skills by id", `"skills": {"berth": {` + rest + `, "tags": []}}`, `"id":"berth","name":"N"`, "missing-field wrong-type"},
		{"skills in capabilities", `"skills": "-", "capabilities": {"skills": [{"id": "a", ` + rest + `, "tags": []}]}`, `"id":"a"`, "nonstandard-field"},
		{"empty skill", `"skills": [{}]`, `"id":"skill-1","name":"skill-1"`, "missing-field"},
		{"skill_id", `"skills": [{"skill_id": "a.b", ` + rest + `, "tags": []}]`, `"id":"a.b"`, "nonstandard-field"},
		{"repeated skill id", `"skills": ["a", "A"]`, `"id":"a","name":"A"`, "duplicate-skill-id wrong-type"},
		{"tags as text", `"skills": [{"id": "a", ` + rest + `, "tags": "c++, c#, c"}]`, `"tags":["c++","c#","c"]`, "wrong-type"},
		{"objects in examples", `"skills": [{"id": "a", ` + rest + `, "tags": [], "examples": [{"input": "Hi", "output": "Ho"}, {"n": 1}]}]`, `"examples":["Hi","{\"n\":1}"]`, "wrong-type"},
	})
}

func TestEndpointFieldsOfEveryGenerationAreMerged(t *testing.T) {
	const at = `"interfaces":[{"url":"https://agent.acme.com/a2a",`
	one := func(address, binding string) string {
		return fmt.Sprintf(`"supportedInterfaces": [{"url": %q, "protocolBinding": %q, "protocolVersion": "1.0.1"}]`, address, binding)
	}
	testDeviations(t, []deviation{
		{"0.3", asOlder, at + `"binding":"JSONRPC","protocolVersion":"0.3"`, ""},
		{"0.1", asOlder + `, "protocolVersion": "-"`, `"generation":"0.2"`, ""},
		{"bad version", asOlder + `, "protocolVersion": "latest"`, `"protocolVersion":"0.2"`, "bad-protocol-version"},
		{"only HTTP+JSON", one("https://agent.acme.com/a2a", "HTTP+JSON"), at + `"binding":"HTTP+JSON","protocolVersion":"1.0"`, ""},
		{"REST", asOlder + `, "preferredTransport": "REST"`, `"binding":"HTTP+JSON"`, "binding-spelling"},
		{"json-rpc", one("https://agent.acme.com/a2a", "json-rpc"), `"binding":"JSONRPC"`, "binding-spelling"},
		{"additional", asOlder + `, "additionalInterfaces": [{"url": "https://agent.acme.com/a2a", "transport": "JSONRPC"}, {"url": "rpc.acme.com:443", "transport": "GRPC"}]`,
			at + `"binding":"JSONRPC","protocolVersion":"0.3","tenant":""},{"url":"rpc.acme.com:443","binding":"GRPC"`, ""},
		{"interfaces", `"supportedInterfaces": "-", "interfaces": [{"baseUrl": "https://agent.acme.com/a2a", "type": "JSONRPC"}]`, at, "nonstandard-field"},
		{"by binding", `"supportedInterfaces": {"rest": "https://agent.acme.com/a2a"}`, at + `"binding":"HTTP+JSON"`, "wrong-type"},
		{"endpoint", `"supportedInterfaces": "-", "endpoint": {"url": "https://agent.acme.com/a2a"}`, at, "nonstandard-field"},
		{"old and new agree", `"url": "https://agent.acme.com/a2a"`, at + `"binding":"JSONRPC","protocolVersion":"1.0","tenant":""}]`, "mixed-endpoint-fields"},
		{"old and new differ", `"url": "https://agent.acme.com/v03"`, `{"url":"https://agent.acme.com/v03","binding":"JSONRPC","protocolVersion":"0.3"`, "mixed-endpoint-fields"},
		{"one of two is local", `"url": "http://localhost:8000"`, `"tenant":""}]`, "mixed-endpoint-fields unusable-endpoint"},
		{"relative", one("../a2a", "JSONRPC"), at, "relative-endpoint"},
		{"user name", one("https://bob@agent.acme.com/a2a", "JSONRPC"), at, "url-user-name"},
		{"plain HTTP", one("http://acme.com/a2a", "JSONRPC"), `"url":"http://acme.com/a2a"`, "insecure-endpoint"},
		{"custom binding", one("wss://acme.com/a2a", "urn:ws"), `"url":"wss://acme.com/a2a","binding":"urn:ws"`, "custom-binding"},
		{"custom binding with a script", one("javascript://acme.com/%0aalert(1)", "urn:ws"), `"interfaces":[]`, "custom-binding no-usable-endpoint"},
		{"none", `"supportedInterfaces": []`, `"interfaces":[]`, "no-usable-endpoint"},
		{"too many", `"supportedInterfaces": ` + listOf(`{"url": "https://agent.acme.com/a2a", "protocolBinding": "GRPC", "protocolVersion": "1"}`, 101), at, "too-many-interfaces"},
	})
}

func TestUsableEndpoints(t *testing.T) {
	open := Origin{CardURL: acme.CardURL, AllowsPrivate: func(string) bool { return true }}
	local, _ := ParseTarget("http://127.0.0.1:9000")
	tests := []struct {
		origin    Origin
		addresses string
		usable    bool
	}{
		{acme, "https://AGENT.acme.com.:8443/x https://other.org //other.org/x a2a https://8.8.8.8 https://bücher.de https://notexample.com", true},
		{acme, `http://localhost:8000 http://a.localhost http://127.0.0.2 http://[::1] http://[::ffff:127.0.0.1] http://0.0.0.0 http://2130706433 http://127.1
			http://10.0.0.1 http://100.64.0.1 http://[fd00::1] http://[fe80::1] http://backend http://a.svc.cluster.local https://a.example.com https://a.example
			https://192.0.2.1 ftp://acme.com wss://acme.com acme.com/a2a localhost:80 ${URL} https:acme.com https://acme.com\@other.org https://{host}/a`, false},
		{open, "http://10.0.0.1 http://backend:8080 https://a.corp.internal", true},
		{Origin{CardURL: &url.URL{Scheme: "http", Host: "127.0.0.1:8000"}}, "http://localhost:8000/ http://[::1]:8000", true},
		{Origin{CardURL: &url.URL{Scheme: "http", Host: "localhost:8000"}}, "http://0.0.0.0:8000", false},
		{open, "http://localhost:8000 https://example.org", false},
		{Origin{CardURL: local.URL}, "http://127.0.0.1:9001/a2a /a2a", true},
		{Origin{}, "/a2a", false},
	}
	for _, test := range tests {
		for address := range strings.FieldsSeq(test.addresses) {
			reading := mustParse(t, edited(t, fmt.Sprintf(`%s, "url": %q`, asOlder, address))).Read(test.origin, Signature{})
			if _, refused := FirstError(reading.Findings); refused == test.usable || len(reading.Card.Interfaces) == 1 != test.usable {
				t.Errorf("%s: want usable = %v, got %+v", address, test.usable, reading.Findings)
			}
		}
	}
}

func TestAmbiguousJSONIsReported(t *testing.T) {
	for body, want := range map[string]string{
		strings.Replace(flawless, `"id": "tides"`, `"id": "a", "\u0069d": "b"`, 1): "error duplicate-name /skills/0/id",
		strings.Replace(flawless, "Harbour", `\ud800`, 1):                          "warning bad-unicode ",
	} {
		first := mustParse(t, []byte(body)).Read(acme, Signature{}).Findings[0]
		wantEqual(t, fmt.Sprint(first.Level, " ", first.Code, " ", first.Pointer), want)
	}
}

func TestUnsignedMembersOutsideTheSchemaAreNotRead(t *testing.T) {
	document := mustParse(t, edited(t, `"tags": ["planted"], "icon_url": "https://acme.com/planted", "na\u0000me": "planted",
		"interfaces": [{"url": "https://acme.com/planted"}], "authentication": {"schemes": ["planted"]},
		"provider": {"name": "planted"}, "skills": [{"name": "N", "skill_id": "planted", "examples": [{"n": 1, "x": "planted"}]}],
		"securityRequirements": [{"planted": []}], "url": "https://agent.acme.com/compat"`))
	paths := []string{"/tags", "/icon_url", "/na\x00me", "/interfaces", "/authentication", "/provider/name", "/skills/0/skill_id", "/skills/0/examples/0/x", "/securityRequirements", "/url", "/absent/0"}
	for status, planted := range map[Verdict]bool{Verified: false, Partial: false, Unverifiable: true} {
		got := asJSON(t, document.Read(acme, Signature{Status: status, UnsignedPaths: paths}).Card)
		if strings.Contains(got, "planted") != planted || !strings.Contains(got, "/compat") || !strings.Contains(got, `"types":["unknown"]`) {
			t.Errorf("%s: %s", status, got)
		}
	}
}

func TestUnsignedSchemesOfTheJSSDKAreRead(t *testing.T) {
	document := mustParse(t, edited(t, `"securitySchemes": {"o": `+caseOAuth+`, "p": {"type": "oauth2", "tokenUrl": "https://acme.com/planted"}}`))
	schemes := document.Read(acme, Signature{Status: Partial, UnsignedPaths: []string{"/securitySchemes"}}).Card.Auth.Schemes
	wantEqual(t, asJSON(t, schemes), `[{"name":"o",`+oauthRead+`},{"name":"p","type":"oauth2"}]`)
}

func TestHostileCardGivesBoundedResults(t *testing.T) {
	for name, members := range hostileCards() {
		t.Run(name, func(t *testing.T) {
			body := edited(t, members)
			document, err := ParseStored(body)
			if err != nil {
				t.Fatal(err)
			}
			reading := document.Read(acme, Signature{})
			for what, size := range map[string]struct{ got, most int }{
				"findings": {len(asJSON(t, reading.Findings)), 64 << 10},
				"summary":  {len(asJSON(t, reading.Card.Summary())), 20 << 10},
				"card":     {len(asJSON(t, reading.Card)), 20 * len(body)},
				"diff":     {len(asJSON(t, Diff(Reading{}, reading))), 20 * len(body)},
			} {
				if size.got > size.most {
					t.Errorf("the %s takes %d bytes, more than %d", what, size.got, size.most)
				}
			}
		})
	}
}

func hostileCards() map[string]string {
	long := strings.Repeat("x", 400_000)
	return map[string]string{
		"unknown members": `"provider": {` + numbered(`"m%d":1`, 60_000) + `}`,
		"tags":            `"tags": [` + numbered(`"<%d"`, 80_000) + `]`,
		"inherited modes": `"defaultInputModes": [` + numbered(`"a/%d"`, 50_000) + `], "skills": [` + numbered(`"s%d"`, 1000) + `]`,
		"long skills":     `"skills": [` + numbered(`"%d`+strings.Repeat("𝒳", 200)+`"`, 1000) + `]`,
		"interfaces":      `"supportedInterfaces": [` + numbered(`"/%d"`, 80_000) + `]`,
		"long name":       `"securitySchemes": {"` + long + `": {"type": "oauth2", "flows": {"implicit": {"scopes": {` + numbered(`"%d":1`, 40_000) + `}}}}}`,
		"legacy schemes":  `"authentication": {"description": "` + long + `", "schemes": ` + listOf(`"jwt"`, 50_000) + `}`,
		"requirements":    `"securitySchemes": {` + numbered(`"%d":"jwt"`, 30_000) + `}, "security": [` + numbered(`{"%d":["a"]}`, 30_000) + `]`,
		"credentials":     `"tags": [` + numbered(`"https://a:pw%dzq@b.c"`, 30_000) + `]`,
		"repeated pair":   `"x": {` + strings.Repeat(`"value":"a",`, 40_000) + `"y":1}`,
		"near misses":     `"description": "` + strings.Repeat("eyJ a://b@ AKIA ghp_ sk- sk_ xox AIza hf_ npm_ SG. -----BEGIN key= ", 14_000) + `"`,
	}
}

func TestCutAndPlain(t *testing.T) {
	wantEqual(t, []string{Cut("潮汐表", 3), Cut("潮汐表です", 3), Cut("ab cd", 4), Cut("ab", 1), Cut("ab", 0)}, []string{"潮汐表", "潮汐…", "ab…", "…", ""})
	wantEqual(t, Plain(" a\r\n\tb\x1b[2J\x00\u009b\u202e\u200b\U000e0041\ufe0f\u3164\u2028é\xff"), "a b[2J é\ufffd")
}
