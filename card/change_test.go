package card

import (
	"strings"
	"testing"
)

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
