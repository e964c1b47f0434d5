package registry

import (
	"context"
	"fmt"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
	"github.com/agentdex-project/agentdex/verify"
)

// Trust sets a host's trusted keys, and verifies its cards again. It is for admins.
func (r *Registry) Trust(ctx context.Context, caller auth.Caller, keys wire.TrustedKeys) (wire.TrustedKeys, error) {
	domain, err := parseDomain(keys.Domain)
	if err := firstOf(caller.Need(auth.Admin), err); err != nil {
		return wire.TrustedKeys{}, err
	}
	keySet, err := verify.PublicKeySet(keys.KeySet)
	if err != nil {
		return wire.TrustedKeys{}, invalid(err)
	}
	return wire.TrustedKeys{Domain: domain, KeySet: keySet, Required: keys.Required}, r.changeTrust(ctx, caller, domain, keySet, func(tx *txn) error {
		tx.audit("domain.trust", domain, fmt.Sprintf("required: %t; keys: %s", keys.Required, keySet), "")
		return tx.PutTrustedKeys(ctx, store.TrustedKeys{Domain: domain, KeySet: keySet, Required: keys.Required})
	})
}

// Distrust withdraws a host's trusted keys, and verifies its cards again. It is for admins.
func (r *Registry) Distrust(ctx context.Context, caller auth.Caller, domain string) error {
	domain, err := parseDomain(domain)
	if err := firstOf(caller.Need(auth.Admin), err); err != nil {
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
	verdicts := map[int64]map[int]rederivation{}
	err := r.store.EachRecord(ctx, store.ByDomain(domain), func(record *store.Record) error {
		record.Rules.TrustedKeys = keySet
		rederived, err := r.rederive(ctx, record, nil)
		verdicts[record.Seq] = withoutReadings(rederived)
		return err
	})
	if err != nil {
		return err
	}
	return r.changeRules(ctx, caller, rulesChange{
		domain: domain,
		write:  func(tx *txn) error { return firstOf(change(tx), tx.UnsettleDomain(ctx, domain)) },
		adjust: func(record *store.Record) { setDerived(record, r.withReadings(record, verdicts[record.Seq])) },
	})
}

// withoutReadings keeps the verdicts alone, since the readings of all of a host's cards may not fit in memory.
func withoutReadings(rederived map[int]rederivation) map[int]rederivation {
	for number, again := range rederived {
		again.derived, again.place.Trusted, again.place.Keys = store.Derived{}, verify.KeySet{}, nil
		rederived[number] = again
	}
	return rederived
}

// withReadings reads a record's versions under the verdicts that withoutReadings kept. It does no I/O.
func (r *Registry) withReadings(record *store.Record, verdicts map[int]rederivation) map[int]rederivation {
	rederived := map[int]rederivation{}
	for _, version := range heldVersions(record) {
		again, verified := verdicts[version.Number]
		if !verified {
			continue
		}
		if document, err := card.ParseStored(version.Body); err == nil {
			again.derived = derive(again.place, document, again.verdict, version.Derived)
			rederived[version.Number] = again
		}
	}
	return rederived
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
	page := wire.TrustedKeysPage{TrustedKeys: make([]wire.TrustedKeys, len(stored))}
	for i, keys := range stored {
		page.TrustedKeys[i] = wire.TrustedKeys{Domain: keys.Domain, KeySet: keys.KeySet, Required: keys.Required}
	}
	if more {
		page.NextCursor = stored[len(stored)-1].Domain
	}
	return page, err
}
