package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/catalog"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/store"
)

const (
	maxCatalogDocuments = 20
	catalogReadTimeout  = 10 * time.Second
	// homePath is read for its rel="ard" links.
	homePath = "/"
)

var catalogRoots = []string{"/.well-known/ard.json", "/.well-known/ai-catalog.json", homePath}

// catalogReading is one pass over the catalogues that an origin serves or points at.
type catalogReading struct {
	fetcher crawler.Fetcher
	state   store.Catalog

	documents map[string]store.CatalogDocument
	entries   []store.CatalogEntry
	// named holds the entries' identities, so that two spellings of a URL are one entry.
	named map[string]bool
	// followed holds the addresses with a secret that are not refused.
	followed map[string]bool
	// inline holds the cards that came inside a catalogue, by their entries' URLs. They are parsed one by one, later.
	inline  map[string]*egress.Response
	turn    *largeTurn
	skipped []wire.Skipped
	// answer is that of the first catalogue, which sets the next poll.
	answer *crawler.Outcome
	// incomplete is set where a document could not be fetched. What it said last then stands.
	incomplete bool
}

// readCatalogs follows links breadth first, so that the limits drop the deepest documents.
func (r *Registry) readCatalogs(ctx context.Context, state store.Catalog, turn *largeTurn) *catalogReading {
	ctx, cancel := context.WithTimeout(ctx, catalogReadTimeout)
	defer cancel()
	reading := &catalogReading{
		fetcher: r.inspector.Fetcher, state: state, followed: r.followedWithSecrets(ctx, state.State),
		documents: map[string]store.CatalogDocument{}, named: map[string]bool{}, inline: map[string]*egress.Response{}, turn: turn,
	}
	depths := map[string]int{}
	var queue []string
	for _, path := range catalogRoots {
		queue, depths[state.Origin+path] = append(queue, state.Origin+path), 1
	}
	depths[state.Origin+homePath] = 0
	for ; len(queue) > 0; queue = queue[1:] {
		document, found := reading.read(ctx, queue[0])
		if !found {
			continue
		}
		document = reading.withoutSecrets(document)
		reading.documents[queue[0]] = document
		reading.collect(document.Entries)
		for _, link := range document.Links {
			if _, known := depths[link]; known {
				continue
			}
			if depths[queue[0]] == catalog.MaxDepth || len(depths) == maxCatalogDocuments {
				reading.skip(link, fmt.Sprintf("The catalogue is past the limit of %d levels or %d documents.", catalog.MaxDepth, maxCatalogDocuments))
				continue
			}
			queue, depths[link] = append(queue, link), depths[queue[0]]+1
		}
	}
	return reading
}

func (c *catalogReading) skip(address, reason string) {
	if len(c.skipped) < MaxLimit {
		c.skipped = append(c.skipped, wire.Skipped{URL: card.Mask(address), Reason: reason})
	}
}

func (c *catalogReading) collect(entries []store.CatalogEntry) {
	for _, entry := range entries {
		switch identity := identityOf(entry.URL); {
		case c.named[identity]:
		case len(c.entries) == catalog.MaxEntries:
			c.skip(entry.URL, fmt.Sprintf("The domain's catalogues name more than the limit of %d agents.", catalog.MaxEntries))
		default:
			c.entries, c.named[identity] = append(c.entries, entry), true
		}
	}
}

