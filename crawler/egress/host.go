package egress

import (
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agentdex-project/agentdex/card"
)

const maxNameLength = 253

// host is a name or an address literal in the one spelling that the guard judges and the dialer uses.
type host struct {
	name string
	addr netip.Addr
}

func (h host) isLiteral() bool { return h.addr.IsValid() }

func (h host) isLocalhost() bool {
	return h.name == "localhost" || strings.HasSuffix(h.name, ".localhost")
}

var numberPattern = regexp.MustCompile(`^([0-9]+|0x[0-9a-f]*)$`)

func parseHost(text string) (host, bool) {
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		ascii, err := card.ToASCII(text)
		if err != nil {
			return host{}, false
		}
		text = ascii
	}
	text = strings.TrimSuffix(strings.ToLower(text), ".")
	if addr, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		return literal(addr), true
	}
	if numberPattern.MatchString(text[strings.LastIndexByte(text, '.')+1:]) {
		addr, ok := parseLooseIPv4(text)
		return literal(addr), ok
	}
	return host{name: text}, len(text) <= maxNameLength && namePattern.MatchString(text)
}

func literal(addr netip.Addr) host {
	addr = addr.Unmap().WithZone("")
	return host{name: addr.String(), addr: addr}
}

// parseLooseIPv4 reads the spellings that inet_aton accepts, such as 2130706433 and 0x7f.1,
// because a proxy or the system's resolver would.
func parseLooseIPv4(text string) (netip.Addr, bool) {
	parts := strings.Split(text, ".")
	if len(parts) > 4 {
		return netip.Addr{}, false
	}
	var value uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		n, err := strconv.ParseUint(part, 0, bits)
		if err != nil || !numberPattern.MatchString(part) {
			return netip.Addr{}, false
		}
		value = value<<bits | n
	}
	return netip.AddrFrom4([4]byte{byte(value >> 24), byte(value >> 16), byte(value >> 8), byte(value)}), true
}
