package feed

import (
	"context"
	"sync"
	"time"

	"github.com/agentdex-project/agentdex/store"
)

const (
	// backstopInterval is how often the watcher reads without a notification, as one can be lost.
	backstopInterval = time.Second
	// watchTimeout ends a read on a connection that died without a word.
	watchTimeout = 15 * time.Second
)

// watcher reads each new change once for all the readers that wait in this process. It runs only while there are some.
type watcher struct {
	mu      sync.Mutex
	waiters int
	// pending is the round that has yet to be read, and nil while the watcher does not run.
	pending *feedRound
}

// feedRound is one read of the watcher's.
type feedRound struct {
	// after is the position that it reads from, and afterPublic the last public one up to there.
	after, afterPublic int64

	// done closes once the fields below are set. next is nil where the read failed or was lost, which stops the watcher.
	done chan struct{}
	span store.Span
	err  error
	next *feedRound
}

func newFeedRound(after, afterPublic int64) *feedRound {
	return &feedRound{after: after, afterPublic: afterPublic, done: make(chan struct{})}
}

// continues reports whether the round goes on from where a reader is.
func (round *feedRound) continues(r *reader) bool {
	after := round.after
	if r.publicOnly {
		after = round.afterPublic
	}
	if r.position > after {
		return r.feed != nil // only the database can say whether a position that the watcher has yet to reach is a real one
	}
	return r.position == after
}

// enter keeps the watcher running until leave is called.
func (w *watcher) enter() (leave func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiters++
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.waiters--
	}
}

// join returns the round that a reader can wait for, or nil where it must first read the database by itself.
func (w *watcher) join(r *reader) *feedRound {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pending == nil && r.feed != nil {
		w.pending = newFeedRound(r.feed.Head, r.feed.Public.Head)
		go w.watch(r.store, w.pending)
	}
	if w.pending == nil || !w.pending.continues(r) {
		return nil
	}
	return w.pending
}

func (w *watcher) watch(db *store.Store, round *feedRound) {
	for {
		changed := db.Changed()
		round.read(db)
		w.finish(round)
		if round.next == nil {
			return
		}
		if round.next.after == round.span.Feed.Head {
			select {
			case <-changed:
			case <-time.After(backstopInterval):
			}
		}
		if w.stopIfIdle() {
			return
		}
		round = round.next
	}
}

func (round *feedRound) read(db *store.Store) {
	ctx, cancel := context.WithTimeout(context.Background(), watchTimeout)
	defer cancel()
	round.span, round.err = db.Changes(ctx, store.FeedQuery{After: round.after, Limit: batchSize, Budget: readBudget})
	if round.err != nil || round.span.Lost {
		return
	}
	round.next = newFeedRound(round.after, round.afterPublic)
	for _, entry := range round.span.Entries {
		round.next.after = entry.Position
		if entry.Public {
			round.next.afterPublic = entry.Position
		}
	}
}

func (w *watcher) finish(round *feedRound) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = round.next
	close(round.done)
}

func (w *watcher) stopIfIdle() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiters == 0 {
		w.pending = nil
	}
	return w.pending == nil
}
