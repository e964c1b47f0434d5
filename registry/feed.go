package registry

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/search"
)

const (
	// MaxWait is the longest that a reader of the feed can wait for a change.
	MaxWait = time.Minute
	// LatestCursor starts reading at the end of the feed.
	LatestCursor = "latest"

	feedScope = "changes"
)

// ChangeType says what a change means to one reader.
type ChangeType string

// The types of change. An agent that starts or stops meeting the reader's filter is added or removed.
const (
	Added   ChangeType = "added"
	Updated ChangeType = "updated"
	Removed ChangeType = "removed"
)

// Change is one entry of the feed.
type Change struct {
	Type    ChangeType `json:"type"`
	AgentID string     `json:"agentId"`
	// SHA256 is that of the accepted card, and is left out of a removal.
	SHA256 string    `json:"sha256,omitempty"`
	At     time.Time `json:"at"`
	// Cursor goes on reading after this change.
	Cursor string `json:"cursor"`

	position int64
}

// ChangePage is the next part of the feed. NextCursor is always set.
type ChangePage struct {
	Changes    []Change `json:"changes"`
	NextCursor string   `json:"nextCursor"`
	// More is set where the feed goes on already.
	More bool `json:"more"`
}

// ChangeQuery asks for the changes after a cursor, or without one, from the oldest that is kept.
type ChangeQuery struct {
	Filter search.Filter
	Page
	// Wait is how long to wait where there is none yet.
	Wait time.Duration
}

// Changes reads the feed in commit order, so a reader that follows its cursors misses nothing.
// When ctx ends during the wait, it returns the empty page.
func (r *Registry) Changes(ctx context.Context, caller auth.Caller, query ChangeQuery) (ChangePage, error) {
	if err := r.Authorize(caller); err != nil {
		return ChangePage{}, err
	}
	if query.Wait < 0 || query.Wait > MaxWait {
		return ChangePage{}, fault.Errorf(fault.Invalid, "wait must be from 0 to %d seconds", int(MaxWait.Seconds()))
	}
	reader, limit, err := r.feedReader(ctx, caller, query)
	if err != nil {
		return ChangePage{}, err
	}
	if query.Wait == 0 {
		return reader.next(ctx, limit)
	}
	start := reader.position
	page, err := r.awaitChanges(ctx, reader, limit, query.Wait)
	if len(page.Changes) > 0 {
		err = r.confirm(ctx, caller) // the token may have ended during the wait
	}
	if ctx.Err() != nil {
		return emptyPage(start), nil //nolint:nilerr // ending a wait is no failure
	}
	if err != nil {
		return ChangePage{}, err
	}
	return page, nil
}

func emptyPage(position int64) ChangePage {
	return ChangePage{Changes: []Change{}, NextCursor: cursor.Encode(feedScope, position)}
}

func (r *Registry) feedReader(ctx context.Context, caller auth.Caller, query ChangeQuery) (*feedReader, int, error) {
	reader := newFeedReader(r.store, query.Filter, caller.Audience())
	reader.publicOnly = slices.Equal(reader.audience, search.Clause{search.Public})
	if query.Cursor == "" || query.Cursor == LatestCursor {
		feed, err := r.store.Feed(ctx)
		if err != nil {
			return nil, 0, err
		}
		extent := feed.Of(reader.publicOnly)
		if reader.position = extent.Pruned; query.Cursor == LatestCursor {
			reader.position = extent.Head
		}
		query.Cursor = ""
	}
	limit, err := query.start(feedScope, &reader.position)
	return reader, limit, err
}

// awaitChanges reads the database only until the reader is level with the watcher, and then shares the watcher's reads.
func (r *Registry) awaitChanges(ctx context.Context, reader *feedReader, limit int, wait time.Duration) (ChangePage, error) {
	leave := r.watcher.enter()
	defer leave()
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for {
		if round := r.watcher.join(reader); round != nil {
			page, err := reader.await(waiting, round, limit)
			if !errors.Is(err, errFeedExpired) {
				return page, err
			}
		}
		// Where the watcher has lost its place, this tells whether the reader has too.
		page, err := reader.next(ctx, limit)
		if err != nil || len(page.Changes) > 0 || page.More || waiting.Err() != nil {
			return page, err
		}
	}
}

// await follows the watcher's rounds until one has a change for the reader, or ctx ends.
func (f *feedReader) await(ctx context.Context, round *feedRound, limit int) (ChangePage, error) {
	page := emptyPage(f.position)
	for ; len(page.Changes) == 0; round = round.next {
		select {
		case <-ctx.Done():
			return page, nil
		case <-round.done:
		}
		if round.err != nil {
			return ChangePage{}, round.err
		}
		if round.span.Lost {
			return ChangePage{}, errFeedExpired
		}
		f.take(round.span, &page, limit)
	}
	return page, nil
}
