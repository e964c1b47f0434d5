package pgconnect

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// poolerRounds makes it vanishingly unlikely that a busy pool passes by chance. An idle one fails in the first round.
	poolerRounds = 16
	// poolerPatience is how long a query that costs nothing may queue.
	poolerPatience = 10 * time.Second
)

const poolerRemedy = "agentdex needs a session of its own, for LISTEN, locks and prepared statements. " +
	"Point --database-url at Postgres itself, or set pool_mode=session for this database in PgBouncer, " +
	"with a pool_size of 20 for each agentdex process"

var (
	errSharedBackend = errors.New("the database is behind a connection pooler in transaction or statement mode, such as PgBouncer. " + poolerRemedy)
	// ErrPoolFull reports a connection that a pooler keeps waiting.
	ErrPoolFull = fmt.Errorf("the database took a connection but answered no query in %s, as PgBouncer does when its pool is full. %s",
		poolerPatience, poolerRemedy)
)

// backend is one server process. The start time tells apart the processes of two servers.
type backend struct{ pid, serverStart string }

// requireOwnBackend refuses a connection whose server process changes, or also serves another connection.
// It only reads: a setting, lock or prepared statement would stay on a process that other clients use next.
func requireOwnBackend(ctx context.Context, conn *pgx.Conn) error {
	own, err := currentBackend(ctx, conn.PgConn())
	if err != nil {
		return err
	}
	// Postgres greets a client with its process id, and a pooler with one that it makes up.
	if own.pid == strconv.FormatUint(uint64(conn.PgConn().PID()), 10) {
		return nil
	}
	other, err := pgconn.ConnectConfig(ctx, &conn.Config().Config)
	if err != nil {
		return fmt.Errorf("open a second connection through the pooler: %w", err)
	}
	defer other.Close(ctx)
	for range poolerRounds {
		// Two turns in a row catch a pool that hands out its processes in rotation.
		for _, asker := range []*pgconn.PgConn{other, conn.PgConn(), conn.PgConn()} {
			answerer, err := currentBackend(ctx, asker)
			if err != nil {
				return err
			}
			wantOwn := asker != other
			if gotOwn := answerer == own; gotOwn != wantOwn {
				return errSharedBackend
			}
		}
	}
	return nil
}

func currentBackend(ctx context.Context, conn *pgconn.PgConn) (backend, error) {
	results, err := ExecPromptly(ctx, conn, `SELECT pg_backend_pid(), pg_postmaster_start_time()`)
	if err != nil {
		return backend{}, err
	}
	row := results[0].Rows[0]
	return backend{pid: string(row[0]), serverStart: string(row[1])}, nil
}

// ExecPromptly runs statements that cost nothing on a new connection, and gives ErrPoolFull where they are kept waiting.
func ExecPromptly(ctx context.Context, conn *pgconn.PgConn, sql string) ([]*pgconn.Result, error) {
	waiting, cancel := context.WithTimeout(ctx, poolerPatience)
	defer cancel()
	results, err := conn.Exec(waiting, sql).ReadAll()
	if err != nil && waiting.Err() != nil && ctx.Err() == nil {
		return nil, ErrPoolFull
	}
	if err != nil {
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	return results, nil
}
