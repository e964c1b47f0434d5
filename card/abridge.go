package card

import (
	"unicode/utf8"
)

// What pages and lists show of a card. Real cards are well within all of these.
const (
	shownTextRunes  = 10_000
	shownPartBytes  = 64 << 10
	shownSkillBytes = 256 << 10
	// markupBytes stands for the markup around one value, so that many empty values cost something too.
	markupBytes = 32
)

// abridger cuts texts and lists, and notes whether it has.
type abridger struct {
	bytesLeft int
	cut       bool
}

// Abridge returns a card and its signature with their long texts and lists cut, and reports whether any was.
func Abridge(c Card, s Signature) (Card, Signature, bool) {
	b := &abridger{}
	b.texts(&c.Name, &c.Description, &c.Version, &c.Provider.Organization, &s.KeyID)
	c.Skills = part(b, shownSkillBytes, c.Skills, b.skill)
	c.Tags = part(b, shownPartBytes, c.Tags, b.text)
	c.InputModes = part(b, shownPartBytes, c.InputModes, b.text)
	c.OutputModes = part(b, shownPartBytes, c.OutputModes, b.text)
	c.Interfaces = part(b, shownPartBytes, c.Interfaces, b.endpoint)
	c.Capabilities.Extensions = part(b, shownPartBytes, c.Capabilities.Extensions, b.extension)
	c.Auth.Schemes = part(b, shownPartBytes, c.Auth.Schemes, b.scheme)
	c.Auth.Requirements = part(b, shownPartBytes, c.Auth.Requirements, b.requirement)
	s.UnsignedPaths = part(b, shownPartBytes, s.UnsignedPaths, b.text)
	return c, s, b.cut
}

// part gives a list a budget of its own, so that one long list does not crowd out the others.
func part[T any](b *abridger, bytes int, items []T, shorten func(T) T) []T {
	b.bytesLeft = bytes
	return leading(b, items, shorten)
}

// leading returns a copy of the items that the budget has room for, and of one at least. It never returns nil.
func leading[T any](b *abridger, items []T, shorten func(T) T) []T {
	kept := make([]T, 0, min(len(items), 32))
	for _, item := range items {
		if b.bytesLeft <= 0 && len(kept) > 0 {
			b.cut = true
			break
		}
		kept = append(kept, shorten(item))
	}
	return kept
}

func (b *abridger) text(text string) string {
	short := Cut(text, shownTextRunes)
	b.cut = b.cut || short != text
	b.bytesLeft -= len(short) + markupBytes
	return short
}

func (b *abridger) texts(texts ...*string) {
	for _, text := range texts {
		*text = b.text(*text)
	}
}

func (b *abridger) skill(s Skill) Skill {
	return Skill{
		ID: b.text(s.ID), Name: b.text(s.Name), Description: b.text(s.Description),
		Tags: leading(b, s.Tags, b.text), Examples: leading(b, s.Examples, b.text),
		InputModes: leading(b, s.InputModes, b.text), OutputModes: leading(b, s.OutputModes, b.text),
		Requirements: leading(b, s.Requirements, b.requirement),
	}
}

func (b *abridger) endpoint(i Interface) Interface {
	b.texts(&i.URL, &i.Binding, &i.Tenant)
	return i
}

func (b *abridger) extension(e Extension) Extension {
	b.texts(&e.URI, &e.Description)
	return e
}

func (b *abridger) scheme(s Scheme) Scheme {
	b.texts(&s.Name, &s.Description, &s.In, &s.Parameter, &s.HTTPScheme, &s.BearerFormat, &s.MetadataURL)
	s.Flows = leading(b, s.Flows, b.flow)
	return s
}

func (b *abridger) flow(f Flow) Flow {
	b.texts(&f.AuthorizationURL, &f.DeviceAuthorizationURL, &f.TokenURL, &f.RefreshURL)
	f.Scopes = leading(b, f.Scopes, func(s Scope) Scope { return Scope{Name: b.text(s.Name), Description: b.text(s.Description)} })
	return f
}

func (b *abridger) requirement(r Requirement) Requirement {
	b.bytesLeft -= markupBytes
	return Requirement{AllOf: leading(b, r.AllOf, func(use SchemeUse) SchemeUse {
		return SchemeUse{Scheme: b.text(use.Scheme), Scopes: leading(b, use.Scopes, b.text)}
	})}
}

// What is shown of a diff that is larger than shownPartBytes.
const (
	shownValueRunes = 1000
	// contextBytes of what two values share are kept before the place where they part.
	contextBytes = 100
	rowBytes     = 4 * markupBytes
)

// AbridgeDiff returns a diff of ordinary size as it is. Of a larger one it cuts the long
// values to the place where they part, and leaves out the last rows.
func AbridgeDiff(rows []Difference) (shown []Difference, cut bool) {
	total := 0
	for _, row := range rows {
		total += row.size()
	}
	if total <= shownPartBytes {
		return rows, false
	}
	b := &abridger{}
	return part(b, shownPartBytes, rows, func(row Difference) Difference {
		row = row.abridged()
		b.bytesLeft -= row.size()
		return row
	}), true
}

func (d Difference) size() int { return len(d.Path) + len(d.Before) + len(d.After) + rowBytes }

func (d Difference) abridged() Difference {
	if Cut(d.Before, shownValueRunes) == d.Before && Cut(d.After, shownValueRunes) == d.After {
		return d
	}
	start := max(sharedPrefix(d.Before, d.After)-contextBytes, 0)
	for start > 0 && !utf8.RuneStart(d.Before[start]) {
		start--
	}
	excerpt := func(value string) string {
		if start > 0 {
			return "…" + Cut(value[start:], shownValueRunes-1)
		}
		return Cut(value, shownValueRunes)
	}
	d.Before, d.After = excerpt(d.Before), excerpt(d.After)
	return d
}

func sharedPrefix(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
