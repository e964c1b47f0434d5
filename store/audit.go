package store

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/card"
)

// AuditEntry says who did what, when and why.
type AuditEntry struct {
	ID     int64     `json:"-"`
	At     time.Time `json:"at"`
	Actor  string    `json:"actor"`
	Action string    `json:"action"`
	// Subject is an agent's id, a domain, a token's name or a webhook's id.
	Subject string `json:"subject"`
	Detail  string `json:"detail,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// maxAuditText is how much of a detail or a reason is read, in characters. A detail can be a whole key set.
const maxAuditText = 4096

func (e AuditEntry) masked() AuditEntry {
	e.Detail, e.Reason = card.Mask(e.Detail), card.Mask(e.Reason)
	return e
}

// Audit records an act in the transaction that does it, without the secrets in any address that it names.
func (tx *Tx) Audit(e AuditEntry) {
	e = e.masked()
	tx.writes.Queue(`INSERT INTO audit (actor, action, subject, detail, reason) VALUES ($1, $2, $3, $4, $5)`,
		e.Actor, e.Action, e.Subject, e.Detail, e.Reason)
}

// AuditLog reads the entries with an id below before, newest first, about one subject or, for "", all.
func (q queries) AuditLog(ctx context.Context, subject string, before int64, limit int) ([]AuditEntry, error) {
	// One character more shows Cut that there was more.
	sql, args := `SELECT id, at, actor, action, subject, left(detail, $3), left(reason, $3) FROM audit WHERE id < $1`, []any{before, limit, maxAuditText + 1}
	if subject != "" {
		sql, args = sql+` AND subject = $4`, append(args, subject)
	}
	entries, err := all[AuditEntry](ctx, q, sql+` ORDER BY id DESC LIMIT $2`, args...)
	for i, entry := range entries {
		entries[i].Detail, entries[i].Reason = card.Cut(entry.Detail, maxAuditText), card.Cut(entry.Reason, maxAuditText)
	}
	return entries, err
}
