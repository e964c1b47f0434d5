package crawler

import (
	"context"
	"errors"
	"slices"

	"github.com/agentdex-project/agentdex/card"
)

// discover finds the card of an address that may be an endpoint, where the SDKs' resolvers look:
// at the address, at the well-known paths beneath it, and at its origin if that card names it.
func (f Fetcher) discover(ctx context.Context, source Source) (Fetched, error) {
	given := source.Target
	fetched, err := f.fetchEitherName(ctx, source)
	own, failed := errors.AsType[*Failure](err)
	if _, isWellKnown := given.Alternate(); !failed || isWellKnown || !own.mayBeEndpoint() {
		return fetched, err
	}
	// What is known belongs to the given address.
	source.Validators = Validators{}
	source.KnownSHA256 = ""

	source.Target = given.Beneath()
	fetched, err = f.fetchEitherName(ctx, source)
	beneath, failed := errors.AsType[*Failure](err)
	if !failed {
		return fetched, err
	}
	source.Target = given.Domain()
	fetched, err = f.fetchEitherName(ctx, source)
	if err == nil && namesEndpoint(fetched, given) {
		return fetched, nil
	}
	if _, failed := errors.AsType[*Failure](err); err != nil && !failed {
		return Fetched{}, err
	}
	Release(ctx)
	return Fetched{}, notDiscovered(own, beneath, err == nil)
}

func namesEndpoint(fetched Fetched, endpoint card.Target) bool {
	reading := fetched.Document.Read(card.Origin{CardURL: fetched.URL}, card.Signature{})
	return slices.ContainsFunc(reading.Card.Interfaces, func(i card.Interface) bool {
		named, err := card.ParseStoredTarget(i.URL)
		return err == nil && named.Identity() == endpoint.Identity()
	})
}

// mayBeEndpoint is true of any answer but one that a card, or the host as a whole, would give.
func (f *Failure) mayBeEndpoint() bool {
	// An endpoint's framework may answer a GET with an error of its own.
	return f.isNoCard() && !f.isBrokenCard() || f.Status == 500 || f.Status == 501
}

// isBrokenCard reports whether the document was meant for a card.
func (f *Failure) isBrokenCard() bool {
	return f.Status == 200 && !slices.Contains([]string{codeHTMLPage, "not-a-card", "empty-document", "not-json"}, f.Code)
}

// notDiscovered explains the failures at the given address and beneath it.
func notDiscovered(own, beneath *Failure, originHasCard bool) *Failure {
	if beneath.isBrokenCard() || beneath.Code == "not-json" && own.Status != 200 {
		return beneath
	}
	if originHasCard {
		own.Message += " No card is at " + card.WellKnownPath + " beneath it, and the card of its host names another endpoint."
	} else {
		own.Message += " No card is at " + card.WellKnownPath + " beneath it or on its host."
	}
	if own.Code == "unexpected-status" {
		own.Remedy = "Give the URL of the card. If this is the agent's endpoint, serve the card at " + card.WellKnownPath + " beneath it."
	}
	return own
}
