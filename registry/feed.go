package registry

import (
	"context"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/store"
)

const (
	// MaxWait is the longest that a reader of the feed can wait for a change.
	MaxWait = time.Minute
	// LatestCursor starts reading at the end of the feed.
	LatestCursor = "latest"

	feedScope = "changes"
	feedBatch = 1000
	// feedScanLimit bounds the changes that one call passes over for a narrow filter.
	feedScanLimit = 20 * feedBatch
	feedBackstop  = time.Second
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
	Filter card.Filter
	Page
	// Wait is how long to wait where there is none yet.
	Wait time.Duration
}

var errFeedExpired = Errorf(Expired, "the feed no longer reaches this cursor: take a new one with cursor=latest, then list the agents again")

// Changes reads the feed in commit order, so a reader that follows its cursors misses nothing.
// When ctx ends during the wait, it returns the empty page.
func (r *Registry) Changes(ctx context.Context, caller Caller, query ChangeQuery) (ChangePage, error) {
	if err := r.Admit(caller); err != nil {
		return ChangePage{}, err
	}
	if query.Wait < 0 || query.Wait > MaxWait {
		return ChangePage{}, Errorf(Invalid, "wait must be from 0 to %d seconds", int(MaxWait.Seconds()))
	}
	reader, limit, err := r.feedReader(ctx, caller, query)
	if err != nil {
		return ChangePage{}, err
	}
	deadline := time.After(query.Wait)
	for {
		changed, start := r.store.Changed(), reader.position
		page, err := reader.next(ctx, limit)
		if query.Wait > 0 && len(page.Changes) > 0 {
			err = r.confirm(ctx, caller) // the token may have ended during the wait
		}
		switch {
		case query.Wait > 0 && ctx.Err() != nil:
			return ChangePage{Changes: []Change{}, NextCursor: cursor.Encode(feedScope, start)}, nil //nolint:nilerr // ending a wait is no failure
		case err != nil:
			return ChangePage{}, err
		case len(page.Changes) > 0 || page.More || query.Wait == 0:
			return page, nil
		}
		select {
		case <-changed:
		case <-time.After(feedBackstop):
		case <-deadline:
			return page, nil
		case <-ctx.Done():
			return page, nil
		}
	}
}

func (r *Registry) feedReader(ctx context.Context, caller Caller, query ChangeQuery) (*feedReader, int, error) {
	reader := newFeedReader(r.store, query.Filter, caller.audience())
	if query.Cursor == "" || query.Cursor == LatestCursor {
		feed, err := r.store.Feed(ctx)
		if err != nil {
			return nil, 0, err
		}
		if reader.position = feed.Pruned; query.Cursor == LatestCursor {
			reader.position = feed.Head
		}
		query.Cursor = ""
	}
	limit, err := query.start(feedScope, &reader.position)
	return reader, limit, err
}

// feedReader reads the feed as one filter and audience see it.
type feedReader struct {
	store    *store.Store
	filter   card.Filter
	position int64
}

func newFeedReader(db *store.Store, filter card.Filter, audience card.Clause) *feedReader {
	if audience != nil {
		filter = append(slices.Clone(filter), audience)
	}
	return &feedReader{store: db, filter: filter}
}

func (f *feedReader) next(ctx context.Context, limit int) (ChangePage, error) {
	page, batch := ChangePage{Changes: []Change{}, More: true}, limit
	for scanned := 0; page.More && len(page.Changes) < limit && scanned < feedScanLimit; batch = feedBatch {
		changes, feed, err := f.store.Changes(ctx, f.position, batch)
		if err != nil {
			return ChangePage{}, err
		}
		if !feed.Reaches(f.position) {
			return ChangePage{}, errFeedExpired
		}
		for _, stored := range changes {
			if len(page.Changes) == limit {
				break
			}
			if change, seen := f.see(stored); seen {
				page.Changes = append(page.Changes, change)
			}
			f.position = stored.Position
		}
		page.More, scanned = f.position < feed.Head, scanned+batch
	}
	page.NextCursor = cursor.Encode(feedScope, f.position)
	return page, nil
}

func (f *feedReader) see(stored store.Change) (Change, bool) {
	was, is := stored.Before != nil && f.filter.Matches(stored.Before), stored.After != nil && f.filter.Matches(stored.After)
	change := Change{Type: Updated, AgentID: stored.AgentID, SHA256: stored.SHA256, At: stored.At, position: stored.Position}
	switch {
	case !was && !is:
		return Change{}, false
	case !was:
		change.Type = Added
	case !is:
		change.Type, change.SHA256 = Removed, ""
	}
	change.Cursor = cursor.Encode(feedScope, stored.Position)
	return change, true
}
