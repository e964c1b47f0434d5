package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store/schema"
)

// Classes of advisory lock.
const (
	_ = schema.LockClass + iota // migrations
	lockSite
	lockEverySite
	lockSecrets
	lockTokens
	lockRestore
	lockQueue
)

const deadlockRetries = 3

// Tx is one transaction. Save and Audit are held back and sent with the commit,
// so the transaction's own reads do not see them.
type Tx struct {
	queries
	writes     pgx.Batch
	changes    []Change
	termCounts map[search.Term]int32
}

// Transact runs work in a transaction, and runs it again after a deadlock.
func (s *Store) Transact(ctx context.Context, work func(*Tx) error) error {
	for attempt := 0; ; attempt++ {
		if err := s.transactOnce(ctx, work); !isDeadlock(err) || attempt == deadlockRetries {
			return err
		}
	}
}

func (s *Store) transactOnce(ctx context.Context, work func(*Tx) error) error {
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	if _, err := conn.Exec(ctx, `BEGIN`); err != nil {
		return err
	}
	tx := &Tx{queries: queries{conn}, termCounts: map[search.Term]int32{}}
	if err = work(tx); err == nil {
		// The feed is locked and released within one round trip, so a stalled process holds up no other writer.
		tx.queueChanges()
		tx.writes.Queue(`COMMIT`).Exec(checkCommitted)
		err = conn.SendBatch(ctx, &tx.writes).Close()
	}
	if err != nil {
		_, _ = conn.Exec(ctx, `ROLLBACK`) // where this fails, Release discards the connection
	}
	return err
}

// Flush sends the writes that are held back, so that the transaction's next reads see them.
func (tx *Tx) Flush(ctx context.Context) error {
	if tx.writes.Len() == 0 {
		return nil
	}
	writes := tx.writes
	tx.writes = pgx.Batch{}
	return tx.db.SendBatch(ctx, &writes).Close()
}

// LockSite makes the transaction the only one that adds agents to a registrable domain, or changes the rules for it.
func (tx *Tx) LockSite(ctx context.Context, site string) error {
	return tx.exec(ctx, `SELECT pg_advisory_xact_lock_shared($1, 0), pg_advisory_xact_lock($2, hashtext($3))`, lockEverySite, lockSite, site)
}

// LockEverySite is LockSite for a rule that can span registrable domains, as a block of a hosting service does.
func (tx *Tx) LockEverySite(ctx context.Context) error {
	return tx.lockClass(ctx, lockEverySite)
}

// lockClass takes the one lock of a class until the transaction ends.
func (tx *Tx) lockClass(ctx context.Context, class int) error {
	return tx.exec(ctx, `SELECT pg_advisory_xact_lock($1, 0)`, class)
}

// checkCommitted catches the COMMIT of a failed transaction, which Postgres answers without an error.
func checkCommitted(tag pgconn.CommandTag) error {
	if tag.String() != "COMMIT" {
		return pgx.ErrTxCommitRollback
	}
	return nil
}
