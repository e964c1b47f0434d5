package registry

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store"
)

// IndexStats describes the search index, for monitoring.
type IndexStats struct {
	// Indexed is how many agents this process can search, and Public how many of them are not private.
	Indexed, Public int
	// IndexLag is how long ago it last knew that it was current.
	IndexLag time.Duration
}

// IndexStats describes the search index, and reports false while there is none.
func (r *Registry) IndexStats() (IndexStats, bool) {
	if !r.follower.Ready() {
		return IndexStats{}, false
	}
	index := r.follower.Index()
	public, err := index.Search(search.Query{Audience: search.Clause{search.Public}, Limit: 1})
	return IndexStats{Indexed: index.Len(), Public: public.Total, IndexLag: r.follower.Lag()}, err == nil
}

// Backlog is how much work is outstanding.
type Backlog = store.Backlog

// Backlog measures the outstanding work for all agents.
func (r *Registry) Backlog(ctx context.Context) (Backlog, error) { return r.store.Backlog(ctx, true) }

// PublicBacklog measures the outstanding work for the agents that are not private.
func (r *Registry) PublicBacklog(ctx context.Context) (Backlog, error) {
	return r.store.Backlog(ctx, false)
}
