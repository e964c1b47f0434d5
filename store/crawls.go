package store

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// Crawl is the state of polling one agent.
type Crawl struct {
	NextAt time.Time
	// Ticket is that of the last fetch applied. A result with a lower one is out of date.
	Ticket       int64
	CheckedAt    time.Time
	GoodAt       time.Time
	NewerTriedAt time.Time
	// LiveVersion is the version that the host last served, or 0 after a card that was refused.
	LiveVersion int
	// SettledRevision is the reader's revision where an unchanged card leaves nothing to decide, and otherwise 0.
	SettledRevision int
	Failures        int
	// FailingFor is how long checks have been seen to bring no good card.
	FailingFor time.Duration
	// NoAnswer is set when the latest check got no HTTP answer at all.
	NoAnswer bool
	// Idle is set while the agent is not on show.
	Idle bool
	// Host has the port too, where the card's URL names one.
	Host string
	Served
	// KeySets joins those of the accepted and the waiting version.
	KeySets map[string]string
	Problem []card.Finding
	Recent  Recent
}

// Served describes the body that the host last sent.
type Served struct {
	SHA256       string
	ETag         string
	LastModified string
	// Lifetime is the Cache-Control that came with it, which a 304 need not repeat.
	Lifetime string
}

var crawlColumns = []string{
	"next_at", "ticket", "checked_at", "good_at", "newer_tried_at", "live_version", "settled_revision", "failures",
	"no_answer", "idle", "host", "live_sha256", "etag", "last_modified", "lifetime", "key_sets", "problem", "recent",
	"failing_for",
}

func (c *Crawl) fields() []any {
	return []any{
		&c.NextAt, &c.Ticket, &c.CheckedAt, &c.GoodAt, &c.NewerTriedAt, &c.LiveVersion, &c.SettledRevision, &c.Failures,
		&c.NoAnswer, &c.Idle, &c.Host, &c.SHA256, &c.ETag, &c.LastModified, &c.Lifetime, &c.KeySets, &c.Problem, (*[]byte)(&c.Recent),
		&c.FailingFor,
	}
}

// Poll is all that one fetch of a known agent's card needs.
type Poll struct {
	Seq     int64
	Ticket  int64
	CardURL string
	Host    string
	// Server is the host with its port, which is what can be slow.
	Server          string
	PrivateNetwork  bool
	Private         bool
	Credentials     []byte
	NewerTriedAt    time.Time
	LiveVersion     int
	SettledRevision int
	Idle            bool
	Served
	Blocked bool
}

var pollColumns = `a.seq, nextval('tickets'), a.card_url, a.domain, c.host, a.private_network, a.private, a.credentials, c.newer_tried_at,
	c.live_version, c.settled_revision, c.idle, c.live_sha256, c.etag, c.last_modified, c.lifetime, c.idle AND ` + isBlocked("a.domain")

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

// LeasePolls takes the cards that are most overdue.
func (s *Store) LeasePolls(ctx context.Context, lease Lease) ([]Poll, error) {
	return all[Poll](ctx, s.queries, `WITH c AS (UPDATE crawls SET next_at = now() + $2 WHERE agent = `+due("crawls", "agent", "host")+` RETURNING *)
		SELECT `+pollColumns+` FROM c, LATERAL (SELECT * FROM agents WHERE seq = c.agent LIMIT 1) a`, lease.args()...)
}

// StartRefresh begins a fetch out of turn. With a gap, it gives ErrNotFound where
// another refresh with a gap began less than that long ago.
func (s *Store) StartRefresh(ctx context.Context, seq int64, gap time.Duration) (Poll, error) {
	if gap > 0 {
		err := s.execOne(ctx, `UPDATE crawls SET refreshed_at = now() WHERE agent = $1 AND (refreshed_at IS NULL OR refreshed_at <= now() - $2::interval)`, seq, gap)
		if err != nil {
			return Poll{}, err
		}
	}
	return one[Poll](ctx, s.queries, `SELECT `+pollColumns+` FROM agents a JOIN crawls c ON c.agent = a.seq WHERE a.seq = $1`, seq)
}

