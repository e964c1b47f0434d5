package manifest

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const maxLinks = 8

var (
	headerLink      = regexp.MustCompile(`<([^<>]*)>((?:"(?:[^"\\]|\\.)*"|[^",<])*)`)
	headerParameter = regexp.MustCompile(`;\s*([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;\s]*))`)
)

type link struct {
	reference, relations string
}

// Links returns the first few manifests that a page announces in its Link
// headers and its link elements: rel="ard" first, then the older rel="ai-catalog".
func Links(header http.Header, page []byte, base *url.URL) []*url.URL {
	var urls []*url.URL
	add := func(links []link, base *url.URL, relation string) {
		for _, l := range links {
			if len(urls) == maxLinks || l.reference == "" || !slices.Contains(strings.Fields(strings.ToLower(l.relations)), relation) {
				continue
			}
			u, err := resolve(base, l.reference)
			if err == nil && !slices.ContainsFunc(urls, func(known *url.URL) bool { return *known == *u }) {
				urls = append(urls, u)
			}
		}
	}
	inHeader := headerLinks(header)
	inPage, baseReference := pageLinks(page)
	pageBase, _ := resolve(base, baseReference)
	for _, relation := range []string{"ard", "ai-catalog"} {
		add(inHeader, base, relation)
		add(inPage, cmp.Or(pageBase, base), relation)
	}
	return urls
}

func headerLinks(header http.Header) (links []link) {
	for _, line := range header.Values("Link") {
		for _, match := range headerLink.FindAllStringSubmatch(line, -1) {
			for _, parameter := range headerParameter.FindAllStringSubmatch(match[2], -1) {
				if strings.EqualFold(parameter[1], "rel") {
					links = append(links, link{match[1], parameter[2] + parameter[3]})
					break
				}
			}
		}
	}
	return links
}

// pageLinks stops at the body, where the site's visitors may have written the markup.
func pageLinks(page []byte) (links []link, baseReference string) {
	tokenizer := html.NewTokenizer(bytes.NewReader(page))
	for tokenizer.Next() != html.ErrorToken {
		token := tokenizer.Token()
		if token.Type != html.StartTagToken && token.Type != html.SelfClosingTagToken {
			continue
		}
		switch token.Data {
		case "body":
			return links, baseReference
		case "base":
			baseReference = cmp.Or(baseReference, attribute(token, "href"))
		case "link":
			links = append(links, link{attribute(token, "href"), attribute(token, "rel")})
		}
	}
	return links, baseReference
}

func attribute(token html.Token, name string) string {
	for _, a := range token.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
