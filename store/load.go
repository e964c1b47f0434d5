package store

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/search"
)

// Selection picks agents: a condition on the agents table, as a, and its arguments.
type Selection struct {
	where string
	args  []any
}

// ByID selects one agent.
func ByID(id string) Selection { return Selection{`a.id = $1`, []any{id}} }

// BySeq selects one agent.
func BySeq(seq int64) Selection { return Selection{`a.seq = $1`, []any{seq}} }

// ByIdentity selects the public agent and the private ones at a card URL.
func ByIdentity(identity string) Selection {
	return Selection{`(a.identity = $1 AND NOT a.private OR a.identity = $1 AND a.private)`, []any{identity}}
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
	// ToShow leaves out the cards' bytes and the rejected versions.
	ToShow Depth = iota
	// ToDecide loads all that judging a fetch needs: the rejected versions too, but unread unless the host still serves them.
	ToDecide
)

var selectAgents = `SELECT ` + prefixed("a", agentColumns) + `, ` + prefixed("c", crawlColumns) + `, ` + domainRulesSQL("a.domain") + `,
		NOT a.private AND EXISTS (SELECT FROM delistings d WHERE d.identity = a.identity),
		EXISTS (SELECT FROM agents twin WHERE twin.identity = a.identity AND twin.private AND twin.seq <> a.seq)
	FROM agents a JOIN crawls c ON c.agent = a.seq WHERE `

var selectVersions = map[Depth]string{
	ToShow: `SELECT v.agent, NULL::bytea, ` + prefixed("v", versionColumns) + ` FROM agents a JOIN versions v ON v.agent = a.seq
		WHERE v.number IN (a.accepted_version, a.waiting_version) AND `,
	ToDecide: `SELECT v.agent, CASE WHEN v.number IN (a.accepted_version, a.waiting_version) THEN v.body END, ` + columnsToDecide() + `
		FROM agents a JOIN crawls c ON c.agent = a.seq JOIN versions v ON v.agent = a.seq
		WHERE (` + isReadInFull + ` OR v.state = 'rejected') AND `,
}

// isReadInFull holds for the accepted and the waiting version, and for a rejected one that the host still serves.
const isReadInFull = `v.number IN (a.accepted_version, a.waiting_version, c.live_version)`

// columnsToDecide leaves out what was derived from the other rejected versions, as each can be as large as a card.
func columnsToDecide() string {
	empty := map[string]string{"revision": "0", "reading": "'{}'", "proven": "NULL"}
	columns := make([]string, len(versionColumns))
	for i, name := range versionColumns {
		columns[i] = "v." + name
		if value, ok := empty[name]; ok {
			columns[i] = `CASE WHEN ` + isReadInFull + ` THEN v.` + name + ` ELSE ` + value + ` END`
		}
	}
	return strings.Join(columns, ", ")
}

// IsUnread reports whether a version was loaded without its reading. It must be given one before it is changed.
func (v *Version) IsUnread() bool { return v.Revision == 0 }

// LoadSignatures gives each unread version with a content hash its signature, which tells it from others with that content.
func (tx *Tx) LoadSignatures(ctx context.Context, r *Record, contentHash string) error {
	for _, version := range r.Versions {
		if !version.IsUnread() || version.ContentHash != contentHash {
			continue
		}
		reading, err := scalar[card.Reading](ctx, tx.queries, `SELECT reading FROM versions WHERE agent = $1 AND number = $2`, r.Seq, version.Number)
		if err != nil {
			return err
		}
		version.Reading.Signature, version.saved.Reading.Signature = reading.Signature, reading.Signature
	}
	return nil
}

// Records reads the selected agents from one snapshot, in order of registration.
func (s *Store) Records(ctx context.Context, selection Selection, depth Depth) ([]*Record, error) {
	var load loader
	return load.result(s.snapshot(ctx, func(batch *pgx.Batch) { load.queue(batch, selection, depth) }))
}

// Record reads one agent, or gives ErrNotFound.
func (s *Store) Record(ctx context.Context, selection Selection, depth Depth) (*Record, error) {
	return first(s.Records(ctx, selection, depth))
}

// LockAll reads the selected agents and holds them until the transaction ends. For more than a few, use LockEach.
func (tx *Tx) LockAll(ctx context.Context, selection Selection) ([]*Record, error) {
	// The reads are statements of their own, so that they see what the last holder of the lock wrote.
	var (
		load  loader
		batch pgx.Batch
	)
	batch.Queue(lockAgents(selection), selection.args...)
	load.queue(&batch, selection, ToDecide)
	batch.Queue(`SELECT `+listingColumns+` FROM agents a JOIN listings l ON l.agent = a.seq WHERE `+selection.where, selection.args...).
		Query(load.readListings)
	return load.result(tx.db.SendBatch(ctx, &batch).Close())
}

func lockAgents(selection Selection) string {
	return `SELECT FROM agents a JOIN crawls c ON c.agent = a.seq WHERE ` + selection.where + ` ORDER BY a.seq FOR UPDATE`
}

// Lock is LockAll for one agent, or gives ErrNotFound.
func (tx *Tx) Lock(ctx context.Context, selection Selection) (*Record, error) {
	return first(tx.LockAll(ctx, selection))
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

func (l *loader) queue(batch *pgx.Batch, selection Selection, depth Depth) {
	l.bySeq = map[int64]*Record{}
	batch.Queue(selectAgents+selection.where+` ORDER BY a.seq`, selection.args...).Query(l.readAgents)
	batch.Queue(selectVersions[depth]+selection.where, selection.args...).Query(l.readVersions)
}

func (l *loader) result(err error) ([]*Record, error) {
	if err != nil {
		return nil, err
	}
	for _, record := range l.records {
		record.Accepted, record.Waiting = record.Version(record.acceptedNumber), record.Version(record.waitingNumber)
	}
	return l.records, nil
}

func (l *loader) readAgents(rows pgx.Rows) error {
	for rows.Next() {
		r := &Record{}
		if err := rows.Scan(slices.Concat(r.fields(), r.Crawl.fields(), r.Rules.fields(), []any{&r.Delisted, &r.PrivateTwin})...); err != nil {
			return err
		}
		r.usesKeySets = len(r.Crawl.KeySets) > 0
		l.records, l.bySeq[r.Seq] = append(l.records, r), r
	}
	return rows.Err()
}

func (l *loader) readVersions(rows pgx.Rows) error {
	for rows.Next() {
		var seq int64
		version := &Version{}
		if err := rows.Scan(append([]any{&seq, &version.Body}, version.fields()...)...); err != nil {
			return err
		}
		saved := *version
		version.saved = &saved
		if record := l.bySeq[seq]; record != nil {
			record.Versions = append(record.Versions, version)
		}
	}
	return rows.Err()
}

func (l *loader) readListings(rows pgx.Rows) error {
	return eachListing(rows, func(listing search.Listing) error {
		if record := l.bySeq[listing.Seq]; record != nil {
			record.published = &listing
		}
		return nil
	})
}

func prefixed(table string, columns []string) string {
	return table + "." + strings.Join(columns, ", "+table+".")
}
