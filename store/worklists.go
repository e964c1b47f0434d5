package store

import (
	"context"

	"github.com/agentdex-project/agentdex/client/wire"
)

// worklistSQL returns a condition on the agents table, as w.
func worklistSQL(list wire.Worklist) string {
	switch list {
	case wire.WorklistWaiting:
		return `w.queued`
	case wire.WorklistFailing:
		return `w.seq IN (SELECT agent FROM crawls WHERE failures > 0)`
	}
	return `w.status = '` + string(list) + `'`
}

// WorklistPage reads up to limit agents of one of wire.Worklists, in order of registration.
func (s *Store) WorklistPage(ctx context.Context, list wire.Worklist, after int64, limit int) (ListPage[*Record], error) {
	type found struct {
		Total int
		// Seqs has one more than the limit where the list goes on. Fitting counts those that the page has room for.
		Seqs    []int64
		Fitting int
	}
	members := ` FROM agents w WHERE ` + worklistSQL(list)
	chosen, err := one[found](ctx, s.queries, `SELECT (SELECT count(*)`+members+`), array_agg(seq ORDER BY seq), count(*) FILTER (WHERE earlier < $3)
		FROM (SELECT seq, `+sumOfEarlier(heldBytes, "seq")+` AS earlier
			FROM (SELECT w.seq, w.accepted_version, w.candidate_version`+members+` AND w.seq > $1 ORDER BY w.seq LIMIT $2) page) sized`,
		after, limit+1, PageBytes)
	if err != nil {
		return ListPage[*Record]{}, err
	}
	page, seqs := ListPage[*Record]{Total: chosen.Total}, chosen.Seqs[:min(chosen.Fitting, limit)]
	if len(seqs) < len(chosen.Seqs) {
		page.Next = seqs[len(seqs)-1]
	}
	if len(seqs) == 0 {
		return page, nil
	}
	page.Items, err = s.Records(ctx, BySeq(seqs...), WithoutBytes)
	return page, err
}

const heldBytes = `(SELECT sum(octet_length(body)) FROM versions WHERE agent = page.seq AND number IN (page.accepted_version, page.candidate_version))`
