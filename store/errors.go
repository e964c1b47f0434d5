package store

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/agentdex-project/agentdex/store/pgconnect"
)

// ErrNotFound reports that no row matched.
var ErrNotFound = pgx.ErrNoRows

// ErrOvertaken reports that a newer result, or another worker's lease, has overtaken this one.
var ErrOvertaken = errors.New("a newer result or another worker's lease has overtaken this one")

// OrNotFound replaces ErrNotFound with the error that a caller is told.
func OrNotFound(err, replacement error) error {
	if errors.Is(err, ErrNotFound) {
		return replacement
	}
	return err
}

// IsDuplicate reports whether err is a clash with a unique index.
func IsDuplicate(err error) bool { return sqlState(err) == "23505" }

// IsUnavailable reports whether err means that Postgres cannot be reached just now.
func IsUnavailable(err error) bool {
	if errors.Is(err, ErrRestoring) || errors.Is(err, pgconnect.ErrPoolFull) {
		return true
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if state := sqlState(err); state != "" {
		// Connection faults, lack of resources, shutdown, a standby, and the idle-transaction timeout.
		return strings.HasPrefix(state, "08") || strings.HasPrefix(state, "53") || strings.HasPrefix(state, "57") ||
			state == "25006" || state == "25P03"
	}
	_, network := errors.AsType[net.Error](err)
	return network || pgconn.SafeToRetry(err) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// isUndefined reports whether err names a table or a column that does not exist.
func isUndefined(err error) bool { return sqlState(err) == "42P01" || sqlState(err) == "42703" }

func isDeadlock(err error) bool { return sqlState(err) == "40P01" }

func sqlState(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}
