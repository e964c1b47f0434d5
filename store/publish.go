package store

import (
	"bytes"
	"slices"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/search"
)

var upsertListing = upsert("listings", []string{"agent", "private", "updated_at", "summary", "terms", "text"})

// publish brings the listing, its index rows and the feed into line with an agent. next is nil where it is unlisted.
func (tx *Tx) publish(r *Record, a agent.Agent, next *search.Listing) {
	last := r.listing
	if sameListing(last, next) {
		return
	}
	change := Change{Seq: a.Seq, AgentID: a.ID}
	if last != nil {
		change.Before = last.Terms
	}
	if next == nil {
		tx.writes.Queue(`DELETE FROM listings WHERE agent = $1`, a.Seq)
	} else {
		change.After = next.Terms
		change.SHA256 = a.Accepted.SHA256
		tx.writes.Queue(upsertListing, a.Seq, a.Private, next.UpdatedAt, next.Summary, termStrings(next.Terms), next.Text)
	}
	tx.reindex(a.Seq, change.Before, change.After)
	if differsOnlyInBytes(r, a, next) {
		// Without terms, a change reaches every replica's index and no reader of the feed.
		change.Before, change.After = nil, nil
	}
	tx.changes = append(tx.changes, change)
	r.listing = next
}

// Published reports whether the transaction changes any listing.
func (tx *Tx) Published() bool { return len(tx.changes) > 0 }

// differsOnlyInBytes reports whether all that is new in a listing is the hash of newer bytes of the same version.
func differsOnlyInBytes(r *Record, a agent.Agent, next *search.Listing) bool {
	if r.listing == nil || next == nil || r.Accepted.Number != a.Accepted.Number {
		return false
	}
	renamed := *r.listing
	renamed.Summary = bytes.Replace(renamed.Summary, []byte(r.Accepted.ServedSHA256()), []byte(a.Accepted.ServedSHA256()), 1)
	return sameListing(&renamed, next)
}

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
