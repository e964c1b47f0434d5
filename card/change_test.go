package card

import (
	"strings"
	"testing"
)

const ownText = `"skills": [{"id": "a", "inputModes": ["text/plain"]}]`

func paying(params string) string {
	return `"capabilities": {"extensions": [{"uri": "urn:pay", "required": true, "params": ` + params + `}]}`
}

func servedAt(paths ...string) string {
	for i, path := range paths {
		paths[i] = `{"url": "https://acme.com/` + path + `", "protocolBinding": "jsonrpc", "protocolVersion": "1.0.0"}`
	}
	return `"supportedInterfaces": [` + strings.Join(paths, ",") + `]`
}

func TestOlderReadingGivesNoFalseRows(t *testing.T) {
	members := ownText + `, "pricing": 5, ` + paying(`{"price": 1}`) + ", " + servedAt("a")
	now := readEdited(t, members)
	stored := Reading{Card: now.Card, Signature: now.Signature, Findings: now.Findings}
	wantEqual(t, stored.Digest(), "")
	wantEqual(t, append(Diff(stored, now), Diff(now, stored)...), []Difference{})
	wantEqual(t, Diff(stored, readEdited(t, members+`, "defaultInputModes": ["image/png"]`)), []Difference{{"inputModes", "changed", "text/plain", "image/png"}})
}

func TestRisksNameTheirSubjects(t *testing.T) {
	var many, sites []string
	for _, name := range strings.Fields("a b c d e f g") {
		many = append(many, `{"url": "https://x.`+name+`.org"}`)
		sites = append(sites, name+".org")
	}
	tests := []struct {
		accepted, next, host string
		want                 []string
	}{
		{"", `"additionalInterfaces": [` + strings.Join(many, ",") + `]`, "acme.com", sites},
		{"", `"url": "https://other.org"`, "", []string{"other.org"}},
		{"", `"url": "http://eu.acme.com"`, "", []string{"acme.com"}},
		{"", `"url": "https:\\\\b.other.org/x"`, "", []string{"other.org"}},
		{"", `"provider": {"organization": "OTHER  Co"}`, "", []string{"other co"}},
		{protected, bearerAndID, "", []string{"http", "openIdConnect", ""}},
		{protected, protected + `, "skills": [{"id": "Free_Use", "securityRequirements": [{}]}]`, "", []string{"free-use"}},
	}
	for _, test := range tests {
		var subjects []string
		for _, reason := range Risks(readEdited(t, test.accepted), readEdited(t, test.next), test.host) {
			subjects = append(subjects, reason.Subjects...)
		}
		wantEqual(t, subjects, test.want)
	}
}

