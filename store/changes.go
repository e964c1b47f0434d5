package store

import (
	"slices"

	"github.com/agentdex-project/agentdex/search"
)

const changesChannel = "agentdex_changes"

// clockMicros is the database's clock in microseconds, which a restore does not turn back.
const clockMicros = `(extract(epoch FROM clock_timestamp()) * 1000000)::bigint`

// changeOverhead is about what a change takes beside its terms, in bytes.
const changeOverhead = 250

// Change is what a transaction adds to the feed: an agent's listing appeared, changed or went.
type Change struct {
	Seq     int64
	AgentID string
	SHA256  string
	// Before and After are the listing's terms, and nil where there was or is no listing.
	Before, After []search.Term
}

// changeRow is a Change as it is stored.
type changeRow struct {
	Change
	public        bool
	before, after storedTerms
	// gained is set where before holds only the terms that were lost.
	gained []search.Term
	// parts are those of both lists.
	parts map[partID][]search.Term
	// size is what the row and its new parts add to the feed, in bytes.
	size int
}

func newChangeRow(c Change) changeRow {
	row := changeRow{
		Change: c, public: slices.Contains(c.Before, search.Public) || slices.Contains(c.After, search.Public),
		parts: map[partID][]search.Term{},
	}
	row.before = storeTerms(c.Seq, c.Before, row.parts)
	earlierParts := partBytes(row.parts)
	row.after = storeTerms(c.Seq, c.After, row.parts)
	if len(row.before.inline) > 0 && len(row.after.inline) > 0 {
		lost, gained := without(c.Before, c.After), without(c.After, c.Before)
		if termBytes(lost)+termBytes(gained) < termBytes(c.Before) {
			row.before.inline = lost
			row.gained = gained
		}
	}
	row.size = changeOverhead + row.before.size() + row.after.size() + termBytes(row.gained) + partBytes(row.parts) - earlierParts
	return row
}

// queueChanges appends the transaction's changes to the feed. It must come last, as it takes the feed's lock.
func (tx *Tx) queueChanges() {
	if len(tx.changes) == 0 {
		return
	}
	rows := make([]changeRow, len(tx.changes))
	for i, change := range tx.changes {
		rows[i] = newChangeRow(change)
		tx.queueParts(rows[i].parts)
	}
	tx.queueRows(rows)
	// Under the feed's lock, these shared rows cannot deadlock.
	var (
		terms []string
		steps []int32
	)
	for term, step := range tx.termCounts {
		terms = append(terms, string(term))
		steps = append(steps, step)
	}
	if len(terms) > 0 {
		tx.writes.Queue(`INSERT INTO term_counts SELECT * FROM unnest($1::text[], $2::integer[])
			ON CONFLICT (term) DO UPDATE SET listings = term_counts.listings + excluded.listings`, terms, steps)
	}
	tx.writes.Queue(`NOTIFY ` + changesChannel)
}

// queueRows moves the head once, and numbers the rows back from it.
func (tx *Tx) queueRows(rows []changeRow) {
	var (
		size int
		// throughPublic counts the rows up to the last public one.
		throughPublic int
		parts         [][]byte
	)
	for i, row := range rows {
		size += row.size
		parts = append(parts, idsOf(row.parts)...)
		if row.public {
			throughPublic = i + 1
		}
	}
	tx.writes.Queue(`WITH clock AS (SELECT `+clockMicros+` AS micros)
		UPDATE feed SET head = greatest(head, micros) + $1, written = written + $2,
			public_head = CASE WHEN $3 > 0 THEN greatest(head, micros) + $3 ELSE public_head END FROM clock`, len(rows), size, throughPublic)
	for i, row := range rows {
		tx.writes.Queue(`INSERT INTO changes (position, written, public, agent, agent_id, sha256,
				terms_before, terms_after, terms_gained, parts_before, parts_after, largest_part)
			SELECT head - $1, written, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11 FROM feed`,
			len(rows)-1-i, row.public, row.Seq, row.AgentID, row.SHA256,
			termStrings(row.before.inline), termStrings(row.after.inline), termStrings(row.gained),
			row.before.partIDs, row.after.partIDs, largestPart(row.parts))
	}
	if len(parts) > 0 {
		tx.writes.Queue(`UPDATE term_parts SET last_used = (SELECT head FROM feed) WHERE id = ANY ($1)`, parts)
	}
}
