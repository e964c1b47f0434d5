package registry

import (
	"context"
	"math"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/validate"
)

// Audit reads the audit log, about one subject or, for "", all. It is for curators.
func (r *Registry) Audit(ctx context.Context, caller auth.Caller, subject string, page Page) (wire.AuditPage, error) {
	before, scope := int64(math.MaxInt64), "audit:"+subject
	if err := caller.Need(auth.Curator); err != nil {
		return wire.AuditPage{}, err
	}
	limit, err := page.Start(scope, &before)
	if err != nil {
		return wire.AuditPage{}, err
	}
	if err := validate.Text("subject", subject, validate.MaxReason); err != nil {
		return wire.AuditPage{}, err
	}
	entries, err := r.store.AuditLog(ctx, subject, before, limit+1)
	if len(entries) > limit {
		return wire.AuditPage{Entries: entries[:limit], NextCursor: cursor.Encode(scope, entries[limit-1].ID)}, err
	}
	return wire.AuditPage{Entries: entries}, err
}
