package egress

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/agentdex-project/agentdex/client/wire"
)

const maxRedirects = 5

// Request is one call. An empty Method is GET.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	// Private lets the request use the allowlist.
	Private bool
	// Credentials go to the origin of URL alone.
	Credentials *wire.Credentials
	// NoRedirects makes a redirect the Response.
	NoRedirects bool
	// HTTP2 asks for HTTP/2, which gRPC needs. Other requests use HTTP/1.1, which costs less for one exchange.
	HTTP2 bool
	// Patient doubles the timeout, for a host that may be starting.
	Patient bool
}

// LogValue keeps the headers, the body and the credentials out of logs.
func (r Request) LogValue() slog.Value {
	return slog.StringValue(cmp.Or(r.Method, http.MethodGet) + " " + placeOf(r.URL))
}

// Response is an HTTP answer of any status, read to its end.
type Response struct {
	Status          int
	Header, Trailer http.Header
	// Body is decompressed. Only the start of it is kept unless Status is 2xx.
	Body []byte
	// URL is the one that gave this answer, after the redirects in Hops.
	URL  *url.URL
	Hops []Hop
	// Elapsed leaves out the wait for a turn at a busy host.
	Elapsed time.Duration
	// Internal is set where the answer came from a host or an address on the allowlist.
	Internal bool

	scrubbedRoute string
}

// Route names, for a message, the URL that answered and the redirects that led there. It shows no credential.
func (r *Response) Route() string { return cmp.Or(r.scrubbedRoute, route(r.URL, r.Hops)) }

// Hop is a URL that answered with a redirect.
type Hop struct {
	URL    string
	Status int
}

func (h Hop) String() string { return fmt.Sprintf("a %d from %s", h.Status, placeOf(h.URL)) }

func placeOf(text string) string {
	u, err := url.Parse(text)
	if err != nil {
		return "the URL"
	}
	return Place(u)
}

// Do makes a request. Any HTTP status is a Response; errors are *Error.
func (c *Client) Do(ctx context.Context, request Request) (*Response, error) {
	target, err := url.Parse(request.URL)
	if err != nil {
		return nil, errBadURL("The URL cannot be read.")
	}
	if _, failure := originOf(target); failure != nil {
		return nil, failure.at(Place(target))
	}
	if request.Credentials != nil {
		return c.followWithCredentials(ctx, request, target)
	}
	return c.follow(ctx, request, target, identity{})
}

// follow sends a request and follows its redirects, within one timeout.
func (c *Client) follow(ctx context.Context, request Request, target *url.URL, id identity) (*Response, error) {
	var (
		hops  []Hop
		spent time.Duration
		home  origin
	)
	for {
		at, failure := originOf(target)
		if failure != nil {
			return nil, failure.at(route(target, hops))
		}
		if len(hops) == 0 {
			home = at
		} else if at != home {
			// For good: another origin must not steer an authenticated request back here.
			id = identity{}
			request.Header = request.Header.Clone()
			request.Header.Del("Authorization")
			request.Header.Del("Cookie")
		}
		response, failure := c.exchange(ctx, request, at, target, id, c.timeoutOf(request)-spent)
		if failure != nil {
			return nil, failure.at(route(target, hops))
		}
		spent += response.Elapsed
		if request.NoRedirects || !isRedirect(response.Status) {
			response.Hops = hops
			response.Elapsed = spent
			return response, nil
		}
		next, failure := nextHop(response, hops)
		if failure != nil {
			return nil, failure.at(route(target, hops))
		}
		hops = append(hops, Hop{URL: target.String(), Status: response.Status})
		target = next
		if response.Status < http.StatusTemporaryRedirect && request.Method != http.MethodHead {
			request.Method = http.MethodGet
			request.Body = nil
		}
	}
}

func (c *Client) timeoutOf(request Request) time.Duration {
	if request.Patient {
		return 2 * c.options.Timeout
	}
	return c.options.Timeout
}

func isRedirect(status int) bool {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return false
}

func nextHop(redirect *Response, hops []Hop) (*url.URL, *Error) {
	location := redirect.Header.Get("Location")
	next, err := redirect.URL.Parse(location)
	if err != nil || location == "" {
		return nil, &Error{Code: "bad-redirect", Message: fmt.Sprintf("the %d redirect has no usable Location header", redirect.Status),
			Remedy: "Set Location to an https:// URL, or answer without a redirect."}
	}
	address := next.String()
	if address == redirect.URL.String() || slices.ContainsFunc(hops, func(hop Hop) bool { return hop.URL == address }) {
		return nil, &Error{Code: "redirect-loop", Message: "the redirects form a loop, back to " + Place(next),
			Remedy: "Fix the server's redirect rules so that they end at the document."}
	}
	if len(hops) == maxRedirects {
		return nil, &Error{Code: "too-many-redirects", Message: fmt.Sprintf("it redirects again, past the limit of %d redirects", maxRedirects),
			Remedy: "Redirect straight to the document, or use its final URL."}
	}
	return next, nil
}

// origin is a scheme with a normalised host:port.
type origin struct{ scheme, address string }

func originOf(u *url.URL) (origin, *Error) {
	if u.Scheme != "https" && u.Scheme != "http" {
		return origin{}, errBadURL("it is not an HTTPS URL")
	}
	if u.User != nil {
		return origin{}, errBadURL("the URL has a user name")
	}
	h, ok := parseHost(u.Hostname())
	port, err := strconv.ParseUint(portOf(u), 10, 16)
	if !ok || err != nil || port == 0 {
		return origin{}, errBadURL("the host or the port is not valid")
	}
	return origin{u.Scheme, net.JoinHostPort(h.name, strconv.FormatUint(port, 10))}, nil
}

func portOf(u *url.URL) string {
	if u.Scheme == "http" {
		return cmp.Or(u.Port(), "80")
	}
	return cmp.Or(u.Port(), "443")
}