// PostponeIdlePoll sets the next poll of an agent, unless it has come on show.
func (s *Store) PostponeIdlePoll(ctx context.Context, seq int64, at time.Time) error {
	return s.exec(ctx, `UPDATE crawls SET next_at = $2 WHERE agent = $1 AND idle`, seq, at)
}

// Unchanged is the result of a poll that found a settled card as it was.
type Unchanged struct {
	Poll   Poll
	Served Served
	Check  wire.Check
	NextAt time.Time
}

// SaveUnchanged writes one narrow row for each result. It drops those that something newer has overtaken.
func (s *Store) SaveUnchanged(ctx context.Context, results []Unchanged) error {
	var (
		seqs, tickets               []int64
		versions                    []int
		checkedAts, nextAts         []time.Time
		etags, modifieds, lifetimes []string
		checks                      [][]byte
		idles                       []bool
	)
	for _, r := range results {
		seqs, tickets, versions = append(seqs, r.Poll.Seq), append(tickets, r.Poll.Ticket), append(versions, r.Poll.LiveVersion)
		checkedAts, nextAts = append(checkedAts, r.Check.At), append(nextAts, r.NextAt)
		etags, modifieds, lifetimes = append(etags, r.Served.ETag), append(modifieds, r.Served.LastModified), append(lifetimes, r.Served.Lifetime)
		checks, idles = append(checks, Recent(nil).With(r.Check)), append(idles, r.Poll.Idle)
	}
	// A locked row is being decided by someone else, who also schedules it.
	return s.exec(ctx, `UPDATE crawls c SET ticket = r.ticket, checked_at = r.checked_at, good_at = r.checked_at, next_at = r.next_at,
			etag = r.etag, last_modified = r.last_modified, lifetime = r.lifetime, recent = substring(r.checked || c.recent FOR $11)
		FROM unnest($1::bigint[], $2::bigint[], $3::integer[], $4::timestamptz[], $5::timestamptz[], $6::text[], $7::text[], $8::text[], $9::bytea[], $10::boolean[])
			AS r (agent, ticket, live_version, checked_at, next_at, etag, last_modified, lifetime, checked, idle)
		WHERE c.agent = ANY (ARRAY (SELECT agent FROM crawls WHERE agent = ANY ($1) FOR UPDATE SKIP LOCKED))
			AND c.agent = r.agent AND c.ticket < r.ticket AND c.live_version = r.live_version AND c.idle = r.idle AND c.settled_revision > 0`,
		seqs, tickets, versions, checkedAts, nextAts, etags, modifieds, lifetimes, checks, idles, recentSize)
}

// unsettle makes agents due for a full check, and outdates the fetches that are under way for them.
const unsettle = `UPDATE crawls c SET settled_revision = 0, next_at = least(c.next_at, now()), ticket = nextval('tickets')
	FROM agents a WHERE a.seq = c.agent AND `

// UnsettleDomain has the agents on one host checked in full.
func (q queries) UnsettleDomain(ctx context.Context, domain string) error {
	selection := ByDomain(domain)
	return q.exec(ctx, unsettle+selection.where, selection.args...)
}

// UnsettleAll has every agent checked in full.
func (q queries) UnsettleAll(ctx context.Context) error { return q.exec(ctx, unsettle+`true`) }

// Reach counts hosts by whether their latest check got an answer.
type Reach struct{ Silent, Answering int }

// Reach counts over the agents that are on show.
func (s *Store) Reach(ctx context.Context) (Reach, error) {
	return one[Reach](ctx, s.queries, `SELECT count(*) FILTER (WHERE silent), count(*) FILTER (WHERE NOT silent)
		FROM (SELECT bool_and(no_answer) AS silent FROM crawls WHERE NOT idle GROUP BY host) hosts`)
}
