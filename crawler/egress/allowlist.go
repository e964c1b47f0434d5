package egress

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// Allowlist names the private hosts and networks that may be reached. The zero value allows none.
type Allowlist struct {
	names    []string
	suffixes []string
	networks []netip.Prefix
}

var namePattern = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

// ParseAllowlist reads host names, *.suffix patterns, IP addresses and CIDRs.
func ParseAllowlist(entries []string) (Allowlist, error) {
	var list Allowlist
	for _, entry := range entries {
		if entry = strings.TrimSpace(entry); entry != "" && !list.add(entry) {
			return Allowlist{}, fmt.Errorf("%q is not a host, a *.suffix, an IP address or a CIDR: "+
				"write it like agents.corp, *.corp, 10.0.0.7 or 10.0.0.0/8, without a scheme or a port", entry)
		}
	}
	return list, nil
}

func (a *Allowlist) add(entry string) bool {
	if network, err := netip.ParsePrefix(entry); err == nil {
		a.networks = append(a.networks, network.Masked())
		return true
	}
	rest, wildcard := strings.CutPrefix(entry, "*.")
	h, ok := parseHost(rest)
	switch {
	case !ok, wildcard && h.isLiteral():
		return false
	case h.isLiteral():
		// An odd spelling such as "10" is more likely a slip than a wish to open 0.0.0.10.
		if _, err := netip.ParseAddr(strings.Trim(entry, "[]")); err != nil {
			return false
		}
		a.networks = append(a.networks, netip.PrefixFrom(h.addr, h.addr.BitLen()))
	case wildcard:
		a.suffixes = append(a.suffixes, "."+h.name)
	default:
		a.names = append(a.names, h.name)
	}
	return true
}

// AllowsHost reports whether the list names a host or holds its address literal. It resolves nothing.
func (a Allowlist) AllowsHost(host string) bool {
	h, ok := parseHost(host)
	return ok && a.allows(h)
}

func (a Allowlist) allows(h host) bool {
	if h.isLiteral() {
		return a.allowsAddr(h.addr)
	}
	if a.allowsName(h.name) {
		return true
	}
	return h.isLocalhost() && (a.allowsAddr(netip.AddrFrom4([4]byte{127, 0, 0, 1})) || a.allowsAddr(netip.IPv6Loopback()))
}

func (a Allowlist) allowsName(name string) bool {
	return slices.Contains(a.names, name) ||
		slices.ContainsFunc(a.suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

func (a Allowlist) allowsAddr(addr netip.Addr) bool {
	return slices.ContainsFunc(a.networks, func(network netip.Prefix) bool { return network.Contains(addr) })
}
