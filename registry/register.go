package registry

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
)

// registration is one address on its way into the registry.
type registration struct {
	caller auth.Caller
	// source is the address as it was given, with the rights that its fetch has.
	source agent.Source
	what   agent.Registered
	// unlimited skips the quota and the limit on the queue.
	unlimited bool
	// entry is set where an ARD manifest names the card, and isPoll where nobody asked for that to be read.
	entry  source.Entry
	isPoll bool
}

// Register fetches a domain's cards, or the one at a URL, and lists them or queues them for review.
// For a card that is known it is a refresh.
func (r *Registry) Register(ctx context.Context, caller auth.Caller, request wire.Registration) (wire.Registered, error) {
	target, reg, err := r.readRegistration(ctx, caller, request)
	if err != nil {
		return wire.Registered{}, err
	}
	result := wire.Registered{Domain: target.Host, Agents: []wire.Agent{}}
	own, ownErr := r.register(ctx, reg)
	if ownErr == nil {
		report(&result, own, r.view(caller, own.record))
	}
	if !target.IsDomain || reg.source.Kind == agent.Inline || !own.leadsToManifests(ownErr) {
		return result, ownErr
	}
	if reg.what.Access != nil || (ownErr == nil && own.record.Private) {
		r.skipManifests(ctx, reg, target, &result)
	} else if err := r.registerManifests(ctx, reg, target, &result); err != nil {
		return wire.Registered{}, err
	}
	if ownErr == nil {
		return result, nil
	}
	refusal, isRefusal := errors.AsType[*fault.Error](ownErr)
	switch {
	case !isRefusal:
		return wire.Registered{}, ownErr
	case len(result.Agents) == 0:
		return wire.Registered{}, withSkipped(*refusal, result)
	case !own.foundNoCard():
		skipOwnCard(&result, reg.source.URL, refusal)
	}
	return result, nil
}

// registered is how a registration ended. What was prepared is set on a refusal too.
type registered struct {
	prepared
	ingested
}

// register takes one address through both steps: the network work, then the transaction.
func (r *Registry) register(ctx context.Context, reg registration) (registered, error) {
	ctx, end := r.budgets.of(reg.caller).Begin(ctx)
	defer end()
	result, err := r.registerOnce(ctx, reg)
	if errors.Is(err, errRegisteredMeanwhile) {
		return r.registerOnce(ctx, reg)
	}
	return result, err
}

func (r *Registry) registerOnce(ctx context.Context, reg registration) (result registered, err error) {
	if result.prepared, err = r.prepare(ctx, reg); err != nil {
		return result, orDeleted(err)
	}
	if result.fetch == nil && reg.what.Entry == nil {
		result.record = result.known // there is nothing to store
		return result, nil
	}
	if result.ingested, err = r.ingestOne(ctx, reg.caller, result.arrival); err != nil {
		return result, orDeleted(err)
	}
	if reg.what.Entry != nil {
		return result, nil // its manifest still names it
	}
	return result, result.registration.Refusal(result.record.Agent, r.policy)
}

var errDeletedMeanwhile = fault.Errorf(fault.Conflict, "the agent was deleted meanwhile; register it again")

func orDeleted(err error) error {
	if errors.Is(err, agent.ErrNoAgent) || errors.Is(err, store.ErrNotFound) {
		return errDeletedMeanwhile
	}
	return err
}

// report adds an agent to the answer, with a note where less was done for it than its caller may expect.
func report(result *wire.Registered, done registered, view wire.Agent) {
	result.Created = result.Created || done.created
	if i := slices.IndexFunc(result.Agents, func(a wire.Agent) bool { return a.ID == view.ID }); i >= 0 {
		result.Agents[i] = view // a manifest names the domain's own card too
		return
	}
	result.Agents = append(result.Agents, view)
	if done.note.Code != "" && (done.note.Code != wire.NoteNotPreviewed || view.Status == wire.Pending) {
		done.note.AgentID = view.ID
		result.Notes = append(result.Notes, done.note)
	}
}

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
	_, fragment, _ := strings.Cut(strings.TrimSpace(typed), "#")
	entry, _ := url.PathUnescape(strings.TrimSuffix(fragment, ">")) // a malformed one names nothing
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
