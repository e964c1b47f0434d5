package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/client/wire"
)

// Poll is all that one scheduled fetch of an agent's card needs.
type Poll struct {
	Seq   int64
	Fence int64
	// Source has only what a fetch needs.
	Source agent.Source
	// Server is the host with its port, which is what can be slow.
	Server                   string
	Private, Listed, Blocked bool
	// Crawl has only NewerTriedAt, SettledByReader, Served and Recent.
	Crawl agent.Crawl
}

// Lease asks for due work. What it gets is due again after For, in case its worker dies.
type Lease struct {
	Limit int
	For   time.Duration
	// Busy hosts are passed over.
	Busy []string
}

// due selects the keys of up to $1 due rows of a table, passing over the hosts in $3 and the rows of other workers.
func due(table, key, host string) string {
	return `ANY (ARRAY (SELECT ` + key + ` FROM ` + table + ` WHERE next_at <= now() AND ` + host + ` <> ALL (coalesce($3::text[], '{}'))
		ORDER BY next_at LIMIT $1 FOR UPDATE SKIP LOCKED))`
}

func (l Lease) args() []any { return []any{l.Limit, l.For, l.Busy} }

var leasePolls = `WITH c AS (UPDATE crawls SET next_at = now() + $2 WHERE agent = ` + due("crawls", "agent", "host") + ` RETURNING *)
	SELECT a.seq, nextval('fences'), a.identity, a.source_kind, a.card_url, a.entry, a.domain, a.credentials, a.private_network,
		c.host, a.private, a.status = 'listed', a.status <> 'listed' AND ` + blockSQL("a.domain") + ` <> '',
		c.newer_tried_at, c.settled_revision, c.live_sha256, c.etag, c.last_modified, c.lifetime, c.recent
	FROM c, LATERAL (SELECT * FROM agents WHERE seq = c.agent LIMIT 1) a`

// LeasePolls takes the cards that are most overdue.
func (s *Store) LeasePolls(ctx context.Context, lease Lease) ([]Poll, error) {
	rows, _ := s.db.Query(ctx, leasePolls, lease.args()...) // rows carries the error
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (Poll, error) {
		var p Poll
		source, crawl := &p.Source, &p.Crawl
		err := row.Scan(&p.Seq, &p.Fence, &source.Identity, (*string)(&source.Kind), &source.URL, &source.Entry, &source.Domain, &source.Credentials, &source.PrivateNetwork,
			&p.Server, &p.Private, &p.Listed, &p.Blocked,
			&crawl.NewerTriedAt, &crawl.SettledByReader, &crawl.SHA256, &crawl.ETag, &crawl.LastModified, &crawl.Lifetime, (*[]byte)(&crawl.Recent))
		return p, err
	})
}

// NextFence returns the fencing token for a fetch that begins now.
func (q queries) NextFence(ctx context.Context) (int64, error) {
	return scalar[int64](ctx, q, `SELECT nextval('fences')`)
}

// ClaimRefresh reports whether a time has passed since the last claim for an agent, and makes one if it has.
func (s *Store) ClaimRefresh(ctx context.Context, seq int64, gap time.Duration) (bool, error) {
	tag, err := s.db.Exec(ctx, `UPDATE crawls SET refreshed_at = now() WHERE agent = $1 AND (refreshed_at IS NULL OR refreshed_at <= now() - $2::interval)`, seq, gap)
	return tag.RowsAffected() > 0, err
}

// PostponePoll sets the next poll of an agent, unless it is listed by now.
func (s *Store) PostponePoll(ctx context.Context, seq int64, at time.Time) error {
	return s.exec(ctx, `UPDATE crawls SET next_at = $2 WHERE agent = (SELECT seq FROM agents WHERE seq = $1 AND status <> 'listed' FOR SHARE)`, seq, at)
}

// Unchanged is the result of a poll that found a settled card as it was.
type Unchanged struct {
	Seq, Fence int64
	Served     agent.Served
	Check      wire.Check
	NextAt     time.Time
}

// SaveUnchanged writes one narrow row for each result. It drops those that something newer has overtaken.
func (s *Store) SaveUnchanged(ctx context.Context, results []Unchanged) error {
	// A locked row is being decided by someone else, who also schedules it.
	return s.exec(ctx, `UPDATE crawls c SET fence = r.fence, checked_at = r.checked_at, good_at = r.checked_at, next_at = r.next_at,
			etag = r.etag, last_modified = r.last_modified, lifetime = r.lifetime, recent = substring(r.checked || c.recent FOR $10)
		FROM unnest($1::bigint[], $2::bigint[], $3::timestamptz[], $4::timestamptz[], $5::text[], $6::text[], $7::text[], $8::text[], $9::bytea[])
			AS r (agent, fence, checked_at, next_at, sha256, etag, last_modified, lifetime, checked)
		WHERE c.agent = ANY (ARRAY (SELECT agent FROM crawls WHERE agent = ANY ($1) FOR UPDATE SKIP LOCKED))
			AND c.agent = r.agent AND c.fence < r.fence AND c.live_sha256 = r.sha256 AND c.settled_revision > 0`,
		column(results, func(r Unchanged) int64 { return r.Seq }),
		column(results, func(r Unchanged) int64 { return r.Fence }),
		column(results, func(r Unchanged) time.Time { return r.Check.At }),
		column(results, func(r Unchanged) time.Time { return r.NextAt }),
		column(results, func(r Unchanged) string { return r.Served.SHA256 }),
		column(results, func(r Unchanged) string { return r.Served.ETag }),
		column(results, func(r Unchanged) string { return r.Served.LastModified }),
		column(results, func(r Unchanged) string { return r.Served.Lifetime }),
		column(results, func(r Unchanged) []byte { return agent.Recent(nil).With(r.Check) }),
		agent.RecentSize)
}

func column[Row, Value any](rows []Row, pick func(Row) Value) []Value {
	values := make([]Value, len(rows))
	for i, row := range rows {
		values[i] = pick(row)
	}
	return values
}

// unsettle makes agents due for a full check, and outdates the fetches that are under way for them.
const unsettle = `UPDATE crawls c SET settled_revision = 0, next_at = least(c.next_at, now()), fence = nextval('fences')`

// UnsettleDomain has the cards of one host fetched whole and checked in full.
func (q queries) UnsettleDomain(ctx context.Context, domain string) error {
	return q.exec(ctx, unsettle+`, etag = '', last_modified = '' FROM agents a WHERE a.seq = c.agent AND a.domain = $1`, domain)
}

// UnsettleAll has every agent checked in full.
func (q queries) UnsettleAll(ctx context.Context) error { return q.exec(ctx, unsettle) }

// Reach counts hosts by whether their latest check got an answer.
type Reach struct{ Silent, Answering int }

// Reach counts over the listed agents.
func (s *Store) Reach(ctx context.Context) (Reach, error) {
	return one[Reach](ctx, s.queries, `SELECT count(*) FILTER (WHERE silent), count(*) FILTER (WHERE NOT silent)
		FROM (SELECT bool_and(no_answer) AS silent FROM crawls
			WHERE NOT EXISTS (SELECT FROM agents WHERE seq = agent AND status <> 'listed') GROUP BY host) hosts`)
}
