package registry

import (
	"bytes"
	"context"
	"strconv"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store"
)

// Page asks for one page of a list.
type Page = cursor.Page

// AgentList is one page of agents, as the JSON of their summaries.
type AgentList struct {
	Summaries  [][]byte
	Total      int
	NextCursor string
}

// AppendJSON appends the list as the API gives it.
func (l AgentList) AppendJSON(dst []byte) []byte {
	dst = append(append(dst, `{"agents":[`...), bytes.Join(l.Summaries, []byte{','})...)
	dst = strconv.AppendInt(append(dst, `],"total":`...), int64(l.Total), 10)
	if l.NextCursor != "" {
		dst = strconv.AppendQuote(append(dst, `,"nextCursor":`...), l.NextCursor)
	}
	return append(dst, '}')
}

// List reads the agents that meet a filter from Postgres, in order of registration.
func (r *Registry) List(ctx context.Context, caller auth.Caller, filter search.Filter, page Page) (AgentList, error) {
	found, next, err := list(ctx, r, caller, filter, page, r.store.List)
	return AgentList{Summaries: found.Items, Total: found.Total, NextCursor: next}, err
}

// Cards is List for the cards' own bytes.
func (r *Registry) Cards(ctx context.Context, caller auth.Caller, filter search.Filter, page Page) (wire.CardList, error) {
	found, next, err := list(ctx, r, caller, filter, page, r.store.ListCards)
	return wire.CardList{Cards: found.Items, Total: found.Total, NextCursor: next}, err
}

func list[T any](ctx context.Context, r *Registry, caller auth.Caller, filter search.Filter, page Page,
	read func(context.Context, store.ListQuery) (store.ListPage[T], error),
) (found store.ListPage[T], next string, err error) {
	query, scope := store.ListQuery{Filter: filter, Audience: caller.Audience()}, "agents?"+filter.String()
	if err := r.Authorize(caller); err != nil {
		return found, "", err
	}
	query.Limit, err = page.Start(scope, &query.After)
	if err != nil {
		return found, "", err
	}
	if found, err = read(ctx, query); found.Next != 0 {
		next = cursor.Encode(scope, found.Next)
	}
	return found, next, err
}

// index returns the search index for a page of a given size.
func (r *Registry) index(caller auth.Caller, limit *int) (*search.Index, error) {
	if err := r.Authorize(caller); err != nil {
		return nil, err
	}
	size, err := cursor.PageSize(*limit)
	if err != nil {
		return nil, err
	}
	if !r.follower.Ready() {
		return nil, errIndexLoading
	}
	*limit = size
	return r.follower.Index(), nil
}

var errIndexLoading = &fault.Error{Kind: fault.Unavailable, Message: "the search index is still loading; try again shortly", RetryAfter: time.Second}

// Search ranks the agents that the caller may see. It reads memory alone, so it answers while Postgres is down.
func (r *Registry) Search(caller auth.Caller, query search.Query) (search.Result, error) {
	index, err := r.index(caller, &query.Limit)
	if err != nil {
		return search.Result{}, err
	}
	query.Audience = caller.Audience()
	return index.Search(query)
}

// Tags lists the tags of the agents that the caller may see, by count.
func (r *Registry) Tags(caller auth.Caller, query search.TagQuery) (wire.TagPage, error) {
	index, err := r.index(caller, &query.Limit)
	if err != nil {
		return wire.TagPage{}, err
	}
	query.Audience = caller.Audience()
	return index.Tags(query)
}
