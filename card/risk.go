package card

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The codes of the reasons that Risks gives.
const (
	RiskEndpointDomain  = "new-endpoint-domain"
	RiskAuthDomain      = "new-auth-domain"
	RiskPlaintext       = "plaintext-address"
	RiskUnreadAddress   = "unread-address"
	RiskSchemeRemoved   = "scheme-removed"
	RiskUnreadableAuth  = "unreadable-auth"
	RiskAnonymousAccess = "anonymous-access"
	RiskWeakerSignature = "weaker-signature"
	RiskWeakerKeySource = "weaker-key-source"
	RiskProviderChanged = "provider-changed"

	// RiskPossibleCredential comes from SecretRisks.
	RiskPossibleCredential = "possible-credential"
)

// Reason is one ground for review.
type Reason struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Risks returns the reasons why next must be reviewed before it replaces
// accepted, at most one of each code. host is the card's own.
func Risks(accepted, next Reading, host string) []Reason {
	var reasons reasons
	site := Site(HostOf(host))
	reasons.checkAddresses(accepted, next, site)
	reasons.checkEncryption(accepted.Card, next.Card)
	reasons.checkSchemes(accepted.Card, next.Card)
	reasons.checkAnonymous(accepted.Card, next.Card)
	reasons.checkSignature(accepted.Signature, next.Signature)
	reasons.checkProvider(accepted.Card.Provider, next.Card.Provider, site)
	return reasons
}

// SecretRisks returns the reason why next must be reviewed for likely secrets that accepted does not hold.
// For a new agent, accepted is the zero Reading.
func SecretRisks(accepted, next Reading) []Reason {
	if next.SecretsDigest == "" || next.SecretsDigest == accepted.SecretsDigest {
		return nil
	}
	var places []string
	for _, finding := range next.Findings {
		if finding.Code == codePossibleCredential.name {
			places = append(places, Quote(finding.Pointer))
		}
	}
	var reasons reasons
	reasons.addFor(RiskPossibleCredential, "The card holds what looks like a secret, at %s. Approving it publishes the card's bytes, that value included.", places)
	return reasons
}

type reasons []Reason

func (r *reasons) add(code, format string, args ...any) {
	*r = append(*r, Reason{Code: code, Message: fmt.Sprintf(format, args...)})
}

// addFor adds a reason that names the values, if there are any.
func (r *reasons) addFor(code, format string, values []string) {
	const most = 5
	if values = sortedSet(values); len(values) > most {
		values = append(values[:most], fmt.Sprintf("and %d more", len(values)-most))
	}
	if len(values) > 0 {
		r.add(code, format, strings.Join(values, ", "))
	}
}

func (r *reasons) checkAddresses(accepted, next Reading, ownSite string) {
	// Provider and documentation links are left out: one of them could bring a domain in unreviewed.
	known := map[string]bool{ownSite: true}
	for _, address := range slices.Concat(endpointURLs(accepted.Card), authURLs(accepted.Card)) {
		known[Site(HostOf(address))] = true
	}
	strangers := func(addresses []string) (hosts []string) {
		for _, address := range addresses {
			if host := HostOf(address); !known[Site(host)] {
				hosts = append(hosts, host)
			}
		}
		return hosts
	}
	r.addFor(RiskEndpointDomain, "An endpoint is on a domain that the agent has not used before: %s.", strangers(endpointURLs(next.Card)))
	r.addFor(RiskAuthDomain, "An authentication URL is on a domain that the agent has not used before: %s.", strangers(authURLs(next.Card)))

	// Clients also take the card's own bytes, and may follow an address that the reading dropped.
	for _, finding := range next.Findings {
		switch finding.Code {
		case codeUnusableEndpoint.name, codeUnusableAuthURL.name, codeUnreadAuthURL.name, codeTooManyInterfaces.name, codeConflictingSpelling.name:
			if !slices.ContainsFunc(accepted.Findings, func(old Finding) bool { return old.Message == finding.Message }) {
				r.add(RiskUnreadAddress, "Clients may follow a new value that the listing leaves out. %s", finding.Message)
				return
			}
		}
	}
}

func endpointURLs(c Card) (urls []string) {
	for _, endpoint := range c.Interfaces {
		urls = append(urls, endpoint.URL)
	}
	return urls
}

