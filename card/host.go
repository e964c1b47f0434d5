package card

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// Internal names hold underscores and CDN names hold "--", which the lookup profile refuses.
var hostProfile = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false),
	idna.BidiRule(), idna.VerifyDNSLength(true))

// NormalizeHost returns a host name in lower-case ASCII, or an IP address in
// its canonical form, without a port, brackets or a trailing dot.
func NormalizeHost(host string) (string, error) {
	name := strings.TrimSpace(host)
	if bare, port, err := net.SplitHostPort(name); err == nil && isDigits(port) {
		name = bare
	} else if strings.HasPrefix(name, "[") && strings.HasSuffix(name, "]") {
		name = name[1 : len(name)-1]
	}
	if name == "" {
		return "", errors.New("the host is empty: give a name such as acme.com")
	}
	if addr, err := netip.ParseAddr(name); err == nil && addr.Zone() == "" {
		return addr.Unmap().String(), nil
	}
	if ascii, ok := asciiName(name); ok {
		return ascii, nil
	}
	if strings.Contains(host, "@") {
		return "", errUserName
	}
	return "", fmt.Errorf("%s is not a host name or an IP address: give a name such as acme.com", Quote(host))
}

// ToASCII maps an international name as resolvers do. Unlike NormalizeHost, it does not judge the result.
func ToASCII(name string) (string, error) { return hostProfile.ToASCII(name) }

func asciiName(name string) (string, bool) {
	const longestSpelling = 1024 // Punycode takes quadratic time
	if len(name) > longestSpelling || !utf8.ValidString(name) {
		return "", false
	}
	for _, dot := range []string{".", "。", "．", "｡"} {
		if bare, ok := strings.CutSuffix(name, dot); ok {
			name = bare
			break
		}
	}
	name, err := ToASCII(name)
	if err != nil || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		return "", false
	}
	// Some resolvers read 127.1, 0x7f000001 and the like as addresses.
	last := name[strings.LastIndexByte(name, '.')+1:]
	isHex := strings.HasPrefix(last, "0x") && strings.Trim(last[2:], "0123456789abcdef") == ""
	if isHex || isDigits(last) {
		return name, isIP(name)
	}
	return name, !strings.HasPrefix(name, "-")
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

func isIP(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// HostOf returns the normalised host of a URL or of a host:port address, or "".
func HostOf(address string) string {
	if strings.Contains(address, "://") {
		u, err := url.Parse(address)
		if err != nil {
			return ""
		}
		address = u.Hostname()
	}
	host, _ := NormalizeHost(address)
	return host
}

// Quote makes untrusted text fit for a message.
func Quote(text string) string {
	if HoldsCredential(text) {
		text = redacted
	}
	return `"` + Cut(Plain(Mask(Cut(text, 400))), 100) + `"`
}
