package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/search"
)

const listingColumns = `l.agent, l.updated_at, l.summary, l.terms, l.text`

func eachListing(rows pgx.Rows, visit func(search.Listing) error) error {
	defer rows.Close()
	for rows.Next() {
		var (
			listing search.Listing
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

func toTerms(texts []string) []search.Term {
	if texts == nil {
		return nil
	}
	terms := make([]search.Term, len(texts))
	for i, text := range texts {
		terms[i] = search.Term(text)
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
func (s *Store) EachListing(ctx context.Context, visit func(search.Listing) error) (int64, error) {
	feed, err := s.readFeed(ctx, func(batch *pgx.Batch) {
		// A sort of the whole table would spill to disk, and hold back the first row until its end.
		batch.Queue(`SET LOCAL enable_sort = off`)
		batch.Queue(`SELECT ` + listingColumns + ` FROM listings l ORDER BY l.agent`).
			Query(func(rows pgx.Rows) error { return eachListing(rows, visit) })
	})
	return feed.Head, err
}

// listingsBudget bounds the bytes of one ListingsSince, beside its last listing.
const listingsBudget = 8 << 20

// listingWeight estimates the bytes of a listing without loading it. Repetitive text can be 32 times its compressed size.
const listingWeight = `(pg_column_size(summary) + pg_column_size(terms) + pg_column_size(text))::bigint
	* CASE WHEN coalesce(pg_column_compression(summary), pg_column_compression(terms), pg_column_compression(text)) IS NULL THEN 1 ELSE 32 END`

// changedAgents is the agents of up to $2 changes after the position $1, each with its last position, until their listings weigh $3.
const changedAgents = `WITH next AS (SELECT position, agent FROM changes WHERE position > $1 ORDER BY position LIMIT $2),
	weighed AS (SELECT min(position) AS first, coalesce((SELECT ` + listingWeight + ` FROM listings l WHERE l.agent = next.agent), 0) AS weight
		FROM next GROUP BY agent),
	too_much AS (SELECT min(first) AS position FROM (SELECT first, sum(weight) OVER (ORDER BY first) - weight AS spent FROM weighed) w WHERE spent >= $3)
	SELECT agent, max(position) AS position FROM next WHERE (position >= (SELECT position FROM too_much)) IS NOT TRUE GROUP BY agent`

// ListingsSince returns the present state of the agents in the next changes after position: limit at most, and fewer where they are large.
func (s *Store) ListingsSince(ctx context.Context, position int64, limit int) (search.ListingUpdate, error) {
	var (
		update = search.ListingUpdate{Position: position}
		kept   bool
	)
	feed, err := s.readFeed(ctx, func(batch *pgx.Batch) {
		queueKept(batch, position, &kept)
		batch.Queue(`SELECT c.agent, c.position, l.updated_at, l.summary, l.terms, coalesce(l.text, '{}') FROM (`+changedAgents+`) c
			LEFT JOIN LATERAL (SELECT * FROM listings WHERE agent = c.agent LIMIT 1) l ON true ORDER BY c.agent`, position, limit, listingsBudget).
			Query(func(rows pgx.Rows) error { return readUpdate(rows, &update) })
	})
	if err != nil {
		return search.ListingUpdate{}, err
	}
	if !feed.reaches(position, kept, false) {
		return search.ListingUpdate{Lost: true}, nil
	}
	update.More = update.Position < feed.Head
	return update, nil
}

func readUpdate(rows pgx.Rows, update *search.ListingUpdate) error {
	for rows.Next() {
		var (
			listing   search.Listing
			position  int64
			updatedAt *time.Time
			terms     []string
		)
		if err := rows.Scan(&listing.Seq, &position, &updatedAt, &listing.Summary, &terms, &listing.Text); err != nil {
			return err
		}
		update.Position = max(update.Position, position)
		if updatedAt == nil {
			update.Removed = append(update.Removed, listing.Seq)
			continue
		}
		listing.UpdatedAt = *updatedAt
		listing.Terms = toTerms(terms)
		update.Put = append(update.Put, listing)
	}
	return rows.Err()
}