func authURLs(c Card) (urls []string) {
	for _, use := range authUses(c) {
		urls = append(urls, use.address)
	}
	return urls
}

func (r *reasons) checkSchemes(accepted, next Card) {
	before, after := schemeTypes(accepted), schemeTypes(next)
	var removed []string
	for authType, wasRequired := range before {
		if required, declared := after[authType]; !declared || wasRequired && !required {
			removed = append(removed, string(authType))
		}
	}
	r.addFor(RiskSchemeRemoved, "A type of security scheme is no longer declared or required: %s.", removed)
	if after[AuthUnknown] && !before[AuthUnknown] {
		r.add(RiskUnreadableAuth, "A scheme that is undeclared or cannot be read is newly accepted, so the agent may need no real authentication.")
	}
}

// schemeTypes maps each type that a card uses to whether a requirement names it.
func schemeTypes(c Card) map[AuthType]bool {
	types := map[AuthType]bool{}
	byName := map[string]AuthType{}
	for _, scheme := range c.Auth.Schemes {
		types[scheme.Type], byName[scheme.Name] = false, scheme.Type
	}
	for requirement := range c.allRequirements() {
		for _, use := range requirement.AllOf {
			authType, declared := byName[use.Scheme]
			if !declared {
				authType = AuthUnknown
			}
			types[authType] = true
		}
	}
	return types
}

func (r *reasons) checkAnonymous(accepted, next Card) {
	wasOpen, isOpen := allowsAnonymous(accepted.Auth.Requirements), allowsAnonymous(next.Auth.Requirements)
	if isOpen && !wasOpen {
		r.add(RiskAnonymousAccess, "The agent newly allows anonymous calls. It required %s.", Quote(describeRequirements(accepted.Auth.Requirements)))
		return
	}
	before := openSkills(accepted)
	var opened []string
	for id, open := range openSkills(next) {
		skillWasOpen, existed := before[id]
		if open && !skillWasOpen && (existed || !wasOpen) {
			opened = append(opened, Quote(id))
		}
	}
	if opened == nil && slices.Contains(next.Auth.Types, AuthNone) && !slices.Contains(accepted.Auth.Types, AuthNone) {
		r.add(RiskAnonymousAccess, "The card newly declares that no authentication is needed. It declared %s.",
			strings.Join(asStrings(slices.Sorted(maps.Keys(schemeTypes(accepted)))...), ", "))
	}
	r.addFor(RiskAnonymousAccess, "A skill newly allows anonymous calls: %s.", opened)
}

func allowsAnonymous(requirements []Requirement) bool {
	return len(requirements) == 0 || slices.ContainsFunc(requirements, func(r Requirement) bool { return len(r.AllOf) == 0 })
}

// openSkills maps each skill id to whether a skill of that id can be called anonymously.
func openSkills(c Card) map[string]bool {
	cardIsOpen := allowsAnonymous(c.Auth.Requirements)
	open := make(map[string]bool, len(c.Skills))
	for _, skill := range c.Skills {
		open[skill.ID] = open[skill.ID] || allowsAnonymous(skill.Requirements) && (len(skill.Requirements) > 0 || cardIsOpen)
	}
	return open
}

func (r *reasons) checkSignature(accepted, next Signature) {
	strength := map[Verdict]int{Verified: 2, Partial: 1}
	if strength[next.Status] < strength[accepted.Status] {
		r.add(RiskWeakerSignature, "The signature was %s and is now %s.", accepted.Status, next.Status)
	}
	if accepted.Status.Holds() && next.Status.Holds() && accepted.KeySource == KeyTrusted && next.KeySource != KeyTrusted {
		r.add(RiskWeakerKeySource, "The signing key's source was %s and is now %s.", accepted.KeySource, next.KeySource)
	}
}

func (r *reasons) checkProvider(accepted, next Provider, ownSite string) {
	knownSite := ownSite
	if accepted.URL != "" {
		knownSite = Site(HostOf(accepted.URL))
	}
	switch {
	case Fold(Plain(accepted.Organization)) != Fold(Plain(next.Organization)):
		r.add(RiskProviderChanged, "The provider was %s and is now %s.", Quote(accepted.Organization), Quote(next.Organization))
	case next.URL != "" && Site(HostOf(next.URL)) != knownSite:
		r.add(RiskProviderChanged, "The provider's site was %s and is now %s.", knownSite, Site(HostOf(next.URL)))
	}
}
