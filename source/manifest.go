// Package source reads the places that cards come from.
package source

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
)

const (
	maxManifests = 20
	maxSkipped   = 100
	// manifestReadTimeout leaves time for the other documents after one has hung.
	manifestReadTimeout = 15 * time.Second

	// One reading can hold twenty documents, so only a few large ones are under way at once.
	largeReadingBytes = 256 << 10
	maxLargeReadings  = 3
)

// Manifests reads the ARD manifests that origins serve or point at.
type Manifests struct {
	fetcher       crawler.Fetcher
	largeReadings *semaphore.Weighted
}

// NewManifests returns a reader. Its readings share one bound on memory.
func NewManifests(fetcher crawler.Fetcher) *Manifests {
	return &Manifests{fetcher: fetcher, largeReadings: semaphore.NewWeighted(maxLargeReadings)}
}

// Origin is a site whose manifests are read.
type Origin struct {
	// URL is the scheme and authority, such as https://acme.com.
	URL  string
	Host string
	// PrivateNetwork lets fetches reach the private addresses that the operator allows.
	PrivateNetwork bool
	// Unconditional reads every document whole, so that all that is left out is named, and every inline card is at hand.
	Unconditional bool
	Last          ManifestState
	// InUse reports whether a registered entry still has an agent. Only then is an address with a secret still taken.
	InUse func(Entry) bool
}

// Owns reports whether a host is the origin's own, or under it.
func (o Origin) Owns(host string) bool { return card.IsWithin(host, o.Host) }

// ManifestReading is one pass over an origin's manifests.
type ManifestReading struct {
	Entries []Entry
	Skipped []wire.Skipped
	// MoreSkipped counts what was left out and is not in Skipped.
	MoreSkipped int
	// Answer is that of the first manifest, which sets the next poll. It is nil where there is none.
	Answer *crawler.Outcome
	// Incomplete is set where a document could not be fetched. What it said last then stands.
	Incomplete bool
	// Internal is set where any document is on a private host, so that what the reading found is not for everyone.
	Internal bool

	manifests *Manifests
	origin    Origin
	documents map[string]ManifestDocument
	named     map[EntryKey]bool
	// identifiers holds the entry that took each.
	identifiers map[string]Entry
	queue       []*manifestFetch
	queued      map[string]bool
	isSlow      bool
	bytes       int
	isLarge     bool
}

// Read follows links breadth first, so that the limits drop the deepest documents.
// The caller must Close the reading when it has done with its inline cards.
func (m *Manifests) Read(ctx context.Context, origin Origin) *ManifestReading {
	ctx, cancel := context.WithTimeout(ctx, manifestReadTimeout)
	defer cancel()
	r := &ManifestReading{
		manifests: m, origin: origin,
		documents: map[string]ManifestDocument{}, named: map[EntryKey]bool{}, identifiers: map[string]Entry{}, queued: map[string]bool{},
	}
	for _, root := range manifestRoots {
		r.enqueue(manifestFetch{address: origin.URL + root.path, kind: root.kind, depth: root.depth, private: origin.PrivateNetwork})
	}
	for len(r.queue) > 0 {
		fetch := r.next(ctx)
		document, found := r.documentOf(ctx, fetch)
		if document.Internal || (fetch.private && m.fetcher.Client.AllowsPrivate(card.HostOf(fetch.address))) {
			r.Internal = true
		}
		if !found {
			continue
		}
		document = r.withoutSecrets(document)
		r.documents[fetch.address] = document
		r.collect(document)
		r.follow(document, fetch.depth)
	}
	return r
}

// mayReachPrivate reports whether what a document names on a host may be at a private address.
// A public site could otherwise aim the registry at any internal host.
func (r *ManifestReading) mayReachPrivate(from ManifestDocument, host string) bool {
	return r.origin.PrivateNetwork && (from.Internal || r.origin.Owns(host))
}

func (r *ManifestReading) follow(document ManifestDocument, depth int) {
	const pagesAmongRoots = 2
	for _, link := range document.Links {
		switch {
		case r.queued[link]:
		case depth == manifest.MaxDepth || len(r.queued)-pagesAmongRoots == maxManifests:
			r.Skip(link, fmt.Sprintf("The manifest is past the limit of %d levels or %d documents.", manifest.MaxDepth, maxManifests))
		default:
			r.enqueue(manifestFetch{address: link, kind: linkedManifest, depth: depth + 1, private: r.mayReachPrivate(document, card.HostOf(link))})
		}
	}
}

// Close lets another large reading begin.
func (r *ManifestReading) Close() {
	if r.isLarge {
		r.manifests.largeReadings.Release(1)
	}
}

// reserve notes a document's size, and waits for its turn once the reading has become large.
func (r *ManifestReading) reserve(ctx context.Context, size int) error {
	r.bytes += size
	if r.isLarge || r.bytes <= largeReadingBytes {
		return nil
	}
	if r.manifests.largeReadings.Acquire(ctx, 1) != nil {
		return errBusy
	}
	r.isLarge = true
	return nil
}

// Skip records that something was left out.
func (r *ManifestReading) Skip(address, reason string) {
	if len(r.Skipped) == maxSkipped {
		r.MoreSkipped++
		return
	}
	r.Skipped = append(r.Skipped, wire.Skipped{URL: card.Mask(address), Reason: reason})
}

func (r *ManifestReading) collect(document ManifestDocument) {
	for _, entry := range document.Entries {
		first, isTaken := r.identifiers[entry.Identifier]
		switch key := entry.Key(); {
		case r.named[key]:
		case entry.Inline && isTaken && !r.wasRegistered(entry):
			// Many sites serve one manifest at both well-known paths.
			if !bytes.Equal(entry.Card, first.Card) {
				r.Skip(entry.URL, "Entry "+entry.Identifier+" was left out: an earlier entry has the same identifier.")
			}
		case len(r.Entries) == manifest.MaxEntries:
			r.Skip(entry.URL, fmt.Sprintf("The domain's manifests name more than the limit of %d agents.", manifest.MaxEntries))
		default:
			entry.PrivateNetwork = r.mayReachPrivate(document, entry.Target().Host)
			// An identifier names one agent: the first.
			entry.Authorized = entry.Authorized && !isTaken
			if entry.Authorized {
				r.identifiers[entry.Identifier] = entry
			}
			r.Entries = append(r.Entries, entry)
			r.named[key] = true
		}
	}
}

func (r *ManifestReading) wasRegistered(entry Entry) bool {
	return slices.ContainsFunc(r.origin.Last.Registered, func(known Entry) bool {
		return known.URL == entry.URL && known.Key() == entry.Key()
	})
}

// withoutSecrets skips the links and entries of a document that would bring in an address with a secret.
// One that is in use already goes on being fetched.
func (r *ManifestReading) withoutSecrets(document ManifestDocument) ManifestDocument {
	const reason = "The address holds what looks like a secret. Take it out of the manifest, and register the card with fetch credentials."
	document.Links = slices.DeleteFunc(slices.Clone(document.Links), func(link string) bool {
		if _, followed := r.origin.Last.Documents[link]; followed || !card.AddressHoldsSecret(link) {
			return false
		}
		r.Skip(link, reason)
		return true
	})
	document.Entries = slices.DeleteFunc(slices.Clone(document.Entries), func(entry Entry) bool {
		if !card.AddressHoldsSecret(entry.URL) {
			return false
		}
		if r.wasRegistered(entry) && r.origin.InUse(entry) {
			return false
		}
		r.Skip(entry.URL, reason)
		return true
	})
	return document
}
