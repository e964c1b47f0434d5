package search

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"
)

const (
	pollInterval = 500 * time.Millisecond
	// readTimeout ends a read on a connection that died without a word.
	readTimeout   = 15 * time.Second
	readBatchSize = 500
)

// Feed is where listings come from. The index keeps a listing for a while, so its memory must not be reused.
type Feed interface {
	// EachListing visits one snapshot in Seq order, and returns the position that it reflects.
	EachListing(ctx context.Context, visit func(Listing) error) (position int64, err error)
	// ListingsSince returns what changed after a position, from at most limit changes.
	ListingsSince(ctx context.Context, position int64, limit int) (ListingUpdate, error)
}

// Follower keeps an Index in step with a Feed.
type Follower struct {
	feed  Feed
	log   *slog.Logger
	index atomic.Pointer[Index]
	ready chan struct{}
	// currentAt is when the last successful round began.
	currentAt atomic.Pointer[time.Time]
	// begun counts the rounds of reading that have started.
	begun atomic.Int64

	// turn is held for a round, and guards the fields below. Unlike a mutex, it can be waited for with a context.
	turn      chan struct{}
	succeeded int64 // the number of the last round that did
	position  int64
}

// NewFollower returns a follower whose index is empty until Run or CatchUp has built it.
func NewFollower(feed Feed, log *slog.Logger) *Follower {
	f := &Follower{feed: feed, log: log, ready: make(chan struct{}), turn: make(chan struct{}, 1)}
	f.index.Store(newIndex())
	f.currentAt.Store(new(time.Now()))
	return f
}

// Index returns the current index. Ask again for each request, since a rebuild replaces it.
func (f *Follower) Index() *Index { return f.index.Load() }

// Ready reports whether the index has been built.
func (f *Follower) Ready() bool {
	select {
	case <-f.ready:
		return true
	default:
		return false
	}
}

// WaitReady waits until the index has been built.
func (f *Follower) WaitReady(ctx context.Context) error {
	select {
	case <-f.ready:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Lag returns the time since the index was last known to be current.
func (f *Follower) Lag() time.Duration { return time.Since(*f.currentAt.Load()) }

// Run builds the index and follows the feed until ctx ends, retrying whatever fails.
// changed returns a channel that closes at the next notification.
func (f *Follower) Run(ctx context.Context, changed func() <-chan struct{}) {
	failing := false
	for {
		notified := changed()
		err := f.CatchUp(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			f.log.Warn("search cannot read changes; it answers from what it has and keeps trying", "error", err)
		case err == nil && failing:
			f.log.Info("search has caught up")
		}
		failing = err != nil
		if failing {
			notified = nil
		}
		select {
		case <-ctx.Done():
			return
		case <-notified:
		case <-time.After(pollInterval):
		}
	}
}

// CatchUp returns once all that was committed before the call is searchable. Concurrent callers share reads.
func (f *Follower) CatchUp(ctx context.Context) error {
	// A round that is under way may have read the feed before the caller's commit. Any later one will do.
	needed := f.begun.Load() + 1
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if f.succeeded >= needed {
		return nil
	}
	round := f.begun.Add(1)
	start := time.Now()
	wasReady := f.Ready()
	read := f.follow
	if !wasReady {
		read = f.rebuild
	}
	if err := read(ctx); err != nil {
		return err
	}
	f.succeeded = round
	f.currentAt.Store(&start)
	if !wasReady {
		close(f.ready)
	}
	return nil
}

func (f *Follower) follow(ctx context.Context) error {
	for {
		readCtx, cancel := context.WithTimeout(ctx, readTimeout)
		update, err := f.feed.ListingsSince(readCtx, f.position, readBatchSize)
		cancel()
		if err != nil {
			return fmt.Errorf("read changes for search: %w", err)
		}
		if update.Lost {
			f.log.Warn("search lost its place in the change feed, and is rebuilding its index", "position", f.position)
			return f.rebuild(ctx)
		}
		f.Index().apply(update)
		f.position = update.Position
		if !update.More {
			return nil
		}
	}
}

// rebuild leaves the old index answering until the new one is whole.
func (f *Follower) rebuild(ctx context.Context) error {
	ix, position, err := build(ctx, f.feed)
	if err != nil {
		return err
	}
	f.index.Store(ix)
	f.position = position
	return nil
}
