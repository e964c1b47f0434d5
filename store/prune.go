package store

import (
	"context"
	"time"
)

// Prune drops the changes from before a time, and what else has run out.
func (s *Store) Prune(ctx context.Context, changesBefore time.Time) error {
	// Changes are in order of time, so the scan for the first one to keep reads only those that go.
	err := s.exec(ctx, `WITH cut AS (SELECT coalesce((SELECT position - 1 FROM changes WHERE at >= $1 ORDER BY position LIMIT 1), head) AS position FROM feed)
		UPDATE feed SET pruned = cut.position FROM cut WHERE pruned < cut.position`, changesBefore)
	if err != nil {
		return err
	}
	for _, sql := range []string{
		`DELETE FROM changes WHERE position <= (SELECT pruned FROM feed)`,
		`DELETE FROM sessions WHERE expires_at < now()`,
		`DELETE FROM term_counts WHERE term IN (SELECT term FROM term_counts WHERE listings = 0 FOR UPDATE SKIP LOCKED)`,
	} {
		if err := s.exec(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}
