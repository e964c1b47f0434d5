// Package source reads the places that cards come from.
package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
)

const (
	maxManifestDocuments = 20
	maxSkipped           = 100
	manifestReadTimeout  = 10 * time.Second
	// homePath is read for its rel="ard" links.
	homePath = "/"

	// One reading can hold twenty documents, so only a few large ones are under way at once.
	largeReadingBytes = 256 << 10
	maxLargeReadings  = 3
)

var manifestRoots = []string{"/.well-known/ard.json", "/.well-known/ai-catalog.json", homePath}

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
	Last           ManifestState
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

	manifests *Manifests
	origin    Origin
	documents map[string]ManifestDocument
	named     map[EntryKey]bool
	bytes     int
	isLarge   bool
}

// Read follows links breadth first, so that the limits drop the deepest documents.
// The caller must Close the reading when it has done with its inline cards.
func (m *Manifests) Read(ctx context.Context, origin Origin) *ManifestReading {
	ctx, cancel := context.WithTimeout(ctx, manifestReadTimeout)
	defer cancel()
	r := &ManifestReading{manifests: m, origin: origin, documents: map[string]ManifestDocument{}, named: map[EntryKey]bool{}}
	depths := map[string]int{}
	var queue []string
	for _, path := range manifestRoots {
		queue = append(queue, origin.URL+path)
		depths[origin.URL+path] = 1
	}
	depths[origin.URL+homePath] = 0
	for ; len(queue) > 0; queue = queue[1:] {
		document, found := r.read(ctx, queue[0])
		if !found {
			continue
		}
		document = r.withoutSecrets(document)
		r.documents[queue[0]] = document
		r.collect(document.Entries)
		for _, link := range document.Links {
			if _, known := depths[link]; known {
				continue
			}
			if depths[queue[0]] == manifest.MaxDepth || len(depths) == maxManifestDocuments {
				r.Skip(link, fmt.Sprintf("The manifest is past the limit of %d levels or %d documents.", manifest.MaxDepth, maxManifestDocuments))
				continue
			}
			queue = append(queue, link)
			depths[link] = depths[queue[0]] + 1
		}
	}
	return r
}

// Close lets another large reading begin.
func (r *ManifestReading) Close() {
	if r.isLarge {
		r.manifests.largeReadings.Release(1)
	}
}

// reserve notes a document's size, and waits for its turn once the reading has become large.
func (r *ManifestReading) reserve(ctx context.Context, bytes int) error {
	r.bytes += bytes
	if r.isLarge || r.bytes <= largeReadingBytes {
		return nil
	}
	err := r.manifests.largeReadings.Acquire(ctx, 1)
	r.isLarge = err == nil
	return err
}

// Skip records that something was left out.
func (r *ManifestReading) Skip(address, reason string) {
	if len(r.Skipped) == maxSkipped {
		r.MoreSkipped++
		return
	}
	r.Skipped = append(r.Skipped, wire.Skipped{URL: card.Mask(address), Reason: reason})
}

func (r *ManifestReading) collect(entries []Entry) {
	for _, entry := range entries {
		switch key := entry.Key(); {
		case r.named[key]:
		case len(r.Entries) == manifest.MaxEntries:
			r.Skip(entry.URL, fmt.Sprintf("The domain's manifests name more than the limit of %d agents.", manifest.MaxEntries))
		default:
			r.Entries = append(r.Entries, entry)
			r.named[key] = true
		}
	}
}

func (r *ManifestReading) read(ctx context.Context, address string) (ManifestDocument, bool) {
	last, known := r.origin.Last.Documents[address]
	isHome := address == r.origin.URL+homePath
	private := r.origin.PrivateNetwork && r.origin.Owns(targetOf(address).Host)
	response, validators, err := r.manifests.fetcher.Get(ctx, address, crawler.Validators{ETag: last.ETag, LastModified: last.LastModified}, private)
	if failure, ok := errors.AsType[*crawler.Failure](err); ok {
		if failure.Status == http.StatusNotFound || failure.Status == http.StatusGone {
			return ManifestDocument{}, false
		}
		r.Incomplete = r.Incomplete || len(last.Entries)+len(last.Links) > 0
		return last, known
	}
	if !isHome && r.reserve(ctx, len(response.Body)) != nil {
		r.Skip(address, "The registry is busy with other large manifests; try again shortly.")
		r.Incomplete = true
		return last, known
	}
	document := last
	if response.Status == http.StatusOK {
		document = ManifestDocument{ETag: validators.ETag, LastModified: validators.LastModified}
		if isHome {
			document.Links = urlStrings(manifest.Links(response.Header, response.Body, response.URL))
		} else if err := r.parse(&document, address, response); err != nil {
			if known || !strings.Contains(response.Header.Get("Content-Type"), "html") {
				r.Skip(address, err.Error())
			}
			return last, known
		}
	}
	if !isHome && r.Answer == nil {
		r.Answer = &crawler.Outcome{Header: response.Header, Status: response.Status}
	}
	return document, true
}

// withoutSecrets skips the links and entries of a document that would bring in an address with a secret.
// One that is in use already goes on being fetched.
func (r *ManifestReading) withoutSecrets(document ManifestDocument) ManifestDocument {
	const reason = "The address holds what looks like a secret. Take it out of the manifest, and register the card with fetch credentials."
	last := r.origin.Last
	document.Links = slices.DeleteFunc(slices.Clone(document.Links), func(link string) bool {
		if _, followed := last.Documents[link]; followed || !card.AddressHoldsSecret(link) {
			return false
		}
		r.Skip(link, reason)
		return true
	})
	document.Entries = slices.DeleteFunc(slices.Clone(document.Entries), func(entry Entry) bool {
		if !card.AddressHoldsSecret(entry.URL) {
			return false
		}
		wasRegistered := slices.ContainsFunc(last.Registered, func(known Entry) bool { return known.URL == entry.URL })
		if wasRegistered && r.origin.InUse(entry) {
			return false
		}
		r.Skip(entry.URL, reason)
		return true
	})
	return document
}
