// Package store holds all of the registry's SQL.
package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"github.com/agentdex-project/agentdex/store/pgconnect"
)

// Store is the registry's database.
type Store struct {
	queries
	pool *pgxpool.Pool
	// changed is closed and replaced at each notification, which wakes any number of waiters at once.
	changed atomic.Pointer[chan struct{}]
	// counting keeps costly lists to half of the pool, so that they cannot starve writes.
	counting  *semaphore.Weighted
	stopClock func()
	// feedHome is the SQL that identifies this copy of the database, once the first read of the feed has chosen it.
	feedHome atomic.Pointer[string]
}

// queries holds the statements that run both inside and outside a transaction.
type queries struct {
	db interface {
		Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
		Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
		QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
		SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
	}
}

// Open brings the schema up to date and connects.
func Open(ctx context.Context, databaseURL string) (*Store, error) {
	if err := Migrate(ctx, databaseURL); err != nil {
		return nil, err
	}
	config, err := pgconnect.Parse(databaseURL)
	if err != nil {
		return nil, err
	}
	config.AfterConnect = prepareConnection
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	s := &Store{queries: queries{pool}, pool: pool, counting: semaphore.NewWeighted(int64(config.MaxConns+1) / 2)}
	s.changed.Store(new(make(chan struct{})))
	if err := s.SyncClock(ctx); err != nil {
		pool.Close()
		return nil, err
	}
	s.stopClock = s.followClock()
	return s, nil
}

func prepareConnection(ctx context.Context, conn *pgx.Conn) error {
	types := conn.TypeMap()
	types.RegisterType(&pgtype.Type{Name: "json", OID: pgtype.JSONOID, Codec: &pgtype.JSONCodec{
		Marshal:   marshalJSON,
		Unmarshal: func(data []byte, v any) error { return json.Unmarshal(data, v) },
	}})
	types.RegisterType(&pgtype.Type{Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC}})
	// A paused process must not keep its row locks, and compiling these short queries costs more than running them.
	_, err := pgconnect.ExecPromptly(ctx, conn.PgConn(), `SET idle_in_transaction_session_timeout = '10s'; SET jit = off`)
	if errors.Is(err, pgconnect.ErrPoolFull) {
		slog.Warn("a request has no connection to the database", "error", err)
	}
	return err
}

func marshalJSON(v any) ([]byte, error) { return json.Marshal(v, jsontext.AllowInvalidUTF8(true)) }

// Close ends every connection.
func (s *Store) Close() {
	s.stopClock()
	s.pool.Close()
}

// Ping reports whether Postgres answers.
func (s *Store) Ping(ctx context.Context) error { return s.pool.Ping(ctx) }

func (q queries) exec(ctx context.Context, sql string, args ...any) error {
	_, err := q.db.Exec(ctx, sql, args...)
	return err
}

// execOne runs a statement that must touch a row, and gives ErrNotFound where it touches none.
func (q queries) execOne(ctx context.Context, sql string, args ...any) error {
	tag, err := q.db.Exec(ctx, sql, args...)
	if err == nil && tag.RowsAffected() == 0 {
		return ErrNotFound
	}
	return err
}

// all reads each row into a struct whose fields are in the order of the columns.
func all[T any](ctx context.Context, q queries, sql string, args ...any) ([]T, error) {
	rows, _ := q.db.Query(ctx, sql, args...) // rows carries the error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

// one is all for a single row.
func one[T any](ctx context.Context, q queries, sql string, args ...any) (T, error) {
	rows, _ := q.db.Query(ctx, sql, args...)
	return pgx.CollectOneRow(rows, pgx.RowToStructByPos[T])
}

// scalar reads a single value.
func scalar[T any](ctx context.Context, q queries, sql string, args ...any) (T, error) {
	var value T
	err := q.db.QueryRow(ctx, sql, args...).Scan(&value)
	return value, err
}

// placeholders returns "$1, $2, …, $n".
func placeholders(n int) string {
	marks := make([]string, n)
	for i := range marks {
		marks[i] = fmt.Sprintf("$%d", i+1)
	}
	return strings.Join(marks, ", ")
}
