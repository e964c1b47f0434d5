package store

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	relistenDelay = 500 * time.Millisecond
	// listenQuiet is how long a silent connection is trusted before it is replaced.
	listenQuiet = 5 * time.Minute
)

// broadcast wakes any number of waiters at once.
type broadcast struct {
	mu   sync.Mutex
	next chan struct{}
}

func (b *broadcast) wait() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next == nil {
		b.next = make(chan struct{})
	}
	return b.next
}

func (b *broadcast) wake() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next != nil {
		close(b.next)
		b.next = nil
	}
}

// Changed returns a channel that closes when the feed may have grown. It needs Listen to be running,
// and a notification can be lost, so a waiter also polls.
func (s *Store) Changed() <-chan struct{} { return s.changes.wait() }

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
	for _, err = conn.Exec(ctx, `LISTEN `+changesChannel); err == nil; {
		s.changes.wake()
		quiet, cancel := context.WithTimeout(ctx, listenQuiet)
		_, err = conn.WaitForNotification(quiet)
		cancel()
	}
}
