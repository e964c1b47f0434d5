package store

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

const (
	clockSyncInterval = time.Second
	clockSyncTimeout  = 5 * time.Second
)

// databaseClock belongs to the process, which has one database.
var databaseClock clock

// Now is the present by Postgres's clock, which all replicas share. Use it for every time that is stored, or
// compared with a stored one. It has the precision and the zone that stored times come back in.
func Now() time.Time { return databaseClock.at(time.Now()).UTC().Truncate(time.Microsecond) }

// clock follows a remote clock between readings of it. Before the first, it is the local clock.
type clock struct{ anchor atomic.Pointer[clockAnchor] }

// clockAnchor is one moment by both clocks. local is monotonic, so setting this machine's clock changes nothing.
type clockAnchor struct{ local, remote time.Time }

func (c *clock) at(local time.Time) time.Time {
	anchor := c.anchor.Load()
	if anchor == nil {
		return local
	}
	return anchor.remote.Add(local.Sub(anchor.local))
}

// correct takes a reading that was made between two local moments. It moves the clock only as far as
// the reading proves it wrong, so a slow round trip does no harm.
func (c *clock) correct(asked, reading, answered time.Time) {
	switch {
	case c.at(answered).Before(reading):
		c.anchor.Store(&clockAnchor{local: answered, remote: reading})
	case c.at(asked).After(reading):
		c.anchor.Store(&clockAnchor{local: asked, remote: reading})
	default:
		c.anchor.CompareAndSwap(nil, &clockAnchor{local: answered, remote: answered.Round(0)})
	}
}

// SyncClock corrects Now by a reading of Postgres's clock. An open Store does so every second.
func (s *Store) SyncClock(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, clockSyncTimeout)
	defer cancel()
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return fmt.Errorf("read Postgres's clock: %w", err)
	}
	defer conn.Release()
	asked := time.Now()
	reading, err := scalar[time.Time](ctx, queries{conn}, `SELECT now()`)
	if err != nil {
		return fmt.Errorf("read Postgres's clock: %w", err)
	}
	databaseClock.correct(asked, reading, time.Now())
	return nil
}

// followClock keeps Now in step, through drift and failovers, until stop is called.
func (s *Store) followClock() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		tick := time.NewTicker(clockSyncInterval)
		defer tick.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
				_ = s.SyncClock(ctx) // without Postgres, the clock runs on from the last reading
			}
		}
	}()
	return cancel
}

// ClockSkew is how far Now is ahead of this machine's clock, in whole seconds. It converts the times that others
// judge by their own clocks, such as the expiry of a JWT or a cookie.
func ClockSkew() time.Duration { return time.Until(Now()).Round(time.Second) }
