package registry

import (
	"context"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
)

// readRegistration checks a request, and returns the address that it names.
func (r *Registry) readRegistration(ctx context.Context, caller auth.Caller, request wire.Registration) (card.Target, registration, error) {
	target, badTarget := card.ParseTarget(request.URL)
	// Only the owner's token lifts a delisting, so a private registry takes it for its own domain.
	if badTarget != nil || caller.Domain != target.Host {
		if err := r.authorizeRegistrant(caller); err != nil {
			return target, registration{}, err
		}
	}
	if badTarget != nil {
		return target, registration{}, &fault.Error{Kind: fault.Refused, Message: badTarget.Error()}
	}
	access, err := r.readAccess(ctx, caller, request, target)
	if err != nil {
		return target, registration{}, err
	}
	isCurator := caller.Role >= auth.Curator
	reg := registration{
		caller: caller, unlimited: isCurator,
		what: agent.Registered{By: caller.Actor(), Approves: isCurator, Previewed: request.Previewed, Access: access},
	}
	reg.source, err = r.sourceOf(ctx, caller, target, request.URL)
	if access != nil {
		reg.source.Credentials = access.Credentials
	}
	return target, reg, err
}

// readAccess returns nil where a request is for a public card without credentials.
func (r *Registry) readAccess(ctx context.Context, caller auth.Caller, request wire.Registration, target card.Target) (access *agent.Access, err error) {
	private, err := agent.IsPrivate(request.Private, request.Groups, request.Credentials != nil)
	if err != nil || (!private && request.Credentials == nil) {
		return access, err
	}
	if err := caller.Need(auth.Publisher); err != nil {
		return nil, err
	}
	for _, group := range request.Groups {
		if caller.Role < auth.Curator && !slices.Contains(caller.Groups, group) {
			return nil, fault.Errorf(fault.Forbidden, "%s is not in the group %q, so cannot list an agent for it", caller.Subject, group)
		}
	}
	access = &agent.Access{Private: private, Groups: request.Groups}
	if request.Credentials == nil {
		return access, nil
	}
	if access.Credentials, err = r.Secrets.SealCredentials(request.Credentials, target.URL); err != nil {
		return nil, err
	}
	return access, r.Secrets.CheckKey(ctx)
}

// authorizeRegistrant keeps a private registry's readers from writing to it.
func (r *Registry) authorizeRegistrant(caller auth.Caller) error {
	if r.config.Private {
		return caller.Need(auth.Publisher)
	}
	return nil
}

// sourceOf returns the source that a caller means by an address. Its fragment counts where it names an inline card.
func (r *Registry) sourceOf(ctx context.Context, caller auth.Caller, target card.Target, typed string) (agent.Source, error) {
	chosen := agent.SourceAt(target)
	entry := card.EntryOf(typed)
	if entry != "" && validate.Text("identifier", entry, validate.MaxReason) == nil {
		inline := agent.SourceInside(target, entry)
		found, err := r.store.LookUp(ctx, inline)
		if err != nil {
			return chosen, err
		}
		if found.HasPublic || strings.HasPrefix(entry, "urn:") {
			chosen = inline
		}
	}
	chosen.PrivateNetwork = caller.UsesPrivateNetwork()
	return chosen, nil
}
