package registry

import (
	"context"
	"fmt"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
	"github.com/agentdex-project/agentdex/verify"
)

// Trust sets a host's trusted keys, and verifies its cards again. It is for admins.
func (r *Registry) Trust(ctx context.Context, caller auth.Caller, keys wire.TrustedKeys) (_ wire.TrustedKeys, err error) {
	if err := caller.Need(auth.Admin); err != nil {
		return wire.TrustedKeys{}, err
	}
	if keys.Domain, err = parseDomain(keys.Domain); err != nil {
		return keys, err
	}
	if keys.KeySet, err = verify.PublicKeySet(keys.KeySet); err != nil {
		return keys, invalid(err)
	}
	return keys, r.changeTrust(ctx, caller, keys.Domain, keys.KeySet, func(tx *txn) error {
		tx.audit("domain.trust", keys.Domain, fmt.Sprintf("required: %t; keys: %s", keys.Required, keys.KeySet), "")
		return tx.PutTrustedKeys(ctx, keys)
	})
}

// Distrust withdraws a host's trusted keys, and verifies its cards again. It is for admins.
func (r *Registry) Distrust(ctx context.Context, caller auth.Caller, domain string) error {
	if err := caller.Need(auth.Admin); err != nil {
		return err
	}
	domain, err := parseDomain(domain)
	if err != nil {
		return err
	}
	return r.changeTrust(ctx, caller, domain, nil, func(tx *txn) error {
		tx.audit("domain.distrust", domain, "", "")
		return store.OrNotFound(tx.DeleteTrustedKeys(ctx, domain), fault.Errorf(fault.NotFound, "%s has no trusted keys", domain))
	})
}

// changeTrust verifies the stored cards under the coming keys first, so that the keys and the verdicts change in one commit.
// Each agent is then due for a full check, which covers any version that arrived in between.
func (r *Registry) changeTrust(ctx context.Context, caller auth.Caller, domain string, keySet []byte, change func(*txn) error) error {
	verdicts := map[int64]source.Verdicts{}
	err := r.store.EachRecord(ctx, store.ByDomain(domain), func(record *store.Record) (err error) {
		record.Rules.TrustedKeys = keySet
		verdicts[record.Seq], err = r.cards.Reverify(ctx, record.Agent, nil)
		verdicts[record.Seq].Shrink()
		return err
	})
	if err != nil {
		return err
	}
	return r.changeRules(ctx, caller, rulesChange{domain: domain, verdicts: verdicts, write: func(tx *txn) error {
		if err := change(tx); err != nil {
			return err
		}
		return tx.UnsettleDomain(ctx, domain)
	}})
}

// TrustedKeys lists the trusted keys of each host. It is for curators.
func (r *Registry) TrustedKeys(ctx context.Context, caller auth.Caller, cursor string) (wire.TrustedKeysPage, error) {
	if err := caller.Need(auth.Curator); err != nil {
		return wire.TrustedKeysPage{}, err
	}
	if err := validate.Text("cursor", cursor, validate.MaxReason); err != nil {
		return wire.TrustedKeysPage{}, err
	}
	stored, more, err := r.store.TrustedKeysPage(ctx, cursor, rulesOnPage)
	page := wire.TrustedKeysPage{TrustedKeys: stored}
	if more {
		page.NextCursor = stored[len(stored)-1].Domain
	}
	return page, err
}
