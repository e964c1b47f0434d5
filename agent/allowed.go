package agent

import (
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// ErrNoAgent is the one answer for an agent that is absent and for one that is hidden.
var ErrNoAgent = fault.Errorf(fault.NotFound, "there is no agent with this id")

// Allowed lists what an actor can do to the agent now. Pages offer these and nothing else.
func Allowed(a Agent, who Actor, p Policy) []wire.Action {
	allowed := []wire.Action{}
	if !who.Reads(a, p) {
		return allowed
	}
	for _, action := range wire.Actions {
		if !a.isInForce(action) && who.hasRightTo(action, a) && a.checkState(action, who, p) == nil {
			allowed = append(allowed, action)
		}
	}
	return allowed
}

// Check says why an actor cannot take an action on the agent now, and is nil where they can.
func Check(a Agent, action wire.Action, who Actor, p Policy) error {
	if err := a.checkRight(action, who, p); err != nil {
		return err
	}
	return a.checkState(action, who, p)
}

// isInForce reports whether an action would succeed and leave the status as it is.
func (a Agent) isInForce(action wire.Action) bool {
	switch action {
	case wire.ActionSuspend:
		return a.Suspension != ""
	case wire.ActionDelist:
		return a.Delisted
	case wire.ActionRelist:
		return !a.Delisted
	}
	return false
}

func (who Actor) hasRightTo(action wire.Action, a Agent) bool {
	switch action {
	case wire.ActionRefresh:
		return true
	case wire.ActionDelist, wire.ActionRelist:
		return who.Owns(a)
	case wire.ActionApprove, wire.ActionMove:
		return who.IsCurator || who.Owns(a)
	}
	return who.IsCurator
}

func (a Agent) checkRight(action wire.Action, who Actor, p Policy) error {
	switch {
	case !who.Reads(a, p):
		return ErrNoAgent
	case who.hasRightTo(action, a):
		return nil
	case who.Domain != "" && !who.Owns(a):
		return fault.Errorf(fault.Forbidden, "this token is for %s alone", who.Domain)
	}
	return fault.Errorf(fault.Forbidden, "%s may not %s this agent", who.Subject, action)
}

func (a Agent) checkState(action wire.Action, who Actor, p Policy) error {
	switch action {
	case wire.ActionApprove:
		return a.checkApproval(who, p)
	case wire.ActionReject:
		return a.checkQueued()
	case wire.ActionRestore:
		return a.checkRestore()
	case wire.ActionRefresh:
		return a.Rules.CheckBlock(a.Domain)
	case wire.ActionMove:
		// The refusal would leave with the agent, and free its address for another.
		isRefused := a.Suspension != "" || (a.Accepted == nil && len(a.Rejections) > 0)
		if isRefused && !who.IsCurator {
			return fault.Errorf(fault.Forbidden, "a curator has suspended or rejected this agent, so only a curator can move it")
		}
		return a.Rules.CheckBlock(a.Domain)
	case wire.ActionSuspend:
		if a.Accepted == nil {
			return fault.Errorf(fault.Conflict, "the agent was never listed: reject it instead")
		}
	}
	return nil
}

func (a Agent) checkQueued() error {
	switch {
	case a.Queued:
		return nil
	case a.candidateIs(VersionRejected):
		return fault.Errorf(fault.Conflict, "a curator has rejected this card (%s); restoring the agent returns it to the queue", a.Candidate.Decision)
	case a.Candidate != nil:
		return fault.Errorf(fault.Conflict, "the agent is out of the queue while it is %s. %s", a.Status, a.StatusReason)
	}
	return fault.Errorf(fault.Conflict, "no version of this agent waits for review")
}

func (a Agent) checkApproval(who Actor, p Policy) error {
	if !who.IsCurator && a.candidateIs(VersionRejected) {
		return errOwnerOverrules
	}
	if err := a.checkQueued(); err != nil {
		return err
	}
	if !who.IsCurator {
		if err := a.checkOwnersApproval(who, p); err != nil {
			return err
		}
	}
	if errors := p.errors(a.Rules, a.Candidate.Reading); len(errors) > 0 {
		return Refused(a.Domain, errors)
	}
	return nil
}

var errOwnerOverrules = fault.Errorf(fault.Forbidden, "a curator has rejected this card, or a change with the same risk, so only a curator can approve it")

func (a Agent) checkOwnersApproval(owner Actor, p Policy) error {
	switch {
	case a.Accepted == nil:
		return fault.Errorf(fault.Forbidden, "a new agent needs a curator's approval")
	case p.Review == ReviewAll:
		return fault.Errorf(fault.Forbidden, "in this registry every change needs a curator's approval")
	case !owner.ProvenAt.Before(a.Candidate.SeenAt):
		return fault.Errorf(fault.Forbidden, "the proof of %s is newer than this change, so a curator must approve it", owner.Domain)
	// Whoever takes over a lapsed domain can prove it first and publish a card after.
	case a.Gone && !owner.ProvenAt.Before(*a.Accepted.AcceptedAt):
		return fault.Errorf(fault.Forbidden, "the agent was gone, and the proof of %s is newer than its listing, so a curator must approve its return", owner.Domain)
	case a.resemblesRejected(a.Candidate):
		return errOwnerOverrules
	}
	return nil
}

// checkRestore refuses a restore that would change nothing that anyone sees.
func (a Agent) checkRestore() error {
	switch {
	case a.isDelisted():
		return fault.Errorf(fault.Conflict, "the domain's owner has delisted this agent, and only they can list it again")
	case a.isBlocked():
		return fault.Errorf(fault.Conflict, "the agent's domain is blocked (%s): unblock it first", a.Rules.Block)
	case a.Suspension != "":
		return nil
	case !a.candidateIs(VersionRejected):
		return fault.Errorf(fault.Conflict, "no curator has suspended or rejected this agent. It is %s. %s", a.Status, a.StatusReason)
	case a.Dropped:
		return fault.Errorf(fault.Conflict, "the ARD manifest that the agent came from no longer names it, so it cannot return to the queue")
	}
	return nil
}
