package agent

import (
	"time"

	"github.com/agentdex-project/agentdex/client/wire"
)

// Happening is one thing that happens to an agent: Registered, Observation, Decided, Moved, Displaced,
// RulesChanged, Reverified, Probed, Dropped, Expired or Upgraded.
type Happening interface {
	applyTo(*change) error
}

// Event is something that was done to an agent, as the audit log has it.
type Event struct {
	Action, Detail, Reason string
}

// change is an agent while one happening is applied to it.
type change struct {
	Agent
	policy Policy
	now    time.Time
	events []Event
	// cause becomes LastChange if the revision rises.
	cause Change
}

// Apply returns the agent after one thing has happened to it, and the events to record.
// It never changes a, and with an error it returns a as it was.
func Apply(a Agent, what Happening, p Policy, now time.Time) (Agent, []Event, error) {
	c := &change{Agent: a, policy: p, now: now, cause: Change{Summary: "its card or its status changed"}}
	c.Accepted = clone(a.Accepted)
	c.Candidate = clone(a.Candidate)
	if err := what.applyTo(c); err != nil {
		return a, nil, err
	}
	c.settleStatus()
	if revisedPartOf(c.Agent) != revisedPartOf(a) {
		c.Revision++
		c.LastChange = c.cause
	}
	// A poll that is under way would schedule the next one by the old status.
	if c.Crawl.Fence == a.Crawl.Fence && (c.Status == wire.Listed) != (a.Status == wire.Listed) {
		c.Crawl.SettledByReader = 0
	}
	return c.Agent, c.events, nil
}

func clone(version *Version) *Version {
	if version == nil {
		return nil
	}
	return new(*version)
}

func (c *change) record(action, detail, reason string) {
	c.events = append(c.events, Event{Action: "agent." + action, Detail: detail, Reason: reason})
}
