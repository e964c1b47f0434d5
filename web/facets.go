package web

import (
	"cmp"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/search"
)

const (
	facetValues = 10
	// maxFacetedAddress bounds a page's size, since every option repeats the address.
	maxFacetedAddress = 2 << 10
)

var usualFacets = []card.Key{
	card.KeyTag, card.KeySignature, card.KeyDomainVerified, card.KeyAuth, card.KeyCapability, card.KeyBinding, card.KeyProtocolVersion, card.KeyHealth,
}

var keyLabels = map[card.Key]string{
	card.KeyTag: "Tag", card.KeySkill: "Skill", card.KeyCapability: "Capability", card.KeyInputMode: "Input", card.KeyOutputMode: "Output",
	card.KeyBinding: "Binding", card.KeyProtocolVersion: "Protocol version", card.KeyAuth: "Authentication", card.KeyExtension: "Extension",
	card.KeyProvider: "Provider", card.KeyDomain: "Domain", card.KeySignature: "Signature", card.KeyVersion: "Agent version",
	card.KeyDomainVerified: "Domain proof", card.KeyHealth: "Endpoint", card.KeyFeatured: "Featured",
}

var valueLabels = map[card.Key]map[string]string{
	card.KeyCapability: {"streaming": "Streaming", "pushNotifications": "Push notifications", "extendedAgentCard": "Extended card"},
	card.KeyAuth: {
		"none": "None declared or optional", "apiKey": "API key", "http": "HTTP bearer or basic", "oauth2": "OAuth 2.0",
		"openIdConnect": "OpenID Connect", "mtls": "Mutual TLS", "unknown": "Not readable",
	},
	card.KeySignature:      {"verified": "Signed", "partial": "Partly signed", "unsigned": "Unsigned", "invalid": "Invalid", "unverifiable": "Cannot be checked"},
	card.KeyHealth:         {"reachable": "Answers", "protected": "Asks for credentials", "not-a2a": "Does not speak A2A", "unreachable": "Unreachable", "unknown": "Not probed"},
	card.KeyDomainVerified: {"true": "Proven", "false": "Not proven"},
	card.KeyFeatured:       {"true": "Yes", "false": "No"},
}

type facet struct {
	Label   string
	Options []facetOption
	// AllTags is set on the facet that has a page of its own.
	AllTags bool
}

// facetOption leads to the search with a value added, or where it is chosen, removed.
type facetOption struct {
	Label, URL, Count string
	Chosen            bool
}

func (s selection) facets(counts map[card.Key][]search.FacetValue) []facet {
	address := s.url()
	if len(address) > maxFacetedAddress {
		return nil
	}
	chosen := map[card.Term]parameter{}
	for _, p := range s.parameters {
		if p.isFilter() && !strings.Contains(p.Value, ",") || p.Name == string(card.KeyProvider) {
			chosen[card.NewTerm(card.Key(p.Name), p.Value)] = p
		}
	}
	facets := make([]facet, 0, len(s.query.Facets))
	for _, key := range s.query.Facets {
		group := facet{Label: keyLabels[key], AllTags: key == card.KeyTag, Options: make([]facetOption, len(counts[key]))}
		for i, value := range counts[key] {
			option := facetOption{Label: cmp.Or(valueLabels[key][value.Value], value.Label), Count: number(value.Count)}
			if p, ok := chosen[card.Term(string(key)+":"+value.Value)]; ok {
				option.URL, option.Chosen = s.without(p.is).url(), true
			} else {
				option.URL = withParameter(address, string(key), value.Value)
			}
			group.Options[i] = option
		}
		if len(group.Options) > 0 {
			facets = append(facets, group)
		}
	}
	return facets
}

// chip is one filter in force, with the address of the search without it.
type chip struct{ Key, Value, URL string }

func (s selection) chips() (chips []chip) {
	for _, p := range s.parameters {
		if !p.isFilter() {
			continue
		}
		key, alternatives := card.Key(p.Name), []string{p.Value}
		if key != card.KeyProvider && key != card.KeyExtension {
			alternatives = strings.Split(p.Value, ",")
		}
		for i, value := range alternatives {
			alternatives[i] = cmp.Or(valueLabels[key][value], card.Plain(value))
		}
		chips = append(chips, chip{Key: keyLabels[key], Value: strings.Join(alternatives, " or "), URL: s.without(p.is).url()})
	}
	return chips
}
