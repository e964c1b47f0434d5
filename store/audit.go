package store

import (
	"context"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// maxAuditText is how much of a detail or a reason is read, in characters. A detail can be a whole key set.
const maxAuditText = 4096

// Audit records an act in the transaction that does it, without the secrets in any address that it names.
func (tx *Tx) Audit(e wire.AuditEntry) {
	tx.writes.Queue(`INSERT INTO audit (actor, action, subject, detail, reason) VALUES ($1, $2, $3, $4, $5)`,
		e.Actor, e.Action, e.Subject, card.Mask(e.Detail), card.Mask(e.Reason))
}

// AuditLog reads the entries with an id below before, newest first, about one subject or, for "", all.
func (q queries) AuditLog(ctx context.Context, subject string, before int64, limit int) ([]wire.AuditEntry, error) {
	// One character more shows Cut that there was more.
	sql, args := `SELECT id, at, actor, action, subject, left(detail, $3), left(reason, $3) FROM audit WHERE id < $1`, []any{before, limit, maxAuditText + 1}
	if subject != "" {
		sql, args = sql+` AND subject = $4`, append(args, subject)
	}
	entries, err := all[wire.AuditEntry](ctx, q, sql+` ORDER BY id DESC LIMIT $2`, args...)
	for i, entry := range entries {
		entries[i].Detail, entries[i].Reason = card.Cut(entry.Detail, maxAuditText), card.Cut(entry.Reason, maxAuditText)
	}
	return entries, err
}
