package store

import (
	"context"
	"time"
)

// pruneFeed drops the changes from before a time.
func (s *Store) pruneFeed(ctx context.Context, before time.Time) error {
	// Changes are in order of time, so the scan for the first one to keep reads only those that go.
	err := s.exec(ctx, `WITH cut AS (SELECT coalesce((SELECT position - 1 FROM changes WHERE at >= $1 ORDER BY position LIMIT 1), head) AS position FROM feed)
		UPDATE feed SET pruned = cut.position FROM cut WHERE pruned < cut.position`, before)
	if err != nil {
		return err
	}
	return s.exec(ctx, `DELETE FROM changes WHERE position <= (SELECT pruned FROM feed)`)
}
