// Package egress is the only way out to the network. It checks every address that it dials,
// bounds what comes back, and keeps credentials to their own origin.
package egress

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"time"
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
	c := &Client{options: options, tokens: newTokenCache()}
	c.public, c.private = newPool(c, false), newPool(c, true)
	return c
}

// Close closes the idle connections.
func (c *Client) Close() {
	c.public.renew()
	c.private.renew()
}

// Timeout is how long one request may take.
func (c *Client) Timeout() time.Duration { return c.options.Timeout }

// AllowsPrivate reports whether the allowlist names a host or holds its address literal.
func (c *Client) AllowsPrivate(host string) bool { return c.options.AllowPrivate.AllowsHost(host) }

// DialContext opens a guarded TCP connection to host:port. Errors are *Error.
func (c *Client) DialContext(ctx context.Context, address string, private bool) (net.Conn, error) {
	return c.open(ctx, address, func(ctx context.Context) (net.Conn, *Error) {
		return c.dial(ctx, address, reachFor(private))
	})
}

// DialTLS is DialContext followed by a handshake with the client's roots, offering one ALPN protocol.
func (c *Client) DialTLS(ctx context.Context, address, protocol string, private bool) (net.Conn, error) {
	return c.open(ctx, address, func(ctx context.Context) (net.Conn, *Error) {
		return c.dialTLS(ctx, address, reachFor(private), protocol, nil)
	})
}

// DialCleartext is DialContext under the rule for plain HTTP: inside the allowlist alone.
func (c *Client) DialCleartext(ctx context.Context, address string, private bool) (net.Conn, error) {
	return c.open(ctx, address, func(ctx context.Context) (net.Conn, *Error) {
		return c.dialCleartext(ctx, address, private)
	})
}

func (c *Client) dialCleartext(ctx context.Context, address string, private bool) (net.Conn, *Error) {
	if private {
		return c.dial(ctx, address, allowlistOnly)
	}
	name, _, _ := net.SplitHostPort(address)
	if h, _ := parseHost(name); h.isLocalhost() || h.isLiteral() && !isPublic(h.addr) {
		return nil, errPrivateAddress()
	}
	return nil, errPlainHTTP()
}

func (c *Client) open(ctx context.Context, address string, dial func(context.Context) (net.Conn, *Error)) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	conn, failure := dial(ctx)
	if failure != nil {
		return nil, c.noAnswerError(ctx, failure).at(Printable(address))
	}
	return conn, nil
}

// LookupTXT returns a name's TXT records, and none when the name does not exist. Errors are *Error.
func (c *Client) LookupTXT(ctx context.Context, name string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	records, err := c.options.Resolver.LookupTXT(ctx, name)
	if dns, ok := errors.AsType[*net.DNSError](err); err == nil || ok && dns.IsNotFound {
		return records, nil
	}
	return nil, dnsError(err).at(Printable(name))
}
