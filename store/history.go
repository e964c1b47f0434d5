package store

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
)

// HistoryEntry is a version without its bytes and its reading.
type HistoryEntry struct {
	Number     int
	SHA256     string
	State      agent.VersionState
	Reasons    []card.Reason
	Decision   string
	SeenAt     time.Time
	AcceptedAt *time.Time
	// Bytes is the size of its card.
	Bytes int
	// Baseline is the number of the accepted version before it, or 0 where none is kept.
	Baseline int
}

const isPublicVersion = `state = 'accepted' AND NOT withheld`

// History reads the kept versions of an agent, newest first.
func (q queries) History(ctx context.Context, seq int64, publicOnly bool) ([]HistoryEntry, error) {
	return all[HistoryEntry](ctx, q, `SELECT number, sha256, state, reasons, decision, seen_at, accepted_at, octet_length(body),
			coalesce(max(number) FILTER (WHERE state = 'accepted') OVER (ORDER BY number ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)
		FROM versions WHERE agent = $1 AND (`+isPublicVersion+` OR NOT $2) ORDER BY number DESC`, seq, publicOnly)
}

// Readings reads, by number, those of an agent's versions that are asked for and still kept.
func (s *Store) Readings(ctx context.Context, seq int64, numbers []int) (map[int]card.Reading, error) {
	type numbered struct {
		Number  int
		Reading card.Reading
	}
	found, err := all[numbered](ctx, s.queries, `SELECT number, reading FROM versions WHERE agent = $1 AND number = ANY ($2)`, seq, numbers)
	readings := make(map[int]card.Reading, len(found))
	for _, version := range found {
		readings[version.Number] = version.Reading
	}
	return readings, err
}
