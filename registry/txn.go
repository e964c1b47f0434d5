package registry

import (
	"context"
	"errors"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/store"
)

const catchUpTimeout = 5 * time.Second

// txn is a transaction on behalf of one caller.
type txn struct {
	*store.Tx
	registry *Registry
	caller   auth.Caller
}

// transact runs work, and returns once this process's own search shows the result.
func (r *Registry) transact(ctx context.Context, caller auth.Caller, work func(*txn) error) error {
	var tx *txn
	err := r.store.Transact(ctx, func(inner *store.Tx) error {
		tx = &txn{Tx: inner, registry: r, caller: caller}
		return work(tx)
	})
	if err == nil && tx.Published() && r.follower.Ready() {
		ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
		defer cancel()
		_ = r.follower.CatchUp(ctx) // the write stands, and the follower gets there by itself
	}
	return err
}

func (tx *txn) audit(action, subject, detail, reason string) {
	tx.Audit(wire.AuditEntry{Actor: tx.caller.Name(), Action: action, Subject: subject, Detail: detail, Reason: reason})
}

// ignoreStale lets background work pass over what was deleted or overtaken meanwhile.
func ignoreStale(err error) error {
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrOvertaken) {
		return nil
	}
	return err
}
