package egress

import (
	"context"
	"net"
	"net/netip"

	"code.dny.dev/ssrf"
)

// reach is how far a connection may go.
type reach int

const (
	publicOnly reach = iota
	publicOrAllowlist
	// allowlistOnly is for plain HTTP.
	allowlistOnly
)

var guardian = ssrf.New()

func isPublic(addr netip.Addr) bool { return guardian.SafeAddr(addr) == nil }

// admit returns the refusal of a host or an address, if its reach does not cover it.
func (r reach) admit(public, allowlisted bool) error {
	switch {
	case allowlisted && r != publicOnly, public && r != allowlistOnly:
		return nil
	case public:
		return errPlainHTTP()
	default:
		return errPrivateAddress()
	}
}

// dial is the only place where a connection starts. It connects to the very addresses that it
// checked, so a name that resolves differently the second time gains nothing.
func (c *Client) dial(ctx context.Context, address string, r reach) (net.Conn, error) {
	name, port, err := net.SplitHostPort(address)
	h, ok := parseHost(name)
	if err != nil || !ok {
		return nil, errBadURL("the host is not a valid name or address")
	}
	allowlisted := c.options.AllowPrivate.allows(h)
	proxied := c.isProxied(h)

	var refusal error
	switch {
	case h.isLiteral():
		refusal = r.admit(isPublic(h.addr), allowlisted)
	case h.isLocalhost():
		refusal = r.admit(false, allowlisted)
	case proxied:
		// Only the proxy sees the address, so a name on the allowlist is taken to be private.
		refusal = r.admit(!allowlisted, allowlisted)
	case r == allowlistOnly && !allowlisted && len(c.options.AllowPrivate.networks) == 0:
		refusal = errPlainHTTP()
	}
	if refusal != nil {
		return nil, refusal
	}
	if proxied {
		return c.tunnel(ctx, net.JoinHostPort(h.name, port))
	}
	addrs := []netip.Addr{h.addr}
	if !h.isLiteral() {
		if addrs, refusal = c.resolve(ctx, h.name, r); refusal != nil {
			return nil, refusal
		}
	}
	return c.connect(ctx, addrs, port)
}

func (c *Client) isProxied(h host) bool {
	return c.options.Proxy != nil && (c.options.ProxyFor == nil || c.options.ProxyFor(h.name))
}

// isInternal reports whether the allowlist has a host, or the address at which it answered.
func (c *Client) isInternal(name string, peer net.Addr) bool {
	h, _ := parseHost(name)
	if c.options.AllowPrivate.allows(h) {
		return true
	}
	tcp, isTCP := peer.(*net.TCPAddr)
	return isTCP && !c.isProxied(h) && c.options.AllowPrivate.allowsAddr(literal(tcp.AddrPort().Addr()).addr)
}

func (c *Client) dialCleartext(ctx context.Context, address string, private bool) (net.Conn, error) {
	if private {
		return c.dial(ctx, address, allowlistOnly)
	}
	name, _, _ := net.SplitHostPort(address)
	if h, _ := parseHost(name); h.isLocalhost() || h.isLiteral() && !isPublic(h.addr) {
		return nil, errPrivateAddress()
	}
	return nil, errPlainHTTP()
}

// resolve returns the addresses of a name that are within reach.
func (c *Client) resolve(ctx context.Context, name string, r reach) ([]netip.Addr, error) {
	answers, err := c.options.Resolver.LookupNetIP(ctx, "ip", name)
	if err != nil {
		return nil, dnsError(err)
	}
	var admitted []netip.Addr
	var refusal error = errNoSuchDomain()
	named := c.options.AllowPrivate.allowsName(name)
	for _, answer := range answers {
		addr := literal(answer).addr
		if refusal = r.admit(isPublic(addr), named || c.options.AllowPrivate.allowsAddr(addr)); refusal == nil {
			admitted = append(admitted, addr)
		}
	}
	if len(admitted) == 0 {
		return nil, refusal
	}
	return admitted, nil
}

// connect tries each address in turn. A silent one leaves time for the next.
func (c *Client) connect(ctx context.Context, addrs []netip.Addr, port string) (net.Conn, error) {
	for _, addr := range addrs[:len(addrs)-1] {
		attempt, cancel := context.WithTimeout(ctx, c.options.Timeout/4)
		conn, err := c.options.Dial(attempt, "tcp", net.JoinHostPort(addr.String(), port))
		cancel()
		if err == nil {
			return conn, nil
		}
	}
	conn, err := c.options.Dial(ctx, "tcp", net.JoinHostPort(addrs[len(addrs)-1].String(), port))
	if err != nil {
		return nil, errConnect(err)
	}
	return conn, nil
}
