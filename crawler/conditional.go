package crawler

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentdex-project/agentdex/crawler/egress"
)

const maxValidatorBytes = 1024

// Validators are what a conditional request sends back. They are safe to store as Postgres text.
type Validators struct {
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"lastModified,omitempty"`
}

// IsWeak reports whether the body can change while the validators still match.
func (v Validators) IsWeak() bool {
	if v.ETag == "" {
		return v.LastModified != ""
	}
	return strings.HasPrefix(v.ETag, "W/")
}

func validatorsOf(header http.Header) Validators {
	return Validators{ETag: storable(header.Get("ETag")), LastModified: storable(header.Get("Last-Modified"))}
}

// storable drops a validator that cannot be kept as it came: an altered one would never match.
func storable(value string) string {
	if len(value) > maxValidatorBytes || !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
		return ""
	}
	return value
}

// Get fetches any document conditionally. The response is a 200 or a 304; the error is a *Failure.
func (f Fetcher) Get(ctx context.Context, url string, validators Validators, private bool) (*egress.Response, Validators, error) {
	return f.get(ctx, egress.Request{URL: url, Private: private}, validators)
}

func (f Fetcher) get(ctx context.Context, request egress.Request, sent Validators) (*egress.Response, Validators, error) {
	request.Header = http.Header{"Accept": {"application/json, */*;q=0.5"}, "A2a-Version": {"1.0"}}
	answer, err := getIfChanged(ctx, f.Client, request, sent)
	if failed, ok := errors.AsType[*egress.Error](err); ok {
		return nil, Validators{}, &Failure{Finding: failed.Finding(), Connect: failed.Connect}
	}
	if answer.Status != http.StatusOK && !answer.isUnchanged {
		return nil, Validators{}, statusFailure(answer.Response, request.Credentials != nil)
	}
	return answer.Response, answer.validators, nil
}

// conditionalAnswer is a response of any status, and the validators to send next time.
type conditionalAnswer struct {
	*egress.Response
	validators Validators
	// isUnchanged is set for a 304 that was asked for.
	isUnchanged bool
}

// getIfChanged adds the validators to the request's header.
func getIfChanged(ctx context.Context, client *egress.Client, request egress.Request, sent Validators) (conditionalAnswer, error) {
	if sent.ETag != "" {
		request.Header.Set("If-None-Match", sent.ETag)
	}
	if sent.LastModified != "" {
		request.Header.Set("If-Modified-Since", sent.LastModified)
	}
	response, err := client.Do(ctx, request)
	if err != nil {
		return conditionalAnswer{}, err
	}
	if response.Status == http.StatusNotModified && sent != (Validators{}) {
		// The ones that came with the body stay: a 304 brings no body for new ones to belong to.
		return conditionalAnswer{Response: response, validators: sent, isUnchanged: true}, nil
	}
	return conditionalAnswer{Response: response, validators: validatorsOf(response.Header)}, nil
}
