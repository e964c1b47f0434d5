package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Many agents are loaded in batches, each of about this many bytes of cards, and of no more agents than this.
const (
	batchBytes  = 2 << 20
	batchAgents = 256
)

// cardSizes selects the sizes of the cards that ToDecide reads in full, for the agent a with the crawl c.
const cardSizes = `SELECT octet_length(v.body) AS size FROM versions v WHERE v.agent = a.seq AND ` + isReadInFull

// CardSizes returns the sizes of the cards that loading an agent reads. It reads none of them.
func (q queries) CardSizes(ctx context.Context, seq int64) ([]int, error) {
	return scalar[[]int](ctx, q, `SELECT ARRAY (SELECT size FROM agents a JOIN crawls c ON c.agent = a.seq, LATERAL (`+cardSizes+`) sizes
		WHERE a.seq = $1)`, seq)
}

// batches splits a selection, in order of registration.
func (q queries) batches(ctx context.Context, selection Selection) ([]Selection, error) {
	type sized struct{ Seq, Bytes int64 }
	agents, err := all[sized](ctx, q, `SELECT a.seq, (SELECT coalesce(sum(size), 0) FROM (`+cardSizes+`) sizes)
		FROM agents a JOIN crawls c ON c.agent = a.seq WHERE `+selection.where+` ORDER BY a.seq`, selection.args...)
	var (
		batches []Selection
		seqs    []int64
		bytes   int64
	)
	for i, agent := range agents {
		seqs, bytes = append(seqs, agent.Seq), bytes+agent.Bytes
		if bytes >= batchBytes || len(seqs) == batchAgents || i == len(agents)-1 {
			batches = append(batches, Selection{`a.seq = ANY ($1)`, []any{seqs}})
			seqs, bytes = nil, 0
		}
	}
	return batches, err
}

// EachRecord visits the selected agents, as ToDecide loads them. It holds only a few in memory at once.
func (s *Store) EachRecord(ctx context.Context, selection Selection, visit func(*Record) error) error {
	return s.eachRecord(ctx, selection, visit, func(batch Selection) ([]*Record, error) { return s.Records(ctx, batch, ToDecide) })
}

// LockEach is LockAll for any number of agents. It holds only a few in memory at once, and so sends
// the writes that the transaction has held back before each batch.
func (tx *Tx) LockEach(ctx context.Context, selection Selection, visit func(*Record) error) error {
	// Every row is locked before the first write, which may lock a key set that another agent's writer needs.
	if err := tx.exec(ctx, lockAgents(selection), selection.args...); err != nil {
		return err
	}
	return tx.eachRecord(ctx, selection, visit, func(batch Selection) ([]*Record, error) {
		writes := tx.writes
		tx.writes = pgx.Batch{}
		if err := tx.db.SendBatch(ctx, &writes).Close(); err != nil {
			return nil, err
		}
		return tx.LockAll(ctx, batch)
	})
}

func (q queries) eachRecord(ctx context.Context, selection Selection, visit func(*Record) error, load func(Selection) ([]*Record, error)) error {
	batches, err := q.batches(ctx, selection)
	if err != nil {
		return err
	}
	for _, batch := range batches {
		records, err := load(batch)
		if err != nil {
			return err
		}
		for _, record := range records {
			if err := visit(record); err != nil {
				return err
			}
		}
	}
	return nil
}
