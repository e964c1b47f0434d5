package store

import (
	"context"
	"time"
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

// Audit records an act in the transaction that does it.
func (tx *Tx) Audit(e AuditEntry) {
	tx.writes.Queue(`INSERT INTO audit (actor, action, subject, detail, reason) VALUES ($1, $2, $3, $4, $5)`,
		e.Actor, e.Action, e.Subject, e.Detail, e.Reason)
}

// AuditLog reads the entries with an id below before, newest first, about one subject or, for "", all.
func (q queries) AuditLog(ctx context.Context, subject string, before int64, limit int) ([]AuditEntry, error) {
	const entries, newestFirst = `SELECT id, at, actor, action, subject, detail, reason FROM audit WHERE id < $1`, ` ORDER BY id DESC LIMIT $2`
	if subject == "" {
		return all[AuditEntry](ctx, q, entries+newestFirst, before, limit)
	}
	return all[AuditEntry](ctx, q, entries+` AND subject = $3`+newestFirst, before, limit, subject)
}
