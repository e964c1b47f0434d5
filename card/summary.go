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
	b := &abridger{}
	capabilities := c.Capabilities
	capabilities.Extensions = part(b, summaryListBytes, capabilities.Extensions, func(e Extension) Extension {
		b.bytesLeft -= len(`{"uri":,"required":true}`)
		return Extension{URI: b.encoded(e.URI, SummaryTextLength), Required: e.Required}
	})
	skills := part(b, summarySkillBytes, c.Skills, func(s Skill) Skill {
		b.bytesLeft -= len(`{"id":,"name":}`)
		return Skill{ID: b.label(s.ID), Name: b.label(s.Name)}
	})
	interfaces := part(b, summaryListBytes, c.Interfaces, func(i Interface) Interface {
		b.bytesLeft -= encodedSize(i.URL) + len(`{"url":,"binding":"protocolVersion":"1.0","tenant":}`)
		i.Binding = b.encoded(i.Binding, SummaryTextLength)
		i.Tenant = b.encoded(i.Tenant, SummaryTextLength)
		return i
	})
	return Card{
		Name:         Cut(c.Name, summaryLabel),
		Description:  Cut(c.Description, SummaryTextLength),
		Version:      Cut(c.Version, summaryLabel),
		Provider:     Provider{Organization: Cut(c.Provider.Organization, summaryLabel), URL: c.Provider.URL},
		Tags:         part(b, summaryTagBytes, c.Tags, b.label),
		Skills:       skills,
		Interfaces:   interfaces,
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
	b := &abridger{}
	return part(b, summaryListBytes, labels, b.label)
}

func (b *abridger) label(text string) string { return b.encoded(text, summaryLabel) }

// encoded cuts a text, and counts it as JSON.
func (b *abridger) encoded(text string, runes int) string {
	short := Cut(text, runes)
	b.bytesLeft -= encodedSize(short)
	return short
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
