package ard_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentdex-project/agentdex/api/ard"
	"github.com/agentdex-project/agentdex/api/clienttest"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestMain(m *testing.M) { os.Exit(registrytest.Main(m)) }

type (
	object = map[string]any
	page   = clienttest.Page
	entry  = clienttest.Entry
)

var urn = regexp.MustCompile(`^urn:air:[a-zA-Z0-9.-]+:[a-zA-Z0-9._-]+$`)

func encode(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func cardOf(host, name, version string, skills ...object) []byte {
	return []byte(encode(object{
		"name": name, "description": "A simulated agent.", "version": version, "skills": skills,
		"supportedInterfaces": []object{{"url": "https://" + host + "/a2a", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}},
	}))
}

func skill(id, tag string, examples ...string) object {
	return object{"id": id, "name": id, "description": "Does " + id + ".", "tags": []string{tag}, "examples": examples}
}

func threeAgents(t *testing.T, site clienttest.Site) (clienttest.Target, *registrytest.Fixture) {
	f := registrytest.New(t, registry.Config{})
	f.Publish("sky.com", cardOf("sky.com", "Storm", "1.0.0", skill("Forecast_Tool", "Weather", "will it rain", "is it windy"), skill("alerts", "safety", "warn me")))
	f.Publish("sea.com", cardOf("sea.com", "Tide", "2.0.0", skill("tides", "weather", "tides in a storm")))
	f.Publish("pay.com", cardOf("pay.com", "Clerk", "2.0.0", skill("invoices", "finance")))
	return site.Serve(t, f), f
}

func names(entries []entry) string {
	var all []string
	for _, e := range entries {
		all = append(all, e.DisplayName)
	}
	return strings.Join(all, " ")
}

func search(t *testing.T, target clienttest.Target, request object) page {
	t.Helper()
	return clienttest.Decode[page](t, target.Post(t, "/ard/search", encode(request)))
}

func TestFiltersAreOrWithinAKeyAndAndAcrossKeys(t *testing.T) {
	target, _ := threeAgents(t, clienttest.Site{})
	for filter, want := range map[string]string{
		`{"tags": ["weather", "finance"]}`:                           "Clerk Storm Tide",
		`{"tags": "weather", "version": ["2.0.0"]}`:                  "Tide",
		`{"capabilities": ["Forecast_Tool"], "tags": []}`:            "Storm",
		`{"publisher": ["PAY.com", "sky.com"]}`:                      "Clerk Storm",
		`{"type": "application/mcp-server-card+json"}`:               "",
		`{"type": ["text/html", "application/a2a-agent-card+json"]}`: "Clerk Storm Tide",
		`{"type": "application/vnd.A2A.agent-card+json; v=1"}`:       "Clerk Storm Tide",
		`{"type": "application/agent-card+json"}`:                    "Clerk Storm Tide",
		`{"type": "application/a2a+json", "d:tags": "finance"}`:      "Clerk",
	} {
		context := object{"d": "https://agenticresourcediscovery.org/ns#"}
		got := search(t, target, object{"query": object{"@context": context, "text": "simulated", "filter": json.RawMessage(filter)}}).Results
		if slices.SortFunc(got, func(a, b entry) int { return strings.Compare(a.DisplayName, b.DisplayName) }); got == nil || names(got) != want {
			t.Errorf("%s found %q, want %q", filter, names(got), want)
		}
	}
}

func TestScoresFallFromOneHundredAcrossPages(t *testing.T) {
	target, _ := threeAgents(t, clienttest.Site{})
	first := search(t, target, object{"query": object{"text": "storm"}, "pageSize": 1})
	second := search(t, target, object{"query": object{"text": "storm"}, "pageSize": 5000, "pageToken": first.PageToken})
	if names(first.Results) != "Storm" || names(second.Results) != "Tide" || second.PageToken != "" {
		t.Fatalf("the pages are %+v and %+v", first, second)
	}
	if best, next := *first.Results[0].Score, *second.Results[0].Score; best != 100 || next < 0 || next >= best {
		t.Errorf("the scores are %d and %d", best, next)
	}
}

func TestReferralsAreReturnedOnlyOnRequest(t *testing.T) {
	target, _ := threeAgents(t, clienttest.Site{Referrals: []string{"https://other.com/ard/", "https://other.com/v2/search"}})
	for _, federation := range []string{"auto", "none"} {
		if got := search(t, target, object{"query": object{"text": "storm"}, "federation": federation}); got.Referrals != nil || len(got.Results) != 2 {
			t.Errorf("%s: %+v", federation, got)
		}
	}
	got := search(t, target, object{"query": object{"text": "storm"}, "federation": "referrals"}).Referrals
	if len(got) != 2 || got[0].URL != "https://other.com/ard/search" || got[1].URL != "https://other.com/v2/search" ||
		got[0].Identifier == got[1].Identifier || !urn.MatchString(got[0].Identifier) || got[0].Type != "application/ai-registry+json" {
		t.Errorf("%+v", got)
	}
	if err := ard.Mount(nil, ard.Options{PublicURL: &url.URL{}, Referrals: []string{"other.com"}}); err == nil {
		t.Error("a referral that is no URL was taken")
	}
}

func TestExploreCountsTheWholeMatchedSet(t *testing.T) {
	target, _ := threeAgents(t, clienttest.Site{})
	for request, want := range map[string]string{
		`{"resultType": {"facets": [{"field": "type"}, {"field": "publisher", "limit": 1}, {"field": "version", "minCount": 2}]}}`: `{` +
			`"publisher":{"buckets":[{"value":"pay.com","count":1}],"otherCount":2},` +
			`"type":{"buckets":[{"value":"application/a2a-agent-card+json","count":3}]},"version":{"buckets":[{"value":"2.0.0","count":2}]}}`,
		`{"query": {"text": "storm", "filter": {"version": "2.0.0"}}, "resultType": {"facets": [{"field": "capabilities"}]}}`: `{"capabilities":{"buckets":[{"value":"tides","count":1}]}}`,
		`{"query": {"filter": {"type": "text/html"}}, "resultType": {"facets": [{"field": "type"}, {"field": "tags"}]}}`:      `{"tags":{"buckets":[]},"type":{"buckets":[]}}`,
	} {
		if diff := cmp.Diff(`{"resultType":"facets","facets":`+want+`}`, target.Post(t, "/ard/explore", request).Body); diff != "" {
			t.Errorf("%s: %s", request, diff)
		}
	}
}

func TestListFiltersSortsAndPages(t *testing.T) {
	target, _ := threeAgents(t, clienttest.Site{})
	for _, c := range []struct{ filter, orderBy, want string }{
		{"", "", "Storm Tide Clerk"},
		{"", "displayName ASC", "Clerk Storm Tide"},
		{"", "updated_at DESC", "Clerk Tide Storm"},
		{"", "updatedAt", "Storm Tide Clerk"},
		{"", "created_at DESC", "Clerk Tide Storm"},
		{"", "name desc", "Tide Storm Clerk"},
		{"", "name, created_at DESC", "Clerk Storm Tide"},
		{`type = 'application/a2a-agent-card+json' AND publisherId = "sea.com,pay.com"`, "name", "Clerk Tide"},
		{`tags=weather and tags=safety`, "", "Storm"},
		{`type = 'application/mcp-server-card+json'`, "", ""},
	} {
		var all []entry
		for query := (url.Values{"filter": {c.filter}, "orderBy": {c.orderBy}, "pageSize": {"2"}}); ; {
			got := clienttest.Decode[page](t, target.Get(t, "/ard/agents?"+query.Encode()))
			if all = append(all, got.Items...); got.Items == nil || got.Total != len(strings.Fields(c.want)) {
				t.Errorf("%+v: %+v", c, got)
			}
			if query.Set("pageToken", got.PageToken); got.PageToken == "" {
				break
			}
		}
		if names(all) != c.want {
			t.Errorf("%+v listed %q", c, names(all))
		}
	}
}

func TestErrorsHaveARDsShapeAndNameTheCause(t *testing.T) {
	target, _ := threeAgents(t, clienttest.Site{})
	codes := map[int]string{400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 405: "INVALID_ARGUMENT"}
	for _, c := range []struct {
		path, body string
		status     int
		says       string
	}{
		{"/search", `{"query": {"text": "x", "filter": {"trustManifest.identity": "a"}}}`, 400, "trustManifest.identity"},
		{"/search", `{"query": {"text": "x", "filter": {"tags": [1]}}}`, 400, "/query/filter/tags"},
		{"/search", `{"query": {"text": "x", "filter": {"tags": ` + encode(make([]string, 65)) + `}}}`, 400, "limit of 64"},
		{"/search", `{"query": {"text": " "}}`, 400, "query.text"},
		{"/search", `{"query": {"text": "x"}, "size": 3}`, 400, "/size"},
		{"/search", `{"query": {"text": "x"}, "federation": "all"}`, 400, "federation"},
		{"/search", `{"query": {"text": "x"}, "pageSize": -1}`, 400, "pageSize"},
		{"/search", `{"query": {"text": "x"}, "pageToken": "bad"}`, 400, "cursor"},
		{"/search", `{"query": `, 400, "not valid JSON"},
		{"/search", strings.Repeat(" ", 70_000), 400, "64 KiB"},
		{"/search", "", 405, "POST"},
		{"/explore", `{}`, 400, "resultType.facets"},
		{"/explore", `{"resultType": {"facets": [{"field": "metadata.x"}]}}`, 400, "metadata.x"},
		{"/agents?colour=red", "", 400, "colour"},
		{"/agents?orderBy=score", "", 400, "orderBy"},
		{"/agents?orderBy=name+up", "", 400, "orderBy"},
		{"/agents?orderBy=name,displayName", "", 400, "orderBy"},
		{"/agents?pageSize=ten", "", 400, "pageSize"},
		{"/agents?filter=" + url.QueryEscape("createdAfter > '2026-01-01'"), "", 400, "createdAfter"},
		{"/agents?filter=" + url.QueryEscape("tags = a OR tags = b"), "", 400, "cannot be read"},
		{"/agents/not-a-urn", "", 400, "not-a-urn"},
		{"/agents/urn%253Aair%253Aacme.com%253Ax", "", 400, "not an ARD identifier"},
		{"/agents/urn%3Aair%3Aacme.invalid%3Aprobe%3Aabsent", "", 404, "no entry"},
		{"/other", "", 404, "/ard/search"},
	} {
		method := http.MethodGet
		if c.body != "" {
			method = http.MethodPost
		}
		got := target.Do(t, method, "/ard"+c.path, c.body)
		if got.Status != c.status || !strings.HasPrefix(got.Body, fmt.Sprintf(`{"errorCode":%q,"message":`, codes[c.status])) || !strings.Contains(got.Body, c.says) {
			t.Errorf("%s %.80s: want %d saying %q, got %d %s", c.path, c.body, c.status, c.says, got.Status, got.Body)
		}
	}
}

func TestManifestsAreBoundedValidAndCacheable(t *testing.T) {
	f := registrytest.New(t, registry.Config{})
	var wordy []object
	for i := range 100 {
		wordy = append(wordy, skill(fmt.Sprint(i, strings.Repeat("s", 100)), fmt.Sprint(i, strings.Repeat("t", 100))))
	}
	f.Publish("plain.com", simhost.Card("plain.com", "Plain"))
	for i := range 40 {
		host := fmt.Sprintf("agent%d.com", i)
		f.Publish(host, cardOf(host, "Wordy", "1", wordy...))
	}
	target := clienttest.Site{}.Serve(t, f)
	got := target.Get(t, "/.well-known/ard.json", "Origin", "https://app.acme.com")
	entries := clienttest.Decode[page](t, got).Entries
	if len(got.Body) > 257<<10 || len(entries) < 10 || len(entries) > 40 || got.Header.Get("Access-Control-Allow-Origin") != "*" {
		t.Errorf("%d entries in %d bytes, with %v", len(entries), len(got.Body), got.Header)
	}
	for _, e := range entries {
		if queries := len(e.RepresentativeQueries); !urn.MatchString(e.Identifier) || e.DisplayName == "" || e.URL == "" || queries < 2 || queries > 5 {
			t.Errorf("%+v", e)
		}
		if retrieved := clienttest.Decode[entry](t, target.Get(t, "/ard/agents/"+e.Identifier)); retrieved.URL != e.URL {
			t.Errorf("%s was retrieved with the url %s", e.URL, retrieved.URL)
		}
	}
	if again := target.Get(t, "/.well-known/ai-catalog.json", "If-None-Match", got.Header.Get("ETag")); again.Status != http.StatusNotModified {
		t.Errorf("the older path answered the ETag with %d", again.Status)
	}
}
