package card

import "slices"

// A summary's lengths, in characters, and its lists' budgets, in bytes of JSON.
const (
	summaryLabel       = 120
	summaryDescription = 200
	summarySkillBytes  = 8 << 10
	summaryTagBytes    = 4 << 10
	summaryListBytes   = 2 << 10
)

// Summary returns the agent as lists show it: without the detail, and bounded in size.
func (a Agent) Summary() Agent {
	label := func(text string) string { return Cut(text, summaryLabel) }
	cutLabel := func(text string) (string, int) { return label(text), encodedSize(label(text)) }
	capabilities := a.Capabilities
	capabilities.Extensions = withinBudget(capabilities.Extensions, summaryListBytes, func(e Extension) (Extension, int) {
		e = Extension{URI: Cut(e.URI, summaryDescription), Required: e.Required}
		return e, encodedSize(e.URI) + len(`{"uri":,"required":true}`)
	})
	return Agent{
		ID: a.ID, Status: a.Status, StatusReason: Cut(a.StatusReason, summaryDescription),
		Domain: a.Domain, CardURL: a.CardURL, SHA256: a.SHA256,
		Card: Card{
			Name: label(a.Name), Description: Cut(a.Description, summaryDescription), Version: label(a.Version),
			Provider: Provider{Organization: label(a.Provider.Organization), URL: a.Provider.URL},
			Tags:     withinBudget(a.Tags, summaryTagBytes, cutLabel),
			Skills: withinBudget(a.Skills, summarySkillBytes, func(s Skill) (Skill, int) {
				s = Skill{ID: label(s.ID), Name: label(s.Name)}
				return s, encodedSize(s.ID) + encodedSize(s.Name) + len(`{"id":,"name":}`)
			}),
			Interfaces: withinBudget(a.Interfaces, summaryListBytes, func(i Interface) (Interface, int) {
				i.Binding, i.Tenant = Cut(i.Binding, summaryDescription), Cut(i.Tenant, summaryDescription)
				return i, encodedSize(i.URL+i.Binding+i.Tenant) + len(`{"url":,"binding":"","protocolVersion":"1.0","tenant":""}`)
			}),
			Capabilities: capabilities,
			Auth:         Auth{Types: append([]AuthType{}, a.Auth.Types...)},
		},
		Signature: Signature{
			Status: a.Signature.Status, KeySource: a.Signature.KeySource, Form: a.Signature.Form,
			UnsignedPaths: withinBudget(a.Signature.UnsignedPaths, summaryListBytes, cutLabel),
		},
		DomainVerified: a.DomainVerified, Health: a.Health, ChangeWaiting: a.ChangeWaiting, Behind: a.Behind,
		Featured: a.Featured, CuratorTags: withinBudget(a.CuratorTags, summaryListBytes, cutLabel),
		Private: a.Private, UpdatedAt: a.UpdatedAt,
	}
}

// withinBudget shortens items in turn until the budget is spent. It never returns nil.
func withinBudget[T any](items []T, budget int, shorten func(T) (T, int)) []T {
	kept := make([]T, 0, min(len(items), 32))
	for _, item := range items {
		if budget <= 0 {
			break
		}
		short, size := shorten(item)
		kept, budget = append(kept, short), budget-size
	}
	return kept
}

// encodedSize is about the length of text as an item of a JSON array.
func encodedSize(text string) int {
	size := len(text) + len(`"",`)
	for _, c := range []byte(text) {
		if c < ' ' || c == '<' || c == '>' || c == '&' || c == '"' || c == '\\' {
			size += len(`u0000`)
		}
	}
	return size
}

// Text returns what ranked search reads of an agent.
func (a Agent) Text() Text {
	text := Text{
		Name: a.Name, Domain: a.Domain, Description: a.Description, Provider: a.Provider.Organization,
		Tags: distinct(slices.Concat(a.Tags, a.CuratorTags), NormalizeTag), Queries: a.Queries,
	}
	for _, s := range a.Skills {
		text.Skills = append(text.Skills, SkillText{ID: s.ID, Name: s.Name, Description: s.Description, Tags: s.Tags, Examples: s.Examples})
	}
	return text
}
