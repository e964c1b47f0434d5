package store

import (
	"context"
	"time"
)

// MaxFeedBytes is how much the feed keeps. Past it, the oldest changes go before their time.
const MaxFeedBytes = 1 << 30

// pruneFeed drops the changes from before a time, and those past MaxFeedBytes.
func (s *Store) pruneFeed(ctx context.Context, before time.Time) error {
	// Where no API process runs, this is what notices a restore.
	if _, err := s.Feed(ctx); err != nil {
		return err
	}
	// Changes are in order of time, so the scan for the first one to keep reads only those that go.
	err := s.exec(ctx, `WITH first_kept AS (
			SELECT position FROM changes WHERE at >= $1 AND written >= (SELECT written FROM feed) - $2 ORDER BY position LIMIT 1
		), cut AS (
			SELECT max(position) AS last, max(position) FILTER (WHERE public) AS last_public FROM changes
			WHERE position < coalesce((SELECT position FROM first_kept), (SELECT head + 1 FROM feed)))
		UPDATE feed SET pruned = last, public_pruned = greatest(public_pruned, last_public) FROM cut WHERE pruned < last`, before, MaxFeedBytes)
	if err != nil {
		return err
	}
	if err := s.exec(ctx, `DELETE FROM changes WHERE position <= (SELECT pruned FROM feed)`); err != nil {
		return err
	}
	// A part that is locked is being used again.
	return s.exec(ctx, `DELETE FROM term_parts WHERE id IN (
		SELECT id FROM term_parts WHERE last_used <= (SELECT pruned FROM feed) FOR UPDATE SKIP LOCKED)`)
}
