package source_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/source"
)

const (
	ardPath   = "/.well-known/ard.json"
	olderPath = "/.well-known/ai-catalog.json"
)

type manifestSite struct {
	*simhost.Network
	t         *testing.T
	manifests *source.Manifests
}

func startManifestSite(t *testing.T) manifestSite {
	t.Helper()
	network, err := simhost.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(network.Close)
	options := network.EgressOptions()
	options.Timeout = 2 * time.Second
	if options.AllowPrivate, err = egress.ParseAllowlist([]string{"*.svc.cluster.local"}); err != nil {
		t.Fatal(err)
	}
	client := egress.New(options)
	t.Cleanup(client.Close)
	return manifestSite{network, t, source.NewManifests(crawler.Fetcher{Client: client})}
}

func (s manifestSite) read(origin source.Origin) *source.ManifestReading {
	origin.URL = "https://" + origin.Host
	reading := s.manifests.Read(s.t.Context(), origin)
	reading.Close()
	return reading
}

func manifestOf(entries ...string) []byte {
	return []byte(`{"entries": [` + strings.Join(entries, ",") + `]}`)
}

func agentEntry(identifier, url string) string {
	return fmt.Sprintf(`{"type": "application/a2a+json", "identifier": %q, "url": %q}`, identifier, url)
}

func inlineAgentEntry(identifier string) string {
	return fmt.Sprintf(`{"type": "application/a2a+json", "identifier": %q, "data": {"name": "A"}}`, identifier)
}

func manifestEntry(url string) string {
	return fmt.Sprintf(`{"type": "application/ai-catalog+json", "url": %q}`, url)
}

func entryURLs(reading *source.ManifestReading) (urls []string) {
	for _, entry := range reading.Entries {
		urls = append(urls, entry.URL)
	}
	return urls
}

