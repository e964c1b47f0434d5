package web

import (
	"net/url"
	"strings"
	"unicode"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// escape writes a space as %20, since search.ParseQuery may read a "+" as itself.
func escape(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

func filterURL(key wire.Key, value string) string { return "/?" + string(key) + "=" + escape(value) }

// tagURL normalises the tag, since a comma in the publisher's spelling would mean OR.
func tagURL(tag string) string { return filterURL(wire.KeyTag, card.NormalizeTag(tag)) }

func agentURL(id string) string { return "/agents/" + id }

func statusURL(id string) string { return "/status/" + id }

func domainURL(domain string) string { return "/domains/" + url.PathEscape(domain) }

// webURL returns a publisher's address where it is http or https, and "" otherwise.
func webURL(address string) string {
	if u, err := url.Parse(address); err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" {
		return address
	}
	return ""
}

// localPath returns next where no browser could read it as another site, and fallback otherwise.
func localPath(next, fallback string) string {
	misread := func(c rune) bool { return c == '\\' || unicode.IsControl(c) }
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsFunc(next, misread) {
		return fallback
	}
	return next
}

func shortHash(hash string) string { return hash[:min(len(hash), 12)] }

// link is a place to go, often one of a set in which one is current.
type link struct {
	Label, URL string
	Current    bool
}

// pager leads on through a list. Cursors go one way, so the way back is to the start.
type pager struct{ First, Next string }

// newPager takes the list's address without a cursor, this page's cursor and the next one's.
func newPager(address, cursor, next string) (p pager) {
	if cursor != "" {
		p.First = address
	}
	if next != "" {
		p.Next = withParameter(address, "cursor", next)
	}
	return p
}

func withParameter(address, name, value string) string {
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	return address + separator + name + "=" + escape(value)
}
