package source

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"runtime/debug"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/crawler/inspect"
)

// Cards turns agents' sources into observations. All of its work is outside any transaction.
type Cards struct {
	Inspector *inspect.Inspector
	// OpenCredentials unseals fetch credentials. Its error can be a *crawler.Failure.
	OpenCredentials func(sealed []byte, cardURL *url.URL) (*wire.Credentials, error)
	Now             func() time.Time
	Log             *slog.Logger
}

// Request asks for one fetch of a card.
type Request struct {
	Source agent.Source
	// Fence is a fencing token that was taken for this fetch.
	Fence int64
	// Known makes the fetch conditional.
	Known agent.Served
	// Discover and PreferNewer are as in crawler.Source.
	Discover, PreferNewer bool
	// Entry, where it holds an inline card that was just read, spares the request.
	Entry Entry
	// BeforeParse and IsStored are as in crawler.Source.
	BeforeParse func(bodyBytes int) error
	IsStored    func(sha256 string) bool
}

// Fetch is the result of a Request. Its Observation is complete once it has been through Verify.
type Fetch struct {
	agent.Observation
	// Source is the request's, or where the card was discovered.
	Source agent.Source
	// Answer is what the schedule needs of the host's answer.
	Answer crawler.Outcome
	// FinalURL is the address that served the card after redirects, and nil where no request did.
	FinalURL *url.URL

	document *card.Document
}

// Fetch gets a card. A failure is part of the result; the error is the registry's own.
func (c *Cards) Fetch(ctx context.Context, request Request) (fetch *Fetch, err error) {
	start := time.Now()
	fetch = &Fetch{Source: request.Source, Observation: agent.Observation{
		Fence: request.Fence, Identity: request.Source.Identity, TriedNewer: request.PreferNewer || request.Discover,
	}}
	defer c.containPanic(fetch)
	defer func() {
		fetch.At = c.Now()
		fetch.Millis = int(time.Since(start).Milliseconds())
	}()
	crawler.Release(ctx)
	err = c.fetch(ctx, request, fetch)
	if ctx.Err() != nil {
		return fetch, ctx.Err()
	}
	if failure, ok := errors.AsType[*crawler.Failure](err); ok {
		fetch.Failure = &agent.Failure{Finding: failure.Finding, Kind: kindOf(failure)}
		fetch.Answer = crawler.Outcome{Header: failure.Header, Status: failure.Status}
		return fetch, nil
	}
	return fetch, err
}

func (c *Cards) fetch(ctx context.Context, request Request, fetch *Fetch) error {
	address, err := url.Parse(request.Source.URL)
	if err != nil {
		return err
	}
	wanted := crawler.Source{
		Target:     card.Target{URL: address, Host: request.Source.Domain, Entry: request.Source.Entry},
		Validators: crawler.Validators{ETag: request.Known.ETag, LastModified: request.Known.LastModified}, KnownSHA256: request.Known.SHA256,
		Discover: request.Discover, PreferNewer: request.PreferNewer, Private: request.Source.PrivateNetwork,
		BeforeParse: request.BeforeParse, IsStored: request.IsStored,
	}
	if request.Source.Credentials != nil {
		if wanted.Credentials, err = c.OpenCredentials(request.Source.Credentials, address); err != nil {
			return err
		}
	}
	if request.Entry.Card != nil {
		return fetch.takeInline(request.Entry, wanted)
	}
	// A second agent for one address, which an earlier release allowed, must not take over the first one's URL.
	wanted.OneName = wanted.Target.Identity() != request.Source.Identity
	fetched, err := c.Inspector.Fetcher.Fetch(ctx, wanted)
	if err != nil {
		return err
	}
	if request.Discover && request.Source.Kind == agent.AtURL {
		fetch.Identity = card.Target{URL: fetched.URL}.Identity()
		fetch.Source.Identity = fetch.Identity
		fetch.Source.URL = fetched.URL.String()
	}
	fetch.noteAnswer(fetched.URL.String(), fetched.Response, fetched.Validators, request.Known)
	fetch.noteCard(fetched.SHA256, fetched.Body, fetched.Document)
	return nil
}

// takeInline takes a card out of a manifest that was just read.
func (f *Fetch) takeInline(entry Entry, wanted crawler.Source) error {
	document, err := wanted.Parse(entry.Card)
	if refusal, ok := errors.AsType[*card.Refusal](err); ok {
		return &crawler.Failure{Finding: refusal.Finding, Status: http.StatusOK}
	}
	f.URL = f.Source.URL
	f.Served.Lifetime = lifetimeOf(entry.Header)
	f.Answer = crawler.Outcome{Header: entry.Header, Status: http.StatusOK}
	f.noteCard(card.Hash(entry.Card), entry.Card, document)
	return err
}

// noteAnswer records how the document at an address was served.
func (f *Fetch) noteAnswer(address string, response *egress.Response, validators crawler.Validators, known agent.Served) {
	f.URL = address
	f.FinalURL = response.URL
	f.NotModified = response.Status == http.StatusNotModified
	f.Answer = crawler.Outcome{Header: response.Header, Status: response.Status}
	f.Served = agent.Served{ETag: validators.ETag, LastModified: validators.LastModified, Lifetime: lifetimeOf(response.Header)}
	if f.NotModified && f.Served.Lifetime == "" && known.Lifetime != "" {
		f.Served.Lifetime = known.Lifetime
		f.Answer.Header = response.Header.Clone()
		f.Answer.Header.Set("Cache-Control", known.Lifetime)
	}
}

func lifetimeOf(header http.Header) string { return egress.Printable(header.Get("Cache-Control")) }

// noteCard records the card's bytes. document is nil where they are the known ones.
func (f *Fetch) noteCard(sha256 string, body []byte, document *card.Document) {
	f.Served.SHA256 = sha256
	f.document = document
	if document == nil {
		return
	}
	f.Card = &agent.Version{SHA256: sha256, ContentHash: document.ContentHash(), Body: body, Bytes: len(body), URL: f.URL}
	if f.FinalURL != nil {
		f.Card.FinalHost = f.FinalURL.Host
	}
}

func kindOf(failure *crawler.Failure) agent.FailureKind {
	switch {
	case failure.Connect:
		return agent.NoAnswer
	case failure.Code == CodeCredentialsUnreadable:
		return agent.NotAsked
	case failure.Status == http.StatusGone || failure.Code == manifest.CodeEntryMissing:
		return agent.Withdrawn
	case failure.Status == http.StatusOK:
		return agent.NoCard
	}
	return agent.BadAnswer
}

// CodeCredentialsUnreadable is the finding about fetch credentials that were stored under another key.
const CodeCredentialsUnreadable = "credentials-unreadable"

// containPanic, when deferred, makes a panic that card's failure alone.
func (c *Cards) containPanic(fetch *Fetch) {
	if cause := recover(); cause != nil {
		c.Log.Error("reading a card panicked", "domain", fetch.Source.Domain, "panic", cause, "stack", string(debug.Stack()))
		fetch.Card, fetch.Rereadings = nil, nil
		fetch.Failure = &agent.Failure{Finding: card.Finding{
			Level: card.LevelError, Code: "reader-failed", Message: "The registry failed while it read this card.",
			Remedy: "Tell the registry's operator; its log has the cause.",
		}}
	}
}
