package agent

import (
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/client/wire"
)

// Actor is a caller, as far as an agent's rules need to know one. The zero value is anonymous.
type Actor struct {
	Subject string
	// A curator is a publisher too, and a publisher a reader.
	IsReader, IsPublisher, IsCurator bool
	Groups                           []string
	// Domain is the host that the caller has proved, and ProvenAt when.
	Domain   string
	ProvenAt time.Time
}

// Knows reports whether the agent exists at all for the actor.
func (who Actor) Knows(a Agent) bool {
	isMember := slices.ContainsFunc(who.Groups, func(group string) bool { return slices.Contains(a.Groups, group) })
	return !a.Private || who.IsCurator || isMember || who.Registered(a)
}

// Registered reports whether the actor has the rights of the agent's registrant.
func (who Actor) Registered(a Agent) bool { return who.IsPublisher && who.Subject == a.RegisteredBy }

// Owns reports whether the actor has proved the domain of a public agent.
func (who Actor) Owns(a Agent) bool { return who.Domain != "" && who.Domain == a.Domain && !a.Private }

// Manages reports whether the actor sees the agent while it is unlisted, and its unreviewed versions.
func (who Actor) Manages(a Agent) bool { return who.IsCurator || who.Registered(a) || who.Owns(a) }

// SeesStatus reports whether the actor may learn the agent's status. Anyone who can register a public card learns as much.
func (who Actor) SeesStatus(a Agent, p Policy) bool {
	if who.Manages(a) {
		return true
	}
	return who.Knows(a) && (who.IsReader || !p.Private)
}

// Reads reports whether the actor may read the agent.
func (who Actor) Reads(a Agent, p Policy) bool {
	if who.Manages(a) {
		return true
	}
	return a.Status == wire.Listed && who.SeesStatus(a, p)
}

// OwnerSubject names the owner of a domain as a caller.
func OwnerSubject(domain string) string { return "owner:" + domain }
