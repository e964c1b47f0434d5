package store

import (
	"context"

	"github.com/agentdex-project/agentdex/client/wire"
)

const isDelisted = `(NOT w.private AND EXISTS (SELECT FROM delistings d WHERE d.identity = w.identity))`

// offShow has an index, so the lists that begin with it never scan the agents on show.
const offShow = `w.seq IN (SELECT agent FROM crawls WHERE idle)`

// worklistSQL holds conditions on the agents table, as w.
var worklistSQL = map[wire.Worklist]string{
	wire.WorklistWaiting: `w.waiting_version > 0 AND w.status IN ('pending', 'listed') AND NOT w.withdrawn AND NOT ` + isDelisted + ` AND NOT ` + isBlocked("w.domain"),
	wire.WorklistFailing: `w.seq IN (SELECT agent FROM crawls WHERE failures > 0)`,
	// A block or a demand for a signature suspends an agent too.
	wire.WorklistSuspended: offShow + ` AND (w.status = 'suspended' OR w.status = 'listed' AND NOT w.gone AND NOT w.withdrawn
		OR w.status = 'pending' AND ` + isBlocked("w.domain") + `) AND NOT ` + isDelisted,
	wire.WorklistRejected: offShow + ` AND w.status = 'rejected'`,
	wire.WorklistGone:     offShow + ` AND (w.gone OR w.withdrawn)`,
	wire.WorklistDelisted: offShow + ` AND ` + isDelisted,
}

// WorklistPage reads up to limit agents of a worklist, in order of registration.
func (s *Store) WorklistPage(ctx context.Context, list wire.Worklist, after int64, limit int) (ListPage[*Record], error) {
	type found struct {
		Total int
		// Seqs has one more than the limit where the list goes on. Fitting counts those that the page has room for.
		Seqs    []int64
		Fitting int
	}
	members := ` FROM agents w WHERE ` + worklistSQL[list]
	chosen, err := one[found](ctx, s.queries, `SELECT (SELECT count(*)`+members+`), array_agg(seq ORDER BY seq), count(*) FILTER (WHERE earlier < $3)
		FROM (SELECT seq, `+sumOfEarlier(heldBytes, "seq")+` AS earlier
			FROM (SELECT w.seq, w.accepted_version, w.waiting_version`+members+` AND w.seq > $1 ORDER BY w.seq LIMIT $2) page) sized`,
		after, limit+1, PageBytes)
	if err != nil {
		return ListPage[*Record]{}, err
	}
	page, seqs := ListPage[*Record]{Total: chosen.Total}, chosen.Seqs[:min(chosen.Fitting, limit)]
	if len(seqs) < len(chosen.Seqs) {
		page.Next = seqs[len(seqs)-1]
	}
	page.Items, err = s.Records(ctx, Selection{`a.seq = ANY ($1)`, []any{seqs}}, ToShow)
	return page, err
}

const heldBytes = `(SELECT sum(octet_length(body)) FROM versions WHERE agent = page.seq AND number IN (page.accepted_version, page.waiting_version))`