func (c *catalogReading) read(ctx context.Context, address string) (store.CatalogDocument, bool) {
	last, known := c.state.State.Documents[address]
	isHome := address == c.state.Origin+homePath
	private := c.state.PrivateNetwork && c.isOwn(hostName(address))
	response, validators, err := c.fetcher.Get(ctx, address, crawler.Validators{ETag: last.ETag, LastModified: last.LastModified}, private)
	if failure, ok := errors.AsType[*crawler.Failure](err); ok {
		if failure.Status == http.StatusNotFound || failure.Status == http.StatusGone {
			return store.CatalogDocument{}, false
		}
		c.incomplete = c.incomplete || len(last.Entries)+len(last.Links) > 0
		return last, known
	}
	if !isHome && c.turn.take(ctx, len(response.Body)) != nil {
		c.skip(address, "The registry is busy with other large catalogues; try again shortly.")
		c.incomplete = true
		return last, known
	}
	document := last
	if response.Status == http.StatusOK {
		document = store.CatalogDocument{ETag: validators.ETag, LastModified: validators.LastModified}
		if isHome {
			document.Links = urlStrings(catalog.Links(response.Header, response.Body, response.URL))
		} else if err := c.parse(&document, address, response); err != nil {
			if known || !strings.Contains(response.Header.Get("Content-Type"), "html") {
				c.skip(address, err.Error())
			}
			return last, known
		}
	}
	if !isHome && c.answer == nil {
		c.answer = &crawler.Outcome{Header: response.Header, Status: response.Status}
	}
	return document, true
}

func (c *catalogReading) parse(document *store.CatalogDocument, address string, response *egress.Response) error {
	parsed, err := catalog.Parse(response.Body, response.URL)
	if err != nil {
		return err
	}
	document.Links = urlStrings(parsed.Nested)
	for _, skip := range parsed.Skipped {
		c.skip(address, strings.TrimSpace(skip.Identifier+" "+skip.Reason))
	}
	for _, entry := range parsed.Agents {
		target, err := c.target(entry, address)
		if err != nil {
			c.skip(address, entry.Identifier+": "+err.Error())
			continue
		}
		stored := store.CatalogEntry{URL: target.URL.String()}
		// Only the publisher's own documents speak for it, and only about its own agents.
		if c.isOwn(hostName(address)) && c.isOwn(target.Host) {
			stored.Queries = entry.Queries
		}
		if entry.URL == nil {
			alone := *response
			alone.Body, c.inline[stored.URL] = entry.Data, &alone
		}
		document.Entries = append(document.Entries, stored)
	}
	return nil
}

// target returns where an entry's card is, unless the entry speaks for another publisher than the catalogue's.
func (c *catalogReading) target(entry catalog.Entry, catalogURL string) (card.Target, error) {
	if host := hostName(catalogURL); entry.Publisher != "" && !publishesFor(host, entry.Publisher) {
		return card.Target{}, fmt.Errorf("a catalogue on %s cannot publish for %s", host, entry.Publisher)
	}
	if entry.URL != nil {
		return card.ParseStoredTarget(entry.URL.String())
	}
	target, err := card.ParseStoredTarget(catalogURL)
	if err == nil {
		target.URL.Fragment = entry.Identifier
	}
	return target, err
}

func (c *catalogReading) isOwn(host string) bool { return card.IsWithin(host, c.state.Host) }

func publishesFor(host, publisher string) bool {
	return card.ShareDomain(host, publisher) || card.IsWithin(host, publisher) || card.IsWithin(publisher, host)
}

func hostName(address string) string {
	target, _ := card.ParseStoredTarget(address) // what is no target has no host
	return target.Host
}

func urlStrings(urls []*url.URL) []string {
	texts := make([]string, len(urls))
	for i, u := range urls {
		texts[i] = u.String()
	}
	return texts
}

// keptDocuments returns what is stored of the documents: the entries that are handled, and the first limit of the others.
// A document that loses any also loses its validators, so that it is read whole again.
func (c *catalogReading) keptDocuments(handled map[string][]string, limit int) map[string]store.CatalogDocument {
	kept := map[string]bool{}
	for _, entry := range c.entries[:min(limit, len(c.entries))] {
		kept[entry.URL] = true
	}
	for address := range handled {
		kept[address] = true
	}
	documents := map[string]store.CatalogDocument{}
	for address, document := range c.documents {
		entries := slices.DeleteFunc(slices.Clone(document.Entries), func(entry store.CatalogEntry) bool { return !kept[entry.URL] })
		if len(entries) < len(document.Entries) {
			document = store.CatalogDocument{Entries: entries, Links: document.Links}
		}
		documents[address] = document
	}
	return documents
}
