package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
)

// ErrRestoring reports a database that a restore has not finished filling.
var ErrRestoring = errors.New("the database lacks tables or keys, as it does during a restore: let the restore finish, or run it again on an empty database")

// errRestored reports that the feed is that of another copy of the database, or does not yet know which copy it is in.
var errRestored = errors.New("the database was restored again while its feed was being started")

// What identifies the copy of the database that a row of feed is in. A dump keeps none of it, and a recovery
// to a point in time changes the timeline.
const (
	tableHome   = `concat_ws('/', feed.tableoid, (SELECT oid FROM pg_database WHERE datname = current_database()))`
	clusterHome = tableHome + ` || '/' || (pg_control_system()).system_identifier || '/' || (pg_control_checkpoint()).timeline_id`
)

// restoreMark is the row that `agentdex restore` leaves, since the feed of an older backup has no home to compare.
const restoreMark = `settings WHERE name = 'restored'`

// home returns clusterHome, or tableHome where the operator has closed the functions that it calls.
func (s *Store) home(ctx context.Context) (string, error) {
	if chosen := s.feedHome.Load(); chosen != nil {
		return *chosen, nil
	}
	allowed, err := scalar[bool](ctx, s.queries,
		`SELECT has_function_privilege('pg_control_system()', 'EXECUTE') AND has_function_privilege('pg_control_checkpoint()', 'EXECUTE')`)
	if err != nil {
		return "", err
	}
	chosen := tableHome
	if allowed {
		chosen = clusterHome
	}
	s.feedHome.Store(&chosen)
	return chosen, nil
}

// readFeed reads the feed's extent, and the statements that queue adds, from one snapshot.
// In a database that has been restored, it starts a new feed first.
func (s *Store) readFeed(ctx context.Context, queue func(*pgx.Batch)) (Feed, error) {
	home, err := s.home(ctx)
	if err != nil {
		return Feed{}, err
	}
	feed, err := s.readOwnFeed(ctx, home, queue)
	olderSchema := isUndefined(err)
	if !olderSchema && !errors.Is(err, errRestored) {
		return feed, err
	}
	if err := s.resume(ctx, home, olderSchema); err != nil {
		return Feed{}, err
	}
	return s.readOwnFeed(ctx, home, queue)
}

func (s *Store) readOwnFeed(ctx context.Context, home string, queue func(*pgx.Batch)) (Feed, error) {
	var f Feed
	err := s.snapshot(ctx, func(batch *pgx.Batch) {
		batch.Queue(`SELECT head, pruned, public_head, public_pruned, started FROM feed WHERE home = ` + home).QueryRow(func(row pgx.Row) error {
			err := row.Scan(&f.Head, &f.Pruned, &f.Public.Head, &f.Public.Pruned, &f.Started)
			if errors.Is(err, pgx.ErrNoRows) {
				return errRestored
			}
			return err
		})
		queue(batch)
	})
	return f, err
}

// resume makes a restored database fit to go on with. Any number of processes may call it at once.
func (s *Store) resume(ctx context.Context, home string, olderSchema bool) error {
	if err := s.requireWhole(ctx); err != nil {
		return err
	}
	if olderSchema {
		if err := Migrate(ctx, s.pool.Config().ConnString()); err != nil {
			return err
		}
	}
	var restored bool
	err := s.Transact(ctx, func(tx *Tx) (err error) {
		restored, err = tx.settleFeed(ctx, home, olderSchema)
		return err
	})
	if err != nil {
		return fmt.Errorf("start the feed after a restore: %w", err)
	}
	if restored {
		slog.Warn("the database has been restored or moved, so the feed starts again: earlier cursors get 410, and webhooks get feed.reset")
	}
	return nil
}

// requireWhole waits for a restore that is not one transaction. It adds a table's keys after the table's rows,
// and the foreign keys at the very end.
func (s *Store) requireWhole(ctx context.Context) error {
	keys := []string{"feed_pkey", "changes_pkey", "listings_pkey", "webhooks_pkey", "settings_pkey", "crawls_agent_fkey", "versions_agent_fkey"}
	found, err := scalar[int](ctx, s.queries, `SELECT count(*) FROM pg_constraint WHERE conname = ANY ($1) AND pg_table_is_visible(conrelid)`, keys)
	if err == nil && found < len(keys) {
		return ErrRestoring
	}
	return err
}

// settleFeed records the feed's home, and reports whether it had to start a new feed for that.
// A feed without a home has just been migrated, which is no restore unless the schema went back under this process.
func (tx *Tx) settleFeed(ctx context.Context, home string, olderSchema bool) (bool, error) {
	if err := tx.lockClass(ctx, lockRestore); err != nil {
		return false, err
	}
	restored, err := scalar[bool](ctx, tx.queries, `SELECT coalesce(home <> `+home+`, $1) OR EXISTS (SELECT FROM `+restoreMark+`) FROM feed`, olderSchema)
	if err != nil {
		return false, err
	}
	if restored {
		tx.queueNewFeed()
	}
	tx.writes.Queue(`UPDATE feed SET home = ` + home)
	return restored, nil
}

// queueNewFeed moves every counter past all that the undone history can have given out.
func (tx *Tx) queueNewFeed() {
	for _, sql := range []string{
		`DELETE FROM ` + restoreMark,
		// A paused worker must not take a new agent for the one that it knew, nor store what it fetched before the restore.
		`SELECT setval('agent_seq', greatest(nextval('agent_seq'), ` + clockMicros + `))`,
		`SELECT setval('fences', greatest(nextval('fences'), ` + clockMicros + `))`,
		`UPDATE crawls SET fence = nextval('fences')`,
		`UPDATE catalogs SET fence = nextval('fences')`,
		`UPDATE key_sets SET fence = nextval('fences')`,
		`UPDATE webhooks SET fence = nextval('fences'), next_at = now()`,
		`UPDATE feed SET head = greatest(head + 1, ` + clockMicros + `)`,
		`UPDATE feed SET pruned = head, public_head = head, public_pruned = head, started = head`,
		`NOTIFY ` + changesChannel,
	} {
		tx.writes.Queue(sql)
	}
}
