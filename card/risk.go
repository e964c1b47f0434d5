package card

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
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
	// Subjects are what the risk is about, in a normal form: sites, types of scheme, skill ids and so on.
	// Risks and SecretRisks give at least one. They are for comparing, and are not shown.
	Subjects []string `json:"-"`
}

// Risks returns the reasons why next must be reviewed before it replaces
// accepted, at most one of each code. host is the card's own, or "".
func Risks(accepted, next Reading, host string) []Reason {
	var reasons reasons
	site := siteOf(host)
	reasons.checkAddresses(accepted, next, site)
	reasons.checkUnreadAddresses(accepted.Findings, next.Findings)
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
	if places == nil {
		return nil
	}
	var reasons reasons
	reasons.add(RiskPossibleCredential, []string{next.SecretsDigest},
		"The card holds what looks like a secret, at %s. Approving it publishes the card's bytes, that value included.", listed(places))
	return reasons
}

// wholeAgent is the subject of a risk that is about no one part of the agent.
var wholeAgent = []string{""}

type reasons []Reason

// add adds a reason, if it has any subjects.
func (r *reasons) add(code string, subjects []string, format string, args ...any) {
	if len(subjects) == 0 {
		return
	}
	short := make([]string, len(subjects))
	for i, subject := range subjects {
		short[i] = shortKey(subject)
	}
	*r = append(*r, Reason{Code: code, Message: fmt.Sprintf(format, args...), Subjects: sortedSet(short)})
}

// listed names the first few of some values.
func listed(values []string) string {
	const most = 5
	values = sortedSet(slices.Clone(values))
	if len(values) > most {
		values = append(values[:most], fmt.Sprintf("and %d more", len(values)-most))
	}
	return strings.Join(values, ", ")
}

func siteOf(address string) string { return Site(HostOf(address)) }

func (r *reasons) checkAddresses(accepted, next Reading, ownSite string) {
	// Provider and documentation links are left out: one of them could bring a domain in unreviewed.
	known := map[string]bool{ownSite: ownSite != ""}
	for _, use := range slices.Concat(endpointUses(accepted.Card), authUses(accepted.Card)) {
		known[siteOf(use.address)] = true
	}
	check := func(code, what string, uses []addressUse) {
		var hosts, sites []string
		for _, use := range uses {
			if site := siteOf(use.address); !known[site] {
				hosts = append(hosts, HostOf(use.address))
				sites = append(sites, site)
			}
		}
		r.add(code, sites, "%s is on a domain that the agent has not used before: %s.", what, listed(hosts))
	}
	check(RiskEndpointDomain, "An endpoint", endpointUses(next.Card))
	check(RiskAuthDomain, "An authentication URL", authUses(next.Card))
}

var (
	unreadAddressCodes = []string{
		codeUnusableEndpoint.name, codeUnusableAuthURL.name, codeUnreadAuthURL.name, codeTooManyInterfaces.name, codeConflictingSpelling.name,
	}
	// looseHost finds the host in an address that only a lenient parser reads.
	looseHost = regexp.MustCompile(`[a-zA-Z]:[/\\]+(?:[^/\\@"\s]*@)?([^/\\:?#"\s]+)`)
)

// checkUnreadAddresses is for clients that take the card's own bytes, and may follow an address that the reading dropped.
func (r *reasons) checkUnreadAddresses(accepted, next []Finding) {
	var messages, subjects []string
	for _, finding := range next {
		isKnown := func(old Finding) bool { return old.Message == finding.Message }
		if !slices.Contains(unreadAddressCodes, finding.Code) || slices.ContainsFunc(accepted, isKnown) {
			continue
		}
		subject := finding.Code
		if match := looseHost.FindStringSubmatch(finding.Message); match != nil {
			subject = cmp.Or(siteOf(match[1]), subject)
		}
		messages = append(messages, finding.Message)
		subjects = append(subjects, subject)
	}
	if messages != nil {
		r.add(RiskUnreadAddress, subjects, "Clients may follow a new value that the listing leaves out. %s", messages[0])
	}
}

