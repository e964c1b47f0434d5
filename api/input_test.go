package api_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/internal/simhost"
)

func TestUnknownParameterIsRefusedByEveryOperation(t *testing.T) {
	s := newSite(t)
	for route, operation := range allOperations() {
		want := []string{`"colour"`}
		for _, parameter := range operation.Parameters {
			if parameter.Value.In == "query" {
				want = append(want, parameter.Value.Name)
			}
		}
		s.send(fill(route, "x")+"?colour=red", admin, "{}").is(400, want...)
	}
}

func TestBadQueryIsRefusedByName(t *testing.T) {
	s := newSite(t)
	for target, want := range map[string]string{
		"agents?limit=0": "limit must be a whole number from 1 to 100", "search?limit=-1": "limit", "tags?limit=101": "limit",
		"changes?limit=ten": "limit", "audit?limit=99999999999999999999": "limit", "reviews?limit=1&limit=2": "limit is given 2 times",
		"search?q=a&q=b": "q is given", "search?facetLimit=0": "facetLimit", "search?facet=colour": "not a facet", "search?sort=best": "not a sort order",
		"changes?wait=61": "wait must be a whole number from 0 to 60", "changes?wait=1s": "wait",
		"agents?capability=flying": "streaming", "agents?tag=": "tag has an empty value", "agents?audience=public": "audience", "tags?tag=a": "prefix",
		"agents?cursor=forged": "cursor", "search?cursor=forged": "cursor", "changes?cursor=forged": "cursor", "worklists/all": "waiting",
		"search?q=100%": "malformed escape", "search?q=%ff": "UTF-8", "search?q=" + strings.Repeat("a", 4097): "4,096",
		"agents?tag=" + strings.Repeat("a,", 64) + "a": "64 filter values",
	} {
		s.send("GET /v1/"+target, admin, "").is(400, want)
	}
}

func TestBadBodyIsRefusedByNameAndNeverEchoed(t *testing.T) {
	s := newSite(t)
	for body, want := range map[string]string{
		``: "needs a JSON object", `null`: "must be a JSON object", `["hunter2"]`: "must be a JSON object", `url=hunter2`: "must be a JSON object",
		`{"uri":"hunter2"}`:                              `unknown field "uri": the valid ones are url, private, groups, credentials`,
		`{"URL":"hunter2"}`:                              `unknown field "URL"`,
		`{"url":["hunter2"]}`:                            `"url" must be a string`,
		`{"private":"hunter2"}`:                          `"private" must be true or false`,
		`{"groups":"hunter2"}`:                           `"groups" must be an array`,
		`{"groups":["a",7]}`:                             `"groups.1" must be a string`,
		`{"credentials":"hunter2"}`:                      `"credentials" must be an object`,
		`{"credentials":{"header":{"token":"hunter2"}}}`: `"credentials.header.token": the valid ones are name, value`,
		`{"credentials":{"header":{"value":hunter2}}}`:   "not valid JSON",
		`{"url":"a.com","url":"hunter2"}`:                `"url" is given twice`,
		`{"url":"a.com"} hunter2`:                        "trailing data",
		`{"url":"a.com"}{"url":"hunter2"}`:               "trailing data",
		`{"url":"hunter2`:                                "ends too soon",
		"{\"url\":\"hunter2\xff\"}":                      "UTF-8",
	} {
		s.send("POST /v1/registrations", admin, body).is(400, want).lacks("hunter2")
	}
	s.send("POST /v1/tokens", admin, `{"name":"a","role":"reader","expiresAt":"hunter2"}`).is(400, `"expiresAt" must be a time`).lacks("hunter2")
	s.send("POST /v1/checks", anonymous, `{"card":[]}`).is(400, `"card" must be an object`)
	s.send("POST /v1/checks", anonymous, `{}`).is(400, "url or a card")
	s.send("POST /v1/agents/x/restore", admin, `{"why":""}`).is(400, `"why"`)
}

func TestBodyIsJSONWhateverItsTypeAndBOM(t *testing.T) {
	s := newSite(t)
	s.Network.Host("acme.com").SetCard(simhost.Card("acme.com", "Acme"))
	s.send("POST /v1/registrations", admin, "\ufeff{\"url\": \"acme.com\"}\r\n").is(201)
	for _, kind := range []string{"application/x-www-form-urlencoded", "text/plain", "application/json; charset=utf-8"} {
		s.send("POST /v1/registrations", admin, `{"url":"acme.com"}`, "Content-Type", kind).is(200)
	}
}

func TestOversizedBodyIsRefusedWithOrWithoutALength(t *testing.T) {
	s := newSite(t)
	fits := `{"domain":"acme.com"}`
	fits += strings.Repeat(" ", 4<<20-len(fits))
	s.send("POST /v1/proofs", anonymous, fits).is(200)

	chunked, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+"/v1/proofs", io.MultiReader(strings.NewReader(fits+" ")))
	check(t, err)
	s.exchange(chunked).is(413, "4 MiB")
	// With Expect, the refusal cannot race with the upload.
	s.send("POST /v1/proofs", anonymous, fits+" ", "Expect", "100-continue").is(413, "4 MiB")
}

func TestWrongPathsAndMethodsAreProblems(t *testing.T) {
	s := newSite(t)
	for _, path := range []string{"/v1", "/v1/", "/v1/agent", "/v1/agents/nobody", "/v1/agents/x/nothing", "/v1/agents/%00%ff/card", "/nothing"} {
		s.get(path).is(404)
	}
	s.send("POST /v1/agents", admin, "").is(405).has("Allow", "GET, HEAD")
	s.send("PUT /v1/agents/x", admin, "").is(405).has("Allow", "GET, HEAD, PATCH, DELETE")
	s.get("/v1/registrations").is(405, "POST").has("Allow", "POST")
}

func TestOddTextIsNeverAServerError(t *testing.T) {
	s := newSite(t)
	id := s.publish("acme.com").ID
	escaped := []string{"%00", "%ff", "%27", "%2F", "%25", "%E2%80%AE", "%20", "-1", strings.Repeat("x", 3000)}
	values := []string{`"\u0000"`, `""`, `" "`, `"\u202e"`, `"\ud800"`, `null`, `[null]`, `["\u0000"]`, `{}`, `1e999`, `true`, `"acme.com"`, `"reader"`}
	try := func(line, body string) {
		if got := s.send(line, admin, body); got.StatusCode >= 500 {
			t.Errorf("%s with %s: %s", got.line, body, got.body)
		}
	}
	for route, operation := range allOperations() {
		for _, text := range escaped {
			try(fill(route, text), `{"reason":"odd"}`)
			for _, parameter := range operation.Parameters {
				if parameter.Value.In == "query" && route != "DELETE /v1/agents/{id}" {
					try(fill(route, id)+"?"+parameter.Value.Name+"="+text, "")
				}
			}
		}
		if operation.RequestBody == nil {
			continue
		}
		for name := range operation.RequestBody.Value.Content["application/json"].Schema.Value.Properties {
			for _, value := range values {
				try(fill(route, id), `{"`+name+`":`+value+`}`)
			}
		}
	}
}
