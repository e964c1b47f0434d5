package source

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
)

var (
	errBusy = errors.New("the registry is busy with other large manifests: try again shortly")
	errPage = errors.New("it is a web page: serve an ARD manifest at this address")
)

// parse reads a fetched document as what its place says that it is.
func (r *ManifestReading) parse(ctx context.Context, fetch *manifestFetch) (manifest.Manifest, error) {
	response := fetch.response
	switch {
	case fetch.kind == robotsFile:
		return manifest.ParseRobots(response.Body, response.URL), nil
	case fetch.kind == homePage || manifest.IsPage(response.Body):
		return r.parsePage(ctx, fetch)
	}
	if err := r.reserve(ctx, len(response.Body)); err != nil {
		return manifest.Manifest{}, err
	}
	return manifest.Parse(response.Body, response.URL)
}

func (r *ManifestReading) parsePage(ctx context.Context, fetch *manifestFetch) (manifest.Manifest, error) {
	if fetch.kind == wellKnownManifest {
		return manifest.Manifest{}, errPage
	}
	response := fetch.response
	page := manifest.ParsePage(response.Header, response.Body, response.URL)
	switch {
	case len(page.Agents) > 0:
		return page, r.reserve(ctx, len(response.Body))
	case fetch.kind == linkedManifest:
		return page, errPage
	}
	return page, nil
}

// documentFrom keeps what a document may say, and reports the rest.
func (r *ManifestReading) documentFrom(fetch *manifestFetch, parsed manifest.Manifest) ManifestDocument {
	document := ManifestDocument{Validators: fetch.validators}
	for _, link := range parsed.Nested {
		document.Links = append(document.Links, link.String())
	}
	for _, skip := range parsed.Skipped {
		address := fetch.address
		if skip.URL != nil {
			address = skip.URL.String()
		}
		r.Skip(address, skip.Reason)
	}
	r.MoreSkipped += parsed.MoreSkipped

	host := card.HostOf(fetch.address)
	for _, named := range parsed.Agents {
		entry := Entry{URL: fetch.address, Inline: true, Identifier: named.Identifier, Card: named.Data, Header: fetch.response.Header}
		if named.URL != nil {
			entry = Entry{URL: named.URL.String()}
		}
		entry.URL = entry.Target().URL.String()
		if entry.Inline && fetch.redirectsToWWW() && !r.wasRegistered(entry) {
			entry.URL = fetch.response.URL.String() // as a card of its own would be, it is stored where it is served
		}
		target := entry.Target()
		if named.Publisher != "" && !manifest.Aligned(host, named.Publisher) {
			r.Skip(entry.URL, fmt.Sprintf("Entry %s was left out: a manifest on %s cannot publish for %s.", named.Identifier, host, named.Publisher))
			continue
		}
		// Only the publisher's own documents speak for it, and only about its own agents.
		if r.origin.Owns(host) && r.origin.Owns(target.Host) {
			entry.Queries = named.Queries
			if manifest.IsIdentifier(named.Identifier) && r.origin.speaksFor(named.Publisher) {
				entry.Identifier = named.Identifier
				entry.Authorized = true
			}
		}
		document.Entries = append(document.Entries, entry)
	}
	return document
}

// redirectsToWWW reports whether the document was served at the same URL with "www." before its host.
func (f *manifestFetch) redirectsToWWW() bool {
	return f.response.URL.String() == strings.Replace(f.address, "://", "://www.", 1)
}

// speaksFor reports whether the origin may give out a publisher's identifiers.
// A subdomain may be someone else's, so none but www speaks for its parent.
func (o Origin) speaksFor(publisher string) bool {
	return o.Owns(publisher) || (o.Host == "www."+publisher && card.IsWithin(o.Host, publisher))
}
