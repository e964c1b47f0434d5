package store

import (
	"context"
	"time"
)

// How many of the newest rows stay.
const (
	KeptAuditEntries = 1_000_000
	// KeptStrangerAuditEntries is for owners' entries, and again for those of other callers without a role.
	KeptStrangerAuditEntries = 100_000
	// KeptUnusedDelistings is for the addresses that no agent is at.
	KeptUnusedDelistings = 100_000
)

// Prune drops the changes from before a time, and what else has run out.
func (s *Store) Prune(ctx context.Context, changesBefore time.Time) error {
	if err := s.pruneFeed(ctx, changesBefore); err != nil {
		return err
	}
	for _, sql := range []string{
		`DELETE FROM sessions WHERE expires_at < now()`,
		`DELETE FROM term_counts WHERE term IN (SELECT term FROM term_counts WHERE listings = 0 FOR UPDATE SKIP LOCKED)`,
	} {
		if err := s.exec(ctx, sql); err != nil {
			return err
		}
	}
	err := s.exec(ctx, `DELETE FROM delistings WHERE identity IN (SELECT identity FROM delistings d
		WHERE NOT EXISTS (SELECT FROM agents a WHERE a.identity = d.identity AND NOT a.private) ORDER BY created_at DESC OFFSET $1)`, KeptUnusedDelistings)
	if err != nil {
		return err
	}
	for _, strangers := range []string{`actor IN ('anonymous', 'registry')`, `actor LIKE 'owner:%'`} {
		if err := s.pruneAudit(ctx, strangers, KeptStrangerAuditEntries); err != nil {
			return err
		}
	}
	// The entry that made a token keeps its name from being given to another.
	return s.pruneAudit(ctx, `action <> 'token.create'`, KeptAuditEntries)
}

// pruneAudit keeps the newest of the entries that meet a condition.
func (s *Store) pruneAudit(ctx context.Context, condition string, kept int) error {
	return s.exec(ctx, `DELETE FROM audit WHERE `+condition+`
		AND id <= (SELECT id FROM audit WHERE `+condition+` ORDER BY id DESC OFFSET $1 LIMIT 1)`, kept)
}
