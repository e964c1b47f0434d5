package registry

import (
	"context"
	"errors"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/store"
)

const (
	tidyInterval = 10 * time.Minute
	expiryBatch  = 1000
)

// tidy drops what has run out, now and at intervals, until ctx ends.
func (r *Registry) tidy(ctx context.Context) {
	for ctx.Err() == nil {
		err := errors.Join(r.store.Prune(ctx, store.Now().Add(-r.config.FeedRetention)), r.expirePending(ctx))
		if err != nil && ctx.Err() == nil {
			r.log.Warn("pruning failed; trying again later", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(tidyInterval, r.config.FeedRetention, r.config.PendingExpiry)):
		}
	}
}

// expirePending deletes the agents of strangers that no curator has decided on in time. Anyone can register them again.
func (r *Registry) expirePending(ctx context.Context) error {
	expired, err := r.store.ExpiredPending(ctx, r.config.PendingExpiry, expiryBatch)
	if err != nil {
		return err
	}
	for _, seq := range expired {
		if err := r.ingestOwn(ctx, arrival{seq: seq, what: agent.Expired{After: r.config.PendingExpiry}}); err != nil {
			return err
		}
	}
	return nil
}
