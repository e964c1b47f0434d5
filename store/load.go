package store

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/search"
)

// Selection picks agents: a condition on the agents table, as a, and its arguments.
type Selection struct {
	where string
	args  []any
}

// ByID selects one agent.
func ByID(id string) Selection { return Selection{`a.id = $1`, []any{id}} }

// BySeq selects agents by their Seq.
func BySeq(seqs ...int64) Selection {
	if len(seqs) == 1 {
		return Selection{`a.seq = $1`, []any{seqs[0]}} // Postgres plans this one once
	}
	return Selection{`a.seq = ANY ($1)`, []any{seqs}}
}

// ByIdentity selects the public agent and the private ones at a card URL.
func ByIdentity(identity string) Selection {
	return Selection{`(a.identity = $1 AND NOT a.private OR a.identity = $1 AND a.private)`, []any{identity}}
}

// NamedBy selects the agents at some addresses, and those of an origin's manifests that may have one of them in an older spelling.
func NamedBy(origin string, identities []string) Selection {
	return Selection{`(a.identity = ANY ($2) AND NOT a.private OR a.identity = ANY ($2) AND a.private
		OR a.catalog = $1 AND a.catalog <> '' AND a.identity ~ '[?]|/agent\.json')`, []any{origin, identities}}
}

// ByDomain selects the agents on one host.
func ByDomain(domain string) Selection {
	return Selection{`a.domain = $1`, []any{domain}}
}

// Under selects the agents on a domain and its subdomains.
func Under(domain string) Selection {
	return Selection{`(a.domain = $1 OR right(a.domain, length($1) + 1) = '.' || $1)`, []any{domain}}
}

// Depth is how much of a record is loaded.
type Depth int

const (
	// WithoutBytes leaves out the cards' own bytes.
	WithoutBytes Depth = iota
	// WithBytes loads them, so that they can be verified and read again.
	WithBytes
)

// Address.HasPublic and HostWasRefused bear only on changes, so a plain read is spared their subqueries.
var (
	selectAgents       = agentsSQL("false", "false")
	selectLockedAgents = agentsSQL(
		`a.private AND EXISTS (SELECT FROM agents other WHERE other.identity = a.identity AND NOT other.private)`,
		`a.accepted_version = 0 AND `+wasRefusedSQL("a.domain"))
)

func agentsSQL(hasPublic, hostWasRefused string) string {
	return `SELECT ` + prefixed("a", agentColumns) + `, ` + prefixed("c", crawlColumns) + `, ` + rulesSQL("a.domain") + `,
			EXISTS (SELECT FROM delistings d WHERE d.identity = a.identity), ` + hasPublic + `,
			EXISTS (SELECT FROM agents other WHERE other.identity = a.identity AND other.private AND other.seq <> a.seq), ` + hostWasRefused + `
		FROM agents a JOIN crawls c ON c.agent = a.seq WHERE `
}

// isHeld is true of the versions v that are loaded with the agent a.
const isHeld = `v.agent = a.seq AND v.number IN (a.accepted_version, a.candidate_version)`

var selectVersions = map[Depth]string{WithoutBytes: versionsSQL("NULL::bytea"), WithBytes: versionsSQL("v.body")}

func versionsSQL(body string) string {
	return `SELECT v.agent, v.number = a.accepted_version, ` + body + `, octet_length(v.body), ` + prefixed("v", versionColumns) + `
		FROM agents a JOIN versions v ON ` + isHeld + ` WHERE `
}

// Records reads the selected agents from one snapshot, in order of registration.
func (s *Store) Records(ctx context.Context, selection Selection, depth Depth) ([]*Record, error) {
	var load loader
	err := s.snapshot(ctx, func(batch *pgx.Batch) { load.queue(batch, selectAgents, selection, depth) })
	return load.records, err
}

// Record reads one agent, or gives ErrNotFound.
func (s *Store) Record(ctx context.Context, selection Selection, depth Depth) (*Record, error) {
	return first(s.Records(ctx, selection, depth))
}

// Records reads the selected agents, and locks them until the transaction ends. For more than a few, use LockEach.
func (tx *Tx) Records(ctx context.Context, selection Selection, depth Depth) ([]*Record, error) {
	// The reads are statements of their own, so that they see what the last holder of the lock wrote.
	var (
		load  loader
		batch pgx.Batch
	)
	batch.Queue(lockAgents(selection), selection.args...)
	load.queue(&batch, selectLockedAgents, selection, depth)
	batch.Queue(`SELECT `+listingColumns+` FROM agents a JOIN listings l ON l.agent = a.seq WHERE `+selection.where, selection.args...).
		Query(load.readListings)
	err := tx.db.SendBatch(ctx, &batch).Close()
	return load.records, err
}

func lockAgents(selection Selection) string {
	return `SELECT FROM agents a JOIN crawls c ON c.agent = a.seq WHERE ` + selection.where + ` ORDER BY a.seq FOR UPDATE`
}

// Lock is Records for one agent, or gives ErrNotFound.
func (tx *Tx) Lock(ctx context.Context, selection Selection) (*Record, error) {
	return first(tx.Records(ctx, selection, WithoutBytes))
}

func first(records []*Record, err error) (*Record, error) {
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, ErrNotFound
	}
	return records[0], nil
}

// loader assembles records from several statements sent in one round trip.
type loader struct {
	records []*Record
	bySeq   map[int64]*Record
}

func (l *loader) queue(batch *pgx.Batch, agents string, selection Selection, depth Depth) {
	l.bySeq = map[int64]*Record{}
	batch.Queue(agents+selection.where+` ORDER BY a.seq`, selection.args...).Query(l.readAgents)
	batch.Queue(selectVersions[depth]+selection.where, selection.args...).Query(l.readVersions)
}

func (l *loader) readAgents(rows pgx.Rows) error {
	for rows.Next() {
		r := &Record{}
		if err := rows.Scan(slices.Concat(agentFields(&r.Agent, &versionNumbers{}), crawlFields(&r.Crawl), addressFields(&r.Address))...); err != nil {
			return err
		}
		l.records = append(l.records, r)
		l.bySeq[r.Seq] = r
	}
	return rows.Err()
}

func (l *loader) readVersions(rows pgx.Rows) error {
	for rows.Next() {
		var (
			seq        int64
			isAccepted bool
			version    agent.Version
		)
		if err := rows.Scan(append([]any{&seq, &isAccepted, &version.Body, &version.Bytes}, versionFields(&version)...)...); err != nil {
			return err
		}
		switch record := l.bySeq[seq]; {
		case record == nil: // it came between two statements of a transaction
		case isAccepted:
			record.Accepted = &version
		default:
			record.Candidate = &version
		}
	}
	return rows.Err()
}

func (l *loader) readListings(rows pgx.Rows) error {
	return eachListing(rows, func(listing search.Listing) error {
		if record := l.bySeq[listing.Seq]; record != nil {
			record.listing = &listing
		}
		return nil
	})
}

func prefixed(table string, columns []string) string {
	return table + "." + strings.Join(columns, ", "+table+".")
}
