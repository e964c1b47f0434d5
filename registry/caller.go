package registry

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
)

// Role is what a caller may do. Each includes those before it.
type Role int

// The roles.
const (
	Anonymous Role = iota
	Reader
	Publisher
	Curator
	Admin
)

var roleNames = []string{"anonymous", "reader", "publisher", "curator", "admin"}

func (r Role) String() string { return roleNames[r] }

// ParseRole reads the name of a role that can be granted.
func ParseRole(name string) (Role, error) {
	if role := Role(slices.Index(roleNames, name)); role > Anonymous {
		return role, nil
	}
	return Anonymous, fault.Errorf(fault.Invalid, "the role %q is unknown: use reader, publisher, curator or admin", card.Cut(name, validate.MaxName))
}

// Caller is who makes a request. The zero value is anonymous.
type Caller struct {
	// Subject names the caller in the audit log, as "token:NAME", "oidc:SUBJECT" or "owner:DOMAIN".
	Subject string
	Role    Role
	Groups  []string
	// Domain is the one host that an owner's token is for. Anyone can earn such a token, so it carries no role.
	Domain string
	// Expires is when the identity ends; zero where it does not.
	Expires time.Time
	// Warning says why the identity may have fewer rights than its holder expects.
	Warning string

	provenAt  time.Time
	tokenHash []byte
	// recheck, which may be nil, judges the caller's JWT again.
	recheck func(context.Context) error
}

// Authenticated reports whether the caller showed any identity.
func (c Caller) Authenticated() bool { return c.Subject != "" }

func (c Caller) expired() bool { return !c.Expires.IsZero() && store.Now().After(c.Expires) }

func (c Caller) actor() string { return cmp.Or(c.Subject, Anonymous.String()) }

// need refuses a caller below a role.
func (c Caller) need(role Role) error {
	switch {
	case c.Role >= role:
		return nil
	case !c.Authenticated():
		return fault.Errorf(fault.Unauthenticated, "this needs a token with the role %s: send it as Authorization: Bearer", role)
	case c.Warning != "":
		return fault.Errorf(fault.Forbidden, "this needs the role %s, which %s does not have: %s", role, c.Subject, c.Warning)
	default:
		return fault.Errorf(fault.Forbidden, "this needs the role %s, which %s does not have", role, c.Subject)
	}
}

// usesPrivateNetwork reports whether fetches for the caller may use the operator's allowlist.
func (c Caller) usesPrivateNetwork() bool { return c.Role >= Publisher }

// audience returns the terms of the listings that the caller may see, or nil for all.
func (c Caller) audience() card.Clause {
	if c.Role >= Curator {
		return nil
	}
	audience := audienceOf(c.Groups)
	if c.Role == Publisher {
		audience = append(audience, registrantTerm(c.Subject))
	}
	return audience
}

func audienceOf(groups []string) card.Clause {
	audience := card.Clause{card.Public}
	for _, group := range groups {
		audience = append(audience, card.GroupTerm(group))
	}
	return audience
}

// registrantTerm lets whoever registered a private agent find it.
func registrantTerm(subject string) card.Term {
	return card.Term(card.KeyAudience) + ":registrant:" + card.Term(subject)
}

// knows reports whether the agent exists at all for the caller.
func (c Caller) knows(record *store.Record) bool {
	return !record.Private || c.Role >= Curator || c.registered(record) ||
		slices.ContainsFunc(c.Groups, func(group string) bool { return slices.Contains(record.Groups, group) })
}

func (c Caller) registered(record *store.Record) bool {
	return c.Role >= Publisher && c.Subject == record.RegisteredBy
}

func (c Caller) owns(record *store.Record) bool { return c.Domain == record.Domain && !record.Private }

// manages reports whether the caller sees an agent that is not on show, and its unreviewed versions.
func (c Caller) manages(record *store.Record) bool {
	return c.Role >= Curator || c.registered(record) || c.owns(record)
}

// Admit refuses the callers that a private registry is closed to.
func (r *Registry) Admit(caller Caller) error {
	if r.config.Private {
		return caller.need(Reader)
	}
	return nil
}

// reads reports whether the caller may read the agent.
func (r *Registry) reads(caller Caller, record *store.Record) bool {
	return caller.manages(record) || r.Admit(caller) == nil && caller.knows(record) && r.onShow(record)
}

func ownerSubject(domain string) string { return "owner:" + domain }
