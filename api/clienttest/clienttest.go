// Package clienttest checks a running registry with each protocol's official clients.
// The checks need only its base URL, so they suit a built binary as well as a Site.
package clienttest

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/api/finder"
)

// Target is a running registry, and a search that must rank a known agent first.
type Target struct {
	// BaseURL is the registry's public URL, and Token, if any, is sent with every call.
	BaseURL, Token string
	// Name is that of the agent which Query must find, and Tag one of its tags, in lower case.
	Query, Name, Tag string
}

// RoundTrip adds the token to a request.
func (target Target) RoundTrip(r *http.Request) (*http.Response, error) {
	if target.Token != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+target.Token)
	}
	return http.DefaultTransport.RoundTrip(r)
}

func (target Target) client() *http.Client { return &http.Client{Transport: target} }

// Answer is an HTTP response with its whole body.
type Answer struct {
	Status int
	Header http.Header
	Body   string
}

// Get requests a path. Headers are names and values in turn.
func (target Target) Get(t testing.TB, path string, headers ...string) Answer {
	t.Helper()
	return target.Do(t, http.MethodGet, path, "", headers...)
}

// Post sends JSON to a path.
func (target Target) Post(t testing.TB, path, body string, headers ...string) Answer {
	t.Helper()
	return target.Do(t, http.MethodPost, path, body, append([]string{"Content-Type", "application/json", "Accept", "application/json, text/event-stream"}, headers...)...)
}

// Do sends any request.
func (target Target) Do(t testing.TB, method, path, body string, headers ...string) Answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, target.BaseURL+path, strings.NewReader(body))
	check(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := target.client().Do(request)
	check(t, err)
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	check(t, err)
	return Answer{response.StatusCode, response.Header, string(read)}
}

// Decode reads the body of an answer that must be a 200.
func Decode[T any](t testing.TB, answer Answer) (value T) {
	t.Helper()
	if answer.Status != http.StatusOK {
		t.Fatalf("status %d: %s", answer.Status, answer.Body)
	}
	check(t, json.Unmarshal([]byte(answer.Body), &value))
	return value
}

// convert gives an SDK's untyped JSON a type.
func convert[T any](t testing.TB, untyped any) (value T) {
	t.Helper()
	encoded, err := json.Marshal(untyped)
	check(t, err)
	check(t, json.Unmarshal(encoded, &value))
	return value
}

// wantFirst returns the first agent of results, which must be the target's.
func (target Target) wantFirst(t testing.TB, results finder.Results) finder.Agent {
	t.Helper()
	if len(results.Agents) == 0 || results.Agents[0].DisplayName != target.Name || results.Notice != finder.Notice {
		t.Fatalf("want the notice, and %q first: %+v", target.Name, results)
	}
	return results.Agents[0]
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
