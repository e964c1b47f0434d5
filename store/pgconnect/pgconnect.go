// Package pgconnect reads a database URL and opens a session, in the same way for every command.
package pgconnect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	defaultPoolSize = 16
	connectTimeout  = 5 * time.Second
)

// Parse reads a URL or a string of keywords, and fills in agentdex's defaults. Its errors never quote a password.
func Parse(databaseURL string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(databaseURL)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("the database URL names a file that cannot be read: %w", unreadable)
	}
	if err != nil {
		// pgx's message quotes the URL, and cannot always find the password in a malformed one.
		return nil, errors.New("the database URL cannot be read: write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, with special characters percent-encoded")
	}
	if !strings.Contains(databaseURL, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	return config, nil
}

// Session opens one connection. It refuses a database that cannot hold every card, and a pooler that does not keep sessions.
func Session(ctx context.Context, databaseURL string) (*pgx.Conn, error) {
	config, err := Parse(databaseURL)
	if err != nil {
		return nil, err
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	if err := check(ctx, conn); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

func check(ctx context.Context, conn *pgx.Conn) error {
	if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		return fmt.Errorf("the database's encoding is %s, which cannot hold every card: create it with ENCODING 'UTF8'", encoding)
	}
	return requireOwnBackend(ctx, conn)
}
