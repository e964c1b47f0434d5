package source

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

func (r *ManifestReading) parse(document *ManifestDocument, address string, response *egress.Response) error {
	parsed, err := manifest.Parse(response.Body, response.URL)
	if err != nil {
		return err
	}
	document.Links = urlStrings(parsed.Nested)
	for _, skip := range parsed.Skipped {
		r.Skip(address, strings.TrimSpace(skip.Identifier+" "+skip.Reason))
	}
	at := targetOf(address)
	for _, named := range parsed.Agents {
		if named.Publisher != "" && !publishesFor(at.Host, named.Publisher) {
			r.Skip(address, fmt.Sprintf("%s: a manifest on %s cannot publish for %s", named.Identifier, at.Host, named.Publisher))
			continue
		}
		entry := Entry{URL: at.URL.String(), Inline: true, Identifier: named.Identifier, Card: named.Data, Header: response.Header}
		if named.URL != nil {
			entry = Entry{URL: targetOf(named.URL.String()).URL.String()}
		}
		// Only the publisher's own documents speak for it, and only about its own agents.
		if r.origin.Owns(at.Host) && r.origin.Owns(entry.Target().Host) {
			entry.Queries = named.Queries
		}
		document.Entries = append(document.Entries, entry)
	}
	return nil
}

func publishesFor(host, publisher string) bool {
	return card.ShareDomain(host, publisher) || card.IsWithin(host, publisher) || card.IsWithin(publisher, host)
}

func urlStrings(urls []*url.URL) []string {
	texts := make([]string, len(urls))
	for i, u := range urls {
		texts[i] = u.String()
	}
	return texts
}
