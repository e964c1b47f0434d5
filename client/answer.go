package client

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const maxAnswerBytes = 256 << 20

// Error returns the cause, so that a refusal can be passed on as an error.
func (p *Problem) Error() string { return p.Detail }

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
		return Answer{Err: fmt.Errorf("%w there: the server's answer is not JSON", ErrNotARegistry)}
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
