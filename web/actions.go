package web

import (
	"strconv"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/wording"
)

// noRevision is never an agent's, so a form that names none is stale.
const noRevision = -1

var errNoRevision = fault.Errorf(fault.Conflict, "the form does not say what it showed, so nothing was done: check what this page shows now, and send it again")

// revision returns the revision of the agent that the form showed.
func (r *request) revision() *int {
	revision, err := strconv.Atoi(r.field("revision"))
	if err != nil {
		return new(noRevision)
	}
	return &revision
}

// decide does what a button on an agent says. The registry decides whether the caller may.
func (s *site) decide(r *request) error {
	decision := wire.Decision{
		Action:   wire.Action(r.field("action")),
		Revision: r.revision(),
		SHA256:   r.field("sha256"),
		Reason:   r.field("reason"),
	}
	if decision.Action == wire.ActionCurate {
		decision.Curation = wire.Curation{Featured: new(r.field("featured") != ""), Tags: new(wording.SplitList(r.field("tags"))), Note: new(r.field("note"))}
	}
	agent, err := s.Registry.Decide(r.ctx(), r.caller, r.Param("id"), decision)
	// The second click on Delete finds no agent.
	isAbsent := err == nil || explain.Is(err, fault.NotFound)
	switch {
	case decision.Action == wire.ActionDelete && isAbsent:
		return s.redirectWithNotice(r, "/curate", string(decision.Action))
	case err != nil:
		return s.showFormAgain(r, decision.Action, err)
	}
	return s.leadBack(r, agent, string(decision.Action))
}

func (s *site) move(r *request) error {
	targetOwner, err := s.Gate.IdentifyToken(r.ctx(), r.Request().RemoteAddr, r.Request().Header, r.field("targetToken"))
	if explain.Is(err, fault.Unauthenticated) {
		err = fault.Errorf(fault.Invalid, "the token for the new domain is wrong, or has ended: prove that domain again")
	}
	if err != nil {
		return s.showFormAgain(r, wire.ActionMove, err)
	}
	agent, err := s.Registry.Move(r.ctx(), r.caller, targetOwner, r.Param("id"), r.field("url"), r.revision())
	if err != nil {
		return s.showFormAgain(r, wire.ActionMove, err)
	}
	return s.leadBack(r, agent, string(wire.ActionMove))
}

func (s *site) refresh(r *request) error {
	agent, err := s.Registry.Refresh(r.ctx(), r.caller, r.Param("id"))
	if err != nil {
		return err
	}
	return s.leadBack(r, agent, fetchNotice(agent))
}

// leadBack goes to the page of a form that worked, or to the status page where the caller can no longer open the agent.
func (s *site) leadBack(r *request, agent wire.Agent, notice string) error {
	if len(agent.Actions) == 0 {
		return s.redirectWithNotice(r, statusURL(agent.ID), notice)
	}
	return s.redirectWithNotice(r, r.next(agentURL(agent.ID)), notice)
}

// showFormAgain answers a form that can be put right with the agent's page as it now is, and what was typed.
func (s *site) showFormAgain(r *request, action wire.Action, refusal error) error {
	if !explain.Is(refusal, fault.Conflict, fault.Invalid, fault.Refused) {
		return refusal
	}
	if explain.Is(refusal, fault.Conflict) && *r.revision() == noRevision {
		refusal = errNoRevision
	}
	page, err := s.agentView(r, action)
	if err != nil {
		return refusal
	}
	return s.showRefused(r, "agent", page, refusal)
}
