package web

import (
	"cmp"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/wording"
	"github.com/agentdex-project/agentdex/search"
)

const (
	facetValues = 10
	// maxFacetedAddress bounds a page's size, since every option repeats the address.
	maxFacetedAddress = 2 << 10
)

var usualFacets = []wire.Key{
	wire.KeyTag, wire.KeySignature, wire.KeyDomainVerified, wire.KeyAuth, wire.KeyCapability, wire.KeyBinding, wire.KeyProtocolVersion, wire.KeyHealth,
}

var keyLabels = map[wire.Key]string{
	wire.KeyTag: "Tag", wire.KeySkill: "Skill", wire.KeyCapability: "Capability", wire.KeyInputMode: "Input", wire.KeyOutputMode: "Output",
	wire.KeyBinding: "Binding", wire.KeyProtocolVersion: "Protocol version", wire.KeyAuth: "Authentication", wire.KeyExtension: "Extension",
	wire.KeyProvider: "Provider", wire.KeyDomain: "Domain", wire.KeySignature: "Signature", wire.KeyVersion: "Agent version",
	wire.KeyDomainVerified: "Domain proof", wire.KeyHealth: "Endpoint", wire.KeyFeatured: "Featured",
}

var valueLabels = map[wire.Key]map[string]string{
	wire.KeyCapability: {"streaming": "Streaming", "pushNotifications": "Push notifications", "extendedAgentCard": "Extended card"},
	wire.KeyAuth: {
		"none": "None declared or optional", "apiKey": "API key", "http": "HTTP bearer or basic", "oauth2": "OAuth 2.0",
		"openIdConnect": "OpenID Connect", "mtls": "Mutual TLS", "unknown": "Not readable",
	},
	wire.KeySignature:      {"verified": "Signed", "partial": "Partly signed", "unsigned": "Unsigned", "invalid": "Invalid", "unverifiable": "Cannot be checked"},
	wire.KeyHealth:         {"reachable": "Answers", "protected": "Asks for credentials", "not-a2a": "Does not speak A2A", "unreachable": "Unreachable", "unknown": "Not probed"},
	wire.KeyDomainVerified: {"true": "Proven", "false": "Not proven"},
	wire.KeyFeatured:       {"true": "Yes", "false": "No"},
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

func (s selection) facets(counts map[wire.Key][]wire.FacetValue) []facet {
	address := s.url()
	if len(address) > maxFacetedAddress {
		return nil
	}
	chosen := map[search.Term]parameter{}
	for _, p := range s.parameters {
		if p.isFilter() && len(p.alternatives()) == 1 {
			chosen[search.NewTerm(wire.Key(p.Name), p.Value)] = p
		}
	}
	facets := make([]facet, 0, len(s.query.Facets))
	for _, key := range s.query.Facets {
		group := facet{Label: keyLabels[key], AllTags: key == wire.KeyTag, Options: make([]facetOption, len(counts[key]))}
		for i, value := range counts[key] {
			option := facetOption{Label: cmp.Or(valueLabels[key][value.Value], value.Label), Count: wording.Number(value.Count)}
			if p, ok := chosen[search.Term(string(key)+":"+value.Value)]; ok {
				option.URL = s.without(p.is).url()
				option.Chosen = true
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

func (c chip) String() string { return c.Key + ": " + c.Value }

func (s selection) chips() (chips []chip) {
	for _, p := range s.parameters {
		if p.isFilter() {
			chips = append(chips, s.chip(p))
		}
	}
	return chips
}

func (s selection) chip(p parameter) chip {
	key := wire.Key(p.Name)
	labels := p.alternatives()
	for i, value := range labels {
		labels[i] = cmp.Or(valueLabels[key][value], card.Plain(value))
	}
	return chip{Key: keyLabels[key], Value: strings.Join(labels, " or "), URL: s.without(p.is).url()}
}

// alternatives splits a filter's value at its commas, where those are not part of it.
func (p parameter) alternatives() []string {
	if key := wire.Key(p.Name); key == wire.KeyProvider || key == wire.KeyExtension {
		return []string{p.Value}
	}
	return strings.Split(p.Value, ",")
}
