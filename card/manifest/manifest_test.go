package manifest

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	agent  = `"type": "application/a2a-agent-card+json"`
	nested = `"type": "application/ai-catalog+json"`
)

var base = &url.URL{Scheme: "https", Host: "acme.com", Path: "/.well-known/ard.json"}

func manifest(entries ...string) string { return `{"entries": [` + strings.Join(entries, ",") + `]}` }

func mustParse(t *testing.T, body string) Manifest {
	t.Helper()
	parsed, err := Parse([]byte(body), base)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestAgentsAreReadByReferenceAndInline(t *testing.T) {
	const inline = "{ \"name\": \"\\u0041\",\r\n \"name\": 1.0 }"
	got := mustParse(t, "\ufeff"+manifest(
		`{"identifier": "urn:ai:Acme.com:tides", "mediaType": "application/a2a-agent-card+json", "url": "../tides.json#x", "representativeQueries": ["high\u0000 tide", 7]}`,
		`{"identifier": "urn:air:acme.com:mcp", "type": "application/mcp-server-card+json", "url": "/mcp"}`, `null`, `7`,
		`{`+nested+`, "data": `+manifest(`{"identifier": "did:web:acme.com", `+agent+`, "data": `+inline+`}`)+`}`,
		`{`+nested+`, "url": "/more.json"}`, `{`+nested+`, "url": "/more.json"}`,
	))
	want := Manifest{
		Agents: []Entry{
			{Identifier: "urn:air:Acme.com:tides", Publisher: "acme.com", URL: &url.URL{Scheme: "https", Host: "acme.com", Path: "/tides.json"}, Queries: []string{"high tide"}},
			{Identifier: "did:web:acme.com", Data: []byte(inline)},
		},
		Nested: []*url.URL{{Scheme: "https", Host: "acme.com", Path: "/more.json"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestKnownMediaTypeSpellingsAreRead(t *testing.T) {
	for mediaType, agents := range map[string]int{
		"Application/A2A-Agent-Card+JSON; v=1": 1, "application/a2a+json": 1, "application/agent-card+json": 1, "application/vnd.a2a.agent-card+json": 1,
		"application/a2a-agent+json": 1, "a2a_agent": 1, "agent-card": 1, "application/json; profile=a2a-agent-card": 1,
		"application/json": 0, "application/ai-registry+json": 0, "": 0,
	} {
		if got := mustParse(t, manifest(`{"url": "/a", "type": "`+mediaType+`"}`)); len(got.Agents) != agents {
			t.Errorf("%q: %+v", mediaType, got)
		}
	}
}

func TestBadEntryIsSkippedAloneWithItsReason(t *testing.T) {
	for members, says := range map[string]string{
		agent:                                "neither",
		agent + `, "data": "text"`:           "neither",
		agent + `, "data": {}`:               "identifier",
		agent + `, "url": "file:///etc/x"`:   "http",
		agent + `, "url": "//a:hunter2@b.c"`: "user name",
		agent + `, "url": "/good"`:           "same agent",
		agent + `, "identifier": "a\u0000"`:  "control",
		nested + `, "data": {}`:              "entries",
	} {
		got := mustParse(t, manifest(`{`+agent+`, "url": "/good"}`, `{`+members+`}`))
		if len(got.Agents) != 1 || len(got.Skipped) != 1 || !strings.Contains(got.Skipped[0].Reason, says) || strings.Contains(fmt.Sprint(got), "hunter2") {
			t.Errorf("%s: %+v", members, got)
		}
	}
}

func TestDepthAndCountAreLimitedByName(t *testing.T) {
	deep := manifest()
	for level := MaxDepth + 1; level > 0; level-- {
		deep = manifest(fmt.Sprintf(`{%s, "url": "/%d"}, {%s, "data": %s}`, agent, level, nested, deep))
	}
	var entries []string
	for i := range MaxEntries + 3 {
		entries = append(entries, fmt.Sprintf(`{%s, "url": "/%d"}`, agent, i))
	}
	for body, limit := range map[string]int{deep: MaxDepth, manifest(entries...): MaxEntries} {
		got := mustParse(t, body)
		if len(got.Agents) != limit || len(got.Skipped) != 1 || !strings.Contains(got.Skipped[0].Reason, fmt.Sprint("limit of ", limit)) {
			t.Errorf("limit %d: %d agents, skipped %v", limit, len(got.Agents), got.Skipped)
		}
	}
}

func TestOtherDocumentsAreRefused(t *testing.T) {
	for _, body := range []string{"", "<html>", "[]", "null", `{"name": "a card"}`, `{"entries": {}}`, manifest() + strings.Repeat(" ", MaxBytes)} {
		if _, err := Parse([]byte(body), base); err == nil {
			t.Errorf("%.30q was accepted", body)
		}
	}
}

func TestLinksComeFromHeadersAndTheHead(t *testing.T) {
	header := http.Header{"Link": {
		`</old.json>; rel=ai-catalog, </a,b.json>; title="x, <y>; rel=next"; REL="alternate ARD"`, `</no>; title="; rel=ard", </card>; rel="card"`,
	}}
	page := `<head><base href="https://cdn.acme.com/v1/"><!-- <link rel="ard" href="/no"> --><script>"<link rel=ard href=/no>"</script>
		<LINK HREF="ard.json?a=1&amp;b=2" REL=ard /><link rel="ard" href="javascript:x"><link rel="ard"><link rel="ard" href="https://acme.com/a,b.json">
		</head><body><link rel="ard" href="/comment">`
	const want = "[https://acme.com/a,b.json https://cdn.acme.com/v1/ard.json?a=1&b=2 https://acme.com/old.json]"
	if got := fmt.Sprint(Links(header, []byte(page), base)); got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(manifest(`{` + nested + `, "data": ` + manifest(`{"identifier": "urn:ai:a.com:b", `+agent+`, "data": {"name": "a"}}`) + `}`))
	f.Fuzz(func(t *testing.T, body string) {
		parsed, _ := Parse([]byte(body), base)
		for _, entry := range parsed.Agents {
			if (entry.URL == nil) == (entry.Data == nil) || !strings.Contains(body, string(entry.Data)) {
				t.Errorf("unsound entry %+v", entry)
			}
		}
	})
}
