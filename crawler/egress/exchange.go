package egress

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/agentdex-project/agentdex/card"
)

const (
	maxErrorBodyBytes = 64 << 10
	// timeoutsInQueue is how many timeouts a request waits for its turn at a host.
	timeoutsInQueue = 3
)

// exchange gets one answer. A wait for a turn, or for memory, is not the host's fault, and is not taken from the budget.
func (c *Client) exchange(ctx context.Context, request Request, at origin, target *url.URL, id identity, budget time.Duration) (*Response, *Error) {
	response, failure := c.roundTrip(ctx, request, at, target, id, budget)
	if failure != errNoPlace {
		return response, failure
	}
	if !takePlace(ctx, true) {
		return nil, errCancelled()
	}
	return c.roundTrip(ctx, request, at, target, id, budget)
}

func (c *Client) roundTrip(ctx context.Context, request Request, at origin, target *url.URL, id identity, budget time.Duration) (*Response, *Error) {
	release, ok := c.slots.acquire(ctx, at.address, timeoutsInQueue*c.options.Timeout)
	if !ok {
		return nil, &Error{Code: "host-busy", Message: "the request ran out of time while it waited behind others to this host",
			Remedy: "Try again shortly."}
	}
	defer release()
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, budget)
	defer cancel()

	var link connection
	outgoing, err := http.NewRequestWithContext(bindDial(link.watch(ctx)), request.Method, target.String(), bytes.NewReader(request.Body))
	if err != nil {
		return nil, errBadURL("the method or the URL is not valid")
	}
	outgoing.Header.Set("User-Agent", c.options.UserAgent)
	maps.Copy(outgoing.Header, request.Header)
	maps.Copy(outgoing.Header, id.header)
	kind := connectionKind{private: request.Private, http2: request.HTTP2, certificates: id.certificates}
	answer, err := c.transportFor(kind).RoundTrip(outgoing)
	if err != nil {
		return nil, noAnswerError(ctx, err, c.timeoutOf(request), link.isOpen.Load())
	}
	defer answer.Body.Close()
	body, failure := readBody(ctx, answer, c.timeoutOf(request))
	if failure != nil {
		return nil, failure
	}
	return &Response{
		Status: answer.StatusCode, Header: answer.Header, Trailer: answer.Trailer, Body: body, URL: target, Elapsed: time.Since(start),
		Internal: request.Private && c.isInternal(target.Hostname(), link.peer),
	}, nil
}

// connection is what a request learns of the connection that carries it.
type connection struct {
	// isOpen is set once the host has accepted it, which may be while the dial goes on.
	isOpen atomic.Bool
	peer   net.Addr
}

func (c *connection) watch(ctx context.Context) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		TLSHandshakeStart: func() { c.isOpen.Store(true) },
		GotConn: func(got httptrace.GotConnInfo) {
			c.isOpen.Store(true)
			c.peer = got.Conn.RemoteAddr()
		},
	})
}

func errTimeout(timeout time.Duration, wasConnected bool) *Error {
	if wasConnected {
		return noAnswer("timeout", fmt.Sprintf("the server accepted the connection, and gave no answer within %s", timeout),
			"If it sleeps when idle, try again now that it has been woken. If not, check its log.")
	}
	return noAnswer("timeout", fmt.Sprintf("no connection was made within %s", timeout),
		"Check that the server is running, and that its firewall admits this registry.")
}

