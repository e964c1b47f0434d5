package manifest

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card"
)

const prefix = "urn:air:"

// The name takes what RFC 8141 allows in a URN. ARD's first grammar had colons inside it, so they pass too.
var identifierPattern = regexp.MustCompile(`^urn:air:[a-zA-Z0-9.-]+(?::(?:[\w.~!$&'()*+,;=@/-]|%[0-9a-fA-F]{2})+)+$`)

// IsIdentifier reports whether text has ARD's form, urn:air:PUBLISHER:NAME.
func IsIdentifier(text string) bool { return identifierPattern.MatchString(text) }

// ParseIdentifier returns an identifier in the urn:air: spelling, and the normalised domain that it claims.
// Text that is no such URN comes back as it is, with no publisher.
func ParseIdentifier(identifier string) (canonical, publisher string) {
	parts := strings.SplitN(identifier, ":", 4)
	if len(parts) < 3 || !strings.EqualFold(parts[0], "urn") || !slices.Contains([]string{"air", "ai"}, strings.ToLower(parts[1])) {
		return identifier, ""
	}
	publisher, _ = card.NormalizeHost(parts[2])
	return prefix + strings.Join(parts[2:], ":"), publisher
}

// Aligned reports whether a normalised host belongs with a publisher's domain.
func Aligned(host, publisher string) bool {
	return card.ShareDomain(host, publisher) || card.IsWithin(host, publisher) || card.IsWithin(publisher, host)
}

// checkTrustIdentity applies ARD's publisher authority binding: an identity that an entry asserts is in its publisher's domain.
func checkTrustIdentity(entry object, publisher string) error {
	trust, _ := decode[object](entry["trustManifest"])
	identity := trust.text("identity")
	if identity == "" || publisher == "" {
		return nil
	}
	if domain := trustDomain(identity); domain == "" || !Aligned(domain, publisher) {
		return fmt.Errorf("its trustManifest.identity %s is not in the domain of its publisher, %s", card.Quote(identity), publisher)
	}
	return nil
}

// trustDomain returns the domain of a SPIFFE ID or other URL, a DID that is anchored in one, a dns: URI or a bare name.
func trustDomain(identity string) string {
	parts := strings.Split(identity, ":")
	name := identity
	switch lower := strings.ToLower(identity); {
	case strings.HasPrefix(lower, "did:web:"):
		name = parts[2]
	case strings.HasPrefix(lower, "did:webvh:") && len(parts) > 3:
		name = parts[3]
	case strings.Contains(identity, "://"):
		return card.HostOf(identity)
	case strings.HasPrefix(lower, "dns:"):
		name = parts[1]
	case strings.HasPrefix(lower, "urn:"):
		_, publisher := ParseIdentifier(identity)
		return publisher
	}
	name, _, _ = strings.Cut(name, "#")
	name, _ = url.PathUnescape(name) // a DID escapes the colon before a port
	return card.HostOf(name)
}
