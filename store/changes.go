package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/card"
)

const changesChannel = "agentdex_changes"

// Change is one entry of the feed: an agent's listing appeared, changed or went.
type Change struct {
	Position int64
	Seq      int64
	AgentID  string
	SHA256   string
	At       time.Time
	// Before and After are the listing's terms, and nil where there was or is no listing.
	Before, After []card.Term
}

// Feed is the extent of the feed: the positions after Pruned, up to Head.
type Feed struct{ Head, Pruned int64 }

// Reaches reports whether the feed holds every change after position.
func (f Feed) Reaches(position int64) bool { return f.Pruned <= position && position <= f.Head }

const selectFeed = `SELECT head, pruned FROM feed`

func (f *Feed) queueRead(batch *pgx.Batch) {
	batch.Queue(selectFeed).QueryRow(func(row pgx.Row) error { return row.Scan(&f.Head, &f.Pruned) })
}

// Feed reads the extent of the feed.
func (q queries) Feed(ctx context.Context) (Feed, error) { return one[Feed](ctx, q, selectFeed) }

// queueChanges appends the transaction's changes to the feed. It must come last, as it takes the feed's lock.
func (tx *Tx) queueChanges() {
	if len(tx.changes) == 0 {
		return
	}
	tx.writes.Queue(`UPDATE feed SET head = head + $1`, len(tx.changes))
	for i, change := range tx.changes {
		tx.writes.Queue(`INSERT INTO changes (position, agent, agent_id, sha256, terms_before, terms_after)
			SELECT head - $1, $2, $3, $4, $5, $6 FROM feed`,
			len(tx.changes)-1-i, change.Seq, change.AgentID, change.SHA256, termStrings(change.Before), termStrings(change.After))
	}
	// Under the feed's lock, these shared rows cannot deadlock.
	var (
		terms []string
		steps []int32
	)
	for term, step := range tx.termCounts {
		terms, steps = append(terms, string(term)), append(steps, step)
	}
	if len(terms) > 0 {
		tx.writes.Queue(`INSERT INTO term_counts SELECT * FROM unnest($1::text[], $2::integer[])
			ON CONFLICT (term) DO UPDATE SET listings = term_counts.listings + excluded.listings`, terms, steps)
	}
	tx.writes.Queue(`NOTIFY ` + changesChannel)
}

// Changes reads up to limit changes after position, in commit order, and the extent of the feed as it was then.
func (s *Store) Changes(ctx context.Context, position int64, limit int) ([]Change, Feed, error) {
	var (
		feed    Feed
		changes []Change
	)
	err := s.snapshot(ctx, func(batch *pgx.Batch) {
		feed.queueRead(batch)
		batch.Queue(`SELECT position, agent, agent_id, sha256, at, terms_before, terms_after FROM changes
			WHERE position > $1 AND position <= $1 + $2 ORDER BY position`, position, limit).Query(func(rows pgx.Rows) error {
			var (
				c             Change
				before, after []string
			)
			_, err := pgx.ForEachRow(rows, []any{&c.Position, &c.Seq, &c.AgentID, &c.SHA256, &c.At, &before, &after}, func() error {
				c.Before, c.After = toTerms(before), toTerms(after)
				changes = append(changes, c)
				return nil
			})
			return err
		})
	})
	return changes, feed, err
}
