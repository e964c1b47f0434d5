package search

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

func filterOf(rawQuery string) (Filter, error) {
	values, err := ParseQuery(rawQuery)
	if err != nil {
		return nil, err
	}
	return ParseFilter(values, "q", "limit")
}

func TestAnUnescapedPlusDoesNotMislead(t *testing.T) {
	for raw, want := range map[string]string{
		"binding=HTTP+JSON": "HTTP+JSON", "binding=GRPC,+HTTP+JSON": "GRPC, HTTP+JSON", "inputMode=application/ld+json": "application/ld+json",
		"version=1.0+build": "1.0+build", "tag=c++": "c++", "tag=c++,go": "c++,go", "tag=go%2Cc++": "go,c++", "tag=c++17": "c++17", "tag=c+": "c+",
		"tag=modern+c+++tips": "modern c++ tips", "tag=notepad++": "notepad++", "tag=machine+learning": "machine learning", "tag=c%2B%2B+tips": "c++ tips",
		"provider=Acme+Inc": "Acme Inc", "q=two++spaces+": "two  spaces ", "q=c++": "c++", "q=a;b=c&&": "a;b=c",
	} {
		values, err := ParseQuery(raw)
		name, _, _ := strings.Cut(raw, "=")
		if err != nil || len(values) != 1 || values.Get(name) != want {
			t.Errorf("%s: got %q, %v", raw, values, err)
		}
	}
}

func TestBadQueriesAreRefusedByName(t *testing.T) {
	for raw, says := range map[string]string{
		"tag=%zz": "malformed escape", "tag=%ff": "UTF-8", "q=" + strings.Repeat("a", 4095): "4,096", strings.Repeat("&", 1<<20): "4,096",
		"tags=a": `"tags": the valid ones are tag, skill`, "z=1&audience=public": `"audience"`, "auth=magic": "none, apiKey, http",
		"tag=": "empty", "tag=a,,b": "empty", "tag=--": "empty", "tag=" + strings.Repeat("a,", 63) + "a&skill=b": "64",
	} {
		if _, err := filterOf(raw); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%.40s: got %v, want %q", raw, err, says)
		}
	}
	for _, raw := range []string{"", "q=" + strings.Repeat("%E6%BD%AE", 4094), "tag=" + strings.Repeat("a,", 63) + "a"} {
		if _, err := filterOf(raw); err != nil {
			t.Errorf("%.40s is within the limits: %v", raw, err)
		}
	}
}

