package registry

import (
	"context"
	"slices"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store"
)

const (
	feedBatch = 1000
	// feedBudget bounds the stored bytes that one call passes over for a narrow filter.
	feedBudget = 4 << 20
)

var errFeedExpired = fault.Errorf(fault.Expired, "the feed no longer reaches this cursor: take a new one with cursor=latest, then list the agents again")

// feedReader reads the feed as one filter and audience see it.
type feedReader struct {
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

func newFeedReader(db *store.Store, filter search.Filter, audience search.Clause) *feedReader {
	if audience != nil {
		filter = append(slices.Clone(filter), audience)
	}
	terms := append([]search.Term{}, slices.Concat(filter...)...)
	slices.Sort(terms)
	return &feedReader{store: db, filter: filter, terms: slices.Compact(terms), audience: audience}
}

// next reads a page from the database. It can be short, or empty, though there is more.
func (f *feedReader) next(ctx context.Context, limit int) (ChangePage, error) {
	page := ChangePage{Changes: []Change{}, More: true}
	query := store.FeedQuery{PublicOnly: f.publicOnly, Wanted: f.terms, Limit: limit, Budget: feedBudget}
	for page.More && len(page.Changes) < limit && query.Budget > 0 {
		query.After = f.position
		span, err := f.store.Changes(ctx, query)
		if err != nil {
			return ChangePage{}, err
		}
		if span.Lost {
			return ChangePage{}, errFeedExpired
		}
		f.feed = &span.Feed
		f.take(span, &page, limit)
		query.Limit, query.Budget = feedBatch, query.Budget-span.Cost
	}
	return page, nil
}

// take fills a page from a span that begins at or before the reader's position.
func (f *feedReader) take(span store.Span, page *ChangePage, limit int) {
	for i := range span.Entries {
		entry := &span.Entries[i]
		if len(page.Changes) == limit {
			break
		}
		if entry.Position <= f.position || f.publicOnly && !entry.Public {
			continue
		}
		if change, seen := f.see(entry); seen {
			page.Changes = append(page.Changes, change)
		}
		f.position = entry.Position
	}
	page.More = f.position < span.Feed.Of(f.publicOnly).Head
	page.NextCursor = cursor.Encode(feedScope, f.position)
}

func (f *feedReader) see(entry *store.Entry) (Change, bool) {
	before, after := entry.Terms(f.terms)
	was := before != nil && f.filter.Matches(before)
	is := after != nil && f.filter.Matches(after)
	if !was && !is {
		return Change{}, false
	}
	// Of an agent that has since been hidden, a reader learns only that it must drop its copy.
	if is && f.isHiddenNow(entry) {
		return Change{}, false
	}
	change := Change{
		Type: Updated, AgentID: entry.AgentID, SHA256: entry.SHA256, At: entry.At,
		Cursor: cursor.Encode(feedScope, entry.Position), position: entry.Position,
	}
	switch {
	case !was:
		change.Type = Added
	case !is:
		change.Type, change.SHA256 = Removed, ""
	}
	return change, true
}

func (f *feedReader) isHiddenNow(entry *store.Entry) bool {
	if !entry.Private || f.audience == nil {
		return false
	}
	isMember := slices.ContainsFunc(entry.Groups, func(group string) bool { return slices.Contains(f.audience, search.GroupTerm(group)) })
	return !isMember && !slices.Contains(f.audience, auth.RegistrantTerm(entry.RegisteredBy))
}
