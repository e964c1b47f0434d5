// Package remote connects the generated client to a registry. Any answer but a success becomes
// an error, and a busy registry is waited for.
package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/api/rest"
)

const (
	// requestTimeout outlasts the feed's longest wait and the slowest registration.
	requestTimeout = 2 * time.Minute
	longestWait    = 30 * time.Second
	totalWait      = 2 * time.Minute
	// unpromisedWait is the total for a server that does not say when to come back.
	unpromisedWait = 3 * time.Second
	maxAnswerBytes = 256 << 20
)

// ErrNoRegistry marks a failure that any other request would meet too.
var ErrNoRegistry = errors.New("no registry answers")

// Connection says which registry to call, and as whom.
type Connection struct {
	Server    *url.URL
	Token     string
	UserAgent string
	// OnWait is told before each wait for a busy registry.
	OnWait func()
	// Transport replaces the default one.
	Transport http.RoundTripper
}

// Client returns the generated client. A refusal comes from its methods as a *rest.Problem error.
func (c Connection) Client() *rest.Client {
	return &rest.Client{Server: strings.TrimRight(c.Server.String(), "/") + "/", Client: c}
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
		c.OnWait()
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
	header, budget := response.Header.Get("Retry-After"), totalWait
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(header); err == nil {
		wait = time.Until(date)
	} else {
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
	return fmt.Errorf("%w at %s: %w\nStart one with \"agentdex serve\", or name yours with --server or AGENTDEX_SERVER", ErrNoRegistry, c.Server, err)
}

func (c Connection) refusal(response *http.Response) error {
	var problem rest.Problem
	if Read(response, nil).Decode(&problem) == nil && problem.Detail != "" && problem.Status == response.StatusCode {
		return &problem
	}
	answer := fmt.Sprintf("%d %s", response.StatusCode, http.StatusText(response.StatusCode))
	if location, err := response.Location(); err == nil {
		answer += ", to " + location.Scheme + "://" + location.Host
	}
	return fmt.Errorf("%w at %s: the server there said %s\nCheck --server or AGENTDEX_SERVER", ErrNoRegistry, c.Server, answer)
}

// Answer is the whole of what a call gave.
type Answer struct {
	Status int
	Body   []byte
	Err    error
}

// Read takes the results of one of the client's methods.
func Read(response *http.Response, err error) Answer {
	if err != nil {
		return Answer{Err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswerBytes))
	switch {
	case err != nil:
		return Answer{Err: fmt.Errorf("read the registry's answer: %w", err)}
	case response.StatusCode != http.StatusNoContent && !strings.Contains(response.Header.Get("Content-Type"), "json"):
		return Answer{Err: fmt.Errorf("%w there: the server's answer is not JSON\nCheck --server or AGENTDEX_SERVER", ErrNoRegistry)}
	}
	return Answer{Status: response.StatusCode, Body: body}
}

// Decode fills value from the answer, or returns why there is none.
func (a Answer) Decode(value any) error {
	if a.Err != nil {
		return a.Err
	}
	if err := json.Unmarshal(a.Body, value); err != nil {
		return fmt.Errorf("read the registry's answer: %w", err)
	}
	return nil
}
