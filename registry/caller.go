package registry

import (
	"slices"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/store"
)

// knows reports whether the agent exists at all for the caller.
func knows(c auth.Caller, record *store.Record) bool {
	return !record.Private || c.Role >= auth.Curator || registered(c, record) ||
		slices.ContainsFunc(c.Groups, func(group string) bool { return slices.Contains(record.Groups, group) })
}

func registered(c auth.Caller, record *store.Record) bool {
	return c.Role >= auth.Publisher && c.Subject == record.RegisteredBy
}

func owns(c auth.Caller, record *store.Record) bool {
	return c.Domain == record.Domain && !record.Private
}

// manages reports whether the caller sees an agent that is not on show, and its unreviewed versions.
func manages(c auth.Caller, record *store.Record) bool {
	return c.Role >= auth.Curator || registered(c, record) || owns(c, record)
}

// Authorize refuses the callers that a private registry is closed to.
func (r *Registry) Authorize(caller auth.Caller) error {
	return caller.NeedAccess(r.config.Private)
}

// reads reports whether the caller may read the agent.
func (r *Registry) reads(caller auth.Caller, record *store.Record) bool {
	return manages(caller, record) || r.Authorize(caller) == nil && knows(caller, record) && r.onShow(record)
}