func TestDiffShowsEachChangeOnce(t *testing.T) {
	const tides = `{"id": "tides", "name": "Tide tables", "description": "Gives high and low water.", "tags": ["Tides", "marine"]}`
	tests := []struct {
		name, before, after string
		want                []Difference
	}{
		{"nothing", protected, protected, []Difference{}},
		{"skill inserted", "", `"skills": [{"id": "berth", "name": "Berths", "tags": ["ports"]}, ` + tides + `]`,
			[]Difference{{"skills[berth]", "added", "", "name: Berths; tags: ports"}}},
		{"skill edited", "", `"skills": [` + strings.Replace(tides, "high and ", "", 1) + `]`,
			[]Difference{{"skills[tides].description", "changed", "Gives high and low water.", "Gives low water."}}},
		{"skills share an id", `"skills": ["a", "a"]`, `"skills": ["a"]`, []Difference{{"skills[a]#2", "removed", "name: a", ""}}},
		{"default modes", "", `"defaultInputModes": ["image/png"]`, []Difference{{"inputModes", "changed", "text/plain", "image/png"}}},
		{"capability", "", `"capabilities": {}`, []Difference{{"capabilities.streaming", "changed", "true", "false"}}},
		{"order of skills and tags", `"skills": [{"id": "a", "tags": ["x", "y"], "cost": 1}, {"id": "a", "tags": "p, q", "cost": 2}, {}, "b"]`,
			`"skills": ["b", {}, {"id": "a", "tags": "q,p", "cost": 2}, {"id": "a", "tags": ["y", "x"], "cost": 1}]`, []Difference{}},
		{"an extension's params", paying(`{"price": 1, "payTo": "0xA"}`), paying(`{"price": 90, "payTo": "0xB"}`), []Difference{
			{"capabilities.extensions[urn:pay].params.payTo", "changed", "0xA", "0xB"},
			{"capabilities.extensions[urn:pay].params.price", "changed", "1", "90"}}},
		{"a member outside the schema", "", `"pricing": {"amount": 5}`, []Difference{{"pricing.amount", "added", "", "5"}}},
		{"a skill's member outside the schema", `"skills": [{"id": "a", "cost": 1}, "b"]`, `"skills": ["b", {"id": "a", "cost": 2}]`,
			[]Difference{{"skills[a].cost", "changed", "1", "2"}}},
		{"another type", `"fee": 1`, `"fee": "1"`, []Difference{{"fee", "changed", "1", `"1"`}}},
		{"a member that is read from outside the schema", `"logo": "https://a.com/1"`, `"logo": "https://a.com/2"`,
			[]Difference{{"iconUrl", "changed", "https://a.com/1", "https://a.com/2"}}},
		{"a link that is dropped", `"iconUrl": "https://a.com/1"`, `"iconUrl": "javascript:x"`, []Difference{{"iconUrl", "changed", "https://a.com/1", "javascript:x"}}},
		{"a field that is not read", `"capabilities": {}`, `"capabilities": {"stateTransitionHistory": true}`,
			[]Difference{{"capabilities.stateTransitionHistory", "added", "", "true"}}},
		{"a patch version", asOlder, asOlder + `, "protocolVersion": "0.3.1"`, []Difference{{"protocolVersion", "changed", "0.3.0", "0.3.1"}}},
		{"a mode's parameter", "", `"defaultInputModes": ["text/plain; charset=utf-16"]`,
			[]Difference{{"defaultInputModes", "changed", "text/plain", "text/plain; charset=utf-16"}}},
		{"a respelled mode replaced", `"defaultInputModes": ["text"]`, `"defaultInputModes": ["pdf"]`, []Difference{{"inputModes", "changed", "text/plain", "application/pdf"}}},
		{"an empty member", "", `"securitySchemes": {}`, []Difference{rowForm}},
		{"a masked value", `"api_key": "9f8e7d6c5b4a39281706f5e4d3c2b1a0"`, `"api_key": "0a1b2c3d4e5f60718293a4b5c6d7e8f9"`, []Difference{rowSecrets}},
		{"default modes leave a skill's own", ownText, ownText + `, "defaultInputModes": ["image/png"]`, []Difference{{"inputModes", "changed", "text/plain", "image/png"}}},
		{"a skill narrows to the default", `"skills": [{"id": "a", "inputModes": ["text/plain", "image/png"]}]`, ownText,
			[]Difference{{"skills[a].inputModes", "changed", "text/plain, image/png", "text/plain"}}},
		{"a skill leaves the default", `"skills": [{"id": "a"}]`, `"skills": [{"id": "a", "inputModes": ["image/png"]}]`,
			[]Difference{{"skills[a].inputModes", "changed", "text/plain (the default)", "image/png"}}},
		{"a new first interface", servedAt("a"), servedAt("b", "a"), []Difference{
			{"interfaces[JSONRPC]", "added", "", "url: https://acme.com/b; protocolVersion: 1.0"},
			{"preferredInterface", "changed", "https://acme.com/a (JSONRPC 1.0)", "https://acme.com/b (JSONRPC 1.0)"}}},
		{"an interface moves", servedAt("a", "b"), servedAt("c", "b"), []Difference{{"interfaces[JSONRPC].url", "changed", "https://acme.com/a", "https://acme.com/c"}}},
		{"later interfaces swap", servedAt("a", "b", "c"), servedAt("a", "c", "b"), []Difference{{"interfaces (order)", "changed",
			"https://acme.com/a (JSONRPC 1.0), https://acme.com/b (JSONRPC 1.0), https://acme.com/c (JSONRPC 1.0)",
			"https://acme.com/a (JSONRPC 1.0), https://acme.com/c (JSONRPC 1.0), https://acme.com/b (JSONRPC 1.0)"}}},
		{"token URL", requiring(wireOAuth), requiring(strings.Replace(wireOAuth, "/token", "/t", 1)),
			[]Difference{{"auth.schemes[s].flows[clientCredentials].tokenUrl", "changed", "https://acme.com/token", "https://acme.com/t"}}},
		{"requirements", protected, bearerAndID, []Difference{{"auth.requirements", "removed", "b or id (openid)", ""}}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			wantEqual(t, Diff(readEdited(t, test.before), readEdited(t, test.after)), test.want)
		})
	}
}

func TestDiffFromNothingListsTheCardAndItsSignature(t *testing.T) {
	next := readEdited(t, "")
	next.Signature = Signature{Status: Verified, KeyID: "k1"}
	added := map[string]string{}
	for _, row := range Diff(Reading{}, next) {
		wantEqual(t, row.Kind, DiffAdded)
		added[row.Path] = row.After
	}
	wantEqual(t, []string{added["name"], added["interfaces[JSONRPC]"], added["signature.status"], added["signature.keyId"]},
		[]string{"Harbour Agent", "url: https://agent.acme.com/a2a; protocolVersion: 1.0", "verified", "k1"})
}

func describeRisks(reasons []Reason) (codes, messages string) {
	for _, reason := range reasons {
		codes, messages = codes+" "+reason.Code, messages+reason.Message
	}
	return strings.TrimSpace(codes), messages
}

