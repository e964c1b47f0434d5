// Package auth says who makes a request: it holds roles, tokens and sessions.
package auth

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/search"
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

	// ProvenAt is when an owner first proved Domain.
	ProvenAt time.Time

	tokenHash []byte
	// recheck, which may be nil, judges the caller's JWT again.
	recheck func(context.Context) error
}

// System is the caller of what the registry does by itself.
var System = Caller{Subject: "registry"}

// Authenticated reports whether the caller showed any identity.
func (c Caller) Authenticated() bool { return c.Subject != "" }

// Expired reports whether the identity has ended.
func (c Caller) Expired() bool { return !c.Expires.IsZero() && store.Now().After(c.Expires) }

// Name is the caller in the audit log.
func (c Caller) Name() string { return cmp.Or(c.Subject, Anonymous.String()) }

// Actor is the caller as the rules for agents see them.
func (c Caller) Actor() agent.Actor {
	return agent.Actor{
		Subject: c.Subject, IsReader: c.Role >= Reader, IsPublisher: c.Role >= Publisher, IsCurator: c.Role >= Curator,
		Groups: c.Groups, Domain: c.Domain, ProvenAt: c.ProvenAt,
	}
}

// Need refuses a caller below a role.
func (c Caller) Need(role Role) error {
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

// NeedAccess refuses the callers that a private registry is closed to.
func (c Caller) NeedAccess(isPrivateRegistry bool) error {
	if isPrivateRegistry {
		return c.Need(Reader)
	}
	return nil
}

// UsesPrivateNetwork reports whether fetches for the caller may use the operator's allowlist.
func (c Caller) UsesPrivateNetwork() bool { return c.Role >= Publisher }

// Audience returns the terms of the listings that the caller may see, or nil for all.
func (c Caller) Audience() search.Clause {
	if c.Role >= Curator {
		return nil
	}
	audience := AudienceOf(c.Groups)
	if c.Role == Publisher {
		audience = append(audience, RegistrantTerm(c.Subject))
	}
	return audience
}

// AudienceOf returns the terms of the listings that the members of groups may see.
func AudienceOf(groups []string) search.Clause {
	audience := search.Clause{search.Public}
	for _, group := range groups {
		audience = append(audience, search.GroupTerm(group))
	}
	return audience
}

// RegistrantTerm lets whoever registered a private agent find it.
func RegistrantTerm(subject string) search.Term {
	return search.Term(wire.KeyAudience) + ":registrant:" + search.Term(subject)
}
