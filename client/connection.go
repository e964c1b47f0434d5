// Package client is the Go client of the REST API. Its methods are generated from openapi.yaml.
// Any answer but a success becomes an error, and a busy registry is waited for.
package client

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/internal/httptime"
)

const (
	// requestTimeout outlasts the feed's longest wait and the slowest registration.
	requestTimeout = 2 * time.Minute
	longestWait    = 30 * time.Second
	totalWait      = 2 * time.Minute
	// unpromisedWait is the total for a server that does not say when to come back.
	unpromisedWait = 3 * time.Second
)

// Failures that any other request would meet too.
var (
	// ErrUnreachable reports that nothing answers at the server's address.
	ErrUnreachable = errors.New("no registry answers")
	// ErrNotARegistry reports that something else answers there.
	ErrNotARegistry = errors.New("no registry answers")
)

// Connection says which registry to call, and as whom.
type Connection struct {
	Server    *url.URL
	Token     string
	UserAgent string
	// OnWait, which may be nil, is told before each wait for a busy registry.
	OnWait func()
	// Transport replaces the default one.
	Transport http.RoundTripper
}

// Client returns the generated client. A refusal comes from its methods as a *Problem error.
func (c Connection) Client() *Client {
	return &Client{Server: strings.TrimRight(c.Server.String(), "/") + "/", Client: c}
}

// Do sends a request, and sends it again after a 429 or a 503.
func (c Connection) Do(request *http.Request) (*http.Response, error) {
	request.Header.Set("User-Agent", c.UserAgent)
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	// Following a redirect would turn a POST into a GET, and could carry a token elsewhere.
	client := http.Client{Transport: c.Transport, Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	for waited := time.Duration(0); ; {
		response, err := client.Do(request)
		if err != nil {
			return nil, c.noAnswer(request.Context(), err)
		}
		if response.StatusCode/100 == 2 {
			return response, nil
		}
		refusal := c.refusal(response)
		wait, worthwhile := retryAfter(response, waited)
		if !worthwhile {
			return nil, refusal
		}
		if c.OnWait != nil {
			c.OnWait()
		}
		select {
		case <-request.Context().Done():
			return nil, request.Context().Err()
		case <-time.After(wait + rand.N(wait/4)):
			waited += wait
		}
		if request.GetBody != nil {
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

func retryAfter(response *http.Response, waited time.Duration) (wait time.Duration, worthwhile bool) {
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusServiceUnavailable {
		return 0, false
	}
	budget := totalWait
	wait, isPromised := httptime.RetryAfter(response.Header, time.Now())
	if !isPromised {
		budget = unpromisedWait
	}
	wait = max(wait, time.Second)
	return wait, wait <= longestWait && waited+wait <= budget
}

func (c Connection) noAnswer(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	return fmt.Errorf("%w at %s: %w", ErrUnreachable, c.Server, err)
}

func (c Connection) refusal(response *http.Response) error {
	var problem Problem
	if Read(response, nil).Decode(&problem) == nil && problem.Detail != "" && problem.Status == response.StatusCode {
		return &problem
	}
	answer := fmt.Sprintf("%d %s", response.StatusCode, http.StatusText(response.StatusCode))
	if location, err := response.Location(); err == nil {
		answer += ", to " + location.Scheme + "://" + location.Host
	}
	return fmt.Errorf("%w at %s: the server there said %s", ErrNotARegistry, c.Server, answer)
}
