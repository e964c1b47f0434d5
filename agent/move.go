package agent

import (
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// Moved gives an agent another source, and keeps its id and history.
type Moved struct {
	By Actor
	// TargetOwner speaks for the new domain, where an owner moves the agent off their own.
	TargetOwner Actor
	Revision    *int
	// Typed is the address as it was given, and To where that led.
	Typed   string
	To      Source
	Address Address
	Seen    Observation
}

// IsRepeat reports whether the same request has just moved the agent.
func (m Moved) IsRepeat(a Agent) bool { return a.repeats(requestHash(m.By, m.Revision, m.Typed)) }

// Check refuses a move that no card could make good.
func (m Moved) Check(a Agent, p Policy) error {
	if err := Check(a, wire.ActionMove, m.By, p); err != nil {
		return err
	}
	if err := a.checkRevision(m.By, m.Revision); err != nil {
		return err
	}
	speaksForTarget := m.To.Domain == m.By.Domain || m.To.Domain == m.TargetOwner.Domain
	switch {
	case !m.By.IsCurator && !speaksForTarget:
		return fault.Errorf(fault.Forbidden, "prove %s too, and show its token as the target's", m.To.Domain)
	case m.To.Identity == a.Identity:
		return fault.Errorf(fault.Conflict, "the agent is at this URL already")
	}
	arrival := Registered{Access: &Access{Private: a.Private}}
	if !m.By.IsCurator {
		arrival.By.Domain = m.To.Domain
	}
	return arrival.Check(Agent{Source: m.To, Address: m.Address})
}

func (m Moved) applyTo(c *change) error {
	if err := m.Check(c.Agent, c.policy); err != nil {
		return err
	}
	from := c.CardURL()
	c.Source, c.Address = m.To, m.Address
	if err := c.policy.Refusal(c.Agent, m.Seen); err != nil {
		return err
	}
	if !c.Private {
		c.Delisted = false
		c.RegisteredBy = m.By.Subject
		if !m.By.IsCurator {
			c.RegisteredBy = OwnerSubject(c.Domain)
		}
	}
	// Polls of the old address may have been applied since the new one was fetched, and others may be under way.
	m.Seen.Fence = max(m.Seen.Fence, c.Crawl.Fence+1)
	c.observe(m.Seen)
	c.Crawl.SettledByReader = 0
	c.cause = Change{By: m.By.Subject, Request: requestHash(m.By, m.Revision, m.Typed)}
	c.report("move", "it was moved", from+" to "+c.CardURL(), "")
	return nil
}

// Displaced deletes a registration whose address another agent moves to. One that was ever listed stays.
type Displaced struct{ By Actor }

func (d Displaced) applyTo(c *change) error {
	if c.Accepted != nil {
		return fault.Errorf(fault.Conflict, "the agent %s is at that URL already; a curator can delete it", c.ID)
	}
	if len(c.Rejections) > 0 && !d.By.IsCurator {
		return fault.Errorf(fault.Forbidden, "a curator has rejected the agent at that URL, so only a curator can move another there")
	}
	c.Deleted = true
	c.record("delete", c.CardURL(), "another agent moved to its URL")
	return nil
}
