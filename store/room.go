package store

import (
	"context"
	"time"
)

// Usage counts the agents that a limit applies to: all of them, and two kinds that have room of their own.
type Usage struct {
	All int
	// WellKnown are at their hosts' well-known paths, and ByOwner were registered by their hosts' owners.
	WellKnown, ByOwner int
}

const countUsage = `SELECT count(*), count(*) FILTER (WHERE identity LIKE '%/.well-known/agent-card.json'
		AND identity ~ '^https?://([^/:]+|\[[^/]+\])/\.well-known/agent-card\.json$'),
	count(*) FILTER (WHERE registered_by = 'owner:' || domain) FROM agents w WHERE `

// SiteUsage counts the public agents of a site. Rejected and delisted ones take no room.
func (q queries) SiteUsage(ctx context.Context, site string) (Usage, error) {
	return one[Usage](ctx, q, countUsage+`site = $1 AND NOT private AND status NOT IN ('rejected', 'delisted')`, site)
}

// CountDelisted counts the agents of a site that their owners have delisted.
func (q queries) CountDelisted(ctx context.Context, site string) (int, error) {
	return scalar[int](ctx, q, `SELECT count(*) FROM agents WHERE site = $1 AND status = 'delisted'`, site)
}

// CountPrivate counts the private agents of a site that one subject has registered, apart from the rejected ones.
func (q queries) CountPrivate(ctx context.Context, site, subject string) (int, error) {
	return scalar[int](ctx, q, `SELECT count(*) FROM agents WHERE site = $1 AND private AND registered_by = $2 AND status <> 'rejected'`, site, subject)
}

// A stranger has no role: it is anonymous, a domain's owner, or the registry following a catalogue.
const isQueuedByStranger = `pending_since IS NOT NULL AND NOT private AND (registered_by IN ('', 'registry') OR registered_by LIKE 'owner:%')`

// LockQueue makes the transaction the only one that adds a stranger's agent to the review queue, and counts those that are there.
// A curator can make room by a block.
func (tx *Tx) LockQueue(ctx context.Context) (Usage, error) {
	if err := tx.lockClass(ctx, lockQueue); err != nil {
		return Usage{}, err
	}
	return one[Usage](ctx, tx.queries, countUsage+isQueuedByStranger+` AND status <> 'suspended'`)
}

// HoldsAgents reports whether there are as many agents as this. It counts them only where the table is large enough to hold so many.
func (q queries) HoldsAgents(ctx context.Context, count int) (bool, error) {
	const leastRowBytes = 100
	return scalar[bool](ctx, q, `SELECT CASE WHEN pg_relation_size('agents') < $2 THEN false ELSE (SELECT count(*) >= $1 FROM agents) END`,
		count, int64(count)*leastRowBytes)
}

// ExpiredPending returns up to limit of the strangers' agents that have been pending for a time.
func (s *Store) ExpiredPending(ctx context.Context, after time.Duration, limit int) ([]int64, error) {
	return scalar[[]int64](ctx, s.queries, `SELECT ARRAY (SELECT seq FROM agents WHERE `+isQueuedByStranger+` AND pending_since <= now() - $1::interval LIMIT $2)`, after, limit)
}
