package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"golang.org/x/net/html"
)

var (
	agentmapLine    = regexp.MustCompile(`(?i)(?:^|[\r\n])[ \t]*agentmap[ \t]*:[ \t]*([^\s#]+)`)
	headerLink      = regexp.MustCompile(`<([^<>]*)>((?:"(?:[^"\\]|\\.)*"|[^",<])*)`)
	headerParameter = regexp.MustCompile(`;\s*([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;\s]*))`)
)

type link struct {
	reference, relations string
}

// IsPage reports whether a document is markup, which ParsePage reads, and not JSON.
func IsPage(document []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(bytes.TrimPrefix(document, byteOrderMark)), []byte("<"))
}

// ParsePage reads the entries that a page embeds as JSON-LD, and the manifests that it announces in its
// Link headers and its link elements: rel="ard" first, then the older rel="ai-catalog".
func ParsePage(header http.Header, body []byte, base *url.URL) Manifest {
	page := scanPage(body)
	pageBase, _ := resolve(base, page.baseReference)
	r := newReader(cmp.Or(pageBase, base))
	inHeader := headerLinks(header)
	for _, relation := range []string{"ard", "ai-catalog"} {
		r.addLinks(base, inHeader, relation)
		r.addLinks(r.base, page.links, relation)
	}
	for i, script := range page.scripts {
		switch {
		case jsontext.Value(script).IsValid(tolerant):
			r.readJSONLD(script, i+1, 1)
		case bytes.Contains(script, []byte("urn:ai")):
			r.skip(nil, fmt.Sprint("JSON-LD script ", i+1), errors.New("it is not valid JSON"))
		}
	}
	return r.Manifest
}

// ParseRobots reads the manifests that a robots.txt names in its Agentmap lines.
func ParseRobots(body []byte, base *url.URL) Manifest {
	r := newReader(base)
	for _, match := range agentmapLine.FindAllSubmatch(bytes.TrimPrefix(body, byteOrderMark), -1) {
		r.addLink(base, string(match[1]))
	}
	return r.Manifest
}

func (r *reader) addLinks(base *url.URL, links []link, relation string) {
	for _, l := range links {
		if l.reference != "" && slices.Contains(strings.Fields(strings.ToLower(l.relations)), relation) {
			r.addLink(base, l.reference)
		}
	}
}

// readJSONLD takes the entries among a script's nodes, which may stand alone, in an array, in a graph or in a manifest.
// Most nodes describe something else, such as the site's owner, and are passed over.
func (r *reader) readJSONLD(value jsontext.Value, position, depth int) {
	if depth > MaxDepth {
		return
	}
	if value.Kind() == '[' {
		nodes, _ := decode[[]jsontext.Value](value)
		for i, node := range nodes {
			r.readJSONLD(node, i+1, depth+1)
		}
		return
	}
	node, _ := decode[object](value)
	_, publisher := ParseIdentifier(node.identifier())
	switch {
	case node["@graph"] != nil:
		r.readJSONLD(node["@graph"], position, depth+1)
	case node["entries"] != nil:
		r.readJSONLD(node["entries"], position, depth+1)
	case publisher != "" || kindOf(node) != noKind:
		r.readEntry(node, position, 1)
	}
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

// page is the part of an HTML document that ARD gives a meaning.
type page struct {
	baseReference string
	links         []link
	// scripts hold JSON-LD.
	scripts [][]byte
}

// scanPage takes no links from the body, where the site's visitors may have written the markup.
// It takes scripts from anywhere: whoever can write one controls the page.
func scanPage(document []byte) (found page) {
	inBody := false
	tokenizer := html.NewTokenizer(bytes.NewReader(document))
	for kind := tokenizer.Next(); kind != html.ErrorToken; kind = tokenizer.Next() {
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		switch token := tokenizer.Token(); {
		case token.Data == "script":
			if isJSONLD(attribute(token, "type")) && tokenizer.Next() == html.TextToken {
				found.scripts = append(found.scripts, bytes.Clone(tokenizer.Raw()))
			}
		case inBody:
		case token.Data == "body":
			inBody = true
		case token.Data == "base":
			found.baseReference = cmp.Or(found.baseReference, attribute(token, "href"))
		case token.Data == "link":
			found.links = append(found.links, link{attribute(token, "href"), attribute(token, "rel")})
		}
	}
	return found
}

func isJSONLD(contentType string) bool {
	mediaType, _, _ := strings.Cut(contentType, ";")
	return strings.EqualFold(strings.TrimSpace(mediaType), "application/ld+json")
}

func attribute(token html.Token, name string) string {
	for _, a := range token.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