func (r *reasons) checkSchemes(accepted, next Card) {
	before, after := schemeTypes(accepted), schemeTypes(next)
	var removed []string
	for authType, wasRequired := range before {
		if required, declared := after[authType]; !declared || wasRequired && !required {
			removed = append(removed, string(authType))
		}
	}
	r.add(RiskSchemeRemoved, removed, "A type of security scheme is no longer declared or required: %s.", listed(removed))
	if after[AuthUnknown] && !before[AuthUnknown] {
		r.add(RiskUnreadableAuth, wholeAgent, "A scheme that is undeclared or cannot be read is newly accepted, so the agent may need no real authentication.")
	}
}

// schemeTypes maps each type that a card uses to whether a requirement names it.
func schemeTypes(c Card) map[AuthType]bool {
	types := map[AuthType]bool{}
	byName := map[string]AuthType{}
	for _, scheme := range c.Auth.Schemes {
		types[scheme.Type] = false
		byName[scheme.Name] = scheme.Type
	}
	for _, requirement := range c.allRequirements() {
		for _, use := range requirement.AllOf {
			types[cmp.Or(byName[use.Scheme], AuthUnknown)] = true
		}
	}
	return types
}

func (r *reasons) checkAnonymous(accepted, next Card) {
	wasOpen, isOpen := AllowsAnonymous(accepted.Auth.Requirements), AllowsAnonymous(next.Auth.Requirements)
	if isOpen && !wasOpen {
		r.add(RiskAnonymousAccess, wholeAgent, "The agent newly allows anonymous calls. It required %s.", Quote(describeRequirements(accepted.Auth.Requirements)))
		return
	}
	before := openSkills(accepted)
	var opened, subjects []string
	for id, open := range openSkills(next) {
		skillWasOpen, existed := before[id]
		if open && !skillWasOpen && (existed || !wasOpen) {
			opened = append(opened, Quote(id))
			subjects = append(subjects, NormalizeTag(id))
		}
	}
	if opened == nil && slices.Contains(next.Auth.Types, AuthNone) && !slices.Contains(accepted.Auth.Types, AuthNone) {
		r.add(RiskAnonymousAccess, wholeAgent, "The card newly declares that no authentication is needed. It declared %s.",
			strings.Join(asStrings(slices.Sorted(maps.Keys(schemeTypes(accepted)))...), ", "))
	}
	r.add(RiskAnonymousAccess, subjects, "A skill newly allows anonymous calls: %s.", listed(opened))
}

// openSkills maps each skill id to whether a skill of that id can be called anonymously.
func openSkills(c Card) map[string]bool {
	cardIsOpen := AllowsAnonymous(c.Auth.Requirements)
	open := make(map[string]bool, len(c.Skills))
	for _, skill := range c.Skills {
		isOpen := cardIsOpen
		if len(skill.Requirements) > 0 {
			isOpen = AllowsAnonymous(skill.Requirements)
		}
		open[skill.ID] = open[skill.ID] || isOpen
	}
	return open
}

func (r *reasons) checkSignature(accepted, next Signature) {
	strength := map[Verdict]int{Verified: 2, Partial: 1}
	if strength[next.Status] < strength[accepted.Status] {
		r.add(RiskWeakerSignature, asStrings(next.Status), "The signature was %s and is now %s.", accepted.Status, next.Status)
	}
	if accepted.Status.Holds() && next.Status.Holds() && accepted.KeySource == KeyTrusted && next.KeySource != KeyTrusted {
		r.add(RiskWeakerKeySource, asStrings(next.KeySource), "The signing key's source was %s and is now %s.", accepted.KeySource, next.KeySource)
	}
}

func (r *reasons) checkProvider(accepted, next Provider, ownSite string) {
	knownSite := ownSite
	if accepted.URL != "" {
		knownSite = siteOf(accepted.URL)
	}
	name := Fold(Plain(next.Organization))
	site := siteOf(next.URL)
	var newSite []string
	if next.URL != "" && site != knownSite {
		newSite = []string{site}
	}
	if name != Fold(Plain(accepted.Organization)) {
		r.add(RiskProviderChanged, append(newSite, name), "The provider was %s and is now %s.", Quote(accepted.Organization), Quote(next.Organization))
	} else {
		r.add(RiskProviderChanged, newSite, "The provider's site was %s and is now %s.", cmp.Or(knownSite, "not given"), site)
	}
}
