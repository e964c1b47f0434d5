package registry

import (
	"context"
	"errors"
	"time"

	"github.com/agentdex-project/agentdex/client/wire"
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
		err := r.transact(ctx, system, func(tx *txn) error {
			record, err := tx.Lock(ctx, store.BySeq(seq))
			if err != nil || record.Status != wire.Pending || record.Private {
				return err
			}
			tx.delete(record)
			tx.audit("agent.expire", record.ID, record.CardURL, "no curator decided on it within --pending-expiry")
			return nil
		})
		if err := ignoreMissing(err); err != nil {
			return err
		}
	}
	return nil
}
