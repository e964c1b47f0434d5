package registry

import (
	"context"
	"errors"
	"fmt"

	"github.com/agentdex-project/agentdex/agent"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
)

// BlockRevision names one state of a domain's own block. It is empty for the zero Block, which stands for none.
func BlockRevision(block wire.Block) string {
	if block.CreatedAt.IsZero() {
		return ""
	}
	return card.Hash(fmt.Append(nil, block.CreatedAt.UnixMicro(), " ", block.Reason))[:16]
}

// BlockConflict refuses a decision that was made before the domain got its Current block.
type BlockConflict struct{ Current wire.Block }

func (c BlockConflict) Error() string { return c.Unwrap().Error() }

func (c BlockConflict) Unwrap() error {
	return fault.Errorf(fault.Conflict, "%s has a block that you have not seen, so nothing was done. Its reason is: %s", c.Current.Domain, c.Current.Reason)
}

// Block unlists a domain's agents and refuses new ones. It is for curators.
// seen, unless it is nil, is the BlockRevision that the caller was shown, and no other block is overwritten.
func (r *Registry) Block(ctx context.Context, caller auth.Caller, domain, reason string, seen *string) error {
	return r.changeBlock(ctx, caller, domain, func(tx *txn, current wire.Block) error {
		if err := validate.Required("reason", reason, validate.MaxReason); err != nil {
			return err
		}
		if seen != nil && current.Reason == reason {
			return nil // a double click
		}
		if isUnseen(current, seen) {
			return BlockConflict{current}
		}
		tx.audit("domain.block", current.Domain, "", reason)
		return tx.PutBlock(ctx, current.Domain, reason)
	})
}

// Unblock lifts a block, and each agent has its earlier status again. It is for curators. seen is as for Block.
func (r *Registry) Unblock(ctx context.Context, caller auth.Caller, domain string, seen *string) error {
	return r.changeBlock(ctx, caller, domain, func(tx *txn, current wire.Block) error {
		if seen != nil && current.CreatedAt.IsZero() {
			return nil // a double click
		}
		if isUnseen(current, seen) {
			return BlockConflict{current}
		}
		tx.audit("domain.unblock", current.Domain, "", "")
		return store.OrNotFound(tx.DeleteBlock(ctx, current.Domain), fault.Errorf(fault.NotFound, "%s has no block of its own", current.Domain))
	})
}

func isUnseen(block wire.Block, seen *string) bool {
	return seen != nil && !block.CreatedAt.IsZero() && BlockRevision(block) != *seen
}

// changeBlock gives write the domain's own block, under the lock. Where there is none, it has only its Domain.
func (r *Registry) changeBlock(ctx context.Context, caller auth.Caller, domain string, write func(*txn, wire.Block) error) error {
	if err := caller.Need(auth.Curator); err != nil {
		return err
	}
	domain, err := parseDomain(domain)
	if err != nil {
		return err
	}
	return r.changeRules(ctx, caller, rulesChange{domain: domain, subdomains: true, write: func(tx *txn) error {
		current, err := tx.Block(ctx, domain)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		current.Domain = domain
		return write(tx, current)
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

// blockBehind returns an error finding where a fetch of at was redirected to a host that a curator has blocked.
func (r *Registry) blockBehind(ctx context.Context, at agent.Source, finalURL string) ([]card.Finding, error) {
	host := card.HostOf(finalURL)
	if host == "" || host == at.Domain {
		return nil, nil
	}
	rules, err := r.store.Rules(ctx, host)
	if err != nil || rules.Block == "" {
		return nil, err
	}
	return []card.Finding{{
		Level: card.LevelError, Code: "domain-blocked",
		Message: fmt.Sprintf("The card's URL redirects, and %s is blocked in this registry (%s).", host, rules.Block),
		Remedy:  "Serve the card from another host, or ask a curator to unblock that one.",
	}}, nil
}
