package store

import (
	"bytes"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/search"
)

// KeptVersions is how many of an agent's latest versions stay, beside the accepted, waiting and live ones.
const KeptVersions = 50

// keptUnlisted is how many of its latest versions an agent keeps while it has never been listed, beside the rejected ones.
const keptUnlisted = 3

var (
	upsertAgent   = upsert("agents", agentColumns)
	upsertCrawl   = upsert("crawls", append([]string{"agent"}, crawlColumns...))
	insertVersion = insert("versions", append([]string{"agent", "body"}, versionColumns...))
	updateVersion = `UPDATE versions SET (agent, ` + strings.Join(versionColumns, ", ") + `) = (` + placeholders(len(versionColumns)+1) + `)
		WHERE agent = $1 AND number = $2`
)

// NextSeq reserves the Seq of a new record.
func (q queries) NextSeq(ctx context.Context) (int64, error) {
	return scalar[int64](ctx, q, `SELECT nextval('agent_seq')`)
}

// Save writes a new or locked record. listing is how it is on show, or nil where it is not.
// It reports whether that changes what is on show.
func (tx *Tx) Save(r *Record, listing *search.Listing) bool {
	r.acceptedNumber, r.waitingNumber = r.Accepted.number(), r.Waiting.number()
	tx.writes.Queue(upsertAgent, r.fields()...)
	tx.writes.Queue(upsertCrawl, append([]any{r.Seq}, r.Crawl.fields()...)...)
	for _, version := range r.Versions {
		tx.saveVersion(r, version)
	}
	return tx.publish(r, listing)
}

// Delete removes a locked record, with its history.
func (tx *Tx) Delete(r *Record) {
	tx.writes.Queue(`DELETE FROM agents WHERE seq = $1`, r.Seq)
	tx.publish(r, nil)
}

func (tx *Tx) saveVersion(r *Record, version *Version) {
	current := *version
	current.saved = nil
	switch {
	case version.saved == nil:
		tx.writes.Queue(insertVersion, append([]any{r.Seq, version.Body}, version.fields()...)...)
		if version.Number > KeptVersions {
			tx.writes.Queue(`DELETE FROM versions WHERE agent = $1 AND number <= $2 AND number <> ALL ($3)`,
				r.Seq, version.Number-KeptVersions, []int{r.acceptedNumber, r.waitingNumber, r.Crawl.LiveVersion})
		}
		if r.Accepted == nil && version.Number > keptUnlisted {
			tx.writes.Queue(`DELETE FROM versions WHERE agent = $1 AND state = 'superseded' AND number <= $2`, r.Seq, version.Number-keptUnlisted)
		}
	case !reflect.DeepEqual(&current, version.saved):
		tx.writes.Queue(updateVersion, append([]any{r.Seq}, version.fields()...)...)
	}
}

// publish brings the listing, its index rows and the feed into line with a record.
func (tx *Tx) publish(r *Record, next *search.Listing) bool {
	last := r.published
	if sameListing(last, next) {
		return false
	}
	change := Change{Seq: r.Seq, AgentID: r.ID}
	if last != nil {
		change.Before = last.Terms
	}
	if next == nil {
		tx.writes.Queue(`DELETE FROM listings WHERE agent = $1`, r.Seq)
	} else {
		change.After, change.SHA256 = next.Terms, r.Accepted.SHA256
		tx.writes.Queue(upsertListing, r.Seq, r.Private, next.UpdatedAt, next.Summary, termStrings(next.Terms), next.Text)
	}
	tx.reindex(r.Seq, change.Before, change.After)
	tx.changes = append(tx.changes, change)
	r.published = next
	return true
}

var upsertListing = upsert("listings", []string{"agent", "private", "updated_at", "summary", "terms", "text"})

func sameListing(a, b *search.Listing) bool {
	if a == nil || b == nil {
		return a == b
	}
	return bytes.Equal(a.Summary, b.Summary) && slices.Equal(a.Terms, b.Terms) && sameText(a.Text, b.Text)
}

// sameText compares texts as they are stored, where an empty list is the same as none.
func sameText(a, b search.Text) bool {
	storedA, errA := marshalJSON(a)
	storedB, errB := marshalJSON(b)
	return errA == nil && errB == nil && bytes.Equal(storedA, storedB)
}

func (tx *Tx) reindex(seq int64, before, after []search.Term) {
	wasPublic, isPublic := slices.Contains(before, search.Public), slices.Contains(after, search.Public)
	removed, added := before, after
	if wasPublic == isPublic {
		removed, added = without(before, after), without(after, before)
	}
	if len(removed) > 0 {
		tx.writes.Queue(`DELETE FROM listing_terms WHERE term = ANY ($2) AND agent = $1`, seq, termStrings(removed))
	}
	if len(added) > 0 {
		tx.writes.Queue(`INSERT INTO listing_terms (agent, private, term) SELECT $1, $2, unnest($3::text[])`, seq, !isPublic, termStrings(added))
	}
	if wasPublic {
		tx.count(removed, -1)
	}
	if isPublic {
		tx.count(added, +1)
	}
}

func (tx *Tx) count(terms []search.Term, step int32) {
	for _, term := range terms {
		tx.termCounts[term] += step
	}
}

// without returns the terms that the sorted list others lacks.
func without(terms, others []search.Term) []search.Term {
	return slices.DeleteFunc(slices.Clone(terms), func(term search.Term) bool { return hasTerm(others, term) })
}

// termStrings spares pgx its reflection over a slice of a named type.
func termStrings(terms []search.Term) []string {
	if terms == nil {
		return nil
	}
	texts := make([]string, len(terms))
	for i, term := range terms {
		texts[i] = string(term)
	}
	return texts
}

func insert(table string, columns []string) string {
	return `INSERT INTO ` + table + ` (` + strings.Join(columns, ", ") + `) VALUES (` + placeholders(len(columns)) + `)`
}

// upsert inserts a row, or replaces the one with the same first column.
func upsert(table string, columns []string) string {
	return insert(table, columns) + ` ON CONFLICT (` + columns[0] + `)
		DO UPDATE SET (` + strings.Join(columns[1:], ", ") + `) = (` + prefixed("excluded", columns[1:]) + `)`
}
