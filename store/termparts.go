package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/search"
)

// A long list of terms is split by each term's hash, and a part is stored once under the hash of its content.
// So a change stores only the parts that it alters, and a reader loads only those that can hold its filter's terms.
// Stored changes depend on partCount and partOf.
const (
	maxInlineBytes = 4096
	partCount      = 32
	partIDSize     = 16
)

type partID [partIDSize]byte

func partOf(term search.Term) int { return int(xxhash.Sum64String(string(term)) % partCount) }

// storedTerms is a sorted list of terms, held either in a change's row or in parts.
type storedTerms struct {
	// inline is nil where there is no listing, and empty where the terms are in parts.
	inline  []search.Term
	partIDs []byte
}

// storeTerms adds the parts of a long list to parts.
func storeTerms(seq int64, terms []search.Term, parts map[partID][]search.Term) storedTerms {
	if termBytes(terms) <= maxInlineBytes {
		return storedTerms{inline: terms}
	}
	var split [partCount][]search.Term
	for _, term := range terms {
		i := partOf(term)
		split[i] = append(split[i], term)
	}
	stored := storedTerms{inline: []search.Term{}}
	for _, part := range split {
		// Agents share no part, so their writers never wait for each other here.
		sum := sha256.Sum256(fmt.Appendf(nil, "%d %q", seq, part))
		parts[partID(sum[:partIDSize])] = part
		stored.partIDs = append(stored.partIDs, sum[:partIDSize]...)
	}
	return stored
}

func (s storedTerms) size() int { return termBytes(s.inline) + len(s.partIDs) }

func (s storedTerms) part(i int) partID { return partID(s.partIDs[i*partIDSize:]) }

func (s storedTerms) has(term search.Term, parts map[partID][]search.Term) bool {
	if s.partIDs == nil {
		return hasTerm(s.inline, term)
	}
	return hasTerm(parts[s.part(partOf(term))], term)
}

func hasTerm(sorted []search.Term, term search.Term) bool {
	_, found := slices.BinarySearch(sorted, term)
	return found
}

// termBytes is about what terms take in a text array.
func termBytes(terms []search.Term) int {
	const lengthSize = 4
	size := 0
	for _, term := range terms {
		size += lengthSize + len(term)
	}
	return size
}

func partBytes(parts map[partID][]search.Term) int {
	size := 0
	for _, terms := range parts {
		size += termBytes(terms)
	}
	return size
}

func largestPart(parts map[partID][]search.Term) int {
	largest := 0
	for _, terms := range parts {
		largest = max(largest, termBytes(terms))
	}
	return largest
}

func idsOf(parts map[partID][]search.Term) [][]byte {
	ids := make([][]byte, 0, len(parts))
	for id := range parts {
		ids = append(ids, id[:])
	}
	return ids
}

// queueParts stores the parts that are new, and locks the others against pruning.
func (tx *Tx) queueParts(parts map[partID][]search.Term) {
	for id, terms := range parts {
		tx.writes.Queue(`INSERT INTO term_parts VALUES ($1, 0, coalesce($2::text[], '{}')) ON CONFLICT (id) DO UPDATE SET last_used = 0`,
			id[:], termStrings(terms))
	}
}

// loadParts fills in the parts whose ids are given, reduced to the wanted terms. It reports whether all still exist.
func (s *Store) loadParts(ctx context.Context, parts map[partID][]search.Term, wanted []search.Term) (bool, error) {
	if len(parts) == 0 {
		return true, nil
	}
	var (
		id    []byte
		terms []string
	)
	rows, _ := s.db.Query(ctx, `SELECT id, `+wantedOf("terms")+` FROM term_parts WHERE id = ANY ($2)`, termStrings(wanted), idsOf(parts))
	found, err := pgx.ForEachRow(rows, []any{&id, &terms}, func() error {
		parts[partID(id)] = sortedTerms(terms)
		return nil
	})
	return int(found.RowsAffected()) == len(parts), err
}

// wantedOf reduces an array of terms to those in $1, unless that is null. IS TRUE keeps the planner
// from making a join, so that it hashes $1 once and not each array.
func wantedOf(column string) string {
	return `CASE WHEN ` + column + ` IS NULL OR $1::text[] IS NULL THEN ` + column + ` WHEN cardinality($1) = 0 THEN '{}'
		ELSE ARRAY (SELECT term FROM (SELECT unnest(` + column + `) AS term) t WHERE (term IN (SELECT unnest($1))) IS TRUE) END`
}

func sortedTerms(texts []string) []search.Term {
	terms := toTerms(texts)
	slices.Sort(terms)
	return terms
}
