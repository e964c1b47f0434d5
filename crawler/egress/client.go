// Package egress is the only way out to the network. It checks every address that it dials,
// bounds what comes back, and keeps credentials to their own origin.
package egress

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/oauth2"
)

// Resolver answers DNS queries, as *net.Resolver does.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
	LookupTXT(ctx context.Context, name string) ([]string, error)
}

// Options configure a Client. The zero value reaches public HTTPS hosts directly.
type Options struct {
	// Proxy is an HTTP or HTTPS proxy that tunnels by CONNECT and resolves names.
	Proxy *url.URL
	// ProxyFor picks the hosts that go through Proxy; nil picks all.
	ProxyFor func(host string) bool
	// RootCAs replaces the system's roots.
	RootCAs      *x509.CertPool
	AllowPrivate Allowlist
	UserAgent    string
	// Timeout bounds one request, with its redirects and body; 0 is 10 seconds.
	Timeout time.Duration
	// Resolver replaces the system's.
	Resolver Resolver
	// Dial replaces the TCP dialer. It is given checked addresses, or the proxy's.
	Dial func(ctx context.Context, network, addr string) (net.Conn, error)
}

// Client makes guarded requests. It is safe for concurrent use.
type Client struct {
	options         Options
	public, private *pool
	slots           hostSlots
	tokens          *tokenCache
}

// New returns a Client.
func New(options Options) *Client {
	options.Timeout = cmp.Or(options.Timeout, 10*time.Second)
	options.UserAgent = cmp.Or(options.UserAgent, "agentdex (A2A agent card registry)")
	if options.Resolver == nil {
		options.Resolver = net.DefaultResolver
	}
	if options.Dial == nil {
		// Connections are short-lived, so TCP keep-alive would only cost system calls.
		options.Dial = (&net.Dialer{KeepAlive: -1}).DialContext
	}
	c := &Client{options: options, slots: hostSlots{hosts: map[string]*hostQueue{}}}
	c.tokens, _ = lru.New[[sha256.Size]byte, *oauth2.Token](maxCachedTokens) // Only a size below 1 fails.
	c.public, c.private = newPool(c, false), newPool(c, true)
	return c
}

// Close closes the idle connections.
func (c *Client) Close() {
	c.public.renew()
	c.private.renew()
}

// AllowsPrivate reports whether the allowlist names a host or holds its address literal.
func (c *Client) AllowsPrivate(host string) bool { return c.options.AllowPrivate.AllowsHost(host) }

// LookupTXT returns a name's TXT records, and none when the name does not exist. Errors are *Error.
func (c *Client) LookupTXT(ctx context.Context, name string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	// The final dot keeps the resolver's search domains from answering for the name.
	records, err := c.options.Resolver.LookupTXT(ctx, strings.TrimSuffix(name, ".")+".")
	if dns, ok := errors.AsType[*net.DNSError](err); err == nil || ok && dns.IsNotFound {
		return records, nil
	}
	return nil, dnsError(err).at(Printable(name))
}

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
