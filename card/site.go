package card

import (
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

var (
	// standInSuffixes are reserved to play the part of public ones, in tests and in documentation.
	standInSuffixes = []string{"test", "example"}
	// clusterDomains hold the services of every tenant of a Kubernetes cluster.
	clusterDomains = []string{"cluster.local", "svc.cluster.local"}
)

// Site returns the name that a normalised host shares with the other hosts of its owner: its registrable domain,
// private suffixes included. Under a name with no public suffix, such as cluster.local, nothing says where one
// owner ends and the next begins, so each host is its own site. So is an IP address, and a bare suffix.
func Site(host string) string {
	if !hasPublicSuffix(host) {
		return host
	}
	return registrableDomain(host)
}

// IsWithin reports whether a normalised host is domain, or a subdomain that domain speaks for.
// A hosting service does not speak for its customers, nor a cluster for its tenants.
func IsWithin(host, domain string) bool {
	if host == domain {
		return true
	}
	if !strings.HasSuffix(host, "."+domain) || slices.Contains(clusterDomains, domain) {
		return false
	}
	return registrableDomain(host) == registrableDomain(domain)
}

// ShareDomain reports whether one domain speaks for two normalised hosts. Unlike Site it holds for a.acme.internal and
// b.acme.internal, so it suits what one host says of another, such as where its keys are.
func ShareDomain(a, b string) bool {
	if a == b {
		return true
	}
	domain := registrableDomain(a)
	return !isIP(a) && IsWithin(a, domain) && IsWithin(b, domain)
}

func hasPublicSuffix(host string) bool {
	if isIP(host) || strings.HasSuffix(host, ".home.arpa") {
		return false
	}
	// For a name that the list does not know, the answer is its last label.
	suffix, isICANN := publicsuffix.PublicSuffix(host)
	return isICANN || strings.Contains(suffix, ".") || slices.Contains(standInSuffixes, suffix)
}

func registrableDomain(host string) string {
	domain, err := publicsuffix.EffectiveTLDPlusOne(host)
	if err != nil {
		return host
	}
	return domain
}
