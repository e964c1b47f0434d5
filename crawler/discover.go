package crawler

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/httptime"
)

// maxWakingWait is the longest Retry-After that a caller is kept waiting for.
const maxWakingWait = 20 * time.Second

// discover finds a card, and gives a host that seems to be starting a second, longer try.
func (f Fetcher) discover(ctx context.Context, source Source) (Fetched, error) {
	fetched, err := f.resolve(ctx, source)
	failure, failed := errors.AsType[*Failure](err)
	if !failed {
		return fetched, err
	}
	wait, mayBeWaking := failure.wakingWait()
	if !mayBeWaking {
		return fetched, err
	}
	select {
	case <-ctx.Done():
		return fetched, err
	case <-time.After(wait):
	}
	source.isWaking = true
	return f.resolve(ctx, source)
}

// wakingWait reports whether a host that is starting would fail so, and how long to leave it.
func (f *Failure) wakingWait() (time.Duration, bool) {
	wait, isStated := httptime.RetryAfter(f.Header, time.Now())
	switch f.Status {
	case http.StatusBadGateway, http.StatusServiceUnavailable:
		return wait, isStated && wait <= maxWakingWait
	case http.StatusGatewayTimeout:
		return wait, wait <= maxWakingWait
	default:
		return 0, f.Code == "timeout"
	}
}

// resolve finds the card of an address that may be an endpoint, where the SDKs' resolvers look: at the address and
// beneath it. A card beside it or at its origin counts only if it names the address, as it may be another agent's.
func (f Fetcher) resolve(ctx context.Context, source Source) (Fetched, error) {
	given := source.Target
	fetched, err := f.fetchEitherName(ctx, source)
	own, failed := errors.AsType[*Failure](err)
	if !failed || namesFile(given) || !own.mayBeEndpoint() {
		return fetched, err
	}
	// What is known belongs to the given address.
	source.Validators = Validators{}
	source.KnownSHA256 = ""

	source.Target = given.Beneath()
	fetched, err = f.fetchEitherName(ctx, source)
	beneath, failed := errors.AsType[*Failure](err)
	if !failed || beneath.Connect || beneath.isBrokenCard() {
		return fetched, err
	}
	failure := notResolved(own, beneath)
	for _, source.Target = range given.Above() {
		fetched, err = f.fetchEitherName(ctx, source)
		above, failed := errors.AsType[*Failure](err)
		switch {
		case failed && !above.Connect:
			continue
		case err != nil, namesEndpoint(fetched, given):
			return fetched, err
		}
		Release(ctx)
		failure.Message += " The card at " + fetched.Response.Route() + " does not name this endpoint."
	}
	return Fetched{}, failure
}

func namesFile(target card.Target) bool {
	return strings.HasSuffix(strings.TrimRight(target.URL.Path, "/"), ".json")
}

func namesEndpoint(fetched Fetched, endpoint card.Target) bool {
	reading := fetched.Document.Read(card.Origin{CardURL: fetched.URL}, card.Signature{})
	return slices.ContainsFunc(reading.Card.Interfaces, func(i card.Interface) bool {
		named, err := card.ParseStoredTarget(i.URL)
		return err == nil && named.Identity() == endpoint.Identity()
	})
}

// mayBeEndpoint reports whether an agent's endpoint could answer a GET in this way.
func (f *Failure) mayBeEndpoint() bool {
	switch {
	case f.Status == http.StatusInternalServerError, f.Status == http.StatusNotImplemented:
		return true
	case f.Code == "body-stalled": // a stream of events
		return true
	case f.Code == codeNotJSON: // a line of greeting
		return true
	default:
		return f.isNoCard() && !f.isBrokenCard() && f.Code != codeGone
	}
}

// isBrokenCard reports whether the answer was meant for a card.
func (f *Failure) isBrokenCard() bool {
	return f.Status == http.StatusOK && !slices.Contains([]string{codeHTMLPage, codeNotACard, codeNotJSON, "empty-document"}, f.Code)
}

// notResolved puts first the failure that says most, of those at an address and beneath it.
func notResolved(own, beneath *Failure) *Failure {
	if own.Code == codeUnexpectedStatus {
		own.Remedy = "Give the URL of the card. If this is the agent's endpoint, serve the card at " + card.WellKnownPath + " beneath it."
	}
	isAbsent := slices.Contains([]string{codeNotFound, codeHTMLPage, codeNotACard, codeUnexpectedStatus, own.Code}, beneath.Code)
	if isAbsent {
		return own.mentioning(beneath)
	}
	return beneath.mentioning(own)
}
