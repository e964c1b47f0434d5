package source

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

const (
	homePath = "/"
	// slowAnswer is how long a fetch may take before the next one starts beside it.
	// A quick host is asked on one connection, since a second handshake costs more than it saves.
	slowAnswer = 50 * time.Millisecond
)

type documentKind int

const (
	wellKnownManifest documentKind = iota
	linkedManifest
	homePage
	robotsFile
)

func (k documentKind) isManifest() bool { return k == wellKnownManifest || k == linkedManifest }

// manifestRoots are where a reading begins.
var manifestRoots = []struct {
	path  string
	kind  documentKind
	depth int
}{
	{"/.well-known/ard.json", wellKnownManifest, 1},
	{"/.well-known/ai-catalog.json", wellKnownManifest, 1},
	{homePath, homePage, 0},
	{"/robots.txt", robotsFile, 0},
}

// manifestFetch is one document on its way.
type manifestFetch struct {
	address string
	kind    documentKind
	depth   int
	private bool

	// done is nil until the fetch starts, and is closed when the fields below it are set.
	done       chan struct{}
	response   *egress.Response
	validators crawler.Validators
	err        error
}

func (r *ManifestReading) enqueue(fetch manifestFetch) {
	r.queue = append(r.queue, &fetch)
	r.queued[fetch.address] = true
}

// next takes the first fetch off the queue, and waits for it. At most one other is under way.
func (r *ManifestReading) next(ctx context.Context) *manifestFetch {
	fetch := r.queue[0]
	r.queue[0] = nil // or the queue would hold on to every body
	r.queue = r.queue[1:]
	r.start(ctx, fetch)
	if !r.isSlow {
		select {
		case <-fetch.done:
		case <-time.After(slowAnswer):
			r.isSlow = true
		}
	}
	if r.isSlow && len(r.queue) > 0 {
		r.start(ctx, r.queue[0])
	}
	<-fetch.done
	return fetch
}

func (r *ManifestReading) start(ctx context.Context, fetch *manifestFetch) {
	if fetch.done != nil {
		return
	}
	var validators crawler.Validators
	if !r.origin.Unconditional {
		validators = r.origin.Last.Documents[fetch.address].Validators
	}
	fetch.done = make(chan struct{})
	go func() {
		defer close(fetch.done)
		fetch.response, fetch.validators, fetch.err = r.manifests.fetcher.Get(ctx, fetch.address, validators, fetch.private)
	}()
}

// documentOf returns what a document says now or, where it cannot be read, what it said last.
func (r *ManifestReading) documentOf(ctx context.Context, fetch *manifestFetch) (document ManifestDocument, found bool) {
	last, known := r.origin.Last.Documents[fetch.address]
	if failure, failed := errors.AsType[*crawler.Failure](fetch.err); failed {
		if fetch.isMissed(failure, last) {
			r.Skip(fetch.address, r.explain(fetch, failure))
		}
		if isAbsent(failure) {
			return ManifestDocument{}, false
		}
		// After a registration, a passing failure is tried again soon even though nothing is known to be lost.
		if !last.isEmpty() || (r.origin.Unconditional && isPassing(failure)) {
			r.Incomplete = true
		}
		return last, known
	}
	response := fetch.response
	document = last
	if response.Status == http.StatusOK {
		parsed, err := r.parse(ctx, fetch)
		if err != nil {
			// Many sites answer every unknown path with a page.
			isCatchAll := fetch.kind == wellKnownManifest && !known && manifest.IsPage(response.Body)
			if !isCatchAll {
				r.Skip(fetch.address, "The manifest was left out: "+err.Error()+".")
			}
			r.Incomplete = r.Incomplete || errors.Is(err, errBusy)
			return last, known
		}
		document = r.documentFrom(fetch, parsed)
	}
	document.Internal = response.Internal
	if r.Answer == nil && (fetch.kind.isManifest() || len(document.Entries) > 0) {
		r.Answer = &crawler.Outcome{Header: response.Header, Status: response.Status}
	}
	return document, true
}

func isAbsent(failure *crawler.Failure) bool {
	return failure.Status == http.StatusNotFound || failure.Status == http.StatusGone
}

func isPassing(failure *crawler.Failure) bool {
	return failure.Connect || failure.Status == http.StatusTooManyRequests || failure.Status >= http.StatusInternalServerError
}

// isMissed reports whether a failure may have cost agents, so that the publisher is to hear of it.
func (f *manifestFetch) isMissed(failure *crawler.Failure, last ManifestDocument) bool {
	switch {
	case f.kind == linkedManifest:
		return true
	case isAbsent(failure):
		return false
	case f.kind == wellKnownManifest || !last.isEmpty():
		return true
	}
	// A host that serves only an API refuses to give a home page or robots.txt, in one way or another.
	return isPassing(failure) || failure.Status == 0
}

func (r *ManifestReading) explain(fetch *manifestFetch, failure *crawler.Failure) string {
	const lead = "Any agents that this document names were left out: "
	switch {
	case r.origin.PrivateNetwork && !fetch.private && failure.Code == CodePrivateAddress:
		return lead + failure.Message + " " + PrivateLinkRemedy
	case failure.Status == http.StatusUnauthorized || failure.Status == http.StatusForbidden:
		// The failure's own remedy is fetch credentials, which are for cards alone.
		return lead + failure.Message + " Let anyone read it, or answer 404 if there is no such document."
	}
	return lead + failure.Error()
}

// CodePrivateAddress is the finding about a fetch that the guard refused.
const CodePrivateAddress = "private-address"

// PrivateLinkRemedy is for a private address that a public manifest names, which --allow-private does not open.
const PrivateLinkRemedy = "Only a manifest on an allowed private host can name another; register that host by itself."
