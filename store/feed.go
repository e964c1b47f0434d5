package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/search"
)

// Extent is the positions after Pruned, up to Head.
type Extent struct{ Head, Pruned int64 }

// Feed is the extent of the feed.
type Feed struct {
	Extent
	// Public counts only the changes of agents that were public before or after.
	Public Extent
	// Started is where the feed began again after the last restore, or 0.
	Started int64
}

// Of returns the public extent, or the whole.
func (f Feed) Of(publicOnly bool) Extent {
	if publicOnly {
		return f.Public
	}
	return f.Extent
}

// Feed reads the extent of the feed. Like every read of the feed, it first starts a new one after a restore.
func (s *Store) Feed(ctx context.Context) (Feed, error) {
	return s.readFeed(ctx, func(*pgx.Batch) {})
}

// queueKept finds whether the feed holds a change at a position.
func queueKept(batch *pgx.Batch, position int64, kept *bool) {
	batch.Queue(`SELECT EXISTS (SELECT FROM changes WHERE position = $1)`, position).QueryRow(func(row pgx.Row) error { return row.Scan(kept) })
}

// reaches reports whether the feed holds every change after a position. One that is past the pruned
// changes and is not kept was given out by a history that a restore has undone.
func (f Feed) reaches(position int64, kept, publicOnly bool) bool {
	return position >= f.Of(publicOnly).Pruned && (position <= f.Pruned || kept)
}

// Entry is a change as it is read.
type Entry struct {
	Position int64
	AgentID  string
	SHA256   string
	At       time.Time
	// Public is false where the agent was private both before and after.
	Public bool
	// Private, Groups and RegisteredBy say who may see the agent now.
	Private      bool
	Groups       []string
	RegisteredBy string

	before, after storedTerms
	gained        []search.Term
	parts         map[partID][]search.Term
	// rowCost and partCost are the bytes that it takes to read the row, and at most one of its parts.
	rowCost, partCost int
}

// Terms returns which of some terms the listing had before and after, in their order, and nil where there was or is
// no listing. The query must have wanted them.
func (e *Entry) Terms(among []search.Term) (before, after []search.Term) {
	if e.before.inline != nil {
		before = []search.Term{}
	}
	if e.after.inline != nil {
		after = []search.Term{}
	}
	for _, term := range among {
		has := e.after.has(term, e.parts)
		if has {
			after = append(after, term)
		}
		unchanged := has && e.gained != nil && !hasTerm(e.gained, term)
		if unchanged || e.before.has(term, e.parts) {
			before = append(before, term)
		}
	}
	return before, after
}

// FeedQuery asks for the changes after a position.
type FeedQuery struct {
	After      int64
	PublicOnly bool
	// Wanted are the terms that the reader will ask about, and nil for any.
	Wanted []search.Term
	Limit  int
	// Budget is in bytes of stored terms. The change that spends the last of it is still read.
	Budget int
}

// Span is consecutive changes in commit order, and the extent of the feed when they were read.
type Span struct {
	Entries []Entry
	Feed    Feed
	// Cost is how much of the budget they took.
	Cost int
	// Lost is set where the feed does not reach the position asked for.
	Lost bool
}

// Changes reads the next changes. Postgres reduces each to the wanted terms.
func (s *Store) Changes(ctx context.Context, query FeedQuery) (Span, error) {
	if len(query.Wanted) > 0 {
		if err := s.counting.Acquire(ctx, 1); err != nil {
			return Span{}, err
		}
		defer s.counting.Release(1)
	}
	var (
		entries []Entry
		kept    bool
	)
	feed, err := s.readFeed(ctx, func(batch *pgx.Batch) {
		queueKept(batch, query.After, &kept)
		batch.Queue(selectEntries(query.PublicOnly), termStrings(query.Wanted), query.After, query.Limit, query.Budget, changeOverhead).
			Query(func(rows pgx.Rows) (err error) {
				entries, err = pgx.CollectRows(rows, scanEntry)
				return err
			})
	})
	if err != nil {
		return Span{}, err
	}
	lost := Span{Feed: feed, Lost: true}
	if !feed.reaches(query.After, kept, query.PublicOnly) {
		return lost, nil
	}
	span, parts := query.afford(entries)
	span.Feed = feed
	// Parts never change, but they go when their changes are pruned.
	if whole, err := s.loadParts(ctx, parts, query.Wanted); !whole || err != nil {
		return lost, err
	}
	return span, nil
}

// selectEntries weighs each row by pg_column_size, which does not load what it measures.
func selectEntries(publicOnly bool) string {
	condition := `position > $2`
	if publicOnly {
		condition += ` AND public`
	}
	return `SELECT position, agent_id, sha256, at, public, a.seq IS NOT NULL, a.groups, coalesce(a.registered_by, ''),
			` + wantedOf("terms_before") + `, ` + wantedOf("terms_after") + `, ` + wantedOf("terms_gained") + `,
			parts_before, parts_after, cost, largest_part
		FROM (SELECT *, sum(cost) OVER (ORDER BY position) - cost AS spent
			FROM (SELECT *, $5 + CASE WHEN cardinality($1::text[]) = 0 THEN 0
					ELSE coalesce(pg_column_size(terms_before), 0) + coalesce(pg_column_size(terms_after), 0) END AS cost
				FROM changes WHERE ` + condition + ` ORDER BY position LIMIT $3) next) c
		LEFT JOIN LATERAL (SELECT seq, groups, registered_by FROM agents WHERE seq = c.agent AND private LIMIT 1) a ON true
		WHERE spent < $4 ORDER BY position`
}

func scanEntry(row pgx.CollectableRow) (Entry, error) {
	var (
		e                     Entry
		before, after, gained []string
	)
	err := row.Scan(&e.Position, &e.AgentID, &e.SHA256, &e.At, &e.Public, &e.Private, &e.Groups, &e.RegisteredBy,
		&before, &after, &gained, &e.before.partIDs, &e.after.partIDs, &e.rowCost, &e.partCost)
	e.before.inline = sortedTerms(before)
	e.after.inline = sortedTerms(after)
	e.gained = sortedTerms(gained)
	return e, err
}

// afford returns the first entries that the budget covers, and the parts that they need, which are yet to be loaded.
func (q FeedQuery) afford(entries []Entry) (Span, map[partID][]search.Term) {
	var span Span
	parts := map[partID][]search.Term{}
	wanted := q.wantedParts()
	for _, entry := range entries {
		if span.Cost >= q.Budget {
			break
		}
		known := len(parts)
		for _, list := range []storedTerms{entry.before, entry.after} {
			if list.partIDs == nil {
				continue
			}
			for _, i := range wanted {
				parts[list.part(i)] = nil
			}
		}
		entry.parts = parts
		span.Entries = append(span.Entries, entry)
		span.Cost += entry.rowCost + (len(parts)-known)*entry.partCost
	}
	return span, parts
}

func (q FeedQuery) wantedParts() []int {
	var holdsWanted [partCount]bool
	for _, term := range q.Wanted {
		holdsWanted[partOf(term)] = true
	}
	var parts []int
	for i, holds := range holdsWanted {
		if holds || q.Wanted == nil {
			parts = append(parts, i)
		}
	}
	return parts
}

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
