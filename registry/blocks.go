package registry

import (
	"context"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
)

// Block takes a domain's agents off show and refuses new ones. It is for curators.
func (r *Registry) Block(ctx context.Context, caller auth.Caller, domain, reason string) error {
	if err := caller.Need(auth.Curator); err != nil {
		return err
	}
	domain, err := parseDomain(domain)
	if err != nil {
		return err
	}
	if err := validate.Required("reason", reason, validate.MaxReason); err != nil {
		return err
	}
	return r.changeRules(ctx, caller, rulesChange{domain: domain, subdomains: true, write: func(tx *txn) error {
		tx.audit("domain.block", domain, "", reason)
		return tx.PutBlock(ctx, domain, reason)
	}})
}

// Unblock lifts a block, and each agent stands as it did before. It is for curators.
func (r *Registry) Unblock(ctx context.Context, caller auth.Caller, domain string) error {
	if err := caller.Need(auth.Curator); err != nil {
		return err
	}
	domain, err := parseDomain(domain)
	if err != nil {
		return err
	}
	return r.changeRules(ctx, caller, rulesChange{domain: domain, subdomains: true, write: func(tx *txn) error {
		tx.audit("domain.unblock", domain, "", "")
		return store.OrNotFound(tx.DeleteBlock(ctx, domain), fault.Errorf(fault.NotFound, "%s has no block of its own", domain))
	}})
}

// rulesOnPage is the size of a page of blocks or of trusted keys. Such a page's cursor is its last domain.
const rulesOnPage = 1000

// Blocks lists the blocked domains. It is for curators.
func (r *Registry) Blocks(ctx context.Context, caller auth.Caller, cursor string) (wire.BlockPage, error) {
	if err := caller.Need(auth.Curator); err != nil {
		return wire.BlockPage{}, err
	}
	if err := validate.Text("cursor", cursor, validate.MaxReason); err != nil {
		return wire.BlockPage{}, err
	}
	blocks, err := r.store.Blocks(ctx, cursor, rulesOnPage+1)
	if len(blocks) > rulesOnPage {
		return wire.BlockPage{Blocks: blocks[:rulesOnPage], NextCursor: blocks[rulesOnPage-1].Domain}, err
	}
	return wire.BlockPage{Blocks: blocks}, err
}
