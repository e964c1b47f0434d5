package card

import (
	"encoding/json"
	"net/url"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

const flawless = `{
	"name": "Harbour Agent", "description": "Answers questions about tides and berths.", "version": "1.4.0",
	"provider": {"organization": "Acme Ports", "url": "https://acme.com"},
	"supportedInterfaces": [{"url": "https://agent.acme.com/a2a", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
	"capabilities": {"streaming": true},
	"defaultInputModes": ["text/plain"], "defaultOutputModes": ["application/json"],
	"skills": [{"id": "tides", "name": "Tide tables", "description": "Gives high and low water.", "tags": ["Tides", "marine"]}]
}`

// Members that turn the flawless card into an older or a protected one.
const (
	asOlder     = `"supportedInterfaces": "-", "url": "https://agent.acme.com/a2a", "protocolVersion": "0.3.0"`
	bearerAndID = `"securitySchemes": {"b": {"httpAuthSecurityScheme": {"scheme": "Bearer"}},
		"id": {"openIdConnectSecurityScheme": {"openIdConnectUrl": "https://login.idp.com/conf"}}}`
	protected = bearerAndID + `, "securityRequirements": [{"schemes": {"b": {}}}, {"schemes": {"id": {"list": ["openid"]}}}]`
)

var acme = Origin{CardURL: &url.URL{Scheme: "https", Host: "agent.acme.com", Path: WellKnownPath}}

// edited returns the flawless card with these members set in turn. The value "-" removes one.
func edited(t testing.TB, members string) []byte {
	t.Helper()
	base, _ := jsontree.Parse([]byte(flawless))
	edits, err := jsontree.Parse([]byte("{" + members + "}"))
	if err != nil {
		t.Fatalf("%s: %v", members, err)
	}
	for _, edit := range edits.Root.Members {
		base.Root.Members = slices.DeleteFunc(base.Root.Members, func(m jsontree.Member) bool { return m.Name == edit.Name })
		if edit.Value.Str() != "-" {
			base.Root.Members = append(base.Root.Members, edit)
		}
	}
	return base.Root.AppendJSON(nil)
}

func mustParse(t testing.TB, body []byte) *Document {
	t.Helper()
	document, err := Parse(body)
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func readEdited(t testing.TB, members string) Reading {
	t.Helper()
	return mustParse(t, edited(t, members)).Read(acme, Signature{})
}

// codesOf leaves out the note that every older card gets.
func codesOf(findings []Finding) []string {
	var codes []string
	for _, finding := range findings {
		if finding.Code != codeOldGeneration.name {
			codes = append(codes, finding.Code)
		}
	}
	return sortedSet(codes)
}

func asJSON(t testing.TB, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantEqual[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