func richAgent(t *testing.T) wire.Agent {
	document, err := card.Parse([]byte(`{"name": "Harbour Agent", "description": "Answers questions about tides and berths.",
		"version": "2.0 beta", "provider": {"organization": "Acme, Inc."}, "iconUrl": "https://acme.com/i.png",
		"supportedInterfaces": [{"url": "https://agent.acme.com/a", "protocolBinding": "REST", "protocolVersion": "1.0"}],
		"capabilities": {"streaming": true, "extensions": [{"uri": "urn:a,b", "description": "D"}]},
		"defaultInputModes": ["text/plain"], "defaultOutputModes": ["application/json"],
		"securitySchemes": {"b": {"httpAuthSecurityScheme": {"scheme": "Bearer"}}, "id": {"openIdConnectSecurityScheme": {"openIdConnectUrl": "https://login.idp.com/conf"}}},
		"securityRequirements": [{"schemes": {"b": {}}}, {"schemes": {"id": {"list": ["openid"]}}}],
		"skills": [{"id": "Tide_Table", "name": "Tides", "tags": ["C++", "Machine  Learning", "Straße"], "inputModes": ["application/ld+json"]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	reading := document.Read(card.Origin{}, card.Signature{})
	return wire.Agent{
		ID: "1", Status: wire.Listed, Domain: "agent.acme.com", Card: reading.Card, Findings: reading.Findings, CuratorTags: []string{"Staff pick", "c++"},
		Signature: card.Signature{Status: card.Verified, KeySource: card.KeyFromHost, KeyID: "k"}, Featured: true, CuratorNote: "note", Queries: []string{"high tide"},
		Crawl: &wire.Crawl{}, CreatedAt: time.Unix(1, 0),
	}
}

func TestFiltersMatchAnywhereInTheAgent(t *testing.T) {
	terms := Terms(richAgent(t))
	for want, queries := range map[bool]string{
		true: `tag=c++ tag=machine+learning tag=ＭＡＣＨＩＮＥ_learning tag=STRASSE tag=staff-pick tag=go,c++ tag=c++&tag=strasse skill=tide-table
			capability=STREAMING inputMode=text inputMode=application/ld+json outputMode=application/json binding=HTTP+JSON binding=rest
			protocolVersion=1.0.3 auth=openidconnect extension=urn:a,b provider=acme,+inc. domain=Agent.Acme.com. domain=https://agent.acme.com/
			signature=verified version=2.0+beta version=2.0%20beta domainVerified=false health=unknown featured=true limit=3`,
		false: `tag=c tag=c%23 tag=go&tag=c++ capability=pushNotifications binding=GRPC protocolVersion=0.3 auth=none extension=urn:a
			provider=acme domain=acme.com signature=partial featured=false`,
	} {
		for raw := range strings.FieldsSeq(queries) {
			if filter, err := filterOf(raw); err != nil || filter.Matches(terms) != want {
				t.Errorf("%s: want %v, got %v, %v", raw, want, filter, err)
			}
		}
	}
}

func TestPrivateAgentHasOnlyItsGroupsAsAudience(t *testing.T) {
	audience := func(a wire.Agent) []Term {
		return slices.DeleteFunc(Terms(a), func(term Term) bool { key, _ := term.Split(); return key != wire.KeyAudience })
	}
	wantEqual(t, audience(wire.Agent{Groups: []string{"ops"}}), []Term{Public})
	wantEqual(t, audience(wire.Agent{Private: true, Groups: []string{"ops", "Dev"}}), []Term{GroupTerm("Dev"), GroupTerm("ops")})
}

func TestStructuredFilterEqualsItsQuery(t *testing.T) {
	structured, err := NewFilter(map[wire.Key][]string{wire.KeyTag: {"b", "A", "x,y"}, wire.KeyAuth: {"APIKEY"}, wire.KeySkill: nil})
	parsed, _ := filterOf("tag=a,x-y,b,a&auth=apiKey&auth=apikey")
	other, _ := filterOf("tag=a&tag=x-y,b&auth=apiKey")
	if err != nil || structured.String() != parsed.String() || structured.String() == other.String() {
		t.Errorf("%v\n%v\n%v\n%v", structured, parsed, other, err)
	}
	for _, values := range []map[wire.Key][]string{{wire.KeyAudience: {"public"}}, {wire.KeyHealth: {"fine"}}, {wire.KeyTag: {" "}}} {
		if _, err := NewFilter(values); err == nil {
			t.Errorf("%v was accepted", values)
		}
	}
}

func TestLongTermsStayApart(t *testing.T) {
	long := strings.Repeat("潮", 500)
	if NewTerm(wire.KeyTag, long+"a") == NewTerm(wire.KeyTag, long+"b") {
		t.Error("the tail is lost")
	}
}

func TestSummaryDropsTheDetail(t *testing.T) {
	summary, _ := json.Marshal(richAgent(t).Summary())
	wantEqual(t, string(summary), `{"id":"1","status":"listed","domain":"agent.acme.com","cardUrl":"","sha256":"",`+
		`"name":"Harbour Agent","description":"Answers questions about tides and berths.","version":"2.0 beta","provider":{"organization":"Acme, Inc."},`+
		`"tags":["C++","Machine  Learning","Straße"],"skills":[{"id":"Tide_Table","name":"Tides"}],`+
		`"interfaces":[{"url":"https://agent.acme.com/a","binding":"HTTP+JSON","protocolVersion":"1.0","tenant":""}],`+
		`"capabilities":{"streaming":true,"pushNotifications":false,"extendedAgentCard":false,"extensions":[{"uri":"urn:a,b"}]},`+
		`"auth":{"types":["http","openIdConnect"]},"signature":{"status":"verified","keySource":"host","form":"","unsignedPaths":[]},`+
		`"domainVerified":false,"health":"","featured":true,"curatorTags":["Staff pick","c++"],"updatedAt":"0001-01-01T00:00:00Z"}`)
}

func TestTextHasTheCuratorsTagsAndTheQueries(t *testing.T) {
	text := TextOf(richAgent(t))
	wantEqual(t, slices.Concat(text.Tags, text.Queries), []string{"C++", "Machine  Learning", "Straße", "Staff pick", "high tide"})
}

func TestATermsValueFindsThatTerm(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"ß", "İ", "ﬁ", "e\u0301", "\u200d", "_", "+", "Ａ", "\xff", ";", "¨", strings.Repeat("潮", 70), "", "a", " ", "\x00", "a.test", "1.0", "text"}
	piece := func() string { return pieces[random.IntN(len(pieces))] }
	for range 5000 {
		value := piece() + piece() + piece()
		term := NewTerm(wire.FilterKeys[random.IntN(len(wire.FilterKeys))], value)
		if again := NewTerm(term.Split()); again != term {
			t.Fatalf("%q gives %q, and that gives %q", value, term, again)
		}
		if len(term) > maxTermBytes || !utf8.ValidString(string(term)) || strings.Contains(string(term), "\x00") {
			t.Fatalf("%q gives the unsound term %q", value, term)
		}
	}
}

func wantEqual[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func BenchmarkQuery(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := filterOf("q=book+a+berth+today&tag=ports&limit=20"); err != nil {
			b.Fatal(err)
		}
	}
}

func FuzzQueryErrorsArePlain(f *testing.F) {
	f.Add("tag=c++,go&binding=HTTP+JSON")
	f.Fuzz(func(t *testing.T, input string) {
		if _, err := filterOf(input); err != nil && err.Error() != card.Plain(err.Error()) {
			t.Errorf("the error is not plain: %q", err)
		}
	})
}
