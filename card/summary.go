package card

// A summary's lengths, in characters, and its lists' budgets, in bytes of JSON.
const (
	summaryLabel      = 120
	SummaryTextLength = 200
	summarySkillBytes = 8 << 10
	summaryTagBytes   = 4 << 10
	summaryListBytes  = 2 << 10
)

// Summary returns the card as lists show it: without the detail, and bounded in size.
func (c Card) Summary() Card {
	capabilities := c.Capabilities
	capabilities.Extensions = withinBudget(capabilities.Extensions, summaryListBytes, func(e Extension) (Extension, int) {
		e = Extension{URI: Cut(e.URI, SummaryTextLength), Required: e.Required}
		return e, encodedSize(e.URI) + len(`{"uri":,"required":true}`)
	})
	return Card{
		Name: label(c.Name), Description: Cut(c.Description, SummaryTextLength), Version: label(c.Version),
		Provider: Provider{Organization: label(c.Provider.Organization), URL: c.Provider.URL},
		Tags:     withinBudget(c.Tags, summaryTagBytes, sizedLabel),
		Skills: withinBudget(c.Skills, summarySkillBytes, func(s Skill) (Skill, int) {
			s = Skill{ID: label(s.ID), Name: label(s.Name)}
			return s, encodedSize(s.ID) + encodedSize(s.Name) + len(`{"id":,"name":}`)
		}),
		Interfaces: withinBudget(c.Interfaces, summaryListBytes, func(i Interface) (Interface, int) {
			i.Binding, i.Tenant = Cut(i.Binding, SummaryTextLength), Cut(i.Tenant, SummaryTextLength)
			return i, encodedSize(i.URL+i.Binding+i.Tenant) + len(`{"url":,"binding":"","protocolVersion":"1.0","tenant":""}`)
		}),
		Capabilities: capabilities,
		Auth:         Auth{Types: append([]AuthType{}, c.Auth.Types...)},
	}
}

// Summary returns the signature as lists show it.
func (s Signature) Summary() Signature {
	return Signature{Status: s.Status, KeySource: s.KeySource, Form: s.Form, UnsignedPaths: SummarizeLabels(s.UnsignedPaths)}
}

// SummarizeLabels returns as much of a list of short texts as a summary has room for.
func SummarizeLabels(labels []string) []string {
	return withinBudget(labels, summaryListBytes, sizedLabel)
}

func label(text string) string { return Cut(text, summaryLabel) }

func sizedLabel(text string) (string, int) { return label(text), encodedSize(label(text)) }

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
