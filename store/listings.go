package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/card"
)

const listingColumns = `l.agent, l.updated_at, l.summary, l.terms, l.text`

func eachListing(rows pgx.Rows, visit func(card.Listing) error) error {
	defer rows.Close()
	for rows.Next() {
		var (
			listing card.Listing
			terms   []string
		)
		if err := rows.Scan(&listing.Seq, &listing.UpdatedAt, &listing.Summary, &terms, &listing.Text); err != nil {
			return err
		}
		listing.Terms = toTerms(terms)
		if err := visit(listing); err != nil {
			return err
		}
	}
	return rows.Err()
}

func toTerms(texts []string) []card.Term {
	if texts == nil {
		return nil
	}
	terms := make([]card.Term, len(texts))
	for i, text := range texts {
		terms[i] = card.Term(text)
	}
	return terms
}

// snapshot sends the statements that queue adds in one round trip, and they all see the same commits.
func (s *Store) snapshot(ctx context.Context, queue func(*pgx.Batch)) error {
	var batch pgx.Batch
	batch.Queue(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`)
	queue(&batch)
	batch.Queue(`COMMIT`)
	return s.db.SendBatch(ctx, &batch).Close()
}

// EachListing streams every listing in order, and returns the position of the feed that they add up to.
func (s *Store) EachListing(ctx context.Context, visit func(card.Listing) error) (int64, error) {
	var feed Feed
	err := s.snapshot(ctx, func(batch *pgx.Batch) {
		feed.queueRead(batch)
		// A sort of the whole table would spill to disk, and hold back the first row until its end.
		batch.Queue(`SET LOCAL enable_sort = off`)
		batch.Queue(`SELECT ` + listingColumns + ` FROM listings l ORDER BY l.agent`).
			Query(func(rows pgx.Rows) error { return eachListing(rows, visit) })
	})
	return feed.Head, err
}

// ListingsSince returns the present state of the agents in the next limit changes after position.
func (s *Store) ListingsSince(ctx context.Context, position int64, limit int) (card.ListingUpdate, error) {
	const changed = `ARRAY (SELECT DISTINCT agent FROM changes WHERE position > $1 AND position <= $1 + $2)`
	var (
		feed   Feed
		update card.ListingUpdate
	)
	err := s.snapshot(ctx, func(batch *pgx.Batch) {
		feed.queueRead(batch)
		batch.Queue(`SELECT `+listingColumns+` FROM listings l WHERE l.agent = ANY (`+changed+`)`, position, limit).
			Query(func(rows pgx.Rows) error {
				return eachListing(rows, func(listing card.Listing) error {
					update.Put = append(update.Put, listing)
					return nil
				})
			})
		batch.Queue(`SELECT ARRAY (SELECT seq FROM unnest(`+changed+`) seq WHERE (SELECT true FROM listings WHERE agent = seq) IS NULL)`, position, limit).
			QueryRow(func(row pgx.Row) error { return row.Scan(&update.Removed) })
	})
	if err != nil {
		return card.ListingUpdate{}, err
	}
	if !feed.Reaches(position) {
		return card.ListingUpdate{Lost: true}, nil
	}
	update.Position = min(feed.Head, position+int64(limit))
	update.More = update.Position < feed.Head
	return update, nil
}
