// Package leased runs background work that is leased from the database.
package leased

import (
	"context"
	"log/slog"
	"time"

	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/store"
)

// Runner holds what every kind of leased work shares.
type Runner struct {
	Store     *store.Store
	LeaseTime time.Duration
	Log       *slog.Logger
}

// Run leases jobs and does them, until ctx ends.
func Run[Job any](ctx context.Context, r Runner, name string, workers int,
	lease func(context.Context, store.Lease) ([]Job, error), host func(Job) string, do func(context.Context, Job) error,
) {
	scheduler := crawler.Scheduler[Job]{
		Lease: func(ctx context.Context, limit int, busy []string) ([]Job, error) {
			jobs, err := lease(ctx, store.Lease{Limit: limit, For: r.LeaseTime, Busy: busy})
			if len(jobs) == 0 {
				return nil, err
			}
			// They may be due because Postgres's clock has just jumped, and must not be scheduled by the old time.
			return jobs, r.Store.SyncClock(ctx)
		},
		LeaseTime: r.LeaseTime, Host: host, Work: do, Workers: workers, Log: r.Log.With("work", name),
	}
	scheduler.Run(ctx)
}
