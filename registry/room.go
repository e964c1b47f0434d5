package registry

import (
	"context"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/store"
)

// delistedQuotas is how many times its quota a site can hold in delisted agents, which take no room in the quota itself.
const delistedQuotas = 10

// maxAgents is short of the search index's 2^24 slots, as registrations can count at the same moment. A test lowers it.
var maxAgents = 16_000_000

// claim is the room that a new agent asks for.
type claim struct {
	private bool
	// A well-known card and an owner's registration each have room of their own, which a stranger's other URLs cannot fill.
	wellKnown, owner bool
	// siteCard is set for the well-known card of the site itself, of which there is only one.
	siteCard bool
}

func claimOf(a agent.Agent, who agent.Actor) claim {
	_, address, _ := strings.Cut(a.Identity, "://")
	// A host has any number of ports, so only the default one counts.
	wellKnown := strings.NewReplacer("[", "", "]", "").Replace(address) == a.Domain+card.WellKnownPath
	return claim{private: a.Private, wellKnown: wellKnown, owner: who.Domain == a.Domain, siteCard: wellKnown && a.Domain == a.Site}
}

func (c claim) fits(usage store.Usage, limit int) bool {
	switch {
	case c.wellKnown && usage.WellKnown < limit:
		return true
	case c.owner && usage.ByOwner < limit:
		return true
	}
	return usage.All < limit
}

// checkQuota needs the site's lock.
func (tx *txn) checkQuota(ctx context.Context, site string, wanted claim) error {
	quota := tx.registry.config.Quota
	if wanted.private {
		// Each registrant has a quota, as a shared one would tell of agents that they may not see.
		count, err := tx.CountPrivate(ctx, site, tx.caller.Subject)
		if err == nil && count >= quota {
			return fault.Errorf(fault.Forbidden, "your private agents on %s and its subdomains have reached the quota of %d; a curator can register more", site, quota)
		}
		return err
	}
	if wanted.siteCard {
		return nil
	}
	usage, err := tx.SiteUsage(ctx, site)
	if err != nil {
		return err
	}
	if !wanted.fits(usage, quota) {
		return fault.Errorf(fault.Forbidden, "%s and its subdomains have reached the quota of %d agents; %s", site, quota, wanted.remedy())
	}
	delisted, err := tx.CountDelisted(ctx, site)
	if err == nil && delisted >= delistedQuotas*quota {
		return fault.Errorf(fault.Forbidden, "%s and its subdomains have reached the limit of %d delisted agents; a curator can delete those", site, delistedQuotas*quota)
	}
	return err
}

func (c claim) remedy() string {
	if c.owner {
		return "ask a curator to register it"
	}
	return "prove the domain and register with its owner's token, or ask a curator"
}

// checkRoom refuses a new agent that its site, the search index or the review queue has no room for.
func (tx *txn) checkRoom(ctx context.Context, newcomer *registration, a agent.Agent) error {
	wanted := claimOf(a, newcomer.what.By)
	if !newcomer.unlimited {
		if err := tx.checkQuota(ctx, a.Site, wanted); err != nil {
			return err
		}
	}
	// Numbers are never used twice, so a low one shows that there is room.
	if a.Seq > int64(maxAgents) {
		full, err := tx.HoldsAgents(ctx, maxAgents)
		if err != nil {
			return err
		}
		if full {
			return fault.Errorf(fault.Forbidden, "the registry holds the limit of %d agents; a curator can delete some", maxAgents)
		}
	}
	if a.Status != wire.Pending || tx.caller.Role > auth.Anonymous || newcomer.unlimited {
		return nil
	}
	usage, err := tx.LockQueue(ctx)
	if err != nil {
		return err
	}
	if limit := tx.registry.config.QueueLimit; !wanted.fits(usage, limit) {
		full := fault.Errorf(fault.TooMany, "the review queue holds the limit of %d new agents; try again later, or %s", limit, wanted.remedy())
		full.RetryAfter = time.Hour
		return full
	}
	return nil
}