func answering(status int, body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func TestDocumentThatFailsIsNamedWithItsCauseAndTheOthersAreRead(t *testing.T) {
	hanging := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for _, test := range []struct {
		path    string
		handler http.Handler
		says    string
	}{
		{ardPath, answering(403, ""), "403"},
		{ardPath, answering(500, ""), "500"},
		{ardPath, hanging, "no answer"},
		{ardPath, answering(200, "{"), "not a JSON object"},
		{ardPath, answering(404, ""), ""},
		{ardPath, answering(200, "<html>"), ""},
		{"/linked.json", answering(404, ""), "404"},
		{"/linked.json", answering(200, "<html>"), "web page"},
		{"/", answering(503, ""), "503"},
		{"/", answering(405, ""), ""},
		{"/robots.txt", answering(500, ""), "500"},
		{"/robots.txt", answering(401, ""), ""},
	} {
		t.Run(test.path+" "+test.says, func(t *testing.T) {
			t.Parallel()
			site := startManifestSite(t)
			host := site.Host("acme.test")
			host.SetFile(olderPath, manifestOf(agentEntry("", "/a"), manifestEntry("/linked.json")))
			host.SetFile("/linked.json", manifestOf())
			host.Handle(test.path, test.handler)
			got := site.read(source.Origin{Host: "acme.test"})
			if len(got.Entries) != 1 || (test.says == "") != (len(got.Skipped) == 0) {
				t.Fatalf("read %v, and skipped %v", got.Entries, got.Skipped)
			}
			for _, skip := range got.Skipped {
				if skip.URL != "https://acme.test"+test.path || !strings.Contains(skip.Reason, test.says) {
					t.Errorf("skipped %v", skip)
				}
			}
		})
	}
}

func TestEveryEntryIsTakenNamedOrCountedAtEachRegistration(t *testing.T) {
	site := startManifestSite(t)
	var entries []string
	for i := range 700 {
		entries = append(entries, fmt.Sprintf(`{"url": "/untyped%d"}`, i), agentEntry("", fmt.Sprint("/a", i)))
	}
	site.Host("acme.test").SetFile(ardPath, manifestOf(entries...))
	origin := source.Origin{Host: "acme.test", Unconditional: true}
	for range 2 {
		got := site.read(origin)
		if total := len(got.Entries) + len(got.Skipped) + got.MoreSkipped; total != len(entries) || got.Skipped[0].URL != "https://acme.test/untyped0" {
			t.Fatalf("%d of %d entries are accounted for; the first skip is %v", total, len(entries), got.Skipped[:1])
		}
		origin.Last = got.State(got.Entries, len(got.Entries))
	}
}

func TestHomePageAndRobotsFileLeadToAgents(t *testing.T) {
	site := startManifestSite(t)
	host := site.Host("acme.test")
	page := []byte(`<html><body><script type="application/ld+json">[` + inlineAgentEntry("urn:air:acme.test:a") + `,` + agentEntry("", "b") + `]</script>`)
	host.SetFile("/", page)
	host.SetFile(ardPath, page)
	host.SetFile("/robots.txt", []byte("Agentmap: /entries.json\nAgentmap: /agents/d.html"))
	host.SetFile("/entries.json", manifestOf(agentEntry("", "/c"), inlineAgentEntry("urn:air:acme.test:a")))
	host.SetFile("/agents/d.html", []byte(`<script type="application/ld+json">`+agentEntry("", "d.json")+`</script>`))
	got := site.read(source.Origin{Host: "acme.test"})
	want := []string{"https://acme.test/", "https://acme.test/b", "https://acme.test/c", "https://acme.test/agents/d.json"}
	if !slices.Equal(entryURLs(got), want) || len(got.Skipped) > 0 || got.Entries[0].Target().URL.String() != want[0] {
		t.Errorf("read %v, and skipped %v", entryURLs(got), got.Skipped)
	}
}

func TestOnlyAManifestOnAPrivateHostLeadsToOtherPrivateHosts(t *testing.T) {
	const shop, pay = "shop.svc.cluster.local", "pay.svc.cluster.local"
	site := startManifestSite(t)
	site.Host(pay).SetFile("/more.json", manifestOf(agentEntry("", "/b")))
	for _, host := range []string{shop, "acme.test"} {
		site.Host(host).SetFile(ardPath, manifestOf(agentEntry("", "https://"+pay+"/a"), manifestEntry("https://"+pay+"/more.json")))
	}

	got := site.read(source.Origin{Host: "acme.test", PrivateNetwork: true})
	if got.Entries[0].PrivateNetwork || len(site.Host(pay).Requests()) > 0 || strings.Contains(got.Skipped[0].Reason, "--allow-private") {
		t.Errorf("a public manifest gave %+v, and skipped %v", got.Entries, got.Skipped)
	}
	origin := source.Origin{Host: shop, PrivateNetwork: true}
	for _, answer := range []string{"200", "304"} {
		got = site.read(origin)
		if len(got.Entries) != 2 || !got.Entries[0].PrivateNetwork || !got.Entries[1].PrivateNetwork {
			t.Errorf("after a %s, a private manifest gave %+v, and skipped %v", answer, got.Entries, got.Skipped)
		}
		origin.Last = got.State(got.Entries, 2)
	}
}

func TestIdentifierIsKeptOnlyWhereTheManifestSpeaksForPublisherAndAgent(t *testing.T) {
	site := startManifestSite(t)
	for _, test := range []struct {
		host, identifier, url string
		kept                  bool
	}{
		{"acme.test", "urn:air:acme.test:ops/tides:agent", "/a", true},
		{"acme.test", "urn:air:ops.acme.test:tides", "https://api.acme.test/a", true},
		{"www.acme.test", "urn:air:acme.test:tides", "/a", true},
		{"tenant.acme.test", "urn:air:acme.test:tides", "/a", false},
		{"acme.test", "urn:air:acme.test:tides", "https://other.test/a", false},
		{"acme.test", "urn:air:acme.test:high tide", "/a", false},
		{"acme.test", "did:web:acme.test", "/a", false},
	} {
		site.Host(test.host).SetFile(ardPath, manifestOf(agentEntry(test.identifier, test.url), agentEntry(test.identifier, "/second")))
		got := site.read(source.Origin{Host: test.host}).Entries
		if (got[0].PublicIdentifier() == test.identifier) != test.kept || (test.kept && got[1].PublicIdentifier() != "") {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestSlowHostIsAskedForTwoDocumentsAtOnce(t *testing.T) {
	site := startManifestSite(t)
	asked := make(chan struct{})
	site.Host("acme.test").Handle(olderPath, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(asked)
		http.NotFound(w, r)
	}))
	site.Host("acme.test").Handle(ardPath, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-asked:
			http.NotFound(w, r)
		case <-r.Context().Done():
		}
	}))
	if got := site.read(source.Origin{Host: "acme.test"}); len(got.Skipped) > 0 {
		t.Errorf("skipped %v", got.Skipped)
	}
}

func TestFirstStoredFormLoadsAndIsReadWholeAgain(t *testing.T) {
	const stored = `{
		"documents": {"https://acme.test/m": {"etag": "x", "entries": [{"url": "https://acme.test/m#urn:air:acme.test:a%20&%20b"}], "links": ["https://acme.test/n"]}},
		"handled": {"https://acme.test/a": ["tides"], "https://acme.test/m#urn:air:acme.test:a%20&%20b": null}}`
	inline := source.Entry{URL: "https://acme.test/m", Inline: true, Identifier: "urn:air:acme.test:a & b"}
	want := source.ManifestState{
		Documents:  map[string]source.ManifestDocument{"https://acme.test/m": {Entries: []source.Entry{inline}, Links: []string{"https://acme.test/n"}}},
		Registered: []source.Entry{{URL: "https://acme.test/a", Queries: []string{"tides"}}, inline},
	}
	var got source.ManifestState
	if err := json.Unmarshal([]byte(stored), &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
