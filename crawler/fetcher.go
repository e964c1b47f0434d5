package crawler

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

// Fetcher fetches cards and other documents.
type Fetcher struct{ Client *egress.Client }

// Source is where a card is, and what is known of it.
type Source struct {
	Target card.Target
	// Validators belong to Target.URL.
	Validators Validators
	// KnownSHA256 is the hash of a body that need not be parsed again.
	KnownSHA256 string
	// PreferNewer tries the newer well-known path first, when Target.URL is the older.
	PreferNewer bool
	// OneName keeps to the well-known name that Target.URL has.
	OneName bool
	// Discover is for an address that a person has just given. It may be the agent's endpoint and not
	// its card, and its host may be asleep.
	Discover    bool
	Private     bool
	Credentials *wire.Credentials
	// BeforeParse, which may be nil, can wait for the memory to parse a body. Its error ends the fetch.
	BeforeParse func(bodyBytes int) error
	// IsStored, which may be nil, reports whether the agent has a version with this hash.
	IsStored func(sha256 string) bool

	// isWaking gives each request more time.
	isWaking bool
}

// Parse reads a fetched body. One that was let in before is not held to today's limits on values.
func (s Source) Parse(body []byte) (*card.Document, error) {
	if s.BeforeParse != nil {
		if err := s.BeforeParse(len(body)); err != nil {
			return nil, err
		}
	}
	document, err := card.Parse(body)
	if err != nil && s.IsStored != nil && s.IsStored(card.Hash(body)) {
		return card.ParseStored(body)
	}
	return document, err
}

// LogValue keeps the credentials out of logs.
func (s Source) LogValue() slog.Value { return slog.StringValue(egress.Place(s.Target.URL)) }

// Fetched is a card that was fetched, or found unchanged.
type Fetched struct {
	// URL is the one that answered, before redirects.
	URL      *url.URL
	Response *egress.Response
	// NotModified is set for a 304. SHA256 is then the source's KnownSHA256.
	NotModified bool
	SHA256      string
	// Body is the card's bytes: the response's, unless the card is inline.
	Body []byte
	// Document is nil when NotModified is set or the hash is the known one.
	Document *card.Document
	// Validators belong to URL and to this body.
	Validators Validators
}

// Fetch fetches a card, under the other well-known file name where the source's own is no card.
// The error is a *Failure, or that of BeforeParse.
func (f Fetcher) Fetch(ctx context.Context, source Source) (Fetched, error) {
	if source.Target.Entry != "" {
		return f.fetchAt(ctx, source, source.Target.URL, source.Validators)
	}
	if source.Discover {
		return f.discover(ctx, source)
	}
	return f.fetchEitherName(ctx, source)
}

func (f Fetcher) fetchEitherName(ctx context.Context, source Source) (Fetched, error) {
	alternate, canFallBack := source.Target.Alternate()
	canFallBack = canFallBack && !source.OneName
	var other *Failure
	if canFallBack && source.PreferNewer && strings.HasSuffix(alternate.Path, card.WellKnownPath) {
		fetched, err := f.fetchAt(ctx, source, alternate, Validators{})
		// Whatever went wrong there, the path that has been working still gets its turn.
		if !errors.As(err, &other) {
			return fetched, err
		}
	}
	fetched, err := f.fetchAt(ctx, source, source.Target.URL, source.Validators)
	own, failed := errors.AsType[*Failure](err)
	if !failed || !canFallBack || !own.isNoCard() {
		return fetched, err
	}
	if other == nil {
		if fetched, err = f.fetchAt(ctx, source, alternate, Validators{}); !errors.As(err, &other) {
			return fetched, err
		}
	}
	return Fetched{}, moreTelling(own, other)
}

func (f Fetcher) fetchAt(ctx context.Context, source Source, at *url.URL, validators Validators) (Fetched, error) {
	request := egress.Request{URL: at.String(), Private: source.Private, Credentials: source.Credentials, Patient: source.isWaking}
	response, validators, err := f.get(ctx, request, validators)
	if err != nil {
		return Fetched{}, err
	}
	fetched := Fetched{URL: at, Response: response, Validators: validators}
	if response.Status == http.StatusNotModified {
		fetched.NotModified = true
		fetched.SHA256 = source.KnownSHA256
		return fetched, nil
	}
	fetched.Body = response.Body
	if source.Target.Entry != "" {
		if fetched.Body, err = inlineCard(response, source.Target.Entry); err != nil {
			return Fetched{}, err
		}
	}
	if fetched.SHA256 = card.Hash(fetched.Body); fetched.SHA256 == source.KnownSHA256 {
		return fetched, nil
	}
	fetched.Document, err = source.Parse(fetched.Body)
	if refusal, ok := errors.AsType[*card.Refusal](err); ok {
		Release(ctx)
		return Fetched{}, parseFailure(response, refusal)
	}
	return fetched, err
}

func inlineCard(response *egress.Response, entry string) ([]byte, error) {
	body, err := manifest.InlineCard(response.Body, response.URL, entry)
	switch {
	case errors.Is(err, manifest.ErrNoEntry):
		return nil, answerFailure(response, manifest.CodeEntryMissing, "the ARD manifest does not hold this card.", "Put the entry back, with the same identifier.")
	case err != nil:
		return nil, answerFailure(response, "catalog-unreadable", "the card cannot be read, because "+err.Error()+".", "Repair the ARD manifest that holds it.")
	}
	return body, nil
}
