package crawler_test

import (
	"bytes"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

func discovering(t *testing.T, address string) crawler.Source {
	source := sourceAt(t, address)
	source.Discover = true
	return source
}

func TestCardIsFoundFromItsEndpoint(t *testing.T) {
	const endpoint = "/a2a/ab12"
	naming := func(path string) http.Handler {
		return answerWith(200, `{"name": "Studio", "skills": [], "url": "https://studio.test`+path+`"}`)
	}
	type paths = map[string]http.Handler
	for name, test := range map[string]struct {
		served paths
		// want is the path of the card, or the failure's code and a part of its text.
		want, says string
	}{
		"beneath":                {paths{endpoint + newerPath: naming("/rpc"), newerPath: naming(endpoint)}, endpoint + newerPath, ""},
		"beneath, older name":    {paths{endpoint + olderPath: naming(endpoint)}, endpoint + olderPath, ""},
		"beside":                 {paths{"/a2a" + newerPath: naming(endpoint)}, "/a2a" + newerPath, ""},
		"at the origin":          {paths{"/a2a" + newerPath: naming("/a2a"), olderPath: naming(endpoint + "/")}, olderPath, ""},
		"endpoint wants a token": {paths{endpoint: answerWith(401, ""), newerPath: naming(endpoint)}, newerPath, ""},
		"endpoint greets":        {paths{endpoint: answerWith(200, "Hello"), newerPath: naming(endpoint)}, newerPath, ""},
		"endpoint fails":         {paths{endpoint: answerWith(500, ""), newerPath: naming(endpoint)}, newerPath, ""},
		"at the address":         {paths{endpoint: naming(endpoint), endpoint + newerPath: naming(endpoint)}, endpoint, ""},
		"another agent's card":   {paths{newerPath: naming("/a2a/cd34")}, "unexpected-status", "does not name this endpoint"},
		"nowhere":                {paths{}, "unexpected-status", "Give the URL of the card"},
		"protected card":         {paths{endpoint + newerPath: answerWith(401, "")}, "authentication-required", endpoint + newerPath},
		"broken card":            {paths{endpoint + newerPath: answerWith(200, `{"name": `)}, "not-json", endpoint + newerPath},
	} {
		t.Run(name, func(t *testing.T) {
			network, fetcher := startFetcher(t)
			host := network.Host("studio.test")
			host.Handle(endpoint, answerWith(405, ""))
			for path, handler := range test.served {
				host.Handle(path, handler)
			}
			fetched, err := fetcher.Fetch(t.Context(), discovering(t, "https://studio.test"+endpoint))
			if failure, failed := errors.AsType[*crawler.Failure](err); failed {
				if failure.Code != test.want || !strings.Contains(failure.Error(), test.says) {
					t.Errorf("got %s: %v", failure.Code, failure)
				}
			} else if fetched.URL.Path != test.want || fetched.Document == nil {
				t.Errorf("got %s", fetched.URL)
			}
		})
	}
}

func TestCardRenamedUnderAPrefixIsStillFetched(t *testing.T) {
	network, fetcher := startFetcher(t)
	network.Host("acme.test").SetFile("/a2a"+newerPath, acmeCard)
	source := sourceAt(t, "https://acme.test/a2a"+olderPath)
	if fetched := mustFetch(t, fetcher, source); fetched.URL.Path != "/a2a"+newerPath {
		t.Errorf("got %s", fetched.URL)
	}
}

func TestHostThatIsWakingIsTriedAgain(t *testing.T) {
	const timeout = 400 * time.Millisecond
	silent := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	awake := answerWith(200, string(acmeCard))
	slow := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(timeout * 11 / 10)
		awake.ServeHTTP(w, r)
	})
	for name, test := range map[string]struct {
		first, later http.Handler
		isPoll       bool
		requests     int32
		says         string
	}{
		"first request lost":  {first: silent, later: awake, requests: 2},
		"slower than a poll":  {first: silent, later: slow, requests: 2},
		"gateway gave up":     {first: answerWith(504, ""), later: awake, requests: 2},
		"asks for a moment":   {first: answerWith(503, "", "Retry-After: 0"), later: awake, requests: 2},
		"asks for an hour":    {first: answerWith(503, "", "Retry-After: 3600"), later: awake, requests: 1, says: "503"},
		"never answers":       {first: silent, later: silent, requests: 2, says: "accepted the connection, and gave no answer within 800ms"},
		"a poll is not tried": {first: silent, later: awake, isPoll: true, requests: 1, says: "no answer within 400ms"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			network, _ := startFetcher(t)
			options := network.EgressOptions()
			options.Timeout = timeout
			fetcher := crawler.Fetcher{Client: egress.New(options)}
			t.Cleanup(fetcher.Client.Close)
			var requests atomic.Int32
			network.Host("acme.test").Handle(newerPath, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if requests.Add(1) == 1 {
					test.first.ServeHTTP(w, r)
				} else {
					test.later.ServeHTTP(w, r)
				}
			}))
			source := sourceAt(t, "acme.test")
			source.Discover = !test.isPoll
			fetched, err := fetcher.Fetch(t.Context(), source)
			switch {
			case requests.Load() != test.requests:
				t.Errorf("got %d requests, and %v", requests.Load(), err)
			case err == nil && (test.says != "" || !bytes.Equal(fetched.Response.Body, acmeCard)):
				t.Errorf("got %s", fetched.Response.Body)
			case err != nil && (test.says == "" || !strings.Contains(err.Error(), test.says) || strings.Contains(err.Error(), "firewall")):
				t.Errorf("got %v", err)
			}
		})
	}
}
