package registry

import (
	"context"
	"maps"
	"slices"

	"github.com/agentdex-project/agentdex/store"
)

// withholdTakenIdentifiers keeps a manifest from giving an agent an identifier that names another.
// The entry is stored without it, so each poll asks again.
func (r *Registry) withholdTakenIdentifiers(ctx context.Context, pass manifestPass, due []*entryResult) error {
	claims := map[string]*entryResult{}
	for _, result := range due {
		if identifier := result.entry.PublicIdentifier(); identifier != "" {
			claims[identifier] = result
		}
	}
	if len(claims) == 0 {
		return nil
	}
	holders, err := r.store.IdentifierHolders(ctx, slices.Collect(maps.Keys(claims)))
	if err != nil {
		return err
	}
	// An origin may pass an identifier on from one of its agents to another: the first loses it in this same reading.
	givenBefore := map[store.IdentifierHolder]bool{}
	for _, last := range pass.origin.State.Registered {
		givenBefore[store.IdentifierHolder{Identifier: last.PublicIdentifier(), Identity: entrySource(last).Identity}] = true
	}
	for _, holder := range holders {
		claim := claims[holder.Identifier]
		if holder.Identity != entrySource(claim.entry).Identity && !givenBefore[holder] {
			claim.entry.Authorized = false
		}
	}
	return nil
}
