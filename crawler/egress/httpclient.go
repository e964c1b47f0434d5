package egress

import (
	"bytes"
	"io"
	"net/http"
)

// HTTPClient takes a library's requests through the guard. It follows no redirect, as those requests may carry secrets.
func (c *Client) HTTPClient(private bool) *http.Client {
	return &http.Client{
		Transport:     guardedTransport{c, private},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type guardedTransport struct {
	client  *Client
	private bool
}

func (t guardedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	request := Request{Method: r.Method, URL: r.URL.String(), Header: r.Header, Private: t.private, NoRedirects: true}
	if r.Body != nil {
		defer r.Body.Close()
		var err error
		if request.Body, err = io.ReadAll(r.Body); err != nil {
			return nil, err
		}
	}
	response, err := t.client.Do(r.Context(), request)
	if err != nil {
		return nil, err
	}
	return &http.Response{
		Status: http.StatusText(response.Status), StatusCode: response.Status,
		Header: response.Header, Body: io.NopCloser(bytes.NewReader(response.Body)),
	}, nil
}
