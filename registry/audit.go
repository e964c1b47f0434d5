package registry

import (
	"context"
	"math"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
)

// AuditEntry says who did what, when and why.
type AuditEntry = store.AuditEntry

// AuditPage is one page of the audit log, newest first.
type AuditPage struct {
	Entries    []AuditEntry `json:"entries"`
	NextCursor string       `json:"nextCursor,omitempty"`
}

// Audit reads the audit log, about one subject or, for "", all. It is for curators.
func (r *Registry) Audit(ctx context.Context, caller auth.Caller, subject string, page Page) (AuditPage, error) {
	before, scope := int64(math.MaxInt64), "audit:"+subject
	limit, err := page.start(scope, &before)
	if err := firstOf(caller.Need(auth.Curator), err, validate.Text("subject", subject, validate.MaxReason)); err != nil {
		return AuditPage{}, err
	}
	entries, err := r.store.AuditLog(ctx, subject, before, limit+1)
	if len(entries) > limit {
		return AuditPage{Entries: entries[:limit], NextCursor: cursor.Encode(scope, entries[limit-1].ID)}, err
	}
	return AuditPage{Entries: entries}, err
}
