package store

import (
	"context"

	"github.com/agentdex-project/agentdex/client/wire"
)

// Backlog is how much work is outstanding.
type Backlog struct {
	Reviews int
	Failing int
	// CrawlLagSeconds is how long the most overdue poll has waited.
	CrawlLagSeconds float64
}

// Backlog measures the outstanding work, with or without that for private agents.
func (s *Store) Backlog(ctx context.Context, withPrivate bool) (Backlog, error) {
	const counted = `($1 OR NOT w.private)`
	return one[Backlog](ctx, s.queries, `SELECT
		(SELECT count(*) FROM agents w WHERE `+counted+` AND `+worklistSQL(wire.WorklistWaiting)+`),
		(SELECT count(*) FROM agents w WHERE `+counted+` AND `+worklistSQL(wire.WorklistFailing)+`),
		coalesce((SELECT extract(epoch FROM now() - c.next_at)::float8 FROM crawls c JOIN agents w ON w.seq = c.agent
			WHERE `+counted+` AND c.next_at < now() ORDER BY c.next_at LIMIT 1), 0)`, withPrivate)
}
