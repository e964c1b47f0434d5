package registry

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/store"
)

// IndexStats describes the search index, for monitoring.
type IndexStats struct {
	// Indexed is how many agents this process can search, and IndexLag how long ago it last knew that it was current.
	Indexed  int
	IndexLag time.Duration
}

// IndexStats describes the search index, and reports false while there is none.
func (r *Registry) IndexStats() (IndexStats, bool) {
	if !r.follower.Ready() {
		return IndexStats{}, false
	}
	return IndexStats{Indexed: r.follower.Index().Len(), IndexLag: r.follower.Lag()}, true
}

// Backlog is how much work is outstanding.
type Backlog = store.Backlog

// Backlog measures the outstanding work.
func (r *Registry) Backlog(ctx context.Context) (Backlog, error) { return r.store.Backlog(ctx) }
