package store

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/search"
)

func TestTagAndSkillQueriesUseTheTermIndex(t *testing.T) {
	s := open(t)
	ok(t, s.exec(t.Context(), `
		INSERT INTO listings SELECT n, false, now(), convert_to(repeat('x', 600), 'UTF8'), '{}', '{}' FROM generate_series(1, 5000) n;
		INSERT INTO listing_terms SELECT n, false, unnest(ARRAY['audience:public', 'tag:' || n % 200, 'skill:' || n % 500, 'auth:none', 'domain:' || n])
			FROM generate_series(1, 5000) n;
		INSERT INTO term_counts SELECT term, count(*) FROM listing_terms GROUP BY term;
		ANALYZE`))
	for name, test := range map[string]struct {
		filter search.Filter
		total  int
	}{
		"a tag":         {search.Filter{{"tag:7"}}, 25},
		"a skill":       {search.Filter{{"skill:7"}}, 10},
		"either tag":    {search.Filter{{"tag:7", "tag:8"}}, 50},
		"tag and skill": {search.Filter{{"tag:7"}, {"skill:7"}}, 5},
		"common first":  {search.Filter{{"auth:none"}, {"tag:7"}}, 25},
	} {
		for _, audience := range []search.Clause{nil, {search.Public}, {search.Public, search.GroupTerm("finance")}} {
			query := ListQuery{Filter: test.filter, Audience: audience, Limit: 20}
			same(t, name, must(s.List(t.Context(), query)).Total, test.total)
			sql, args := query.statement(summaryItems)
			plan := strings.Join(must(pgx.CollectRows(must(s.db.Query(t.Context(), `EXPLAIN `+sql, args...)), pgx.RowTo[string])), "\n")
			if !strings.Contains(plan, "listing_terms_by_term") || strings.Contains(plan, "Seq Scan") {
				t.Errorf("%s, for %v, has the plan:\n%s", name, audience, plan)
			}
		}
	}
}

func TestSnapshotThatFailsHalfWayLeavesNoConnectionInATransaction(t *testing.T) {
	s := open(t)
	add(t, s, "a.test", search.Public)
	for range 3 {
		failed := s.snapshot(t.Context(), func(batch *pgx.Batch) { batch.Queue(`SELECT 1 / (head - head) FROM feed`) })
		same(t, "the state", sqlState(failed), "22012")
		_, stopped := s.EachListing(t.Context(), func(search.Listing) error { return pgx.ErrTooManyRows })
		same(t, "the visitor's error", stopped != nil, true)
		for _, conn := range s.pool.AcquireAllIdle(t.Context()) {
			status := conn.Conn().PgConn().TxStatus()
			conn.Release()
			same(t, "the status of a pooled connection", status, 'I')
		}
	}
	add(t, s, "b.test", search.Public)
}
