package manifest

import (
	"errors"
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
		`{"identifier": "urn:air:acme.com:mcp", "type": "application/mcp-server-card+json", "url": "/mcp"}`,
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
		agent:                                           "neither",
		agent + `, "data": "text"`:                      "neither",
		agent + `, "data": {}`:                          "identifier",
		agent + `, "url": "file:///etc/x"`:              "http",
		agent + `, "url": "//a:hunter2@b.c"`:            "user name",
		agent + `, "url": "/good"`:                      "same agent",
		agent + `, "identifier": "a\u0000"`:             "control",
		`"url": "/untyped"`:                             `Entry 2 was left out: it has no "type"`,
		`"identifier": "urn:air:acme.com:a", "type": 7`: `Entry urn:air:acme.com:a was left out: it has no "type"`,
		nested + `, "data": {}`:                         "entries",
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
	for i := range 3 * MaxEntries {
		entries = append(entries, fmt.Sprintf(`{%s, "url": "/%d"}`, agent, i))
	}
	for body, limit := range map[string]int{deep: MaxDepth, manifest(entries[:MaxEntries+1]...): MaxEntries} {
		got := mustParse(t, body)
		if len(got.Agents) != limit || len(got.Skipped) != 1 || !strings.Contains(got.Skipped[0].Reason, fmt.Sprint("limit of ", limit)) {
			t.Errorf("limit %d: %d agents, skipped %v", limit, len(got.Agents), got.Skipped)
		}
	}
	got := mustParse(t, manifest(append(entries, "null", "7")...))
	if len(got.Skipped) != MaxEntries || got.MoreSkipped != MaxEntries+2 {
		t.Errorf("%d skips are named and %d counted", len(got.Skipped), got.MoreSkipped)
	}
}

func TestTrustIdentityMustBeInThePublishersDomain(t *testing.T) {
	for identity, agents := range map[string]int{
		"spiffe://acme.com/agents/tides": 1, "https://id.ACME.com:8443/": 1, "did:web:acme.com": 1, "did:web:acme.com%3A8443:agents:a": 1,
		"did:web:acme.com#key-1": 1, "did:webvh:QmAbc:acme.com": 1, "dns:acme.com": 1, "acme.com": 1, "urn:air:acme.com:a": 1, "": 1,
		"spiffe://evil.com/acme.com": 0, "https://acme.com@evil.com/": 0, "https://acme.com.evil.com": 0, "did:web:evil.com:acme.com": 0,
		"did:web:notacme.com": 0, "did:web:com": 0, "did:key:z6Mk": 0, "did:webvh:acme.com": 0, "did:web:": 0, "urn:air:evil.com:a": 0,
	} {
		got := mustParse(t, manifest(`{`+agent+`, "identifier": "urn:air:acme.com:a", "url": "/a", "trustManifest": {"identity": "`+identity+`"}}`))
		if len(got.Agents) != agents || strings.Contains(fmt.Sprint(got.Skipped), "trustManifest.identity") != (agents == 0) {
			t.Errorf("%q: %+v", identity, got)
		}
	}
}

func script(content string) string {
	return `<script type="application/ld+json">` + content + `</script>`
}

func TestEntriesAreReadFromJSONLDAnywhereInAPage(t *testing.T) {
	const (
		inline = "{\"name\": \"A &amp; B\",\r\n\"x\": 1}"
		entry  = `{"@id": "urn:air:acme.com:a", ` + agent + `, "data": ` + inline + `}`
		owner  = `{"@type": "Organization", "@id": "https://acme.com/#org", "url": "/"}`
	)
	for _, page := range []string{
		`<head>` + script(owner) + script(entry),
		"\ufeff\n<body><p>" + script(`[`+owner+`,`+entry+`]`),
		script(`{"@context": "https://agenticresourcediscovery.org/context/v1", "@graph": [` + entry + `,` + owner + `]}`),
		script(`{broken`) + `<SCRIPT TYPE='Application/LD+JSON; charset=utf-8'>` + "\n" + manifest(entry) + `</SCRIPT>`,
	} {
		if got := ParsePage(nil, []byte(page), base); len(got.Agents) != 1 || len(got.Skipped) != 0 {
			t.Errorf("%s: %+v", page, got)
		}
		if got, err := InlineCard([]byte(page), base, "urn:air:acme.com:a"); string(got) != inline {
			t.Errorf("%s: the card is %q, %v", page, got, err)
		}
		if _, err := InlineCard([]byte(page), base, "urn:air:acme.com:b"); !errors.Is(err, ErrNoEntry) {
			t.Errorf("%s: another card gives %v", page, err)
		}
	}
	for page, skips := range map[string]int{
		`<!--` + script(entry) + `-->`: 0, `<script>` + entry + `</script>`: 0, `<textarea>` + script(entry): 0,
		script(entry + ","): 1, script(`{"identifier": "urn:air:acme.com:a", "url": "/a"}`): 1,
	} {
		if got := ParsePage(nil, []byte(page), base); len(got.Agents) != 0 || len(got.Skipped) != skips {
			t.Errorf("%s: %+v", page, got)
		}
	}
}

func TestAgentmapLinesNameManifests(t *testing.T) {
	const robots = "\ufeffAgentmap: https://acme.com/a.json\r\nUser-agent: *\n# Agentmap: /no\nDisallow: /agentmap: x\nAgentmap:\n agentmap : /b.json # ours\rAGENTMAP:ftp://acme.com/c"
	got := ParseRobots([]byte(robots), base)
	if fmt.Sprint(got.Nested) != "[https://acme.com/a.json https://acme.com/b.json]" || len(got.Skipped) != 1 {
		t.Errorf("got %+v", got)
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
	if got := fmt.Sprint(ParsePage(header, []byte(page), base).Nested); got != want {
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
