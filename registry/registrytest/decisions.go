package registrytest

import (
	"context"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
)

// Approve is Decide without a revision.
func (f *Fixture) Approve(ctx context.Context, caller auth.Caller, id, sha256, reason string) (wire.Agent, error) {
	return f.Decide(ctx, caller, id, wire.Decision{Action: wire.ActionApprove, SHA256: sha256, Reason: reason})
}

// Reject is Decide without a revision.
func (f *Fixture) Reject(ctx context.Context, caller auth.Caller, id, sha256, reason string) (wire.Agent, error) {
	return f.Decide(ctx, caller, id, wire.Decision{Action: wire.ActionReject, SHA256: sha256, Reason: reason})
}

// Suspend is Decide without a revision.
func (f *Fixture) Suspend(ctx context.Context, caller auth.Caller, id, reason string) (wire.Agent, error) {
	return f.Decide(ctx, caller, id, wire.Decision{Action: wire.ActionSuspend, Reason: reason})
}

// Restore is Decide without a revision.
func (f *Fixture) Restore(ctx context.Context, caller auth.Caller, id, reason string) (wire.Agent, error) {
	return f.Decide(ctx, caller, id, wire.Decision{Action: wire.ActionRestore, Reason: reason})
}

// Delist is Decide without a revision.
func (f *Fixture) Delist(ctx context.Context, caller auth.Caller, id, reason string) (wire.Agent, error) {
	return f.Decide(ctx, caller, id, wire.Decision{Action: wire.ActionDelist, Reason: reason})
}

// Curate is Decide without a revision.
func (f *Fixture) Curate(ctx context.Context, caller auth.Caller, id string, curation wire.Curation) (wire.Agent, error) {
	return f.Decide(ctx, caller, id, wire.Decision{Action: wire.ActionCurate, Curation: curation})
}

// Delete is Decide without a revision.
func (f *Fixture) Delete(ctx context.Context, caller auth.Caller, id, reason string) error {
	_, err := f.Decide(ctx, caller, id, wire.Decision{Action: wire.ActionDelete, Reason: reason})
	return err
}
