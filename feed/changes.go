package feed

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/search"
)

const cursorScope = "changes"

// Query asks for the changes after a cursor, or without one, from the oldest that is kept.
type Query struct {
	Filter search.Filter
	cursor.Page
	// Wait is how long to wait where there is none yet.
	Wait time.Duration
}

// Changes reads the feed in commit order, so a reader that follows its cursors misses nothing.
// When ctx ends during the wait, it returns the empty page.
func (f *Feed) Changes(ctx context.Context, caller auth.Caller, query Query) (wire.ChangePage, error) {
	if err := caller.NeedAccess(f.config.Private); err != nil {
		return wire.ChangePage{}, err
	}
	if query.Wait < 0 || query.Wait > wire.MaxWait {
		return wire.ChangePage{}, fault.Errorf(fault.Invalid, "wait must be from 0 to %d seconds", int(wire.MaxWait.Seconds()))
	}
	r, limit, err := f.readerFor(ctx, caller, query)
	if err != nil {
		return wire.ChangePage{}, err
	}
	if query.Wait == 0 {
		return r.next(ctx, limit)
	}
	start := r.position
	page, err := f.awaitChanges(ctx, r, limit, query.Wait)
	if len(page.Changes) > 0 {
		err = f.config.Auth.Confirm(ctx, caller) // the token may have ended during the wait
	}
	if ctx.Err() != nil {
		return emptyPage(start), nil //nolint:nilerr // ending a wait is no failure
	}
	if err != nil {
		return wire.ChangePage{}, err
	}
	return page, nil
}

func emptyPage(position int64) wire.ChangePage {
	return wire.ChangePage{Changes: []wire.Change{}, NextCursor: cursor.Encode(cursorScope, position)}
}

func (f *Feed) readerFor(ctx context.Context, caller auth.Caller, query Query) (*reader, int, error) {
	r := newReader(f.store, query.Filter, caller.Audience())
	r.publicOnly = slices.Equal(r.audience, search.Clause{search.Public})
	if query.Cursor == "" || query.Cursor == wire.LatestCursor {
		feed, err := f.store.Feed(ctx)
		if err != nil {
			return nil, 0, err
		}
		extent := feed.Of(r.publicOnly)
		r.position = extent.Pruned
		if query.Cursor == wire.LatestCursor {
			r.position = extent.Head
		}
		query.Cursor = ""
	}
	limit, err := query.Start(cursorScope, &r.position)
	return r, limit, err
}

// awaitChanges reads the database only until the reader is level with the watcher, and then shares the watcher's reads.
func (f *Feed) awaitChanges(ctx context.Context, r *reader, limit int, wait time.Duration) (wire.ChangePage, error) {
	leave := f.watcher.enter()
	defer leave()
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for {
		if round := f.watcher.join(r); round != nil {
			page, err := r.await(waiting, round, limit)
			if !errors.Is(err, errExpired) {
				return page, err
			}
		}
		// Where the watcher has lost its place, this tells whether the reader has too.
		page, err := r.next(ctx, limit)
		if err != nil || len(page.Changes) > 0 || page.More || waiting.Err() != nil {
			return page, err
		}
	}
}

// await follows the watcher's rounds until one has a change for the reader, or ctx ends.
func (r *reader) await(ctx context.Context, round *feedRound, limit int) (wire.ChangePage, error) {
	page := emptyPage(r.position)
	for ; len(page.Changes) == 0; round = round.next {
		select {
		case <-ctx.Done():
			return page, nil
		case <-round.done:
		}
		if round.err != nil {
			return wire.ChangePage{}, round.err
		}
		if round.span.Lost {
			return wire.ChangePage{}, errExpired
		}
		r.take(round.span, &page, limit)
	}
	return page, nil
}
