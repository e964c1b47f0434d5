package store

import (
	"context"
)

// Many agents are loaded in batches, each of about this many bytes of cards, and of no more agents than this.
const (
	batchBytes  = 2 << 20
	batchAgents = 256
)

// cardSizes selects the sizes of the cards that are loaded with the agent a.
const cardSizes = `SELECT octet_length(v.body) AS size FROM versions v WHERE ` + isHeld

// CardSizes returns the sizes of the cards that loading an agent reads. It reads none of them.
func (q queries) CardSizes(ctx context.Context, seq int64) ([]int, error) {
	return scalar[[]int](ctx, q, `SELECT ARRAY (SELECT size FROM agents a, LATERAL (`+cardSizes+`) sizes
		WHERE a.seq = $1)`, seq)
}

// batches splits a selection, in order of registration.
func (q queries) batches(ctx context.Context, selection Selection) ([]Selection, error) {
	type sized struct{ Seq, Bytes int64 }
	agents, err := all[sized](ctx, q, `SELECT a.seq, (SELECT coalesce(sum(size), 0) FROM (`+cardSizes+`) sizes)
		FROM agents a WHERE `+selection.where+` ORDER BY a.seq`, selection.args...)
	var (
		batches []Selection
		seqs    []int64
		bytes   int64
	)
	for i, agent := range agents {
		seqs = append(seqs, agent.Seq)
		bytes += agent.Bytes
		if bytes >= batchBytes || len(seqs) == batchAgents || i == len(agents)-1 {
			batches = append(batches, BySeq(seqs...))
			seqs, bytes = nil, 0
		}
	}
	return batches, err
}

// EachRecord visits the selected agents, with their bytes. It holds only a few in memory at once.
func (s *Store) EachRecord(ctx context.Context, selection Selection, visit func(*Record) error) error {
	return s.eachRecord(ctx, selection, visit, func(batch Selection) ([]*Record, error) { return s.Records(ctx, batch, WithBytes) })
}

// LockEach is Records for any number of agents. It holds only a few in memory at once, and so sends
// the writes that the transaction has held back before each batch.
func (tx *Tx) LockEach(ctx context.Context, selection Selection, visit func(*Record) error) error {
	// Every row is locked before the first write, which may lock a key set that another agent's writer needs.
	if err := tx.exec(ctx, lockAgents(selection), selection.args...); err != nil {
		return err
	}
	return tx.eachRecord(ctx, selection, visit, func(batch Selection) ([]*Record, error) {
		if err := tx.Flush(ctx); err != nil {
			return nil, err
		}
		return tx.Records(ctx, batch, WithBytes)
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
