package card

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
)

const maxTermBytes = 200

// The capabilities, as cards and the capability filter name them.
const (
	capabilityStreaming = "streaming"
	capabilityPush      = "pushNotifications"
	capabilityExtended  = "extendedAgentCard"
)

// enumerations holds every value of the keys that have a closed set.
var enumerations = map[Key][]string{
	KeyCapability:     {capabilityStreaming, capabilityPush, capabilityExtended},
	KeyAuth:           asStrings(AuthNone, AuthAPIKey, AuthHTTP, AuthOAuth2, AuthOpenID, AuthMTLS, AuthUnknown),
	KeySignature:      asStrings(Verified, Partial, Unsigned, Invalid, Unverifiable),
	KeyHealth:         asStrings(HealthReachable, HealthProtected, HealthNotA2A, HealthUnreachable, HealthUnknown),
	KeyDomainVerified: {"true", "false"},
	KeyFeatured:       {"true", "false"},
}

func asStrings[T ~string](values ...T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}

// NewTerm normalises a value, whether it comes from a card or from a request.
func NewTerm(key Key, value string) Term {
	term := string(key) + ":" + normalizeValue(key, value)
	if len(term) > maxTermBytes {
		sum := sha256.Sum256([]byte(term))
		term = fmt.Sprintf("%s~%x", strings.ToValidUTF8(term[:maxTermBytes-33], ""), sum[:16])
	}
	return Term(term)
}

func normalizeValue(key Key, value string) string {
	if key == KeyTag || key == KeySkill {
		return NormalizeTag(value)
	}
	value = Plain(value)
	switch key {
	case KeyInputMode, KeyOutputMode:
		return spacesAsPlus(normalizeMode(value))
	case KeyBinding:
		if standard, ok := bindingSpellings.find(value); ok {
			return standard
		}
		return spacesAsPlus(fold(value))
	case KeyProtocolVersion:
		return cmp.Or(majorMinor(value), value)
	case KeyVersion:
		return spacesAsPlus(fold(value))
	case KeyExtension:
		return spacesAsPlus(value)
	case KeyDomain:
		return cmp.Or(hostOf(value), fold(value))
	case KeyAudience:
		return value
	}
	for _, canonical := range enumerations[key] {
		if sameName(value, canonical) {
			return canonical
		}
	}
	return fold(value)
}

// spacesAsPlus makes a value match whichever of the two a query string's "+" stood for.
func spacesAsPlus(value string) string { return strings.ReplaceAll(value, " ", "+") }

// Terms returns everything that an agent can be filtered by, sorted and distinct.
func Terms(a Agent) []Term {
	terms := make([]Term, 0, 24+len(a.Tags)+len(a.Skills))
	add := func(key Key, values ...string) {
		for _, value := range values {
			if term := NewTerm(key, value); len(term) > len(key)+1 {
				terms = append(terms, term)
			}
		}
	}
	add(KeyTag, a.Tags...)
	add(KeyTag, a.CuratorTags...)
	add(KeyInputMode, a.InputModes...)
	add(KeyOutputMode, a.OutputModes...)
	for _, skill := range a.Skills {
		add(KeySkill, skill.ID)
		add(KeyTag, skill.Tags...)
		add(KeyInputMode, unlessDefault(skill.InputModes, a.InputModes)...)
		add(KeyOutputMode, unlessDefault(skill.OutputModes, a.OutputModes)...)
	}
	for _, endpoint := range a.Interfaces {
		add(KeyBinding, endpoint.Binding)
		add(KeyProtocolVersion, endpoint.ProtocolVersion)
	}
	for _, extension := range a.Capabilities.Extensions {
		add(KeyExtension, extension.URI)
	}
	for name, flag := range a.Capabilities.flags() {
		if *flag {
			add(KeyCapability, name)
		}
	}
	add(KeyAuth, asStrings(a.Auth.Types...)...)
	add(KeyProvider, a.Provider.Organization)
	add(KeyDomain, a.Domain)
	add(KeyVersion, a.Version)
	add(KeySignature, string(cmp.Or(a.Signature.Status, Unsigned)))
	add(KeyHealth, string(cmp.Or(a.Health, HealthUnknown)))
	add(KeyDomainVerified, strconv.FormatBool(a.DomainVerified))
	add(KeyFeatured, strconv.FormatBool(a.Featured))
	if a.Private {
		for _, group := range a.Groups {
			terms = append(terms, GroupTerm(group))
		}
	} else {
		terms = append(terms, Public)
	}
	return sortedSet(terms)
}
