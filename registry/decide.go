package registry

import (
	"context"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/store"
)

// Decide carries out a decision of a curator, or of the domain's owner, and returns the agent after it.
func (r *Registry) Decide(ctx context.Context, caller auth.Caller, id string, decision wire.Decision) (wire.Agent, error) {
	if err := needRoleFor(decision.Action, caller); err != nil {
		return wire.Agent{}, err
	}
	record, err := r.load(ctx, caller, id, agent.Actor.Reads)
	if err != nil {
		return wire.Agent{}, err
	}
	decided := arrival{seq: record.Seq, what: agent.Decided{By: caller.Actor(), Decision: decision}}
	if decision.Curation.MakesPublic() {
		decided.site = record.Site
	}
	done, err := r.ingestOne(ctx, caller, decided)
	if store.IsDuplicate(err) {
		return wire.Agent{}, fault.Errorf(fault.Conflict, "the agent has moved meanwhile; look at it again")
	}
	if err != nil {
		return wire.Agent{}, err
	}
	return r.view(caller, done.record), nil
}

// needRoleFor refuses a caller who could take an action on no agent at all.
func needRoleFor(action wire.Action, caller auth.Caller) error {
	const needsOwner = "this needs the token of the domain's owner: prove the domain to get one"
	isOwner := caller.Domain != ""
	switch action {
	case wire.ActionApprove, wire.ActionMove:
		if isOwner {
			return nil
		}
	case wire.ActionDelist, wire.ActionRelist:
		if isOwner {
			return nil
		}
		if caller.Authenticated() {
			return fault.Errorf(fault.Forbidden, needsOwner)
		}
		return fault.Errorf(fault.Unauthenticated, needsOwner)
	}
	return caller.Need(auth.Curator)
}