func TestRiskyChanges(t *testing.T) {
	at := func(address string) string {
		return `"additionalInterfaces": [{"transport": "GRPC", "url": "` + address + `"}]`
	}
	const onlyBearer = `, "securityRequirements": [{"schemes": {"b": {}}}]`
	const guardedSkill = bearerAndID + `, "skills": [{"id": "pay", "securityRequirements": [{"schemes": {"b": {}}}]}, {"id": "log"` + onlyBearer + `}]`
	tests := []struct{ name, accepted, next, codes, names string }{
		{"name, skills and version", protected, protected + `, "name": "B", "skills": ["new"], "version": "9"`, "", ""},
		{"authentication added", "", requiring(wireOAuth), "", ""},
		{"endpoint on the own site", "", at("https://eu.acme.com"), "", ""},
		{"endpoint on a known site", at("a.cloud.com:443"), at("https://b.cloud.com"), "", ""},
		{"endpoint elsewhere", "", at("rpc.other.org:443"), "new-endpoint-domain", "rpc.other.org"},
		{"neighbour under a private suffix", at("https://acme.github.io"), at("https://other.github.io"), "new-endpoint-domain", "other.github.io"},
		{"another IP address", at("8.8.4.4:443"), at("9.9.4.4:443"), "new-endpoint-domain", "9.9.4.4"},
		{"own host as a user name", "", at("https://acme.com@other.org"), "new-endpoint-domain", "other.org"},
		{"a link does not introduce a site", `"documentationUrl": "https://other.org/"`, at("https://other.org"), "new-endpoint-domain", "other.org"},
		{"address that only other parsers read", "", at(`https:\\\\other.org`), "unread-address", "other.org"},
		{"address under another spelling", asOlder, asOlder + `, "URL": "https://other.org"`, "unread-address", "other.org"},
		{"old unusable address", at("localhost:50051"), at("localhost:50051") + `, "name": "B"`, "", ""},
		{"token URL elsewhere", requiring(wireOAuth), requiring(strings.Replace(wireOAuth, "acme.com", "other.org", 1)), "new-auth-domain", "other.org"},
		{"scheme replaced", requiring(wireOAuth), requiring(`{"mtlsSecurityScheme": {}}`), "scheme-removed", "oauth2"},
		{"scheme no longer required", protected, bearerAndID + onlyBearer, "scheme-removed", "openIdConnect"},
		{"requirements dropped", protected, bearerAndID, "scheme-removed anonymous-access", "b or id"},
		{"empty alternative", bearerAndID + onlyBearer, bearerAndID + `, "securityRequirements": [{"schemes": {"b": {}}}, {}]`, "anonymous-access", `"b"`},
		{"undeclared alternative", bearerAndID + onlyBearer, bearerAndID + `, "securityRequirements": [{"schemes": {"b": {}}}, {"schemes": {"x": {}}}]`, "unreadable-auth", ""},
		{"new anonymous skill", protected, protected + `, "skills": [{"id": "free", "securityRequirements": [{}]}]`, "anonymous-access", "free"},
		{"skill loses its guard", guardedSkill, guardedSkill + `, "skills": ["pay", {"id": "log"` + onlyBearer + `}]`, "anonymous-access", "pay"},
		{"provider respelled", "", `"provider": {"organization": "ACME  ports", "url": "https://www.acme.com/about"}`, "", ""},
		{"another provider", "", `"provider": {"organization": "Other"}`, "provider-changed", "Other"},
		{"provider's site", "", `"provider": {"organization": "Acme Ports", "url": "https://other.org"}`, "provider-changed", "other.org"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			codes, messages := describeRisks(Risks(readEdited(t, test.accepted), readEdited(t, test.next), "agent.acme.com"))
			if codes != test.codes || !strings.Contains(messages, test.names) {
				t.Errorf("got %q: %s", codes, messages)
			}
		})
	}
}

func TestOnlyAWeakerSignatureIsRisky(t *testing.T) {
	trusted, byHost := Signature{Status: Verified, KeySource: KeyTrusted}, Signature{Status: Verified, KeySource: KeyFromHost}
	tests := []struct {
		accepted, next Signature
		want           string
	}{
		{byHost, Signature{Status: Verified, KeySource: KeyFromHost, KeyID: "rotated"}, ""},
		{byHost, trusted, ""},
		{Signature{Status: Unverifiable}, Signature{Status: Unsigned}, ""},
		{trusted, byHost, "weaker-key-source"},
		{byHost, Signature{Status: Partial, KeySource: KeyFromHost}, "weaker-signature"},
		{Signature{Status: Partial}, Signature{Status: Unsigned}, "weaker-signature"},
	}
	for _, test := range tests {
		codes, _ := describeRisks(Risks(Reading{Signature: test.accepted}, Reading{Signature: test.next}, "acme.com"))
		wantEqual(t, codes, test.want)
	}
}
