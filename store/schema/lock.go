package schema

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
)

// LockClass is the class of the advisory lock that guards the schema. Every release uses the same one.
const LockClass = 0x61646578

// Lock waits until no other process is migrating or restoring, and keeps them out until unlock is called or conn closes.
func Lock(ctx context.Context, conn *pgx.Conn) (unlock func(), err error) {
	var locked bool
	err = conn.QueryRow(ctx, `SELECT pg_try_advisory_lock($1, 0)`, LockClass).Scan(&locked)
	if err == nil && !locked {
		err = awaitLock(ctx, conn)
	}
	if err != nil {
		return nil, fmt.Errorf("wait for other migrations: %w", err)
	}
	return func() {
		// A pooler keeps the session after conn closes, so closing is not enough.
		unlocking, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_, _ = conn.Exec(unlocking, `SELECT pg_advisory_unlock($1, 0)`, LockClass) // A broken session holds no lock.
	}, nil
}

func awaitLock(ctx context.Context, conn *pgx.Conn) error {
	var holder int
	err := conn.QueryRow(ctx, `
		SELECT coalesce(max(pid), 0) FROM pg_locks
		WHERE locktype = 'advisory' AND granted AND classid = $1 AND objid = 0 AND objsubid = 2
		  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`, LockClass).Scan(&holder)
	if err != nil {
		return err
	}
	slog.Info("waiting for another process to finish its migration or restore of the database", "postgresPid", holder)
	_, err = conn.Exec(ctx, `SELECT pg_advisory_lock($1, 0)`, LockClass)
	return err
}
