package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	relistenDelay = 500 * time.Millisecond
	// listenQuiet is how long a silent connection is trusted before it is replaced.
	listenQuiet = 5 * time.Minute
)

// Changed returns a channel that closes when the feed may have grown. It needs Listen to be running,
// and a notification can be lost, so a waiter also polls.
func (s *Store) Changed() <-chan struct{} { return *s.changed.Load() }

// Listen passes Postgres's notifications on to Changed until ctx ends, and reconnects by itself.
func (s *Store) Listen(ctx context.Context) {
	for ctx.Err() == nil {
		s.listenOnce(ctx)
		select {
		case <-ctx.Done():
		case <-time.After(relistenDelay):
		}
	}
}

// listenOnce returns at any fault. Readers of the feed meet the same fault, and report it.
func (s *Store) listenOnce(ctx context.Context) {
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, `LISTEN `+changesChannel)
	for err == nil {
		next := make(chan struct{})
		close(*s.changed.Swap(&next))
		quiet, cancel := context.WithTimeout(ctx, listenQuiet)
		_, err = conn.WaitForNotification(quiet)
		cancel()
	}
}
