package search

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/client/wire"
)

// Term is "key:value", with the value normalised.
type Term string

// The keys that ARD looks agents up by. No request to the REST API can name them.
const (
	// KeyIdentifier is the identifier that a publisher gave its agent, compared exactly.
	KeyIdentifier wire.Key = "identifier"
	// KeyPublisher is the domain in that identifier, where it is not the agent's own.
	KeyPublisher wire.Key = "publisher"
)

// Public is the term of every agent that is not private.
const Public Term = "audience:public"

// GroupTerm is the term of the private agents that a group may see.
func GroupTerm(group string) Term { return Term("audience:group:" + group) }

// Split returns a term's key and value.
func (t Term) Split() (wire.Key, string) {
	key, value, _ := strings.Cut(string(t), ":")
	return wire.Key(key), value
}

// Clause is met by an agent that has any of its terms.
type Clause []Term

// Filter is met by an agent that meets all of its clauses.
type Filter []Clause

const maxTermBytes = 200

// enumerations holds every value of the keys that have a closed set.
var enumerations = map[wire.Key][]string{
	wire.KeyCapability:     {card.CapabilityStreaming, card.CapabilityPush, card.CapabilityExtended},
	wire.KeyAuth:           asStrings(card.AuthTypes...),
	wire.KeySignature:      asStrings(card.Verified, card.Partial, card.Unsigned, card.Invalid, card.Unverifiable),
	wire.KeyHealth:         asStrings(wire.HealthReachable, wire.HealthProtected, wire.HealthNotA2A, wire.HealthUnreachable, wire.HealthUnknown),
	wire.KeyDomainVerified: {"true", "false"},
	wire.KeyFeatured:       {"true", "false"},
}

// NewTerm normalises a value, whether it comes from a card or from a request.
func NewTerm(key wire.Key, value string) Term {
	term := string(key) + ":" + normalizeValue(key, value)
	if len(term) > maxTermBytes {
		sum := sha256.Sum256([]byte(term))
		term = fmt.Sprintf("%s~%x", strings.ToValidUTF8(term[:maxTermBytes-33], ""), sum[:16])
	}
	return Term(term)
}

func normalizeValue(key wire.Key, value string) string {
	if key == wire.KeyTag || key == wire.KeySkill {
		return card.NormalizeTag(value)
	}
	value = card.Plain(value)
	switch key {
	case wire.KeyInputMode, wire.KeyOutputMode:
		return spacesAsPlus(card.NormalizeMode(value))
	case wire.KeyBinding:
		if standard, ok := card.StandardBinding(value); ok {
			return standard
		}
		return spacesAsPlus(card.Fold(value))
	case wire.KeyProtocolVersion:
		return cmp.Or(card.MajorMinor(value), value)
	case wire.KeyVersion:
		return spacesAsPlus(card.Fold(value))
	case wire.KeyExtension:
		return spacesAsPlus(value)
	case wire.KeyDomain, KeyPublisher:
		return cmp.Or(card.HostOf(value), card.Fold(value))
	case wire.KeyAudience, KeyIdentifier:
		return value
	}
	for _, canonical := range enumerations[key] {
		if card.SameName(value, canonical) {
			return canonical
		}
	}
	return card.Fold(value)
}

// spacesAsPlus makes a value match whichever of the two a query string's "+" stood for.
func spacesAsPlus(value string) string { return strings.ReplaceAll(value, " ", "+") }

// Terms returns everything that an agent can be filtered by, sorted and distinct.
func Terms(a wire.Agent) []Term {
	terms := make([]Term, 0, 24+len(a.Tags)+len(a.Skills))
	add := func(key wire.Key, values ...string) {
		for _, value := range values {
			if term := NewTerm(key, value); len(term) > len(key)+1 {
				terms = append(terms, term)
			}
		}
	}
	add(wire.KeyTag, a.Tags...)
	add(wire.KeyTag, a.CuratorTags...)
	add(wire.KeyInputMode, a.InputModes...)
	add(wire.KeyOutputMode, a.OutputModes...)
	for _, skill := range a.Skills {
		add(wire.KeySkill, skill.ID)
		add(wire.KeyTag, skill.Tags...)
		add(wire.KeyInputMode, ownModes(skill.InputModes, a.InputModes)...)
		add(wire.KeyOutputMode, ownModes(skill.OutputModes, a.OutputModes)...)
	}
	for _, endpoint := range a.Interfaces {
		add(wire.KeyBinding, endpoint.Binding)
		add(wire.KeyProtocolVersion, endpoint.ProtocolVersion)
	}
	for _, extension := range a.Capabilities.Extensions {
		add(wire.KeyExtension, extension.URI)
	}
	add(wire.KeyCapability, a.Capabilities.Names()...)
	add(wire.KeyAuth, asStrings(a.Auth.Types...)...)
	add(wire.KeyProvider, a.Provider.Organization)
	add(wire.KeyDomain, a.Domain)
	if a.Identifier != "" {
		add(KeyIdentifier, a.Identifier)
		if _, publisher := manifest.ParseIdentifier(a.Identifier); publisher != a.Domain {
			add(KeyPublisher, publisher)
		}
	}
	add(wire.KeyVersion, a.Version)
	add(wire.KeySignature, string(cmp.Or(a.Signature.Status, card.Unsigned)))
	add(wire.KeyHealth, string(cmp.Or(a.Health, wire.HealthUnknown)))
	add(wire.KeyDomainVerified, strconv.FormatBool(a.DomainVerified))
	add(wire.KeyFeatured, strconv.FormatBool(a.Featured))
	if a.Private {
		for _, group := range a.Groups {
			terms = append(terms, GroupTerm(group))
		}
	} else {
		terms = append(terms, Public)
	}
	return sortedSet(terms)
}

// ownModes spares normalising the card's modes again for each skill that inherits them.
func ownModes(modes, defaults []string) []string {
	if slices.Equal(modes, defaults) {
		return nil
	}
	return modes
}

func asStrings[T ~string](values ...T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}
