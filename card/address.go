package card

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// customSchemes can be opened by no browser as a script or a local file.
	customSchemes = []string{"ws", "wss", "grpc", "grpcs", "mqtt", "mqtts", "amqp", "amqps", "nats", "kafka", "slim", "tcp", "tls", "quic"}
	clearSchemes  = []string{"http", "ws"}

	exampleDomains = []string{"example", "example.com", "example.net", "example.org", "invalid"}
	privateDomains = []string{"local", "internal", "lan", "home", "corp", "intranet", "localdomain", "home.arpa", "svc"}
	exampleRanges  = prefixes("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32")
	privateRanges  = prefixes("0.0.0.0/8", "100.64.0.0/10", "198.18.0.0/15", "240.0.0.0/4", "fec0::/10")

	// A first segment with a dot, a colon or a brace is a host without its scheme, or a template.
	relativePath = regexp.MustCompile(`^(?:/|\.\.?(?:/|$)|[\w-]+(?:/|$))`)
)

func prefixes(cidrs ...string) (ranges []netip.Prefix) {
	for _, cidr := range cidrs {
		ranges = append(ranges, netip.MustParsePrefix(cidr))
	}
	return ranges
}

// address is a URL from a card, made absolute.
type address struct {
	text, scheme, host string
	wasRelative        bool
}

// parseURL reads an absolute URL, or a path on the card's host.
func (r *reader) parseURL(at *node, text string) (address, bool) {
	// Parsers disagree on the host of a URL that holds any of these.
	isAmbiguous := func(c rune) bool { return c == '\\' || unicode.IsSpace(c) || isInvisible(c) }
	if len(text) > maxURLLength || text == redacted || hasMaskedHost(text) || strings.ContainsFunc(text, isAmbiguous) {
		return address{}, false
	}
	u, err := url.Parse(text)
	if err != nil {
		return address{}, false
	}
	wasRelative := u.Scheme == ""
	if wasRelative {
		if r.origin.CardURL == nil || !relativePath.MatchString(text) || strings.HasPrefix(text, "///") || strings.HasPrefix(text, "localhost") {
			return address{}, false
		}
		u = r.origin.CardURL.ResolveReference(u)
		text = Mask(u.String()) // the path of the card's own address comes along
	}
	host, err := NormalizeHost(u.Hostname())
	if err != nil {
		return address{}, false
	}
	if u.User != nil {
		r.add(codeURLUserName, at, "The URL on %s has a user name, which was left out.", host)
		u.User = nil
		text = u.String()
	}
	return address{text, u.Scheme, host, wasRelative}, true
}

// hasMaskedHost is true where the card's own bytes may lead a client to another host than the masked text names.
func hasMaskedHost(text string) bool {
	if _, rest, hasScheme := strings.Cut(text, "://"); hasScheme && !strings.Contains(strings.TrimSuffix(text, rest), MaskedSecret) {
		text = rest
	}
	text = strings.TrimLeft(text, "/")
	if end := strings.IndexAny(text, "/?#"); end >= 0 {
		text = text[:end]
	}
	return strings.Contains(text, MaskedSecret)
}

// HasEndpointOn reports whether one of the card's interfaces is on a normalised host.
func (c Card) HasEndpointOn(host string) bool {
	return slices.ContainsFunc(c.Interfaces, func(i Interface) bool { return HostOf(i.URL) == host })
}

func (a address) isWeb() bool { return a.scheme == "https" || a.scheme == "http" }

// link reads an http or https URL. Anything else is dropped, with a finding of the given code.
func (r *reader) link(n *node, dropped code) string {
	text := r.text(n)
	if text == "" {
		return ""
	}
	// A bare word here is a remark, not a path.
	if strings.Contains(text, "/") {
		if link, ok := r.parseURL(n, text); ok && link.isWeb() {
			return r.readAs(n, link.text)
		}
	}
	r.add(dropped, n.mark(markDropped), "The value of %s is %s, which is not an http or https URL, and was left out.", n, quoteURL(text))
	return ""
}

// quoteURL leaves out the query, where a secret may be.
func quoteURL(text string) quoted {
	text, _, _ = strings.Cut(text, "?")
	return quoted(text)
}

// endpoint returns a usable address, or else the rest of a sentence that says what is wrong with it.
func (r *reader) endpoint(n *node, binding string) (usable, fault string) {
	text := r.text(n)
	if text == "" {
		return "", "has no URL"
	}
	a, ok := r.parseEndpoint(n, text, binding)
	switch {
	case !ok && r.origin.CardURL == nil && strings.HasPrefix(text, "/"):
		fault = "is relative, while the card's own address is not known"
	case !ok:
		fault = "is not an absolute http or https URL"
	case a.host == r.host, isLoopback(a.host) && isLoopback(r.host):
	default:
		fault = r.origin.hostFault(a.host)
	}
	if fault != "" {
		return "", "is " + quoteURL(text).String() + ", which " + fault
	}
	if a.wasRelative {
		r.add(codeRelativeEndpoint, n, "The endpoint %s is relative, and was resolved against the card's address.", quoteURL(text))
	}
	if slices.Contains(clearSchemes, a.scheme) {
		r.add(codeInsecureEndpoint, n, "The endpoint %s is not encrypted.", quoteURL(a.text))
	}
	return r.readAs(n, a.text), ""
}

func (r *reader) parseEndpoint(n *node, text, binding string) (address, bool) {
	if target := strings.TrimPrefix(text, "dns:///"); binding == BindingGRPC && !strings.ContainsAny(target, "/?#@") {
		a, ok := r.parseURL(n, "grpc://"+target)
		a.text = target
		return a, ok
	}
	a, ok := r.parseURL(n, text)
	needsHTTP := binding == "" || binding == BindingJSONRPC || binding == BindingHTTPJSON
	isCustom := !needsHTTP && slices.Contains(customSchemes, a.scheme)
	return a, ok && (a.isWeb() || isCustom)
}

func isLoopback(host string) bool {
	addr, _ := netip.ParseAddr(host)
	return addr.IsLoopback() || host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// hostFault says why clients cannot use a host other than the card's own, or is empty.
func (o Origin) hostFault(host string) string {
	addr, err := netip.ParseAddr(host)
	isName := err != nil
	inRange := func(ranges []netip.Prefix) bool {
		return slices.ContainsFunc(ranges, func(p netip.Prefix) bool { return p.Contains(addr) })
	}
	inDomain := func(domains ...string) bool {
		return slices.ContainsFunc(domains, func(domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) })
	}
	switch {
	case isLoopback(host) || addr.IsUnspecified() || inDomain("localhost.localdomain"):
		return "other machines cannot reach"
	case inRange(exampleRanges) || inDomain(exampleDomains...):
		return "is reserved for examples"
	case isName && strings.Contains(host, ".") && !inDomain(privateDomains...),
		addr.IsGlobalUnicast() && !addr.IsPrivate() && !inRange(privateRanges),
		o.AllowsPrivate != nil && o.AllowsPrivate(host):
		return ""
	default:
		return "is on a private network that --allow-private does not name"
	}
}
