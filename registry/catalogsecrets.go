package registry

import (
	"context"
	"slices"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/store"
)

// followedWithSecrets returns the addresses of a catalogue that hold a secret and are in use already.
// Those go on being fetched, where a new one is refused.
func (r *Registry) followedWithSecrets(ctx context.Context, state store.CatalogState) map[string]bool {
	followed := map[string]bool{}
	for address := range state.Documents {
		followed[address] = card.AddressHoldsSecret(address)
	}
	for address := range state.Handled {
		if card.AddressHoldsSecret(address) {
			// A deleted agent's address is let go. A failure to find out must not withdraw a living one.
			admission, err := r.store.Admission(ctx, hostName(address), identityOf(address))
			followed[address] = err != nil || admission.Public
		}
	}
	return followed
}

// withoutSecrets skips the links and entries of a document that would bring in an address with a secret.
func (c *catalogReading) withoutSecrets(document store.CatalogDocument) store.CatalogDocument {
	isRefused := func(address string) bool {
		if c.followed[address] || !card.AddressHoldsSecret(address) {
			return false
		}
		c.skip(address, "The address holds what looks like a secret. Take it out of the catalogue, and register the card with fetch credentials.")
		return true
	}
	document.Links = slices.DeleteFunc(slices.Clone(document.Links), isRefused)
	document.Entries = slices.DeleteFunc(slices.Clone(document.Entries), func(entry store.CatalogEntry) bool { return isRefused(entry.URL) })
	return document
}
