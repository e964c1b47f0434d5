package store

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/source"
)

// Catalog is the state of following the catalogues of one origin.
type Catalog struct {
	Origin         string
	Host           string
	NextAt         time.Time
	Fence          int64
	PrivateNetwork bool
	// Curated is set where a curator registered the domain.
	Curated bool
	State   source.ManifestState
}

var catalogColumns = []string{"origin", "host", "next_at", "ticket", "private_network", "curated", "state"}

// Catalog reads an origin's state with a new fencing token. The state is empty for an origin that is not followed yet.
func (s *Store) Catalog(ctx context.Context, origin, host string) (Catalog, error) {
	return one[Catalog](ctx, s.queries, `SELECT $1::text, $2::text, now(), nextval('tickets'),
		coalesce(private_network, false), coalesce(curated, false), coalesce(state, '{}')
		FROM (SELECT) always LEFT JOIN catalogs ON origin = $1`, origin, host)
}

// LeaseCatalogs takes the origins that are most overdue.
func (s *Store) LeaseCatalogs(ctx context.Context, lease Lease) ([]Catalog, error) {
	return all[Catalog](ctx, s.queries, `UPDATE catalogs SET next_at = now() + $2 WHERE origin = `+due("catalogs", "origin", "origin")+`
		RETURNING origin, host, next_at, nextval('tickets'), private_network, curated, state`, lease.args()...)
}

// SaveCatalog writes an origin's state, or gives ErrOvertaken where a newer reading has overtaken it.
func (q queries) SaveCatalog(ctx context.Context, c Catalog) error {
	return OrNotFound(q.execOne(ctx, upsert("catalogs", catalogColumns)+` WHERE catalogs.ticket < excluded.ticket`,
		c.Origin, c.Host, c.NextAt, c.Fence, c.PrivateNetwork, c.Curated, c.State), ErrOvertaken)
}

// DropUnusedCatalog stops following an origin that no agent is on or came from. An origin with a port needs an agent on that port.
func (q queries) DropUnusedCatalog(ctx context.Context, origin, host string) error {
	return q.exec(ctx, `DELETE FROM catalogs WHERE origin = $1
		AND NOT EXISTS (SELECT FROM agents WHERE domain = $2 AND (origin !~ ':[0-9]+$' OR starts_with(identity, origin || '/')))
		AND NOT EXISTS (SELECT FROM agents WHERE catalog = $1 AND catalog <> '')`, origin, host)
}
