package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/agentdex-project/agentdex/store"
)

const restoreCheckInterval = 2 * time.Second

// prepareAfterRestores does the work of a start again whenever the database is restored under the running process,
// since a backup can be older than this version, these flags or this key. started is where the feed last began.
func (p *process) prepareAfterRestores(ctx context.Context, db *store.Store, started int64) {
	ticker := time.NewTicker(restoreCheckInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		feed, err := db.Feed(ctx)
		if err != nil || feed.Started == started {
			continue // the other readers of the database report an outage
		}
		if err := p.prepareData(ctx); err != nil {
			slog.Warn("cannot prepare the restored database; trying again", "error", err)
			continue
		}
		started = feed.Started
	}
}
