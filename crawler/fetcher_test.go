package crawler_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

const (
	newerPath = card.WellKnownPath
	olderPath = card.LegacyPath
)

var acmeCard = simhost.Card("acme.test", "Acme", "maps")

func startFetcher(t testing.TB) (*simhost.Network, crawler.Fetcher) {
	t.Helper()
	network, err := simhost.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(network.Close)
	client := egress.New(network.EgressOptions())
	t.Cleanup(client.Close)
	return network, crawler.Fetcher{Client: client}
}

func sourceAt(t testing.TB, address string) crawler.Source {
	t.Helper()
	target, err := card.ParseTarget(address)
	if err != nil {
		t.Fatal(err)
	}
	return crawler.Source{Target: target}
}

func mustFetch(t testing.TB, fetcher crawler.Fetcher, source crawler.Source) crawler.Fetched {
	t.Helper()
	fetched, err := fetcher.Fetch(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return fetched
}

func answerWith(status int, body string, headers ...string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for name, values := range headerOf(headers...) {
			w.Header()[name] = values
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func TestUnchangedCardIsNotDownloadedOrParsedAgain(t *testing.T) {
	network, fetcher := startFetcher(t)
	host := network.Host("acme.test")
	host.SetCard(acmeCard)
	source := sourceAt(t, "acme.test")
	first := mustFetch(t, fetcher, source)
	if first.Document == nil || !bytes.Equal(first.Response.Body, acmeCard) || first.Validators.ETag == "" {
		t.Fatalf("got %+v", first)
	}
	source.KnownSHA256 = first.SHA256
	if same := mustFetch(t, fetcher, source); same.NotModified || same.Document != nil || same.SHA256 != first.SHA256 {
		t.Errorf("same body: got %+v", same)
	}
	source.Validators = first.Validators
	if cached := mustFetch(t, fetcher, source); !cached.NotModified || cached.Validators != first.Validators {
		t.Errorf("with validators: got %+v", cached)
	}
	sent := host.Requests()[2].Header
	if sent.Get("If-None-Match") != first.Validators.ETag || sent.Get("If-Modified-Since") != first.Validators.LastModified ||
		sent.Get("A2A-Version") != "1.0" || !strings.Contains(sent.Get("User-Agent"), "agentdex") {
		t.Errorf("sent %v", sent)
	}
	host.SetCard(simhost.Card("acme.test", "Acme", "routes"))
	if changed := mustFetch(t, fetcher, source); changed.Document == nil || changed.Validators.ETag == first.Validators.ETag {
		t.Errorf("changed card: got %+v", changed)
	}
}

func TestOtherWellKnownPathIsTriedOnlyWhereThisOneIsNoCard(t *testing.T) {
	for name, test := range map[string]struct {
		newer http.Handler
		code  string
	}{
		"404":              {answerWith(404, ""), ""},
		"410":              {answerWith(410, ""), ""},
		"403 of a bucket":  {answerWith(403, "<Error>AccessDenied</Error>"), ""},
		"HTML":             {answerWith(200, "<!doctype html><title>Home</title>"), ""},
		"other JSON":       {answerWith(200, `{"status":"ok"}`), ""},
		"huge page":        {answerWith(200, "<html>"+strings.Repeat(" ", card.MaxBytes)), ""},
		"redirect loop":    {http.RedirectHandler(newerPath, http.StatusFound), ""},
		"429":              {answerWith(429, ""), "rate-limited"},
		"503":              {answerWith(503, ""), "server-error"},
		"challenge header": {answerWith(403, "", "Cf-Mitigated: challenge"), "bot-challenge"},
		"challenge page":   {answerWith(200, "<html><script>window._cf_chl_opt={}</script>"), "bot-challenge"},
		"dropped":          {http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), "connection-lost"},
	} {
		t.Run(name, func(t *testing.T) {
			network, fetcher := startFetcher(t)
			host := network.Host("acme.test")
			host.Handle(newerPath, test.newer)
			host.SetFile(olderPath, acmeCard)
			source := sourceAt(t, "acme.test")
			source.Validators.ETag = "*"
			fetched, err := fetcher.Fetch(t.Context(), source)
			if failure, ok := errors.AsType[*crawler.Failure](err); ok {
				if failure.Code != test.code || failure.Connect != (name == "dropped") || len(host.Requests()) != 1 {
					t.Errorf("got %#v after %d requests", failure, len(host.Requests()))
				}
			} else if test.code != "" || fetched.URL.Path != olderPath || fetched.Document == nil {
				t.Errorf("got %+v", fetched)
			}
		})
	}
}

func TestMoreTellingFailureIsReportedAndTheOtherMentioned(t *testing.T) {
	page, broken := answerWith(200, "<html>"), answerWith(200, `{"name":`)
	for _, test := range []struct {
		newer, older http.Handler
		code         string
		status       int
	}{
		{nil, nil, "not-found", 404},
		{page, nil, "html-page", 200},
		{page, broken, "not-json", 200},
		{nil, answerWith(401, ""), "authentication-required", 401},
		{answerWith(403, ""), nil, "forbidden", 403},
		{answerWith(410, ""), broken, "gone", 410},
		{nil, answerWith(410, ""), "not-found", 404},
		{answerWith(304, ""), nil, "unexpected-status", 304},
	} {
		network, fetcher := startFetcher(t)
		network.Host("acme.test").Handle(newerPath, test.newer)
		network.Host("acme.test").Handle(olderPath, test.older)
		_, err := fetcher.Fetch(t.Context(), sourceAt(t, "acme.test"))
		failure, ok := errors.AsType[*crawler.Failure](err)
		if !ok || failure.Code != test.code || failure.Status != test.status || failure.Remedy == "" ||
			!strings.Contains(failure.Message, newerPath) || !strings.Contains(failure.Message, olderPath) {
			t.Errorf("got %#v, want %s", err, test.code)
		}
	}
}

func TestAgentOnTheOlderPathMovesToTheNewerWhenAsked(t *testing.T) {
	network, fetcher := startFetcher(t)
	host := network.Host("acme.test")
	host.SetFile(olderPath, acmeCard)
	source := sourceAt(t, "https://acme.test"+olderPath)
	source.Validators, source.PreferNewer = mustFetch(t, fetcher, source).Validators, true
	host.Handle(newerPath, answerWith(500, ""))
	if fetched := mustFetch(t, fetcher, source); fetched.URL.Path != olderPath || !fetched.NotModified {
		t.Errorf("newer path failing: got %+v", fetched)
	}
	host.SetCard(acmeCard)
	if fetched := mustFetch(t, fetcher, source); fetched.URL.Path != newerPath || fetched.NotModified {
		t.Errorf("newer path serving: got %+v", fetched)
	}
}

func TestPollOfAnExactURLLooksNowhereElse(t *testing.T) {
	network, fetcher := startFetcher(t)
	host := network.Host("acme.test")
	host.SetCard(acmeCard)
	host.SetFile("/agents/one.json", acmeCard)
	if fetched := mustFetch(t, fetcher, sourceAt(t, "https://acme.test/agents/one.json")); fetched.URL.Path != "/agents/one.json" {
		t.Errorf("got %s", fetched.URL)
	}
	if _, err := fetcher.Fetch(t.Context(), sourceAt(t, "https://acme.test/agents/two.json")); err == nil {
		t.Error("it fell back")
	}
}

func TestLegacyCardBehindTwoRedirectsIsFetchedOrTheHopIsNamed(t *testing.T) {
	network, fetcher := startFetcher(t)
	network.Host("acme.test").Handle(olderPath, http.RedirectHandler("https://www.acme.test/a", http.StatusMovedPermanently))
	www := network.Host("www.acme.test")
	www.Handle("/a", http.RedirectHandler("/b", http.StatusTemporaryRedirect))
	www.SetFile("/b", acmeCard)
	fetched := mustFetch(t, fetcher, sourceAt(t, "acme.test"))
	if fetched.URL.String() != "https://acme.test"+olderPath || fetched.Response.URL.String() != "https://www.acme.test/b" {
		t.Errorf("got %s, ending at %s", fetched.URL, fetched.Response.URL)
	}
	www.Handle("/b", answerWith(500, ""))
	_, err := fetcher.Fetch(t.Context(), sourceAt(t, "acme.test"))
	if err == nil || !strings.HasPrefix(err.Error(), "https://www.acme.test/b") || !strings.Contains(err.Error(), "a 307 from https://www.acme.test/a") {
		t.Errorf("got %v", err)
	}
}

func TestRefusedCredentialsAreReportedAsSuch(t *testing.T) {
	network, fetcher := startFetcher(t)
	host := network.Host("acme.test")
	host.Handle(newerPath, answerWith(401, ""))
	source := sourceAt(t, "acme.test")
	source.Credentials = &wire.Credentials{Header: &wire.HeaderCredential{Name: "X-Key", Value: "sesame"}}
	_, err := fetcher.Fetch(t.Context(), source)
	if failure, ok := errors.AsType[*crawler.Failure](err); !ok || failure.Code != "credentials-refused" || host.Requests()[0].Header.Get("X-Key") != "sesame" {
		t.Errorf("got %#v", err)
	}
}

func TestAnyDocumentIsFetchedConditionally(t *testing.T) {
	network, fetcher := startFetcher(t)
	const address = "https://acme.test/catalog"
	host := network.Host("acme.test")
	host.SetFile("/catalog", []byte("[]"))
	var validators crawler.Validators
	for _, want := range []int{200, 304, 304} {
		response, next, err := fetcher.Get(t.Context(), address, validators, false)
		if err != nil || response.Status != want {
			t.Fatalf("got %+v, %v; want %d", response, err, want)
		}
		validators = next
	}
	for etag, want := range map[string]string{`W/"weak"`: `W/"weak"`, "\"\xff\"": "", strings.Repeat("x", 2000): ""} {
		host.Handle("/catalog", answerWith(200, "[]", "ETag: "+etag))
		if _, got, err := fetcher.Get(t.Context(), address, validators, false); err != nil || got != (crawler.Validators{ETag: want}) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	host.Remove("/catalog")
	_, _, err := fetcher.Get(t.Context(), address, validators, false)
	if failure, ok := errors.AsType[*crawler.Failure](err); !ok || failure.Status != 404 {
		t.Errorf("got %#v", err)
	}
}
