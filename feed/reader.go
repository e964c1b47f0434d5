package feed

import (
	"context"
	"slices"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store"
)

const (
	batchSize = 1000
	// readBudget bounds the stored bytes that one call passes over for a narrow filter.
	readBudget = 4 << 20
)

var errExpired = fault.Errorf(fault.Expired, "the feed no longer reaches this cursor: take a new one with cursor=latest, then list the agents again")

// reader reads the feed as one filter and audience see it.
type reader struct {
	store *store.Store
	// filter includes the audience, and terms are all that it names, sorted.
	filter   search.Filter
	terms    []search.Term
	audience search.Clause
	// publicOnly keeps the position from moving over private agents' changes, which would show that there are some.
	publicOnly bool
	position   int64
	// feed is its extent at the reader's last read of the database, and nil before the first.
	feed *store.Feed
}

func newReader(db *store.Store, filter search.Filter, audience search.Clause) *reader {
	if audience != nil {
		filter = append(slices.Clone(filter), audience)
	}
	terms := append([]search.Term{}, slices.Concat(filter...)...)
	slices.Sort(terms)
	return &reader{store: db, filter: filter, terms: slices.Compact(terms), audience: audience}
}

// next reads a page from the database. It can be short, or empty, though there is more.
func (r *reader) next(ctx context.Context, limit int) (wire.ChangePage, error) {
	page := wire.ChangePage{Changes: []wire.Change{}, More: true}
	query := store.FeedQuery{PublicOnly: r.publicOnly, Wanted: r.terms, Limit: limit, Budget: readBudget}
	for page.More && len(page.Changes) < limit && query.Budget > 0 {
		query.After = r.position
		span, err := r.store.Changes(ctx, query)
		if err != nil {
			return wire.ChangePage{}, err
		}
		if span.Lost {
			return wire.ChangePage{}, errExpired
		}
		r.feed = &span.Feed
		r.take(span, &page, limit)
		query.Limit = batchSize
		query.Budget -= span.Cost
	}
	return page, nil
}

// take fills a page from a span that begins at or before the reader's position.
func (r *reader) take(span store.Span, page *wire.ChangePage, limit int) {
	for i := range span.Entries {
		entry := &span.Entries[i]
		if len(page.Changes) == limit {
			break
		}
		isHidden := r.publicOnly && !entry.Public
		if entry.Position <= r.position || isHidden {
			continue
		}
		if change, seen := r.see(entry); seen {
			page.Changes = append(page.Changes, change)
		}
		r.position = entry.Position
	}
	page.More = r.position < span.Feed.Of(r.publicOnly).Head
	page.NextCursor = cursor.Encode(cursorScope, r.position)
}

func (r *reader) see(entry *store.Entry) (wire.Change, bool) {
	before, after := entry.Terms(r.terms)
	was := before != nil && r.filter.Matches(before)
	is := after != nil && r.filter.Matches(after)
	if !was && !is {
		return wire.Change{}, false
	}
	// Of an agent that has since been hidden, a reader learns only that it must drop its copy.
	if is && r.isHiddenNow(entry) {
		return wire.Change{}, false
	}
	change := wire.Change{
		Type: wire.Updated, AgentID: entry.AgentID, SHA256: entry.SHA256, At: entry.At,
		Cursor: cursor.Encode(cursorScope, entry.Position),
	}
	switch {
	case !was:
		change.Type = wire.Added
	case !is:
		change.Type = wire.Removed
		change.SHA256 = ""
	}
	return change, true
}

func (r *reader) isHiddenNow(entry *store.Entry) bool {
	if !entry.Private || r.audience == nil {
		return false
	}
	isMember := slices.ContainsFunc(entry.Groups, func(group string) bool { return slices.Contains(r.audience, search.GroupTerm(group)) })
	return !isMember && !slices.Contains(r.audience, auth.RegistrantTerm(entry.RegisteredBy))
}