func noAnswerError(ctx context.Context, err error, timeout time.Duration, wasConnected bool) *Error {
	failure, known := errors.AsType[*Error](err)
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case known && !failure.Connect:
		return failure
	case errors.Is(ctx.Err(), context.Canceled):
		return errCancelled()
	case pastDeadline(ctx):
		return errTimeout(timeout, wasConnected)
	case known:
		return failure
	case op != nil && op.Op == "remote error":
		// Under TLS 1.3, the refusal of a client certificate arrives after the handshake.
		return tlsError(err)
	// net/http has no error values for the next two.
	case strings.Contains(err.Error(), "response headers exceeded"):
		return &Error{Code: "headers-too-large", Message: fmt.Sprintf("the response headers are past the limit of %d KiB", maxHeaderBytes>>10),
			Remedy: "Send fewer or shorter headers."}
	case op == nil && !errors.Is(err, io.ErrUnexpectedEOF) && strings.Contains(err.Error(), "transport connection broken"):
		return &Error{Code: "bad-response", Message: "the answer is not valid HTTP/1.1",
			Remedy: "Check that a web server listens on this port, and that its headers are well formed."}
	default:
		return noAnswer("connection-lost", "no answer came: "+cause(err), "Check the server's log, then try again.")
	}
}

// pastDeadline reads the clock, because a socket's deadline can fire just before its context's.
func pastDeadline(ctx context.Context) bool {
	deadline, _ := ctx.Deadline()
	return !time.Now().Before(deadline)
}

func errCancelled() *Error {
	return &Error{Code: "cancelled", Message: "the request was cancelled", Remedy: "Try again."}
}

func readBody(ctx context.Context, answer *http.Response, timeout time.Duration) ([]byte, *Error) {
	switch {
	case answer.Body == http.NoBody, isRedirect(answer.StatusCode), answer.StatusCode == http.StatusSwitchingProtocols:
		return nil, nil
	case answer.StatusCode/100 != 2:
		// The status is the answer, however its body ends.
		body, _ := io.ReadAll(io.LimitReader(answer.Body, maxErrorBodyBytes))
		return body, nil
	case answer.ContentLength > card.MaxBytes:
		return nil, errTooLarge()
	case answer.ContentLength > smallBodyBytes && !takePlace(ctx, false):
		return nil, errNoPlace
	}
	body := bytes.NewBuffer(make([]byte, 0, max(answer.ContentLength, 0)+bytes.MinRead))
	size, err := body.ReadFrom(io.LimitReader(answer.Body, smallBodyBytes+1))
	if err == nil && size > smallBodyBytes {
		if !takePlace(ctx, false) {
			return nil, errNoPlace
		}
		// Growing by doubling would end at twice the limit.
		if answer.ContentLength < 0 {
			body.Grow(card.MaxBytes - smallBodyBytes + bytes.MinRead)
		}
		_, err = body.ReadFrom(io.LimitReader(answer.Body, card.MaxBytes-smallBodyBytes))
		size = int64(body.Len())
	}
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case size > card.MaxBytes && answer.Uncompressed:
		return nil, &Error{Code: "decompressed-too-large", Message: "the gzip body expands past the limit of 1 MiB",
			Remedy: "Serve a document of 1 MiB at most, measured after decompression."}
	case size > card.MaxBytes:
		return nil, errTooLarge()
	// A stalled server may end its body when we hang up, which does not make the body whole.
	case err == nil && ctx.Err() == nil:
		return body.Bytes(), nil
	case errors.Is(ctx.Err(), context.Canceled):
		return nil, errCancelled()
	case pastDeadline(ctx):
		return nil, &Error{Code: "body-stalled", Message: fmt.Sprintf("the body began, but did not end within %s", timeout),
			Remedy: "Send the whole document at once, and end the response."}
	case corrupt, errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum):
		return nil, &Error{Code: "bad-encoding", Message: "the body is marked as gzip, but does not decompress",
			Remedy: "Fix the server's compression, or drop its Content-Encoding header."}
	default:
		return nil, &Error{Code: "body-cut-short", Message: "the body broke off: " + cause(err),
			Remedy: "Check the server's log and its Content-Length header, then try again."}
	}
}

func errTooLarge() *Error {
	return &Error{Code: "body-too-large", Message: "the body is past the limit of 1 MiB", Remedy: "Serve a document of 1 MiB at most."}
}
