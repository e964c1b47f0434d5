package store

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/source"
)

// Origin is the state of following one origin's ARD manifests.
type Origin struct {
	// URL is the scheme and authority.
	URL            string
	Host           string
	NextAt         time.Time
	Fence          int64
	PrivateNetwork bool
	// Curated is set where a curator registered the domain.
	Curated bool
	State   source.ManifestState
}

var originColumns = []string{"origin", "host", "next_at", "fence", "private_network", "curated", "state"}

// Origin reads an origin's state with a new fencing token. The state is empty for an origin that is not followed yet.
func (s *Store) Origin(ctx context.Context, origin, host string) (Origin, error) {
	return one[Origin](ctx, s.queries, `SELECT $1::text, $2::text, now(), nextval('fences'),
		coalesce(private_network, false), coalesce(curated, false), coalesce(state, '{}')
		FROM (SELECT) always LEFT JOIN catalogs ON origin = $1`, origin, host)
}

// LeaseOrigins takes the origins that are most overdue.
func (s *Store) LeaseOrigins(ctx context.Context, lease Lease) ([]Origin, error) {
	return all[Origin](ctx, s.queries, `UPDATE catalogs SET next_at = now() + $2 WHERE origin = `+due("catalogs", "origin", "origin")+`
		RETURNING origin, host, next_at, nextval('fences'), private_network, curated, state`, lease.args()...)
}

// SaveOrigin writes an origin's state, or gives ErrOvertaken where a newer reading has overtaken it.
func (q queries) SaveOrigin(ctx context.Context, o Origin) error {
	return OrNotFound(q.execOne(ctx, upsert("catalogs", originColumns)+` WHERE catalogs.fence < excluded.fence`,
		o.URL, o.Host, o.NextAt, o.Fence, o.PrivateNetwork, o.Curated, o.State), ErrOvertaken)
}

// DropUnusedOrigin stops following an origin that no agent is on or came from. An origin with a port needs an agent on that port.
func (q queries) DropUnusedOrigin(ctx context.Context, origin, host string) error {
	return q.exec(ctx, `DELETE FROM catalogs WHERE origin = $1
		AND NOT EXISTS (SELECT FROM agents WHERE domain = $2 AND (origin !~ ':[0-9]+$' OR starts_with(identity, origin || '/')))
		AND NOT EXISTS (SELECT FROM agents WHERE catalog = $1 AND catalog <> '')`, origin, host)
}

// IdentifierHolder is a public agent that an ARD identifier names already.
type IdentifierHolder struct {
	Identifier string
	// Identity is that of the agent's address.
	Identity string
}

// IdentifierHolders finds the agents that have these identifiers from their publishers, or whose id one of them ends in.
func (q queries) IdentifierHolders(ctx context.Context, identifiers []string) ([]IdentifierHolder, error) {
	return all[IdentifierHolder](ctx, q, `SELECT identifier, identity FROM agents WHERE identifier = ANY ($1) AND identifier <> '' AND NOT private
		UNION ALL
		SELECT wanted, identity FROM unnest($1::text[]) wanted JOIN agents ON id = split_part(wanted, ':', -1) WHERE NOT private`, identifiers)
}
