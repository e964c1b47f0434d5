package ard

import (
	"regexp"
	"strings"
)

const (
	prefix      = "urn:air:"
	olderPrefix = "urn:ai:"
	// escapedSuffix ends a publisher that stands for a host outside ARD's grammar. No real domain ends in it.
	escapedSuffix = ".invalid"
)

var (
	identifierPattern = regexp.MustCompile(`^urn:air:[a-zA-Z0-9.-]+(:[a-zA-Z0-9._-]+)+$`)
	escapeHost        = strings.NewReplacer("-", "--", ":", "-c", "_", "-u")
	unescapeHost      = strings.NewReplacer("--", "-", "-c", ":", "-u", "_")
)

// Identifier returns the URN of the agent with an id on a domain.
func Identifier(domain, id string) string { return prefix + publisherOf(domain) + ":" + id }

// ParseIdentifier returns a URN in the urn:air: spelling, and its last part, which is the id if it is one of ours.
func ParseIdentifier(text string) (identifier, id string, ok bool) {
	if rest, older := strings.CutPrefix(text, olderPrefix); older {
		text = prefix + rest
	}
	return text, text[strings.LastIndexByte(text, ':')+1:], identifierPattern.MatchString(text)
}

// publisherOf escapes IPv6 addresses and names with underscores.
func publisherOf(domain string) string {
	if strings.ContainsAny(domain, ":_") {
		return escapeHost.Replace(domain) + escapedSuffix
	}
	return domain
}

// domainOf undoes publisherOf.
func domainOf(publisher string) string {
	if escaped, ok := strings.CutSuffix(publisher, escapedSuffix); ok {
		if domain := unescapeHost.Replace(escaped); publisherOf(domain) == publisher {
			return domain
		}
	}
	return publisher
}
