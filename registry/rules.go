package registry

import (
	"context"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
)

// parseDomain reads a domain as a person would type it.
func parseDomain(input string) (string, error) {
	target, err := card.ParseTarget(input)
	switch {
	case err != nil:
		return "", invalid(err)
	case !target.IsDomain:
		return "", fault.Errorf(fault.Invalid, "give a domain alone, such as %s, without a path", target.Host)
	}
	return target.Host, nil
}

// rulesChange is a change to a domain's rules.
type rulesChange struct {
	domain string
	// subdomains is set where the rule reaches them too.
	subdomains bool
	write      func(*txn) error
	// verdicts are those on each agent's cards under new trusted keys, by Seq.
	verdicts map[int64]source.Verdicts
}

// changeRules writes a change and republishes the agents that it reaches, in one transaction.
func (r *Registry) changeRules(ctx context.Context, caller auth.Caller, change rulesChange) error {
	selection := store.ByDomain(change.domain)
	if change.subdomains {
		selection = store.Under(change.domain)
	}
	return r.transact(ctx, caller, func(tx *txn) (err error) {
		if change.subdomains {
			err = tx.LockEverySite(ctx)
		} else {
			err = tx.LockSite(ctx, card.Site(change.domain))
		}
		if err != nil {
			return err
		}
		if err := change.write(tx); err != nil {
			return err
		}
		return tx.LockEach(ctx, selection, func(record *store.Record) error {
			return tx.apply(ctx, record, agent.RulesChanged{Rereadings: r.cards.Reread(record.Agent, change.verdicts[record.Seq])})
		})
	})
}
