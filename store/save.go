package store

import (
	"context"
	"reflect"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/search"
)

const (
	// KeptVersions is how many of an agent's versions stay, beside the accepted one and the candidate.
	KeptVersions = 50
	// keptMinor is how many of the latest are sure to be among them. Of the others, real accepted changes stay longest.
	keptMinor = 10
	// keptUnlisted is how many of its latest versions an agent keeps while it has never been listed, beside the rejected ones.
	keptUnlisted = 3
)

var (
	upsertAgent   = upsert("agents", agentColumns)
	upsertCrawl   = upsert("crawls", append([]string{"agent", "host"}, crawlColumns...))
	insertVersion = insert("versions", append([]string{"agent", "body"}, versionColumns...))
	updateVersion = `UPDATE versions SET (agent, ` + strings.Join(versionColumns, ", ") + `) = (` + placeholders(len(versionColumns)+1) + `)
		WHERE agent = $1 AND number = $2`
)

// NextSeq reserves the Seq of a new record.
func (q queries) NextSeq(ctx context.Context) (int64, error) {
	return scalar[int64](ctx, q, `SELECT nextval('agent_seq')`)
}

// Save replaces a new or locked record with next. listing is nil where next is unlisted.
// A key set that nobody follows yet is first due at keyCheck.
func (tx *Tx) Save(r *Record, next agent.Agent, listing *search.Listing, keyCheck time.Time) {
	if next.Deleted {
		tx.writes.Queue(`DELETE FROM agents WHERE seq = $1`, r.Seq)
		listing = nil
	} else {
		tx.writes.Queue(upsertAgent, agentFields(&next, new(numbersOf(next)))...)
		tx.writes.Queue(upsertCrawl, append([]any{next.Seq, next.Server()}, crawlFields(&next.Crawl)...)...)
		tx.saveVersions(r.Agent, next)
		tx.followKeySets(r.Agent, next, keyCheck)
	}
	tx.saveDelisting(r.Agent, next)
	tx.publish(r, next, listing)
	r.Agent = next
}

func (tx *Tx) saveVersions(last, next agent.Agent) {
	stored := map[int]*agent.Version{}
	for _, version := range last.Versions() {
		stored[version.Number] = version
	}
	for _, version := range next.Versions() {
		tx.saveVersion(next.Seq, stored[version.Number], version)
		delete(stored, version.Number)
	}
	for _, left := range stored {
		if left.State == agent.VersionWaiting {
			tx.writes.Queue(`UPDATE versions SET state = 'superseded' WHERE agent = $1 AND number = $2`, next.Seq, left.Number)
		}
	}
	if next.LastVersion > last.LastVersion {
		tx.pruneVersions(next)
	}
	if last.Private && !next.Private {
		// Making an agent public publishes its current card alone.
		tx.writes.Queue(`UPDATE versions SET withheld = true WHERE agent = $1 AND state = 'accepted' AND number <> $2`, next.Seq, numbersOf(next).accepted)
	}
}

func (tx *Tx) saveVersion(seq int64, stored, version *agent.Version) {
	switch {
	case stored == nil:
		tx.writes.Queue(insertVersion, append([]any{seq, version.Body}, versionFields(version)...)...)
		return
	case !reflect.DeepEqual(stored, version):
		tx.writes.Queue(updateVersion, append([]any{seq}, versionFields(version)...)...)
	}
	if stored.LatestSHA256 != version.LatestSHA256 {
		tx.writes.Queue(`UPDATE versions SET latest_body = $3 WHERE agent = $1 AND number = $2`, seq, version.Number, version.LatestBody)
	}
}

func (tx *Tx) pruneVersions(a agent.Agent) {
	if a.Accepted == nil && a.LastVersion > keptUnlisted {
		tx.writes.Queue(`DELETE FROM versions WHERE agent = $1 AND state = 'superseded' AND number <= $2`, a.Seq, a.LastVersion-keptUnlisted)
	}
	if a.LastVersion > KeptVersions {
		held := numbersOf(a)
		tx.writes.Queue(`DELETE FROM versions WHERE agent = $1 AND number NOT IN ($2, $3) AND number IN (
				SELECT number FROM versions WHERE agent = $1 ORDER BY (minor OR state <> 'accepted') AND number <= $4, number DESC OFFSET $5)`,
			a.Seq, held.accepted, held.candidate, a.LastVersion-keptMinor, KeptVersions)
	}
}

// saveDelisting keeps an owner's wish apart from the agent, so that it outlives a deletion or a move.
func (tx *Tx) saveDelisting(last, next agent.Agent) {
	const forget = `DELETE FROM delistings WHERE identity = $1`
	hasMoved := next.Identity != last.Identity
	if (hasMoved || next.Deleted) && card.AddressHoldsSecret(last.Identity) {
		tx.writes.Queue(forget, last.Identity) // nobody can register that address again
	}
	switch {
	case next.Private || (!hasMoved && next.Delisted == last.Delisted):
	case next.Delisted:
		tx.writes.Queue(`INSERT INTO delistings VALUES ($1) ON CONFLICT DO NOTHING`, next.Identity)
	default:
		tx.writes.Queue(forget, next.Identity)
	}
}

func insert(table string, columns []string) string {
	return `INSERT INTO ` + table + ` (` + strings.Join(columns, ", ") + `) VALUES (` + placeholders(len(columns)) + `)`
}

// upsert inserts a row, or replaces the one with the same first column.
func upsert(table string, columns []string) string {
	return insert(table, columns) + ` ON CONFLICT (` + columns[0] + `)
		DO UPDATE SET (` + strings.Join(columns[1:], ", ") + `) = (` + prefixed("excluded", columns[1:]) + `)`
}
